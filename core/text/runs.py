"""A cache of the tokens of each run, the text between two spaces, so that most of a text never becomes strings."""

from collections.abc import Callable, Sequence
from itertools import chain
from threading import Lock
from zlib import crc32

import numpy as np

from core.arrays.index import Index, Lookup, find_all
from core.arrays.ragged import Ragged, Rows, prefetch_rows, row
from core.jit import Array, kernel

_MOST_TOKENS = 1_000_000  # past this, the cache is emptied
_LONGEST_RUN = 600  # bytes. It bounds every cost that grows faster than a run does, such as ordering its accents.


class Runs:
    """The key of a run is a 64-bit hash of its bytes and its language."""

    def __init__(self, tokenise: Callable[[str, str], Sequence[int]]) -> None:
        self._tokenise, self._lock = tokenise, Lock()
        self._index, self._tokens = Index(), Ragged(np.int64)

    def read(self, text: bytes, language: str) -> tuple[Array, Array, Array]:
        """Each run's start and end (runs, 2), its number of tokens (runs,), and all the tokens."""
        bounds, hashes = split(np.frombuffer(text, np.uint8), crc32(language.encode()))
        with self._lock:
            while (found := _look_up(hashes, self._index.lookup, self._tokens.rows))[0]:
                self._learn(text, bounds, hashes, language)
            return bounds, found[1], found[2]

    def _learn(self, text: bytes, bounds: Array, hashes: Array, language: str) -> None:
        if self._tokens.used + self._index.size > _MOST_TOKENS:
            self._index, self._tokens = Index(), Ragged(np.int64)
        known = self._index.size
        numbers = self._index.add(hashes)
        unknown = numbers >= known
        new = dict(zip(numbers[unknown].tolist(), bounds[unknown].tolist(), strict=True))
        tokens = [self._tokenise(text[start:end].decode(), language) for start, end in new.values()]
        sizes = np.array([len(some) for some in tokens])
        self._tokens.put(np.array(list(new)), sizes, np.fromiter(chain.from_iterable(tokens), np.int64))


@kernel
def _look_up(hashes: Array, index: Lookup, tokens: Rows) -> tuple[bool, Array, Array]:
    """Whether any run is unknown; and if none is, each one's number of tokens, and all the tokens."""
    sizes, size = find_all(index, hashes), 0  # for now, the runs' numbers
    for number in sizes:
        if number < 0:
            return True, sizes, sizes
        size += len(row(tokens, number))
    prefetch_rows(tokens, sizes)
    found, size = np.empty(size, np.int64), 0
    for i in range(len(sizes)):
        own = row(tokens, sizes[i])
        sizes[i] = len(own)
        for token in own:
            found[size] = token
            size += 1
    return False, sizes, found


@kernel
def split(text: Array, seed: int) -> tuple[Array, Array]:
    """Cut UTF-8 at ASCII white space and controls, after `，`, `、` and `。`, and wherever a run grows too long.

    Returns the runs' bounds and hashes. The hash is FNV-1a, with its high half folded into the low.
    """
    bounds, hashes = np.empty((len(text) // 2 + 1, 2), np.int64), np.empty(len(text) // 2 + 1, np.int64)
    n = end = 0
    while end < len(text):
        start, code, last = end, 0x4BF29CE484222325 ^ seed << 8, 0
        while end < len(text) and text[end] > 32 and (end - start < _LONGEST_RUN or text[end] >> 6 == 2):
            code, last = (code ^ text[end]) * 0x100000001B3, (last << 8 | text[end]) & 0xFFFFFF
            end += 1
            if last >= 0xE38081 and (last <= 0xE38082 or last == 0xEFBC8C):
                break
        bounds[n, 0], bounds[n, 1], hashes[n] = start, end, code ^ code >> 32
        n += end > start
        end += end == start
    return bounds[:n], hashes[:n]
