"""HOSVD: the users × items × tags tensor, projected along each axis onto its leading singular vectors."""

from math import ceil

import numpy as np
from scipy.sparse import csr_array

from benchmarks.baselines.folksonomy import Axis, Folksonomy
from core.jit import Array


class Hosvd:
    """If `smoothed`, a Gaussian kernel takes the place of the inner product of an unfolding's rows."""

    def __init__(self, data: Folksonomy, smoothed: bool = False) -> None:
        self._data = data
        users, items, tags = data.users, data.items, data.tags
        unfoldings = (users, items, tags), (items, users, tags), (tags, users, items)
        self._bases = [_singular_vectors(*axes, smoothed) for axes in unfoldings]

    def tag_scores(self, users: Array, items: Array, kept: float) -> Array:
        """Fibres of the tensor as rebuilt from that share of each axis's vectors. The core is never formed."""
        data = self._data
        by_user, by_item, by_tag = (basis[:, : ceil(kept * len(basis))] for basis in self._bases)
        weights = (by_user[users] @ by_user.T)[:, data.users.column] * (by_item[items] @ by_item.T)[
            :, data.items.column
        ]
        return weights @ by_tag[data.tags.column] @ by_tag.T


def _singular_vectors(axis: Axis, second: Axis, third: Axis, smoothed: bool) -> Array:
    """The left ones of the unfolding along `axis`, the leading one first."""
    _, pairs = np.unique(second.column * third.size + third.column, return_inverse=True)
    unfolding = csr_array((np.ones(len(pairs), np.float32), (axis.column, pairs)))
    gram = (unfolding @ unfolding.T).toarray()
    if smoothed:
        squared_distances = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
        gram = np.exp(-squared_distances / squared_distances.mean())
    return np.ascontiguousarray(np.linalg.eigh(gram)[1][:, ::-1])
