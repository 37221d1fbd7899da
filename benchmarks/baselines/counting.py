"""The baselines that only count."""

import numpy as np

from benchmarks.baselines.folksonomy import Axis, Folksonomy, together
from core.jit import Array


def most_used_mix(data: Folksonomy, users: Array, items: Array, user_share: float, norm: float) -> Array:
    """Scores of tags: the user's counts and the item's, each scaled to a `norm` of 1, and mixed."""

    def scaled(axis: Axis, rows: Array) -> Array:
        return _unit_rows(together(axis, data.tags)[rows].toarray(), norm)

    return user_share * scaled(data.users, users) + (1 - user_share) * scaled(data.items, items)


def tag_based_filtering(data: Folksonomy, users: Array, neighbours: int) -> Array:
    """Scores of items: votes from the users whose tags are most alike, by the cosine of their TF-IDF vectors."""
    counts = together(data.users, data.tags).toarray()
    profiles = _unit_rows(np.log1p(counts) * np.log(len(counts) / np.maximum((counts > 0).sum(axis=0), 1)), 2)
    likeness = profiles[users] @ profiles.T
    likeness[np.arange(len(users)), users] = 0
    np.put_along_axis(likeness, np.argsort(-likeness)[:, neighbours:], 0, axis=1)
    return likeness @ together(data.users, data.items).sign()


def _unit_rows(rows: Array, norm: float) -> Array:
    return (rows / np.maximum(np.linalg.norm(rows, norm, axis=1, keepdims=True), 1e-9)).astype(np.float32)
