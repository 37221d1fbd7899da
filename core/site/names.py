"""Strings and their numbers."""

from collections.abc import Sequence

import numpy as np

from core.arrays.index import Index
from core.arrays.ragged import Strings
from core.arrays.state import State
from core.changes import key
from core.jit import Array

NONE = 0
"""The number of no name: the author of an unsigned post, the item of a search, an id that was never seen."""


class Names(State):
    """Numbers strings from 1 up. A name can be forgotten; its number then waits for it under its key."""

    def __init__(self) -> None:
        self.index = Index()
        self.strings = Strings()
        self.index.add(np.zeros(1, np.int64))

    def __len__(self) -> int:
        return self.index.size

    def __getitem__(self, number: int) -> str:
        return self.strings.get(number)

    def number(self, name: str | None) -> int:
        return NONE if name is None else max(NONE, self.index.get(key(name)))

    def add(self, names: Sequence[str | None]) -> Array:
        distinct = [name for name in dict.fromkeys(names) if name is not None]
        numbers = self.index.add(np.array([key(name) for name in distinct], np.int64))
        if len(unnamed := np.flatnonzero(self.strings.sizes(numbers) == 0)):
            self.strings.set(numbers[unnamed], [distinct[i] for i in unnamed.tolist()])
        known: dict[str | None, int] = dict(zip([None, *distinct], [NONE, *numbers.tolist()], strict=True))
        return np.array([known[name] for name in names], np.int64)

    def forget(self, name_key: int) -> Array:
        """The number under that key, in an array."""
        numbers = self.index.add(np.array([name_key]))
        self.strings.set(numbers, [""])
        return numbers
