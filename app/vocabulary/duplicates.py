"""Finding tags that are probably one tag written in two ways. The time taken grows in step with their number."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from core.queries import TagCount
from core.text.tags import fold

Reason = Literal["punctuation", "accents", "plural", "spelling"]

# A mark at either end belongs to the name, as in `.net`, and so does one between digits.
_SEPARATORS = regex.compile(r"(?<=[^\W\d_])[\s\p{Pd}_./'’·・]+(?=\w)|(?<=\d)[\s\p{Pd}_'’]+(?=[^\W\d_])")
_LONG_VOWEL = regex.compile(r"(?<=\p{Katakana}[\p{Katakana}ー]{2})ー$")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_PLURALS = [
    (regex.compile(r"(?<=\p{L}{2}[^\W\ds])s$"), ""),
    (regex.compile(r"(?<=\p{L}{2}(?:[sxzo]|[cs]h))es$"), ""),
    (regex.compile(r"(?<=\p{L}{3})ies$"), "y"),
]
_NOT_PLURALS = frozenset(("news", "https", "ftps", "windows", "rails", "blues", "canvas", "cors", "sales", "teams"))
_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+")  # in other scripts, one character changes the meaning
_BRITISH = regex.compile(r"(?<=\p{L}{3}o)u(?=r)|(?<=\p{L}{4}[iy])s(?=e|ation|ing)")

# Where a misspelling is looked for. The shorter a word, the likelier that one edit makes another word.
_SHORTEST_WORD, _SHORTEST_WITH_OMISSION, _SHORTEST_WITH_SUBSTITUTION, _LONGEST_NAME = 5, 6, 8, 32
_FEW, _RARE = 3, 0.05  # a misspelling has at most so many uses, or that share of the right spelling's
_SHARDS = 64


class Duplicate(NamedTuple):
    tag: TagCount
    into: TagCount
    reason: Reason


def find_duplicates(tags: Sequence[TagCount]) -> list[Duplicate]:
    """Given tags with the most used first, propose to merge each duplicate into the most used of its kind."""
    kept, found = _Kept(), []
    for tag in tags:
        name = _Name.of(tag)
        if duplicate := kept.match(name):
            found.append(duplicate)
        else:
            kept.add(name)
    kept.clear()
    return sorted(found, key=lambda each: (each.reason == "spelling", -each.into.uses, each.into.tag))


def used_once(tags: Sequence[TagCount]) -> list[str]:
    return sorted((tag for tag, uses in tags if uses == 1), key=fold)


class _Name(NamedTuple):
    tag: TagCount
    spaced: str  # folded, with one space for each separator
    joined: str  # with none
    unaccented: str
    american: str

    @classmethod
    def of(cls, tag: TagCount) -> "_Name":
        spaced = _SEPARATORS.sub(" ", _LONG_VOWEL.sub("", fold(tag.tag).replace("&", " and ")))
        joined = _SEPARATORS.sub("", spaced)
        unaccented = joined if joined.isascii() else normalize("NFC", _ACCENTS.sub("", normalize("NFD", joined)))
        return cls(tag, spaced, joined, unaccented, _BRITISH.sub(lambda letter: "z" * (letter[0] == "s"), spaced))

    def singulars(self) -> list[str]:
        if not self.joined.endswith("s") or self.joined in _NOT_PLURALS:
            return []
        return [ending.sub(other, self.joined) for ending, other in _PLURALS if ending.search(self.joined)]

    def shortenings(self) -> Iterator[str]:
        """The name, and it without each letter in turn. Two names that are one edit apart share one of these."""
        if len(self.spaced) <= _LONGEST_NAME:
            yield self.spaced
            for word in _WORD.finditer(self.spaced):
                if len(word[0]) >= _SHORTEST_WORD:
                    yield from (self.spaced[:i] + self.spaced[i + 1 :] for i in range(word.start() + 1, word.end()))


class _Kept:
    """The tags that are no duplicate of one used more, under each key by which a duplicate would find them."""

    def __init__(self) -> None:
        self._joined: dict[str, _Name] = {}
        self._unaccented: dict[str, _Name] = {}
        self._american: dict[str, _Name] = {}
        self._singular: dict[str, _Name] = {}
        self._spaced: dict[str, _Name] = {}
        # In shards, since no other thread can run while one dict grows or is freed.
        self._shortened: list[dict[str, tuple[str, ...]]] = [{} for _ in range(_SHARDS)]

    def add(self, name: _Name) -> None:
        self._joined[name.joined] = self._spaced[name.spaced] = self._american[name.american] = name
        self._unaccented.setdefault(name.unaccented, name)
        for singular in name.singulars():
            self._singular.setdefault(singular, name)
        alone = (name.spaced,)
        for short in set(name.shortenings()):
            shard = self._shard(short)
            shard[short] = shard[short] + alone if short in shard else alone

    def clear(self) -> None:
        while self._shortened:
            self._shortened.pop()

    def match(self, name: _Name) -> Duplicate | None:
        return next((Duplicate(name.tag, other.tag, reason) for other, reason in self._alike(name) if other), None)

    def _shard(self, short: str) -> dict[str, tuple[str, ...]]:
        return self._shortened[hash(short) % _SHARDS]

    def _alike(self, name: _Name) -> Iterator[tuple[_Name | None, Reason]]:
        yield self._joined.get(name.joined), "punctuation"
        other = self._unaccented.get(name.unaccented)
        if other and name.unaccented in (name.joined, other.joined):  # two sets of accents are two words
            yield other, "accents"
        yield self._singular.get(name.joined), "plural"
        for singular in name.singulars():
            yield self._joined.get(singular), "plural"
        yield self._american.get(name.american), "spelling"
        near = {other for short in name.shortenings() for other in self._shard(short).get(short, ())}
        close = (
            process.extract(name.spaced, list(near), scorer=OSA.distance, score_cutoff=1, limit=None) if near else []
        )
        for other in sorted((self._spaced[each] for each, _, _ in close), key=lambda one: (-one.tag.uses, one.spaced)):
            if _is_slip(name, other):
                yield other, "spelling"


def _is_slip(name: _Name, usual: _Name) -> bool:
    """Whether a name that is one edit from another is more likely a misspelling of it than a word of its own."""
    pairs = [pair for pair in zip(name.spaced.split(), usual.spaced.split(), strict=False) if pair[0] != pair[1]]
    if len(pairs) != 1 or name.tag.uses > max(_FEW, usual.tag.uses * _RARE):
        return False
    short, long = sorted(pairs[0], key=len)
    at = Prefix.similarity(short, long)
    if at == 0:
        return False
    if sorted(short) == sorted(long) or (len(short) < len(long) and long[at] == long[at - 1]):  # swapped or doubled
        return True
    is_ending = at == len(long) - 1  # as in `korea` and `korean`
    shortest = _SHORTEST_WITH_OMISSION if len(short) < len(long) else _SHORTEST_WITH_SUBSTITUTION
    return not is_ending and len(long) >= shortest and name.tag.uses < usual.tag.uses
