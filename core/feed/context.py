"""Whom items are wanted for."""

from collections.abc import Iterable
from functools import cached_property
from math import isqrt

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, top_ids
from core.arrays.timelines import POSTING, newest
from core.jit import Array, kernel
from core.models.all import Models
from core.queries import ItemFilter
from core.ranking.diversity import diversified
from core.ranking.filter import Filter
from core.ranking.listing import quoted_title
from core.ranking.signal import Columns, Context
from core.site.interactions import DISMISS, FAINT, LIKE, POST, STRENGTH, TAG, VIEW
from core.site.names import NONE
from core.site.similarity import TOP_TERMS, tag_profile, text_profile
from core.site.site import Site

REMEMBERED = 300  # of the user's newest interactions
TAGGED_ITEMS, WORDED_ITEMS = 30, 16  # of those: whose tags, and whose words, make their profiles
_ITEMS_PER_BREADTH, _MOST_BREADTH = 8_000, 12  # a larger site has more items that are about as good, and all are scored
_SUBJECT_SHARE = 0.7  # of the score, for a user who has only viewed
_BEST_ON_SUBJECT = 0.25  # the chance that they choose the most similar item, if they keep to their subject
_CLEAR_SUBJECT = 0.2  # a lower similarity than this never counts as the best
_FADING = (1 + np.arange(REMEMBERED) / 3) ** -1.5  # by the number of later items
_VERBS = {POST: "wrote", TAG: "tagged", LIKE: "liked"}


class UserContext(Context):
    """A user, the items that they have just `viewed` without that being stored, and what their list may hold.

    `history` is all their postings, oldest first. `items` are the latest that they showed interest in, newest first,
    and `postings` those items' postings. `weights` is (items, 2): the interest shown, and the same fading with each
    later item. Items of one moment fade alike, since coarse dates say nothing of their order. `viewing` is the share
    of the fading weight that is on items which they only viewed.
    """

    def __init__(
        self, models: Models, user: int, conditions: ItemFilter = ItemFilter(), viewed: Array = NO_IDS
    ) -> None:
        self.models, self.site, self.user, self.viewed = models, models.site, user, viewed
        self.history = self.site.counts.history[user]
        if len(viewed):
            self.history = _with_views(self.site, self.history, viewed)
        recalled = _recall(self.history, self.site.interactions.kind)
        self.items, self.weights, self.postings, self.dismissed, self.viewing = recalled
        self.filter = Filter(self.site, conditions, min(self.site.items.size // _ITEMS_PER_BREADTH, _MOST_BREADTH) or 1)
        self.filter.exclude(self.history["id"])

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        return self.filter.select(retrieved, n)

    def best_items(self, scores: SparseScores | None, n: int) -> Array:
        """The allowed items that score highest in the first column: `n`, or more if the filter has breadth."""
        return NO_IDS if scores is None else top_ids(scores, n * isqrt(self.filter.breadth), self.filter.allowed, 0)

    def rescore(self, candidates: Array, scores: Array, n: int, feature: Columns) -> Array:
        """Mix in each candidate's similarity to the latest items, as far as those were only viewed.

        Someone who is browsing wants more on their subject, and a site's history seldom says so: it has few views, or
        they went to what its front page offered.
        """
        if not self.viewing:
            return scores
        similarity = (feature("recent_tags") + feature("recent_text")) * (1 - feature("dismissed_tags"))
        on_subject = _BEST_ON_SUBJECT * (similarity / similarity.max(initial=_CLEAR_SUBJECT)) ** 3
        scores = scores + np.float32(_SUBJECT_SHARE * self.viewing) * (on_subject - scores)
        return diversified(self.site, candidates, scores, n, feature("recent_text"), feature("recent_tags"))

    @cached_property
    def tags(self) -> SparseScores:
        """The profile of their latest items' tags, under both columns of `weights`."""
        return tag_profile(self.site, self.items[:TAGGED_ITEMS], self.weights[:TAGGED_ITEMS])

    @cached_property
    def words(self) -> SparseScores:
        """Likewise, of their top terms."""
        return text_profile(self.site, self.items[:WORDED_ITEMS], self.weights[:WORDED_ITEMS], TOP_TERMS)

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
def _recall(history: Array, kinds: Array) -> tuple[Array, Array, Array, Array, float]:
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
    first, fading, viewed, total = 0, 0.0, 0.0, 1e-9
    for i in range(size):
        fading += _FADING[i]
        if i + 1 == size or postings[i + 1].at != postings[i].at:
            for same in range(first, i + 1):
                value = weights[same, 0] = postings[same].value
                weights[same, 1] = value * fading / (i + 1 - first)
                total += weights[same, 1]
                viewed += weights[same, 1] * (value == STRENGTH[VIEW])
            first, fading = i + 1, 0.0
    return items[:size], weights[:size], postings[:size], dismissed[:dismissals], viewed / total
