"""Collaborative filtering in factored form: EASE's ridge regression, on the leading singular vectors of who did what."""

import numpy as np

from core.arrays.state import State
from core.jit import Array, kernel
from core.site.site import Site
from core.site.ties import FAINT

RANK = 96
_MOST_ITEMS = 100_000  # the most popular get factors
_RIDGE = 1.0
_DAMPING = 0.25


class Factors(State):
    """A user has no factors of their own: theirs are the sum of their items', so each event counts at once."""

    def __init__(self) -> None:
        self.places: Array = np.zeros(0, np.int32)  # by item: its row of `vectors`; row 0 is zero
        self.vectors: Array = np.zeros((1, RANK), np.float32)

    def affinity(self, items: Array, weights: Array, candidates: Array) -> Array:
        """For each candidate, and each column of `weights` over `items`: a score, and a cosine."""
        return _affinity(items, weights, candidates, self.places, self.vectors)

    @classmethod
    def fit(cls, site: Site) -> "Factors":
        from scipy.sparse import csr_array  # serving does without SciPy, and starts the quicker

        model = cls()
        popularity = site.counts.audience.sizes(np.arange(site.items.size))
        items = np.argsort(-popularity, kind="stable")[: min(_MOST_ITEMS, np.count_nonzero(popularity > 1))]
        sizes, marks = site.counts.audience.gather(items)
        values = np.where((marks["value"] > FAINT) & (marks["id"] != 0), marks["value"], 0)
        if not values.any():
            return model
        activity = np.bincount(marks["id"], values).astype(np.float32)
        values /= (activity[marks["id"]] + 5) ** 0.25 * np.repeat(sizes, sizes).astype(np.float32) ** _DAMPING
        matrix = csr_array((values, marks["id"].copy(), np.concatenate(([0], np.cumsum(sizes)))))

        basis = np.random.default_rng(0).standard_normal((len(items), RANK + 16), np.float32)
        for _ in range(4):
            basis = _orthonormal(matrix @ (matrix.T @ basis))
        squares, turn = np.linalg.eigh((basis.T @ (matrix @ (matrix.T @ basis))).astype(float))
        squares, turn = np.maximum(squares[::-1][:RANK], 0), turn[:, ::-1][:, :RANK]
        shrunk = np.sqrt(squares / (squares + _RIDGE * squares[: RANK // 4].mean()))
        model.vectors = np.zeros((len(items) + 1, RANK), np.float32)
        model.vectors[1:, : len(shrunk)] = basis @ (turn * shrunk).astype(np.float32)
        model.places = np.zeros(site.items.size, np.int32)
        model.places[items] = np.arange(1, len(items) + 1)
        return model


def _orthonormal(columns: Array) -> Array:
    """A basis of the columns' span, from their small Gram matrix."""
    squares, turn = np.linalg.eigh((columns.T @ columns).astype(float))
    kept = squares > 1e-6 * squares[-1]
    return columns @ (turn[:, kept] / np.sqrt(squares[kept])).astype(np.float32)


@kernel
def _affinity(items: Array, weights: Array, candidates: Array, places: Array, vectors: Array) -> Array:
    found = np.zeros((len(candidates), 2 * weights.shape[1]), np.float32)
    for column in range(weights.shape[1]):
        taste, length = np.zeros(RANK, np.float32), np.float32(1e-12)
        for i, item in enumerate(items):
            vector = vectors[places[item] if item < len(places) else 0]
            for k in range(RANK):
                taste[k] += weights[i, column] * vector[k]
        for k in range(RANK):
            length += taste[k] * taste[k]
        for i, item in enumerate(candidates):
            vector, product, square = (
                vectors[places[item] if item < len(places) else 0],
                np.float32(0),
                np.float32(1e-12),
            )
            for k in range(RANK):
                product += taste[k] * vector[k]
                square += vector[k] * vector[k]
            found[i, 2 * column] = max(0, product) / np.sqrt(length)
            found[i, 2 * column + 1] = max(0, product) / np.sqrt(length * square)
    return found
