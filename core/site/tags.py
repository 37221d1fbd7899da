"""Tags: their spellings, merges and blocks."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Self

import numpy as np

from core.arrays.chains import Chains, Links, last_member, previous_member
from core.arrays.ragged import Rows, Strings, row
from core.arrays.scores import distinct
from core.arrays.state import Table
from core.changes import Block, Merge, Rule
from core.jit import Array, kernel
from core.queries import TagCount
from core.site.names import NONE, Names
from core.site.tag_names import NameIndex, NameIndexes
from core.text.tags import fold
from core.vocabulary import Vocabulary

_TIE = 0.5  # the favour of a spelling that was merged into
_BY_RULE, _UNRANKED = 2**32, 2**33


class Spellings(Table):
    """A tag is spelt the way that has the most `uses` and `favour`, and among equals the lowest `rank`."""

    COLUMNS: ClassVar = {"tag": np.int32, "uses": np.float32, "favour": np.float32, "rank": np.int64}
    tag: Array
    uses: Array  # taggings of visible items
    favour: Array  # infinite if it was chosen
    rank: Array  # in order of first use; then, from `_BY_RULE`, those that only rules mention

    def __init__(self) -> None:
        super().__init__()
        self.names = Names()
        self.of_tag = Chains()
        self.ranked = 0  # how many have been used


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
        self.rules = Strings()  # as JSON, oldest first
        self.rule_count = 0
        self._vocabulary = Vocabulary()
        self.add([])

    @property
    def vocabulary(self) -> Vocabulary:
        """The columns that rules decide are a copy of this, for the kernels."""
        return self._vocabulary

    def restore(self, arrays: Mapping[str, Array], prefix: str = "") -> Self:
        super().restore(arrays, prefix)
        saved = map(json.loads, self.rules.get_all(np.arange(self.rule_count)))
        self._vocabulary = Vocabulary(Merge(**fields) if "into" in fields else Block(**fields) for fields in saved)
        return self

    def use(self, spellings: Sequence[str]) -> Array:
        """As `add`, for the tags of posts and events."""
        table, numbers = self.spellings, self.add(spellings)
        if len(first := numbers[table.rank[numbers] >= _BY_RULE]):
            first = distinct(first)
            table.rank[first] = table.ranked + np.arange(len(first))
            table.ranked += len(first)
        return numbers

    def add(self, spellings: Sequence[str]) -> Array:
        """The spellings' numbers. This alone offers no tag."""
        table = self.spellings
        numbers = table.names.add(spellings)
        if new := range(table.size, len(table.names)):
            tags = self.folded.add([fold(table.names[number]) if number else None for number in new])
            table.grow(new.stop)
            table.tag[new], table.rank[new] = tags, _UNRANKED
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
        return table.names.strings.get_all(_commonest(table.of_tag.links, table.uses, table.favour, table.rank, tags))

    def counted(self, tags: Array) -> list[TagCount]:
        return list(map(TagCount, self.spell(tags), self.uses[tags].tolist()))

    def spelling_after(self, merge: Merge) -> str:
        """How the tag `merge.into` would be spelt."""
        table, (usual,) = self.spellings, self.spell(np.array([self.folded.number(fold(merge.into))]))
        asked, held = table.names.number(merge.into), table.names.number(usual or None)
        claim = table.uses[asked] + _TIE, -table.rank[asked]
        return (
            merge.into if merge.respell or claim > (table.uses[held] + table.favour[held], -table.rank[held]) else usual
        )

    def starting_with(self, prefix: str, part: str = "") -> Array:
        """The offered tags that start with `prefix` and hold `part`, in their own name or one merged into them.

        The most used come first, and among equals the earliest.
        """
        start, inside = (np.frombuffer(bytearray(fold(text).encode()), np.uint8) for text in (prefix, part))
        matches = _matching(self.folded.strings.rows, self.into[: self.size], start, inside)
        tags = np.flatnonzero(matches & self.offered[: self.size])
        table, ranks = self.spellings, np.full(self.size, _UNRANKED)
        np.minimum.at(ranks, table.tag[: table.size], table.rank[: table.size])
        return tags[np.argsort(ranks[tags] - self.uses[tags].astype(np.int64) * 2 * _UNRANKED, kind="stable")]

    def follow(self, rule: Rule) -> Array:
        """Returns the tags whose taggings must be recounted."""
        self._save([rule])
        return self._copy(self._vocabulary.apply(rule))

    def follow_only(self, rules: Sequence[Rule]) -> Array:
        """Put these rules in place of all so far. Returns the tags whose taggings must be recounted."""
        before, self._vocabulary, self.rule_count = self._vocabulary, Vocabulary(rules), 0
        self._save(rules)
        return self._copy(set(map(fold, before.mentioned | self._vocabulary.mentioned)))

    def _save(self, rules: Sequence[Rule]) -> None:
        self.add([tag for rule in rules for tag in ([rule.into, *rule.tags] if isinstance(rule, Merge) else rule.tags)])
        if rules:
            self.rules.set(self.rule_count + np.arange(len(rules)), [json.dumps(rule._asdict()) for rule in rules])
            self.rule_count += len(rules)

    def _copy(self, names: Iterable[str]) -> Array:
        """Bring some tags in line with the vocabulary. Returns what those meant that now mean something else."""
        vocabulary, table, names = self._vocabulary, self.spellings, list(names)
        tags = np.array([self.folded.number(name) for name in names], np.int64)
        before = self.into[tags]
        self.into[tags] = [self.folded.number(vocabulary.merged.get(name, name)) for name in names]
        self.blocked[tags] = [name in vocabulary.blocked for name in names]
        self.review(tags)
        numbers = table.of_tag.members(tags)
        for number, spelling in zip(numbers.tolist(), table.names.strings.get_all(numbers), strict=True):
            chosen = vocabulary.chosen.get(fold(spelling)) == spelling
            table.favour[number] = np.inf if chosen else _TIE * (spelling in vocabulary.targets)
            if table.rank[number] >= _BY_RULE:
                table.rank[number] = _BY_RULE + vocabulary.mentioned.get(spelling, _UNRANKED - _BY_RULE)
        return np.unique(before[before != self.into[tags]])

    def review(self, tags: Array) -> None:
        self.offered[tags] = (self.uses[tags] > 0) & ~self.blocked[tags]


@kernel
def _commonest(of_tag: Links, uses: Array, favour: Array, rank: Array, tags: Array) -> Array:
    best = np.zeros(len(tags), np.int64)
    for i, tag in enumerate(tags):
        spelling = last_member(of_tag, tag)
        while spelling >= 0:
            held = best[i]
            if (uses[spelling] + favour[spelling], -rank[spelling]) >= (uses[held] + favour[held], -rank[held]):
                best[i] = spelling
            spelling = previous_member(of_tag, spelling)
    return best


@kernel
def _matching(names: Rows, into: Array, prefix: Array, part: Array) -> Array:
    matches = np.zeros(len(into), np.bool_)
    for tag in range(len(into)):
        name = row(names, tag)
        if _holds(name, prefix, 0):
            for start in range(len(name) - len(part) + 1):
                if _holds(name, part, start):
                    matches[into[tag]] = True
                    break
    return matches


@kernel
def _holds(name: Array, part: Array, start: int) -> bool:
    same = 0
    while same < min(len(name) - start, len(part)) and name[start + same] == part[same]:
        same += 1
    return same == len(part)
