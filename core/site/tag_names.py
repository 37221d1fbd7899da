"""Finding tags' names in a text. A tag has no language, so its name is indexed once for each that texts are read in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays.chains import Chains, Links, last_member, previous_member
from core.arrays.index import Index, Lookup, find
from core.arrays.ragged import Ragged
from core.arrays.state import State
from core.jit import Array, kernel, leaf
from core.text.languages import LANGUAGES
from core.text.tokens import FRAGMENT, HAN, HASH_SHIFT, JOINED, LENGTH, PAUSE, STOP, extend, phrase_keys
from core.text.words import Text, plain_key, tokenise

_LONGEST = 5  # words in a name
_NAME_BYTES = 100  # read of a name: more than so many words need, and little enough that 500 names are read quickly
_LONG_STOP_WORD = 5  # letters of stem, from which a stop word counts as a name by itself

NameLookup = tuple[Lookup, Links]
"""A `NameIndex` as kernels take it."""


class Mentions(NamedTuple):
    """Where a text names tags, in order of start and then of end. Each array is (mentions,)."""

    tags: Array  # as named: merges are not followed
    starts: Array  # the first token
    stops: Array  # the token after the last
    whole: Array  # bool: it neither starts nor ends inside a word


class NameIndex(State):
    """The names in one language. Tag t is member 2t of the chain of its stems' key, and 2t + 1 of its `plain_key`'s."""

    def __init__(self) -> None:
        self.keys = Index()
        self.chains = Chains()
        self.tokens = Ragged(np.int64)  # by tag

    def __len__(self) -> int:
        return self.chains.size // 2

    @property
    def lookup(self) -> NameLookup:
        return self.keys.lookup, self.chains.links

    def extend(self, names: Sequence[str], language: str) -> None:
        """Add the names of the next tags."""
        names = [name.encode()[:_NAME_BYTES].decode(errors="ignore") for name in names]
        sizes, tokens = tokenise(names, language)
        self.tokens.put(np.arange(len(self), len(self) + len(names)), sizes, tokens)
        stemmed, plain = phrase_keys(sizes, tokens), np.array([plain_key(name, language) for name in names])
        self.chains.join(self.keys.add(np.column_stack((stemmed, plain * (plain != stemmed))).ravel()))

    def find(self, text: Text) -> Mentions:
        return Mentions(*_find(text.units, self.lookup))


class NameIndexes(State):
    def __init__(self) -> None:
        vars(self).update({language: NameIndex() for language in LANGUAGES})

    def __getitem__(self, language: str) -> NameIndex:
        return getattr(self, language)


@leaf
def names_a_used_tag(key: int, names: NameLookup, into: Array, uses: Array) -> bool:
    """Whether a phrase's key is that of a tag which some visible item has."""
    member = last_member(names[1], find(names[0], key))
    while member >= 0 and not uses[into[member // 2]]:
        member = previous_member(names[1], member)
    return member >= 0


@kernel
def _shortest(unit: int, inside: bool) -> int:
    """The fewest characters that count as a name when they are only part of a word. Kana say least."""
    if unit & HAN:
        return 1
    return 3 if inside and unit >> HASH_SHIFT < 0xAC00 else 2  # one character's hash is its code point


@kernel
def _find(units: Array, names: NameLookup) -> tuple[Array, Array, Array, Array]:
    keys, links = names
    found, whole = np.empty((3, 2 * len(units)), np.int64), np.empty(2 * len(units), np.bool_)
    n, first = 0, -1
    for start in range(len(units)):
        inside = units[start] & JOINED != 0
        first += not inside
        key, words, stop, telling = 0, 0.0, first + inside, False
        for end in range(start, min(start + 10 * _LONGEST, len(units))):
            unit = units[end]
            if not unit & JOINED:
                if unit & PAUSE or words >= _LONGEST:
                    break
                words, stop = words + (0.2 if unit & FRAGMENT else 1.0), stop + 1
            key = extend(key, unit)
            telling |= not unit & STOP or unit & LENGTH >= _LONG_STOP_WORD
            number = find(keys, key) if telling else -1
            if number >= 0:
                aligned = not inside and not (end + 1 < len(units) and units[end + 1] & JOINED)
                member = last_member(links, number) if aligned or end - start >= _shortest(unit, inside) - 1 else -1
                while member >= 0 and n < len(whole):
                    found[0, n], found[1, n], found[2, n], whole[n] = member // 2, first, stop, aligned
                    n += 1
                    member = previous_member(links, member)
    return found[0, :n], found[1, :n], found[2, :n], whole[:n]
