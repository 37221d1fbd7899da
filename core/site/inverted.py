"""Finding visible items by hashed keys, such as their attributes, their addresses and their links."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from core.arrays.index import Index, Lookup, find
from core.arrays.ragged import Ragged, Rows, row
from core.arrays.state import State
from core.arrays.timelines import Timelines
from core.jit import Array, kernel

Inverted = tuple[Rows, Lookup, Rows]
"""An `InvertedIndex` as kernels take it: its keys, its index and its postings."""


class InvertedIndex(State):
    def __init__(self) -> None:
        self.keys = Ragged(np.int64)  # by item
        self.index = Index()
        self.postings = Timelines()  # by key's number: its visible items, by date

    @property
    def arrays(self) -> Inverted:
        return self.keys.rows, self.index.lookup, self.postings.rows

    def __getitem__(self, key: int) -> Array:
        """The visible items that have the key, oldest first."""
        return self.postings[self.index.get(key)]["id"]

    def differs(self, items: Array, keys: Sequence[Sequence[int]]) -> Array:
        """For each item, whether these keys are other than its stored ones."""
        return np.array([self.keys[item].tolist() != new for item, new in zip(items.tolist(), keys, strict=True)], bool)

    def store(self, items: Array, keys: Sequence[Sequence[int]]) -> None:
        """Replace the distinct keys of items that are not in the postings."""
        self.keys.put(items, np.array([len(some) for some in keys]), np.fromiter(chain.from_iterable(keys), np.int64))

    def count(self, items: Array, born: Array, sign: int) -> None:
        """Enter items in the postings, or with a `sign` of -1 take them out."""
        sizes, keys = self.keys.gather(items)
        if len(keys):
            owners = np.repeat(np.arange(len(items)), sizes)
            self.postings.add(self.index.add(keys), items[owners], np.full(len(keys), sign), born[owners])


@kernel
def postings_of(inverted: Inverted, key: int) -> Array:
    _, index, postings = inverted
    return row(postings, find(index, key))
