"""Sorted rows to which anything can be added, and from which it can be taken back exactly."""

import numpy as np

from core.arrays.ragged import GrowingRows, Rows
from core.jit import Array, kernel, leaf

POSTING = np.dtype([("at", np.float64), ("order", np.int32), ("id", np.int32), ("value", np.float32)])


class Timelines(GrowingRows):
    """Rows of postings, sorted by time and then by `order`, so that the newest few are a row's tail.

    Postings with the same time and order are one, whose value is their sum; one whose value is not positive is dropped.
    Adding a posting's negative thus takes it back. With no times, a row is a tally by id.
    """

    def __init__(self) -> None:
        super().__init__(POSTING)

    def add(self, rows: Array, ids: Array, values: Array, at: Array | float = 0.0, order: Array | None = None) -> None:
        """Add one posting to each of `rows`. Their order is their id unless it is given."""
        if not len(rows):
            return
        postings = np.empty(len(rows), POSTING)
        postings["at"], postings["order"], postings["id"], postings["value"] = (
            at,
            ids if order is None else order,
            ids,
            values,
        )
        sequence = np.lexsort((postings["order"], postings["at"], rows))
        distinct, starts = _runs(rows.take(sequence).astype(np.int64))
        self.reserve(distinct, self.sizes(distinct) + (starts[1:] - starts[:-1]))
        _merge(self.rows, distinct, starts, postings.take(sequence))


@leaf
def place(postings: Array, at: float, order: int) -> int:
    """How many of a row's postings come before that time and order."""
    low, left = 0, len(postings)
    while left:  # a binary search with no branch to mispredict
        half = left >> 1
        posting = postings[np.uint64(low + half)]
        low += ((posting.at < at) | ((posting.at == at) & (posting.order < order))) * (left - half)
        left = half
    return low


@kernel
def newest(postings: Array, count: int) -> Array:
    return postings[max(0, len(postings) - count) :]


@kernel
def around(postings: Array, at: float, count: int) -> Array:
    """That many postings, as nearly centred on a time as the row allows."""
    first = 0 if len(postings) <= count else min(max(0, place(postings, at, 0) - count // 2), len(postings) - count)
    return postings[first : first + count]


@kernel
def _runs(values: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and where each starts, followed by the end."""
    distinct, starts = np.empty(len(values), np.int64), np.empty(len(values) + 1, np.int64)
    n = 0
    for i, value in enumerate(values):
        if i == 0 or value != values[i - 1]:
            distinct[n], starts[n] = value, i
            n += 1
    starts[n] = len(values)
    return distinct[:n], starts[: n + 1]


@kernel
def _merge(timelines: Rows, rows: Array, starts: Array, postings: Array) -> None:
    """Merge each row's new postings in from its end, then close up the sums that vanished."""
    spans, pool = timelines
    for r, index in enumerate(rows):
        span, new = spans[index], postings[starts[r] : starts[r + 1]]
        line = pool[span.start : span.start + span.size + len(new)]
        old = span.size
        for n in range(len(new) - 1, -1, -1):
            while old and (line[old - 1].at, line[old - 1].order) > (new[n].at, new[n].order):
                line[old + n] = line[old - 1]
                old -= 1
            line[old + n] = new[n]
        kept = read = max(0, old - 1)
        while read < len(line):
            first, total = read, 0.0
            while read < len(line) and line[read].at == line[first].at and line[read].order == line[first].order:
                total += line[read].value
                read += 1
            if total > 0:
                line[kept] = line[first]
                line[kept].value = total
                kept += 1
        span.size = kept
