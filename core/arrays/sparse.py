"""Sparse matrices of fitted weights."""

import numpy as np

from core.arrays.ragged import Ragged
from core.jit import Array

WEIGHTED = np.dtype([("id", np.int32), ("value", np.float32)])


def largest_by_row(rows: Array, ids: Array, values: Array, most: int) -> Ragged:
    """A matrix that keeps, of each row's entries, the `most` that lie furthest from zero, in that order."""
    magnitude = np.abs(values).astype(np.float32).view(np.int32)  # the bits of positive floats sort as they do
    order = np.argsort((rows.astype(np.int64) << 32) - magnitude)
    sizes = np.bincount(rows)
    kept = order[np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < most]
    entries = np.empty(len(kept), WEIGHTED)
    entries["id"], entries["value"] = ids[kept], values[kept]
    matrix = Ragged(WEIGHTED)
    matrix.put(np.arange(len(sizes)), np.minimum(sizes, most), entries)
    return matrix
