"""Collaborative filtering in factored form: EASE's ridge regression, on the leading singular vectors of who did what.

A tag counts as one more user, who likes the items that have it. That places items which few have met.
"""

from typing import Any, NamedTuple

import numpy as np

from core.arrays.scores import top
from core.arrays.state import State
from core.arrays.timelines import Timelines
from core.jit import Array, kernel, leaf
from core.site.interactions import FAINT
from core.site.names import NONE
from core.site.site import Site
from core.site.words import normalise

RANK = 128
_SEARCHED = 1500  # the most popular items that a filter allows are searched for candidates


class FactorsConfig(NamedTuple):
    most_items: int = 100_000  # the most popular get factors
    regularisation: float = 0.7  # as a share of the mean of the leading squared singular values
    damping: float = 0.25  # the power of its total by which a busy user or a popular item is divided
    tag_weight: float = 0.7


class ItemFactors(State):
    """A user has no factors of their own: theirs are the sum of their items', so each event counts at once."""

    def __init__(self) -> None:
        self.items: Array = np.zeros(1, np.int64)  # by row of `vectors`, the most popular first; row 0 is no item's
        self.places: Array = np.zeros(0, np.int32)  # by item: its row
        self.vectors: Array = np.zeros((1, RANK), np.float32)
        self.quantised: Array = np.zeros((1, RANK), np.int8)  # the same, for a scan that spares the processor's cache

    def user_vectors(self, items: Array, weights: Array) -> Array:
        """(columns, RANK), each of length 1: the sum of the items' vectors under each column of (items, columns)."""
        return _user_vectors(items, weights, self.places, self.vectors)

    def nearest(self, user_vector: Array, allowed: Array, n: int) -> Array:
        """The `n` items with the highest product, among the most popular that the mask allows."""
        return _nearest(self.quantised, self.items, user_vector, allowed, n)

    def affinity(self, user_vectors: Array, candidates: Array) -> Array:
        """(candidates, 2 · vectors): for each of the user's vectors, the product and then the cosine."""
        return _affinity(user_vectors, candidates, self.places, self.vectors)

    @classmethod
    def fit(cls, site: Site, config: FactorsConfig = FactorsConfig()) -> "ItemFactors":
        from scipy.sparse import hstack

        model, counts = cls(), site.counts
        popularity = counts.audience.sizes(np.arange(site.items.size))
        items = np.argsort(-popularity, kind="stable")[: min(config.most_items, np.count_nonzero(popularity > 1))]
        if not len(items):
            return model
        by_users = _matrix(counts.audience, items, 1, config.damping)
        matrix = hstack((by_users, config.tag_weight * _matrix(counts.item_tags, items, 0.5, config.damping)), "csr")
        matrix.data /= np.repeat(popularity[items] ** config.damping, np.diff(matrix.indptr)).astype(np.float32)
        if not matrix.data.any():
            return model
        basis = np.random.default_rng(0).standard_normal((len(items), RANK + 32), np.float32)
        for _ in range(6):  # subspace iteration, at twice the speed of scipy's svds or scikit-learn's randomized_svd
            basis = _orthonormal(matrix @ (matrix.T @ basis))
        squares, turn = np.linalg.eigh((basis.T @ (matrix @ (matrix.T @ basis))).astype(float))
        squares, turn = np.maximum(squares[::-1][:RANK], 0), turn[:, ::-1][:, :RANK]
        shrunk = np.sqrt(squares / (squares + config.regularisation * squares[:24].mean()))
        model.items = np.concatenate((model.items, items))
        model.vectors = np.zeros((len(model.items), RANK), np.float32)
        model.vectors[1:, : len(shrunk)] = basis @ (turn * shrunk).astype(np.float32)
        model.quantised = np.rint(model.vectors * (127 / (np.abs(model.vectors).max() + 1e-9))).astype(np.int8)
        model.places = np.zeros(site.items.size, np.int32)
        model.places[model.items] = np.arange(len(model.items))
        return model


def _matrix(by_item: Timelines, items: Array, power: float, damping: float) -> Any:
    """Items by users, or by tags, with the busy ones damped."""
    from scipy.sparse import csr_array

    sizes, postings = by_item.gather(items)
    values = np.where((postings["value"] > FAINT) & (postings["id"] != NONE), postings["value"], 0) ** power
    totals = np.bincount(postings["id"], values, minlength=1)
    values /= (totals[postings["id"]] + 5) ** damping
    starts = np.concatenate(([0], np.cumsum(sizes)))
    return csr_array((values, postings["id"].copy(), starts), shape=(len(items), len(totals)))


def _orthonormal(columns: Array) -> Array:
    """A basis of the columns' span, from their small Gram matrix."""
    squares, turn = np.linalg.eigh((columns.T @ columns).astype(float))
    kept = squares > 1e-6 * squares[-1]
    return columns @ (turn[:, kept] / np.sqrt(squares[kept])).astype(np.float32)


@kernel
def _user_vectors(items: Array, weights: Array, places: Array, vectors: Array) -> Array:
    user_vectors = np.zeros((weights.shape[1], RANK), np.float32)
    for column in range(len(user_vectors)):
        user_vector = user_vectors[column]
        for i, item in enumerate(items):
            vector, weight = vectors[places[item] if item < len(places) else 0], weights[i, column]
            for k in range(len(vector)):
                user_vector[k] += weight * vector[k]
        normalise(user_vector)
    return user_vectors


@kernel
def _affinity(user_vectors: Array, candidates: Array, places: Array, vectors: Array) -> Array:
    found = np.zeros((len(candidates), 2 * len(user_vectors)), np.float32)
    for i, item in enumerate(candidates):
        if item < len(places) and places[item]:
            vector = vectors[places[item]]
            length = np.sqrt(_dot(vector, vector) + np.float32(1e-12))
            for column in range(len(user_vectors)):
                product = np.maximum(_dot(user_vectors[column], vector), 0)
                found[i, 2 * column], found[i, 2 * column + 1] = product, product / length
    return found


@kernel
def _nearest(quantised: Array, items: Array, user_vector: Array, allowed: Array, n: int) -> Array:
    found, products, size = np.empty(_SEARCHED, np.int64), np.empty(_SEARCHED, np.float32), 0
    for i, item in enumerate(items):
        if allowed[item]:
            total = np.float32(0)
            for k in range(RANK):
                total += np.float32(quantised[i, k]) * user_vector[k]
            found[size], products[size] = item, total
            size += 1
            if size == _SEARCHED:
                break
    best = top(products[:size], n)
    for i in range(len(best)):
        best[i] = found[best[i]]
    return best


@leaf
def _dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
