"""Numbering things by their keys."""

import numpy as np

from core.arrays.simd import prefetch
from core.arrays.state import State, with_room
from core.jit import Array, Int32s, Int64s, kernel, leaf, threaded

Lookup = tuple[Int32s, Int64s]
"""An `Index` as kernels take it: its slots and its keys."""


@leaf
def find(lookup: Lookup, key: int) -> int:
    """The key's number, or -1."""
    return lookup[0][_slot(lookup, key)] - 1


@kernel
def find_all(lookup: Lookup, wanted: Array) -> Array:
    """As `find`, for many keys. It first asks for all the memory that it will read, so that it waits only once."""
    (slots, keys), numbers = lookup, np.empty(len(wanted), np.int64)
    for key in wanted:
        prefetch(keys, slots[key & (len(slots) - 1)] - 1)
    for i, key in enumerate(wanted):
        numbers[i] = find(lookup, key)
    return numbers


class Index(State):
    """Gives hashed 64-bit keys the numbers 0, 1, 2... in order of arrival, by open addressing."""

    def __init__(self) -> None:
        self.slots: Array = np.zeros(16, np.int32)  # a key's number plus one
        self.keys: Array = np.zeros(0, np.int64)
        self.size = 0

    @property
    def lookup(self) -> Lookup:
        return self.slots, self.keys

    def get(self, key: int) -> int:
        """The key's number, or -1."""
        return find(self.lookup, key)

    def add(self, keys: Array) -> Array:
        """The keys' numbers, new or old."""
        most = self.size + len(keys)
        self.keys = with_room(self.keys, most)
        if 2 * most > len(self.slots):
            self.slots = np.zeros(1 << (3 * most).bit_length(), np.int32)
            _add(self.lookup, 0, self.keys[: self.size])
        numbers, self.size = _add(self.lookup, self.size, keys)
        return numbers


@leaf
def _slot(lookup: Lookup, key: int) -> int:
    """The key's slot, or the empty one where it would go."""
    slots, keys = lookup
    slot = key & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@threaded
def _add(lookup: Lookup, size: int, new_keys: Array) -> tuple[Array, int]:
    slots, keys = lookup
    numbers = np.empty(len(new_keys), np.int64)
    for i, key in enumerate(new_keys):
        slot = _slot(lookup, key)
        if not slots[slot]:
            keys[size] = key
            size += 1
            slots[slot] = size
        numbers[i] = slots[slot] - 1
    return numbers, size
