"""Tags: their spellings, merges and blocks."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from core.arrays.chains import Chains, Links, members
from core.arrays.ragged import Rows, row
from core.arrays.state import Table
from core.jit import Array, kernel
from core.rules import after_merge
from core.site.names import NONE, Names
from core.site.tag_names import NameIndex, NameIndexes
from core.text.tags import fold


class Spellings(Table):
    COLUMNS: ClassVar = {"tag": np.int32, "uses": np.float32}
    tag: Array
    uses: Array  # taggings of visible items

    def __init__(self) -> None:
        super().__init__()
        self.names = Names()
        self.of_tag = Chains()


class Tags(Table):
    """Every tag ever mentioned. One that no visible item has, or that is blocked, is not `offered`."""

    COLUMNS: ClassVar = {"into": np.int32, "blocked": np.bool_, "offered": np.bool_, "uses": np.int32, "square": float}
    into: Array  # the tag that it was merged into, or itself
    blocked: Array
    offered: Array
    uses: Array  # visible items that have it
    square: Array  # the squared length of its vector of counts over items

    def __init__(self) -> None:
        super().__init__()
        self.folded = Names()
        self.spellings = Spellings()
        self.name_indexes = NameIndexes()
        self.add([])

    def add(self, spellings: Sequence[str]) -> Array:
        """The spellings' numbers. This alone offers no tag."""
        table = self.spellings
        numbers = table.names.add(spellings)
        if new := range(table.size, len(table.names)):
            tags = self.folded.add([fold(table.names[number]) if number else None for number in new])
            table.grow(new.stop)
            table.tag[new] = tags
            table.of_tag.join(tags)
        if new := range(self.size, len(self.folded)):
            self.grow(new.stop)
            self.into[new] = new
        return numbers

    def name_index(self, language: str) -> NameIndex:
        """It is first brought up to date, at about 20 µs for each name that it lacks."""
        index = self.name_indexes[language]
        if len(index) < self.size:
            index.extend(self.folded.strings.get_all(np.arange(len(index), self.size)), language)
        return index

    def number(self, spelling: str) -> int:
        """The tag that a spelling stands for, after merges."""
        return self.into.item(self.folded.number(fold(spelling)))

    def numbers(self, spellings: Iterable[str]) -> Array:
        """The distinct known tags among `spellings`."""
        return np.array([tag for tag in dict.fromkeys(map(self.number, spellings)) if tag != NONE], np.int64)

    def spell(self, tags: Array) -> list[str]:
        """Each tag as the site most often spells it."""
        table = self.spellings
        return [table.names[number] for number in _commonest(table.of_tag.links, table.uses, tags).tolist()]

    def starting_with(self, prefix: str) -> Array:
        """The offered tags whose name, or a name merged into them, starts with `prefix`: the most used first."""
        start = np.frombuffer(bytearray(fold(prefix).encode()), np.uint8)
        matches = _starting_with(self.folded.strings.rows, self.into[: self.size], start)
        tags = np.flatnonzero(matches & self.offered[: self.size])
        return tags[np.argsort(-self.uses[tags], kind="stable")]

    def merge(self, spellings: Sequence[str], into: str) -> Array:
        """Redirect tags, and what was merged into them before. Returns the tags whose taggings must be recounted."""
        numbers = self.add([into, *spellings])
        target, *sources = self.spellings.tag[numbers].tolist()
        before = self.into[[target, *sources]]
        merged = np.flatnonzero(self.into[: self.size] != np.arange(self.size))
        after = after_merge(dict(zip(merged.tolist(), self.into[merged].tolist(), strict=True)), set(sources), target)
        self.into[merged] = merged
        self.into[list(after)] = list(after.values())
        self.spellings.uses[numbers[0]] = np.floor(self.spellings.uses[numbers[0]]) + 0.5  # it wins a tie
        return np.unique(before)

    def block(self, spellings: Sequence[str], blocked: bool) -> None:
        numbers = self.add(spellings)
        tags = self.into[self.spellings.tag[numbers]]
        self.blocked[tags] = blocked
        self.review(tags)

    def review(self, tags: Array) -> None:
        self.offered[tags] = (self.uses[tags] > 0) & ~self.blocked[tags]


@kernel
def _commonest(of_tag: Links, uses: Array, tags: Array) -> Array:
    best = np.zeros(len(tags), np.int64)
    for i, tag in enumerate(tags):
        for spelling in members(of_tag, tag):
            if uses[spelling] >= uses[best[i]]:
                best[i] = spelling
    return best


@kernel
def _starting_with(names: Rows, into: Array, prefix: Array) -> Array:
    matches = np.zeros(len(into), np.bool_)
    for tag in range(len(into)):
        name, same = row(names, tag), 0
        while same < min(len(name), len(prefix)) and name[same] == prefix[same]:
            same += 1
        matches[into[tag]] |= same == len(prefix)
    return matches
