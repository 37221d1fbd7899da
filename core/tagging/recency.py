"""Recency, for a draft and for an old post alike."""

import numpy as np

from core.arrays.timelines import place
from core.jit import Array, kernel


@kernel
def nearest_in_time(postings: Array, at: float, count: int) -> Array:
    """The positions of up to `count` postings, the nearest to a time first. If that is infinite, the newest first."""
    centre = place(postings, at, 0)
    positions, before, after = np.empty(min(count, len(postings)), np.int64), centre - 1, centre
    for i in range(len(positions)):
        if before >= 0 and (after == len(postings) or centre - before <= after - centre):
            positions[i], before = before, before - 1
        else:
            positions[i], after = after, after + 1
    return positions
