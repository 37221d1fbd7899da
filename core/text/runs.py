"""Remembering the tokens of what lies between two spaces, so that most of a text never becomes Python strings."""

from collections.abc import Callable, Sequence
from itertools import chain
from threading import Lock

import numpy as np

from core.arrays.index import Index
from core.arrays.ragged import Ragged
from core.jit import Array, kernel

_MOST_TOKENS = 500_000  # past this, all is forgotten


class Runs:
    """A run is known by a 64-bit hash of its bytes."""

    def __init__(self, tokenise: Callable[[str], Sequence[int]]) -> None:
        self._tokenise, self._lock = tokenise, Lock()
        self._index, self._tokens = Index(), Ragged(np.int64)

    def read(self, text: bytes) -> tuple[Array, Array, Array]:
        """Where each run starts and ends, its number of tokens, and all the tokens."""
        bounds, hashes = _split(np.frombuffer(text, np.uint8))
        with self._lock:
            if self._tokens.used + self._index.size > _MOST_TOKENS:
                self._index, self._tokens = Index(), Ragged(np.int64)
            known = self._index.size
            numbers = self._index.add(hashes)
            if self._index.size > known:
                unknown = numbers >= known
                new = dict(zip(numbers[unknown].tolist(), bounds[unknown].tolist(), strict=True))
                tokens = [self._tokenise(text[start:end].decode()) for start, end in new.values()]
                sizes = np.array([len(some) for some in tokens])
                self._tokens.put(np.array(list(new)), sizes, np.fromiter(chain.from_iterable(tokens), np.int64))
            return bounds, *self._tokens.gather(numbers)


@kernel
def _split(text: Array) -> tuple[Array, Array]:
    """At ASCII white space and controls. The hash is FNV-1a, with its high half folded into the low."""
    bounds, hashes = np.empty((len(text) // 2 + 1, 2), np.int64), np.empty(len(text) // 2 + 1, np.int64)
    n = end = 0
    while end < len(text):
        start, code = end, 0x4BF29CE484222325
        while end < len(text) and text[end] > 32:
            code = (code ^ text[end]) * 0x100000001B3
            end += 1
        bounds[n, 0], bounds[n, 1], hashes[n] = start, end, code ^ code >> 32
        n += end > start
        end += 1
    return bounds[:n], hashes[:n]
