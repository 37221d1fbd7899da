"""Steps 4 to 6: from wanted tags to ranked items."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.ranking.votes import Votes, directory, distinct, position
from core.site.names import NONE


@kernel
def tagged_with(tags: Array, by_tag: Rows, sample: int) -> Array:
    """The items among each tag's newest taggings."""
    return distinct(np.array([np.int64(mark.id) for tag in tags for mark in newest(row(by_tag, tag), sample)[::-1]]))


@kernel
def satisfaction(
    items: Array, liking: Votes, item_tags: Rows, by_tag: Rows, tie_users: Array, user_tags: Rows, sample: int
) -> Array:
    """S(u, r) = β Σ p(i|u) + Σ p(i|j) p(j|u), over the item's tags i ≠ j, with β = 1 (eqs. 10, 11).

    `liking` is p(i|u). p(i|j) is the share of j's users who also used i, among its newest `sample` taggings.
    """
    liked, p_u = liking
    tags = distinct(np.array([np.int64(mark.id) for item in items for mark in row(item_tags, item)]))
    tag_table, liked_table = directory(tags), directory(liked)
    p_given = np.zeros((len(liked), len(tags)), np.float32)
    for j, tag in enumerate(liked):
        marks = newest(row(by_tag, tag), sample)
        users = distinct(np.array([np.int64(tie_users[mark.order]) for mark in marks if tie_users[mark.order] != NONE]))
        for user in users:
            for mark in row(user_tags, user):
                i = position(tag_table, mark.id)
                if i >= 0:
                    p_given[j, i] += 1 / len(users)
        i = position(tag_table, tag)
        if i >= 0:
            p_given[j, i] = 1  # β
    scores, own = np.zeros(len(items), np.float32), np.empty(len(tags), np.int64)
    for r, item in enumerate(items):
        marks = row(item_tags, item)
        for n, mark in enumerate(marks):
            own[n] = position(tag_table, mark.id)
        for mark in marks:
            j = position(liked_table, mark.id)
            if j >= 0:
                for i in own[: len(marks)]:
                    scores[r] += p_given[j, i] * p_u[j, 0]
    return scores


@kernel
def fill_up(others: Array, items: Array, scores: Array, item_tags: Rows) -> Array:
    """S′(u, r′) = Σ S(u, r) J(r, r′), by the Jaccard index of the items' tags (eqs. 12, 13)."""
    filled = np.zeros(len(others), np.float32)
    for r, item in enumerate(items):
        tags = np.array([np.int64(mark.id) for mark in row(item_tags, item)])
        table = directory(tags)
        for n, other in enumerate(others):
            marks, shared = row(item_tags, other), 0
            for mark in marks:
                shared += position(table, mark.id) >= 0
            filled[n] += scores[r] * shared / (len(tags) + len(marks) - shared)
    return filled
