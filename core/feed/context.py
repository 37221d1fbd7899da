"""Whom items are wanted for."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, top_k
from core.arrays.timelines import POSTING, newest
from core.jit import Array, kernel
from core.models.all import Models
from core.queries import ItemFilter
from core.ranking.filter import Filter
from core.ranking.listing import quoted_title
from core.ranking.signal import Context
from core.site.interactions import DISMISS, FAINT, LIKE, POST, STRENGTH, TAG, VIEW
from core.site.names import NONE
from core.site.site import Site

REMEMBERED = 300  # of the user's newest interactions
_VERBS = {POST: "wrote", TAG: "tagged", LIKE: "liked"}


class UserContext(Context):
    """A user, the items that they have just `viewed` without that being stored, and what their list may hold.

    `history` is all their postings, oldest first. `items` are the latest that they showed interest in, newest first,
    and `postings` those items' postings. `weights` is (items, 2): the interest shown, and the same fading with each
    later item. Items of one moment fade alike, since coarse dates say nothing of their order.
    """

    def __init__(
        self, models: Models, user: int, conditions: ItemFilter = ItemFilter(), viewed: Array = NO_IDS
    ) -> None:
        self.models, self.site, self.user, self.viewed = models, models.site, user, viewed
        self.history = self.site.counts.history[user]
        if len(viewed):
            self.history = _with_views(self.site, self.history, viewed)
        self.items, self.weights, self.postings, self.dismissed = _recall(self.history, self.site.interactions.kind)
        self.filter = Filter(self.site, conditions)
        self.filter.exclude(self.history["id"])

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        return self.filter.select(retrieved, n)

    def best_items(self, scores: SparseScores | None, n: int) -> Array:
        """The `n` allowed items that score highest in the first column."""
        return NO_IDS if scores is None else top_k(scores, n, self.filter.allowed, 0)[0]

    @cached_property
    def viewing(self) -> float:
        """The share of their fading interest that comes from views."""
        fading = self.weights[:, 1]
        return float(fading @ (self.weights[:, 0] == STRENGTH[VIEW]) / (fading.sum() + 1e-9))

    def because(self, place: int) -> str:
        """What the user did with the item at that place of `items`: you liked “Dune”."""
        verb = _VERBS.get(self.site.interactions.kind.item(self.postings["order"][place]), "viewed")
        return f"you {verb} {quoted_title(self.site, self.items.item(place))}"


def _with_views(site: Site, history: Array, viewed: Array) -> Array:
    """The history as it would be after those views. A view that is not stored belongs to interaction 0."""
    repeated = np.flatnonzero(np.isin(history["id"], viewed))
    stronger = site.interactions.kind[history["order"][repeated]] > VIEW  # a view would leave these as they are
    viewed = viewed[~np.isin(viewed, history["id"][repeated[stronger]])]
    views = np.zeros(len(viewed), POSTING)
    views["at"] = site.counts.recent[0]["at"][-1] + np.arange(1, len(views) + 1)
    views["id"], views["value"] = viewed, STRENGTH[VIEW]
    return np.concatenate((np.delete(history, repeated[~stronger]), views))


@kernel
def _recall(history: Array, kinds: Array) -> tuple[Array, Array, Array, Array]:
    recent = newest(history, REMEMBERED)
    items, dismissed = np.empty(len(recent), np.int64), np.empty(len(recent), np.int64)
    weights, postings = np.empty((len(recent), 2), np.float32), np.empty(len(recent), history.dtype)
    size = dismissals = 0
    for posting in recent[::-1]:
        if kinds[posting.order] == DISMISS:
            dismissed[dismissals] = posting.id
            dismissals += 1
        elif posting.id != NONE and posting.value > FAINT:
            items[size], postings[size] = posting.id, posting
            size += 1
    first, fading = 0, 0.0
    for i in range(size):
        fading += (1 + i / 3) ** -1.5
        if i + 1 == size or postings[i + 1].at != postings[i].at:
            for same in range(first, i + 1):
                weights[same, 0], weights[same, 1] = (
                    postings[same].value,
                    postings[same].value * fading / (i + 1 - first),
                )
            first, fading = i + 1, 0.0
    return items[:size], weights[:size], postings[:size], dismissed[:dismissals]
