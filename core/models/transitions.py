"""Item transitions: what other users turned to just after, and just before, some items.

It keeps no state, and reads the site's counts within a budget.
"""

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import around, place
from core.jit import Array, kernel
from core.site.interactions import FAINT, POST
from core.site.site import Site

NEARBY, AFTER, AFTER_FIRST, FOLLOWERS = range(4)

_USERS = 32  # for each item: others who came to it at about the same time
_STEPS = 5


def transitions(site: Site, postings: Array, weights: Array, user: int) -> SparseScores:
    """Scores for the items near those of `postings` in the histories of users other than `user`.

    `weights` has a row for each posting, whose last value counts. The columns are the weight of steps either way, of
    steps forward, of steps forward from the first of the postings, and the number of steps forward. Writing a post is
    no step.
    """
    return _transitions(
        postings, weights, user, site.counts.audience.rows, site.counts.history.rows, site.interactions.kind
    )


@kernel
def _transitions(
    postings: Array, weights: Array, user: int, audience: Rows, history: Rows, kinds: Array
) -> SparseScores:
    items, values = score_buffer(len(postings) * _USERS * 2 * _STEPS, 4)
    size = 0
    for i, posting in enumerate(postings):
        others = around(row(audience, posting.id), posting.at, _USERS)
        for other in others:
            if other.id == user or other.value <= FAINT or kinds[other.order] == POST:
                continue
            theirs = row(history, other.id)
            here = place(theirs, other.at, other.order)
            share = weights[i, -1] * other.value / (len(others) + 3)
            for there in range(max(0, here - _STEPS), min(len(theirs), here + _STEPS + 1)):
                if there != here and theirs[there].value > FAINT and kinds[theirs[there].order] != POST:
                    value, after = share * theirs[there].value * 3 / (2 + abs(there - here)), there > here
                    items[size], values[size, NEARBY], values[size, AFTER] = theirs[there].id, value, value * after
                    values[size, AFTER_FIRST], values[size, FOLLOWERS] = value * (after and i == 0), after
                    size += 1
    return sum_by_id(items[:size], values[:size])
