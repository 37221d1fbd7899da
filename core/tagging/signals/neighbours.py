"""The tags of the most similar posts."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top
from core.arrays.timelines import place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.calendar import Calendar, place_of
from core.site.similarity import search_words, text_cosines
from core.tagging.context import Draft

_POSTINGS, _SHORTLIST, _NEAREST = 3500, 45, 30


class Neighbours(Signal[Draft]):
    FEATURES = (
        Feature("neighbours", 0.02),
        Feature("recent_neighbours", 0.02),
        Feature("closest_neighbours", 0.01),
        Feature("neighbour_count", 1),
    )

    def prepare(self, draft: Draft) -> None:
        if len(draft.words):
            site, tags, calendar = draft.site, draft.site.counts.item_tags.rows, draft.site.calendar
            untagged = len(calendar[0]) - site.counts.labelled
            reach = min(_SHORTLIST * (1 + untagged / (site.counts.labelled + 1)), 10 * _SHORTLIST)
            items = search_words(site, draft.profile, site.items.visible, int(reach), _POSTINGS)
            if untagged or draft.item:  # a post with no tags is unlabelled, and has no vote
                items = items[(site.counts.item_tags.sizes(items) > 0) & (items != draft.item)][:_SHORTLIST]
            self.scores = _scores(items, text_cosines(site, draft.profile, items).ravel(), tags, calendar, draft.at)

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 25, column=1)

    def reason(self, candidate: int, values: Values) -> str | None:
        count = int(values["neighbour_count"])
        close = values["closest_neighbours"] > 0.01  # a cosine of 0.1
        return f"on {count} similar post{'s' * (count > 1)}" if close else None


@kernel
def _scores(items: Array, cosines: Array, item_tags: Rows, calendar: Calendar, at: float) -> SparseScores:
    nearest, most, now = top(cosines, _NEAREST), 0, place(calendar[0], at, 0)
    for i in nearest:
        most += len(row(item_tags, items[i]))
    tags, values = score_buffer(most, 4)
    size, total, recent_total = 0, 1e-3, 1e-3
    for i in nearest:
        weight = cosines[i] * cosines[i]
        age = abs(now - place_of(calendar, items[i])) / len(calendar[0])
        recent = weight / (0.05 + age)
        total += weight
        recent_total += recent
        for posting in row(item_tags, items[i]):
            tags[size] = posting.id
            values[size, 0], values[size, 1], values[size, 2], values[size, 3] = weight, recent, weight * weight, 1
            size += 1
    tags, sums = sum_by_id(tags[:size], values[:size])
    for i in range(len(tags)):
        sums[i, 0] /= total
        sums[i, 1] /= recent_total
        sums[i, 2] = np.sqrt(sums[i, 2])
    return tags, sums
