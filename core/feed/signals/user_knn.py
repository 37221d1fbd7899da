"""What the users with the most alike histories chose."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top
from core.arrays.timelines import around
from core.feed.context import UserContext
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.interactions import FAINT, POST
from core.site.names import NONE

_ITEMS = 60  # of the user's
_OTHER_USERS = 60  # for each
_NEIGHBOURS = 40
_CHOICES = 100  # of each neighbour


class UserKnn(Signal[UserContext]):
    FEATURES = (Feature("user_knn", 0.02), Feature("knn_count", 1))
    OPTIONAL = True

    def prepare(self, context: UserContext) -> None:
        if len(context.items):
            self.scores = _scores(
                *nearest_users(context, _NEIGHBOURS), context.site.counts.history.rows, context.site.interactions.kind
            )

    def retrieve(self) -> Array:
        return self.context.best_items(self.scores, 80)

    def reason(self, candidate: int, values: Values) -> str | None:
        count = int(values["knn_count"])
        return f"chosen by {count} users with a history like yours" if count > 1 else None


def nearest_users(context: UserContext, n: int) -> tuple[Array, Array, Array]:
    """The users most like this one, how alike they are, and when they met the items that they share."""
    counts = context.site.counts
    return _nearest_users(
        context.postings[:_ITEMS], context.weights, context.user, counts.audience.rows, counts.history.rows, n
    )


@kernel
def _nearest_users(
    postings: Array, weights: Array, user: int, audience: Rows, history: Rows, n: int
) -> tuple[Array, Array, Array]:
    users, values = score_buffer(len(postings) * _OTHER_USERS, 2)
    size, total = 0, 0.0
    for i, posting in enumerate(postings):
        others = row(audience, posting.id)
        weight = (weights[i, 1] + 0.15 * weights[i, 0]) / np.sqrt(np.sqrt(len(others)))
        total += weight
        for other in around(others, posting.at, _OTHER_USERS):
            if other.id != user and other.id != NONE and other.value > FAINT:
                users[size], values[size, 0] = other.id, weight * other.value
                values[size, 1] = values[size, 0] * (other.at - postings[0].at)
                size += 1
    users, sums = sum_by_id(users[:size], values[:size])
    similarity = np.empty(len(users), np.float32)
    for i, neighbour in enumerate(users):
        similarity[i] = sums[i, 0] / total / np.float32(len(row(history, neighbour))) ** np.float32(0.35)
    best = top(similarity, n)
    chosen, alike, times = np.empty(len(best), np.int64), np.empty(len(best), np.float32), np.empty(len(best))
    for i, neighbour in enumerate(best):
        chosen[i], alike[i], times[i] = (
            users[neighbour],
            similarity[neighbour],
            postings[0].at + sums[neighbour, 1] / sums[neighbour, 0],
        )
    return chosen, alike, times


@kernel
def _scores(users: Array, similarity: Array, times: Array, history: Rows, kinds: Array) -> SparseScores:
    items, values = score_buffer(len(users) * _CHOICES, 2)
    size, total = 0, 1e-9
    for alike in similarity:
        total += alike * alike
    for i, user in enumerate(users):
        weight = similarity[i] * similarity[i] / total
        for posting in around(row(history, user), times[i], _CHOICES):
            if posting.value > FAINT:
                items[size], values[size, 0] = posting.id, posting.value * weight
                values[size, 1] = kinds[posting.order] != POST  # to write a post is not to choose it
                size += 1
    return sum_by_id(items[:size], values[:size])
