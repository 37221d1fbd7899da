"""The user's own tags: all of them, the recent ones, and those that they gave to items like this one."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.names import NONE
from core.site.similarity import TOP_TERMS, tag_cosines, tag_profile, text_cosines
from core.tagging.context import Draft
from core.tagging.recency import nearest_in_time

_LOOKED_AT, _KEPT = 200, 40  # of the user's newest interactions, and of the taggings among them


class UserTags(Signal[Draft]):
    FEATURES = (
        Feature("own_recent", 0.05),
        Feature("own_last", 0.5),
        Feature("own_alike", 0.05),
        Feature("own_closest", 0.02),
        Feature("own_count", 1),
    )

    def prepare(self, draft: Draft) -> None:
        site, counts = draft.site, draft.site.counts
        if not len(counts.user_tags[draft.user]):
            return
        at = draft.at if site.items.author[draft.stored] == draft.user else np.inf
        interactions, items = _taggings(counts.history[draft.user], site.interactions.taggings.rows, draft.item, at)
        if draft.has_text:
            alike = text_cosines(site, draft.profile, items, 3 * TOP_TERMS)
        else:
            alike = tag_cosines(site, tag_profile(site, np.array([draft.item])), items)
        self.scores = _scores(interactions, alike.ravel(), site.interactions.taggings.rows)

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 15 if self.context.has_text else 50)

    def features(self, candidates: Array) -> Array | None:
        if (found := super().features(candidates)) is not None:
            _count(found, candidates, self.context.site.counts.user_tags[self.context.user])
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["own_count"] >= 3:
            return "you use it often"
        return "you have used it before" if values["own_count"] else None


@kernel
def _taggings(history: Array, taggings: Rows, own: int, at: float) -> tuple[Array, Array]:
    """The user's taggings of other items, the nearest to a time first: their interactions and their items."""
    interactions, items = np.empty(_KEPT, np.int64), np.empty(_KEPT, np.int64)
    size = 0
    for i in nearest_in_time(history, at, _LOOKED_AT):
        posting = history[i]
        if size < _KEPT and posting.id != NONE and posting.id != own and len(row(taggings, posting.order)):
            interactions[size], items[size] = posting.order, posting.id
            size += 1
    return interactions[:size], items[:size]


@kernel
def _scores(interactions: Array, alike: Array, taggings: Rows) -> SparseScores:
    most, recent_total, alike_total = 0, 0.5, 0.01
    for age, interaction in enumerate(interactions):
        most += len(row(taggings, interaction))
        recent_total += 1 / (1 + age / 2)
        alike_total += alike[age] * alike[age] * alike[age]
    tags, values = score_buffer(most, 5)
    size = 0
    for age, interaction in enumerate(interactions):
        square = alike[age] * alike[age]
        for tagging in row(taggings, interaction):
            tags[size], entry = tagging.tag, values[size]
            entry[0], entry[1] = 1 / (1 + age / 2) / recent_total, 1 / (1 << age)
            entry[2], entry[3] = square * alike[age] / alike_total, square / (1 + age / 8)
            size += 1
    return sum_by_id(tags, values)


@kernel
def _count(found: Array, tags: Array, user_tags: Array) -> None:
    for i, tag in enumerate(tags):
        spot = place(user_tags, 0.0, tag)
        if spot < len(user_tags) and user_tags[spot].id == tag:
            found[i, 4] = user_tags[spot].value
