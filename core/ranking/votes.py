"""Adding up votes for ids, at a cost that depends on the votes and not on how many ids there are."""

import numpy as np

from core.jit import Array, kernel, leaf

Votes = tuple[Array, Array]
"""Ids, as int64, and a row of float32 values for each."""


@kernel
def ballots(most: int, width: int) -> Votes:
    """Room for that many votes."""
    return np.empty(most, np.int64), np.zeros((most, width), np.float32)


@kernel
def tally(ids: Array, values: Array) -> Votes:
    """Each id once, in order of first appearance, with the sum of its rows."""
    slots = _slots(len(ids))
    seen, sums = np.empty(len(ids), np.int64), np.empty(values.shape, np.float32)
    n = 0
    for vote, id_ in enumerate(ids):
        slot = _slot(slots, seen, id_)
        if slots[slot]:
            for column in range(values.shape[1]):
                sums[slots[slot] - 1, column] += values[vote, column]
        else:
            seen[n] = id_
            for column in range(values.shape[1]):
                sums[n, column] = values[vote, column]
            n += 1
            slots[slot] = n
    return seen[:n], sums[:n]


@kernel
def distinct(ids: Array) -> Array:
    return tally(ids, np.empty((len(ids), 0), np.float32))[0]


@kernel
def directory(ids: Array) -> Array:
    """A hash table in which `position` finds distinct ids."""
    slots = _slots(4 * len(ids))
    for i, id_ in enumerate(ids):
        slots[_slot(slots, ids, id_)] = i + 1
    return slots


@leaf
def position(slots: Array, ids: Array, id_: int) -> int:
    """Where `id_` stands in `ids`, or -1."""
    return slots[_slot(slots, ids, id_)] - 1


@kernel
def received(votes: Votes, candidates: Array) -> Array:
    """The sum of the votes for each of some distinct candidates."""
    ids, values = votes
    slots = directory(candidates)
    sums = np.zeros((len(candidates), values.shape[1]), np.float32)
    for vote, id_ in enumerate(ids):
        candidate = position(slots, candidates, id_)
        if candidate >= 0:
            for column in range(values.shape[1]):
                sums[candidate, column] += values[vote, column]
    return sums


@kernel
def top(scores: Array, n: int) -> Array:
    """Where the `n` highest scores stand, the highest first, and of equal ones the earliest."""
    best, kept = np.empty(min(n, len(scores)), np.int64), np.empty(min(n, len(scores)), scores.dtype)
    size = 0
    for i, score in enumerate(scores):
        if size < len(best):
            size += 1
        elif size == 0 or score <= kept[size - 1]:
            continue
        spot = size - 1
        while spot and kept[spot - 1] < score:
            best[spot], kept[spot] = best[spot - 1], kept[spot - 1]
            spot -= 1
        best[spot], kept[spot] = i, score
    return best


def top_positive(scores: Array, n: int) -> Array:
    best = top(scores, n)
    return best[scores[best] > 0]


@kernel
def leaders(votes: Votes, n: int, allowed: Array, column: int = 0) -> Votes:
    """Of tallied votes, the `n` highest by one column. An id must be `allowed` and its value positive."""
    ids, values = votes
    scores = np.zeros(len(ids), np.float32)
    for i, id_ in enumerate(ids):
        if allowed[id_]:
            scores[i] = values[i, column]
    best_ids, best_values = ballots(min(n, len(ids)), values.shape[1])
    size = 0
    for i in top(scores, n):
        if scores[i] > 0:
            best_ids[size] = ids[i]
            for other in range(values.shape[1]):
                best_values[size, other] = values[i, other]
            size += 1
    return best_ids[:size], best_values[:size]


@kernel
def _slots(ids: int) -> Array:
    size = 16
    while size < 2 * ids:
        size *= 2
    return np.zeros(size, np.int32)


@leaf
def _slot(slots: Array, ids: Array, id_: int) -> int:
    """The slot that holds an id's position plus one, or the empty slot where it would go.

    Whether an id is there is a coin toss, so the two tests are joined without a branch. Only a collision jumps.
    """
    slot = (id_ * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
    while len(ids) and (slots[slot] != 0) & (ids[max(0, slots[slot] - 1)] != id_):
        slot = (slot + 1) & (len(slots) - 1)
    return slot
