"""How alike items are, in their words and in their tags.

A profile is a sparse vector over words or tags: ids, (n,), and weights, (n, 1 or 2), with each column of length 1.
"""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, sum_by_id, top, top_k
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.site.site import Site
from core.site.words import document_frequency, idf, normalise

TAGGED_ALIKE, WORDED_ALIKE = 0.25, 0.12  # the cosines from which a reason may say so
_SEARCH_TERMS = 32
_REACH = 50  # a search passes over up to so many postings for each that it may use
TOP_TERMS, _WHOLE = 24, 2000  # how many of an item's words or tags are read: its commonest words, or all


def text_profile(site: Site, items: Array, weights: Array | None = None, depth: int = _WHOLE) -> SparseScores:
    """The sum of some items' TF-IDF vectors, under each column of `weights`. Each gives its `depth` commonest words."""
    return _profile(items, _or_even(weights, items), *_words(site), depth)


def tag_profile(site: Site, items: Array, weights: Array | None = None) -> SparseScores:
    return _profile(items, _or_even(weights, items), *_tags(site), _WHOLE)


def profile_of_tags(site: Site, tags: Array) -> SparseScores:
    """The profile that an item with those distinct tags would have."""
    _, _, total = _tags(site)
    weights = np.array([idf(size, total) for size in site.counts.taggings.sizes(tags).tolist()], np.float32)
    return tags, (weights / (np.linalg.norm(weights) or 1)).reshape(-1, 1)


def text_cosines(site: Site, profile: SparseScores, items: Array, depth: int = _WHOLE) -> Array:
    """The cosine of each item with each column of the profile."""
    return _cosines(profile, items, *_words(site), depth)


def tag_cosines(site: Site, profile: SparseScores, items: Array) -> Array:
    return _cosines(profile, items, *_tags(site), _WHOLE)


def _words(site: Site) -> tuple[Rows, Rows, int]:
    return site.words.bags.rows, site.words.postings.rows, site.words.texts


def _tags(site: Site) -> tuple[Rows, Rows, int]:
    return site.counts.item_tags.rows, site.counts.taggings.rows, site.counts.tagged // 2


def _or_even(weights: Array | None, items: Array) -> Array:
    return np.ones((len(items), 1), np.float32) if weights is None else weights


@kernel
def search(profile: SparseScores, lists: Rows, allowed: Array, n: int, budget: int) -> SparseScores:
    """The `n` allowed items that share the most weight with a profile's last column.

    It adds up the newest `budget` postings of allowed items, in the lists of the profile's weightiest ids.
    """
    ids, weights = profile[0], profile[1][:, -1].copy()
    items, values = score_buffer(budget + 1, 1)
    terms = top(weights, _SEARCH_TERMS)
    size = 0
    for done, term in enumerate(terms):
        share = (budget - size) // min(8, len(terms) - done)
        end = size + share
        for posting in newest(row(lists, ids[term]), share * _REACH)[::-1]:
            if size == end:
                break
            items[size], values[size, 0] = posting.id, weights[term] * posting.value
            size += allowed[posting.id]
    return top_k(sum_by_id(items[:size], values[:size]), n, allowed, 0)


@kernel
def _profile(items: Array, weights: Array, bags: Rows, lists: Rows, total: int, depth: int) -> SparseScores:
    most = 0
    for item in items:
        most += len(row(bags, item)[:depth])
    ids, values = score_buffer(most, weights.shape[1])
    size = 0
    for i, item in enumerate(items):
        square = np.float32(0)
        for entry in row(bags, item)[:depth]:
            square += (entry.value * idf(document_frequency(lists, entry.id), total)) ** 2
        for entry in row(bags, item)[:depth]:
            ids[size], value = entry.id, entry.value * idf(document_frequency(lists, entry.id), total) / np.sqrt(square)
            for column in range(weights.shape[1]):
                values[size, column] = weights[i, column] * value
            size += 1
    ids, sums = sum_by_id(ids, values)
    for column in range(weights.shape[1]):
        normalise(sums[:, column])
    return ids, sums


@kernel
def _cosines(profile: SparseScores, items: Array, bags: Rows, lists: Rows, total: int, depth: int) -> Array:
    ids, weights = profile
    cosines = np.zeros((len(items), weights.shape[1]), np.float32)
    if not len(ids):
        return cosines
    table, last = id_table(ids), weights.shape[1] - 1
    for i, item in enumerate(items):
        square, first_product, last_product = np.float32(1e-9), np.float32(0), np.float32(0)
        for entry in row(bags, item)[:depth]:
            value, shared = entry.value * idf(document_frequency(lists, entry.id), total), position(table, entry.id)
            square += value * value
            value *= np.float32(shared >= 0)
            first_product += value * weights[shared, 0]
            last_product += value * weights[shared, last]
        cosines[i, 0], cosines[i, last] = first_product / np.sqrt(square), last_product / np.sqrt(square)
    return cosines
