"""How alike items are, in their words and in their tags.

A profile is a sparse vector over words or tags: distinct ids, (n,), and weights, (n, 1 or 2), with each column of
length 1.
"""

import numpy as np

from core.arrays.ragged import Rows, prefetch_rows, row
from core.arrays.scores import SparseScores, best_ids, score_buffer, sum_by_id, top
from core.arrays.timelines import newest
from core.jit import Array, Float32s, Int32s, kernel, leaf, unsigned
from core.site.site import Site
from core.site.words import document_frequency, idf, normalise

TAGGED_ALIKE, WORDED_ALIKE = 0.25, 0.12  # the cosines from which a reason may say so
_FEWEST_TERMS, _MOST_TERMS = 4, 64  # over which a search spreads its budget
_LARGE, _MOST_GROWTH = 10_000, 6  # the items from which the budget grows, and the most that it is multiplied by
_REACH = 50  # a search passes over up to so many postings for each that it may use
TOP_TERMS, _WHOLE = 24, 2000  # how many of an item's words or tags are read: its commonest words, or all

Space = tuple[Rows, Rows, int, int, Float32s, Int32s]
"""The items' TF-IDF vectors over words or tags: their bags; each term's postings; the total that IDFs are against; how
many of a bag's terms are read; a memo of 1 / each vector's length; and, by term, zeros to work in."""


def text_profile(site: Site, items: Array, weights: Array | None = None, depth: int = _WHOLE) -> SparseScores:
    """The sum of some items' TF-IDF vectors, under each column of `weights`. Each gives its `depth` commonest words."""
    return _profile(items, _or_even(weights, items), _words(site, depth))


def tag_profile(site: Site, items: Array, weights: Array | None = None) -> SparseScores:
    return _profile(items, _or_even(weights, items), _tags(site))


def profile_of_tags(site: Site, tags: Array) -> SparseScores:
    """The profile that an item with those distinct tags would have."""
    total = _tags(site)[2]
    weights = np.array([idf(size, total) for size in site.counts.taggings.sizes(tags).tolist()], np.float32)
    return tags, (weights / (np.linalg.norm(weights) or 1)).reshape(-1, 1)


def text_cosines(site: Site, profile: SparseScores, items: Array, depth: int = _WHOLE) -> Array:
    """The cosine of each item with each column of the profile."""
    return _cosines(profile, items, _words(site, depth))


def tag_cosines(site: Site, profile: SparseScores, items: Array) -> Array:
    return _cosines(profile, items, _tags(site))


def search_words(site: Site, profile: SparseScores, allowed: Array, n: int, budget: int) -> Array:
    """About the `n` allowed items that are most like a profile's last column, the best first.

    It adds up `budget` postings of allowed items, or more on a large site. It reads first the words that tell most for
    the length of their lists, and of a long list the newest part.
    """
    return _search(profile, site.words.postings.rows, site.words.texts, allowed, n, *_effort(site, budget))


def search_tags(site: Site, profile: SparseScores, allowed: Array, n: int, budget: int) -> Array:
    return _search(profile, site.counts.taggings.rows, site.counts.tagged // 2, allowed, n, *_effort(site, budget))


def _effort(site: Site, budget: int) -> tuple[int, Array]:
    growth = min(max(1, site.items.size / _LARGE) ** 0.75, _MOST_GROWTH)
    return int(budget * growth), site.post_memo.table("sums", site.items.size)


def _words(site: Site, depth: int) -> Space:
    words, table = site.words, site.post_memo.table
    memos = table(("word scales", depth), site.items.size), table("word places", words.index.size, dtype=np.int32)
    return words.bags.rows, words.postings.rows, words.texts, depth, *memos


def _tags(site: Site) -> Space:
    counts, table = site.counts, site.tag_memo.table
    memos = table("tag scales", site.items.size), table("tag places", site.tags.size, dtype=np.int32)
    return counts.item_tags.rows, counts.taggings.rows, counts.tagged // 2, _WHOLE, *memos


def _or_even(weights: Array | None, items: Array) -> Array:
    return np.ones((len(items), 1), np.float32) if weights is None else weights


@kernel
def _search(profile: SparseScores, lists: Rows, total: int, allowed: Array, n: int, budget: int, sums: Array) -> Array:
    """`sums` has a zero for each item, and is left so."""
    ids, weights, merits = profile[0], np.empty(len(profile[0]), np.float32), np.empty(len(profile[0]), np.float32)
    for term in range(len(ids)):
        frequency = document_frequency(lists, ids[term])
        weights[term] = profile[1][term, -1] * idf(frequency, total)
        merits[term] = weights[term] / np.sqrt(np.float32(frequency + 1))
    items, size, used = np.empty(budget + 1, np.int64), 0, 0
    for term in top(merits, _MOST_TERMS):
        share = min(budget // _FEWEST_TERMS, budget - used)
        postings, weight, end = newest(row(lists, ids[term]), share * _REACH), weights[term], used + share
        for i in range(len(postings) - 1, -1, -1):
            if used == end:
                break
            item = unsigned(postings[unsigned(i)].id)
            items[unsigned(size)] = item
            size += allowed[item] & (sums[item] == 0)
            used += allowed[item]
            sums[item] += weight * postings[unsigned(i)].value * np.float32(allowed[item])
    scores = np.empty(size, np.float32)
    for i in range(size):
        scores[i], sums[unsigned(items[i])] = sums[unsigned(items[i])], 0
    return best_ids(items, scores, n)


@leaf
def _scale(bag: Array, lists: Rows, total: int) -> np.float32:
    square = np.float32(1e-9)
    for entry in bag:
        value = entry.value * idf(document_frequency(lists, entry.id), total)
        square += value * value
    return np.float32(1) / np.sqrt(square)


@kernel
def _profile(items: Array, weights: Array, space: Space) -> SparseScores:
    bags, lists, total, depth, scales, _ = space
    most = 0
    for item in items:
        most += min(len(row(bags, item)), depth)
    ids, values = score_buffer(most, weights.shape[1])
    size = 0
    for i, item in enumerate(items):
        bag = row(bags, item)[:depth]
        scales[item] = scales[item] or _scale(bag, lists, total)
        for entry in bag:
            ids[size] = entry.id
            for column in range(weights.shape[1]):
                values[size, column] = weights[i, column] * entry.value * scales[item]
            size += 1
    ids, sums = sum_by_id(ids, values)
    for column in range(weights.shape[1]):
        for i, term in enumerate(ids):
            sums[i, column] *= idf(document_frequency(lists, term), total)
        normalise(sums[:, column])
    return ids, sums


@kernel
def _cosines(profile: SparseScores, items: Array, space: Space) -> Array:
    (ids, weights), (bags, lists, total, depth, scales, places) = profile, space
    cosines, last = np.zeros((len(items), weights.shape[1]), np.float32), weights.shape[1] - 1
    scaled = np.zeros((len(ids) + 1, 2), np.float32)  # row 0 is for the terms that the profile lacks
    prefetch_rows(bags, items)
    for i, term in enumerate(ids):
        weight = idf(document_frequency(lists, term), total)
        places[term], scaled[i + 1, 0], scaled[i + 1, 1] = i + 1, weight * weights[i, 0], weight * weights[i, last]
    for i in range(len(items) if len(ids) else 0):
        bag, first_product, last_product = row(bags, items[i])[:depth], np.float32(0), np.float32(0)
        for n in range(len(bag)):
            spot = unsigned(places[unsigned(bag[n].id)])
            first_product += bag[n].value * scaled[spot, 0]
            last_product += bag[n].value * scaled[spot, 1]
        if first_product or last_product:
            scale = scales[items[i]] = scales[items[i]] or _scale(bag, lists, total)
            cosines[i, 0], cosines[i, last] = first_product * scale, last_product * scale
    for term in ids:
        places[term] = 0
    return cosines
