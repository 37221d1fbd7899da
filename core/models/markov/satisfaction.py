"""Steps 4 to 6: from wanted tags to ranked items."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, distinct, id_table, position
from core.arrays.timelines import newest
from core.jit import Array, kernel


@kernel
def tagged_with(tags: Array, by_tag: Rows, allowed: Array, sample: int) -> Array:
    """The items of each tag's newest `sample` taggings, of those that the mask allows."""
    found, size = np.empty(len(tags) * sample + 1, np.int64), 0
    for tag in tags:
        end = size + sample
        for posting in row(by_tag, tag)[::-1]:
            if size == end:
                break
            found[size] = posting.id
            size += allowed[posting.id]
    return distinct(found[:size])


@kernel
def _tags_on(items: Array, item_tags: Rows) -> Array:
    size = 0
    for item in items:
        size += len(row(item_tags, item))
    tags, size = np.empty(size, np.int64), 0
    for item in items:
        for posting in row(item_tags, item):
            tags[size] = posting.id
            size += 1
    return distinct(tags)


@kernel
def satisfaction(
    items: Array,
    liking: SparseScores,
    item_tags: Rows,
    by_tag: Rows,
    interaction_users: Array,
    user_tags: Rows,
    sample: int,
) -> Array:
    """S(u, r) = β Σ p(i|u) + Σ p(i|j) p(j|u), over the item's tags i ≠ j, with β = 1 (eqs. 10, 11).

    `liking` is p(i|u). p(i|j) is the share of j's users who also used i, among its newest `sample` taggings.
    """
    liked, p_u = liking
    tags = _tags_on(items, item_tags)
    tag_table, liked_table = id_table(tags), id_table(liked)
    p_given = np.zeros((len(liked), len(tags)), np.float32)
    for j, tag in enumerate(liked):
        postings = newest(row(by_tag, tag), sample)
        users: Array = np.zeros(len(postings) + 1, np.int64)  # the first is NONE, and so takes the unsigned with it
        for n, posting in enumerate(postings):
            users[n + 1] = interaction_users[posting.order]
        users = distinct(users)[1:]
        for user in users:
            for posting in row(user_tags, user):
                i = position(tag_table, posting.id)
                if i >= 0:
                    p_given[j, i] += 1 / len(users)
        i = position(tag_table, tag)
        if i >= 0:
            p_given[j, i] = 1  # β
    scores, own = np.zeros(len(items), np.float32), np.empty(len(tags), np.int64)
    for r, item in enumerate(items):
        postings = row(item_tags, item)
        for n, posting in enumerate(postings):
            own[n] = position(tag_table, posting.id)
        for posting in postings:
            j = position(liked_table, posting.id)
            if j >= 0:
                for i in own[: len(postings)]:
                    scores[r] += p_given[j, i] * p_u[j, 0]
    return scores


@kernel
def fill_up(others: Array, items: Array, scores: Array, item_tags: Rows) -> Array:
    """S′(u, r′) = Σ S(u, r) J(r, r′), by the Jaccard index of the items' tags (eqs. 12, 13)."""
    filled = np.zeros(len(others), np.float32)
    for r in range(len(items)):
        tags = _tags_on(items[r : r + 1], item_tags)
        table = id_table(tags)
        for n, other in enumerate(others):
            postings, shared = row(item_tags, other), 0
            for posting in postings:
                shared += position(table, posting.id) >= 0
            filled[n] += scores[r] * shared / (len(tags) + len(postings) - shared)
    return filled
