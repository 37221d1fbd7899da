"""Steps 1 to 3: from a user's baskets of tags to the tags that they will want next."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, sum_by_id, top
from core.arrays.timelines import newest
from core.jit import Array, Int64s, kernel
from core.site.interactions import LIKE, VIEW, VOID

Baskets = tuple[Int64s, Int64s]
"""Where each basket starts, followed by the end; and their tags, end to end, oldest first."""


@kernel
def _only_read(kind: int) -> bool:
    """A view that was given with the query, and not stored, is VOID."""
    return kind in (VOID, VIEW, LIKE)


@kernel
def baskets(history: Array, kinds: Array, taggings: Rows, item_tags: Rows, most: int) -> Baskets:
    """The tags that a user gave or searched for, or that were on what they viewed or liked: the newest `most` or so."""
    first, size = len(history), 0
    while first and size < most:
        first -= 1
        posting = history[first]
        read = _only_read(kinds[posting.order])
        size += len(row(item_tags, posting.id)) if read else len(row(taggings, posting.order))
    starts, tags = np.zeros(len(history) - first + 1, np.int64), np.empty(size, np.int64)
    n = size = 0
    for posting in history[first:]:
        if _only_read(kinds[posting.order]):
            for tag in row(item_tags, posting.id):
                tags[size] = tag.id
                size += 1
        else:
            for tagging in row(taggings, posting.order):
                tags[size] = tagging.tag
                size += 1
        if size > starts[n]:
            n += 1
            starts[n] = size
    return starts[: n + 1], tags


def frequencies(tags: Array) -> SparseScores:
    """Each tag's share of all the baskets' tags."""
    return sum_by_id(tags, np.full((len(tags), 1), 1 / max(1, len(tags)), np.float32))


@kernel
def interest(starts: Array, tags: Array, sources: Array) -> SparseScores:
    """I(u, i): the mean of A[l, i] over the tags l of `sources`, which is the last basket (eq. 4).

    A[l, i] is the share of the steps from a basket with l that led to a basket with i.
    """
    table = id_table(sources)
    steps = np.zeros(len(sources), np.int64)
    before_last = starts[max(0, len(starts) - 2)]
    for tag in tags[:before_last]:
        source = position(table, tag)
        if source >= 0:
            steps[source] += 1
    targets, values = score_buffer(len(tags), 1)
    size = 0
    for basket in range(len(starts) - 2):
        weight = 0.0
        for tag in tags[starts[basket] : starts[basket + 1]]:
            source = position(table, tag)
            if source >= 0:
                weight += 1 / steps[source] / len(sources)
        if weight:
            for tag in tags[starts[basket + 1] : starts[basket + 2]]:
                targets[size], values[size, 0] = tag, weight
                size += 1
    return sum_by_id(targets[:size], values[:size])


@kernel
def complete(
    wanted: SparseScores, by_tag: Rows, item_tags: Rows, squares: Array, most_tags: int, sample: int
) -> SparseScores:
    """I′(u, j) = Σ I(u, i) cos(i, j), between the tags' counts over items (eqs. 6, 7).

    The sum runs over the `most_tags` most wanted, and a tag's newest `sample` taggings stand for them all.
    """
    tags, values = wanted
    chosen, most = top(values.reshape(-1), most_tags), 0
    for i in chosen:
        for tagging in newest(row(by_tag, tags[i]), sample):
            most += len(row(item_tags, tagging.id))
    others, products = score_buffer(most, 1)
    size = 0
    for i in chosen:
        taggings = row(by_tag, tags[i])
        weight = values[i, 0] * max(1, len(taggings) / sample) / np.sqrt(squares[tags[i]])
        for tagging in newest(taggings, sample):
            for other in row(item_tags, tagging.id):
                others[size], products[size, 0] = other.id, weight * other.value
                size += 1
    others, sums = sum_by_id(others, products)
    for j, other in enumerate(others):
        sums[j, 0] /= np.sqrt(squares[other])
    return others, sums
