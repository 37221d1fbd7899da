"""Sparse scores: sums, lookups and top-k, at a cost that depends on the entries and not on how many ids exist."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.jit import Array, Float32s, Int64s, float_bits, kernel, leaf, unsigned

_FAR = 2**62

NO_IDS = np.zeros(0, np.int64)

SparseScores = tuple[Int64s, Float32s]
"""Ids, (n,), and a row of values for each, (n, columns)."""

IdTable = tuple[NDArray[np.uint32], Int64s]
"""A hash table: slots that hold ids' numbers, from 1; and the ids, by number."""


@kernel
def score_buffer(most: int, columns: int) -> SparseScores:
    """Room for that many entries, whose values start at 0."""
    return np.empty(most, np.int64), np.zeros((most, columns), np.float32)


@kernel
def sum_by_id(ids: Array, values: Array) -> SparseScores:
    """Each id once, in order of first appearance, with the sum of its rows."""
    (_, seen), places = numbered(ids, 2)
    return seen[1:], _sums(places, values, len(seen))


@kernel
def distinct(ids: Array) -> Array:
    return numbered(ids, 2)[0][1][1:]


@kernel
def id_table(ids: Array) -> IdTable:
    """A hash table in which `position` finds ids, by their order of first appearance."""
    return numbered(ids, 4)[0]


@leaf
def position(table: IdTable, id_: int) -> int:
    """Where `id_` stands among the ids that the table was made of, or -1."""
    return table[0][_slot(table, id_)] - 1


@kernel
def scores_of(sparse: SparseScores, candidates: Array) -> Array:
    """(candidates, columns): the sum of the rows of each of some distinct candidates."""
    ids, values = sparse
    table, places = id_table(candidates), np.empty(len(ids), np.uint32)
    for entry in range(len(ids)):
        places[entry] = position(table, ids[entry]) + 1
    return _sums(places, values, len(candidates) + 1)


@kernel
def top(scores: Array, n: int) -> Array:
    """Where the `n` highest scores stand, the highest first, and of equal ones the earliest.

    It only ever counts, which a processor does eight at a time and with no branch: first to find a bar that few
    more than `n` pass, then to rank those.
    """
    keys, low, high = np.empty(len(scores), np.int64), _FAR, -_FAR
    for i in range(len(scores)):
        bits = np.int64(float_bits(np.float32(scores[i])))
        keys[i] = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 31 | 0x7FFFFFFF - i  # distinct, and ordered as wanted
        low, high = min(low, keys[i]), max(high, keys[i] + 1)
    passing = len(keys)
    while passing > n + 16:
        bar = (low + high) >> 1
        count = _at_least(keys, bar)
        low, high, passing = (bar, high, count) if count >= n else (low, bar, passing)
    kept, size = np.empty(passing + 1, np.int64), 0
    for i in range(len(keys)):
        kept[size] = keys[i]
        size += keys[i] >= low
    best = np.empty(size, np.int64)
    for key in kept[:size]:
        best[_at_least(kept[:size], key) - 1] = 0x7FFFFFFF - (key & 0x7FFFFFFF)
    return best[:n]


@leaf
def _at_least(keys: Array, bar: int) -> int:
    count = 0
    for i in range(len(keys)):
        count += keys[i] >= bar
    return count


def top_positive(scores: Array, n: int) -> Array:
    """The same among positive scores, and for any `n`: `top` is quick only while that is small."""
    places = np.flatnonzero(scores > 0)
    if 0 < n < len(places):
        places = places[scores[places] >= np.partition(scores[places], -n)[-n]]
    return places[np.argsort(-scores[places], kind="stable")[:n]]


@kernel
def top_ids(sparse: SparseScores, n: int, allowed: Array, column: int) -> Array:
    """Of scores with distinct ids, the `n` highest by one column. An id must be `allowed` and its value positive."""
    ids, values = sparse
    scores = np.empty(len(ids), np.float32)
    for i in range(len(ids)):
        scores[i] = values[i, column] * np.float32(allowed[unsigned(ids[i])])
    return best_ids(ids, scores, n)


@kernel
def best_ids(ids: Array, scores: Array, n: int) -> Array:
    """The ids that have the `n` highest positive scores, the highest first."""
    best, size = top(scores, n), 0
    for i in best:
        if scores[i] > 0:
            best[size] = ids[i]
            size += 1
    return best[:size]


def top_k(sparse: SparseScores, n: int, allowed: Array) -> SparseScores:
    """The same by the first column, with their values."""
    ids = top_ids(sparse, n, allowed, 0)
    return ids, scores_of(sparse, ids)


@kernel
def numbered(ids: Array, room: int) -> tuple[IdTable, Array]:
    """Number the ids from 1, in order of first appearance. Returns their table, with `room` slots to an id, and the
    number of each."""
    size = 16
    while size < room * len(ids):
        size *= 2
    slots, seen = table = np.zeros(size, np.uint32), np.empty(len(ids) + 1, np.int64)
    places, count = np.empty(len(ids), np.uint32), 1
    for i in range(len(ids)):
        slot = _slot(table, ids[i])
        is_new = slots[slot] == 0
        places[i] = slots[slot] = slots[slot] + is_new * count
        seen[count] = ids[i]
        count += is_new
    return (slots, seen[:count]), places


@leaf
def _slot(table: IdTable, id_: int) -> Any:
    """The slot that holds an id's number, or the empty slot where it would go.

    Whether an id is there is a coin toss, which no processor can predict. So an empty slot points to a copy of the
    id, and only a collision takes a branch. Ids are dense numbers or hashes, and start at their own low bits.
    """
    slots, seen = table
    mask = np.uint64(len(slots) - 1)
    slot, seen[0] = np.uint64(id_) & mask, id_
    while seen[slots[slot]] != id_:
        slot = (slot + np.uint64(id_ * 0x2545F4914F6CDD1D >> 32 | 1)) & mask
    return slot


@kernel
def _sums(places: Array, values: Array, size: int) -> Array:
    """Add each row of values to its place. Place 0 is thrown away."""
    sums = np.zeros((size, values.shape[1]), np.float32)
    if values.shape[1] < 8:
        for column in range(values.shape[1]):
            for entry in range(len(places)):
                sums[places[entry], column] += values[entry, column]
    else:
        for entry in range(len(places)):
            for column in range(values.shape[1]):
                sums[places[entry], column] += values[entry, column]
    return sums[1:]
