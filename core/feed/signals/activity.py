"""How new an item is, and how much is happening to it. This is all that an unknown user has to go by."""

import numpy as np

from core.arrays.ragged import Rows, prefetch_rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import newest, place
from core.feed.context import UserContext
from core.jit import Array, kernel
from core.ranking.filter import first_allowed
from core.ranking.signal import Feature, Signal, Values
from core.site.calendar import Calendar, place_of
from core.site.items import POSTED

_WINDOWS = (20, 200, 4000)  # of the site's newest interactions
_YOUNG = 1000  # items
_WEIGHED = 16  # of an item's interactions: the newest stand for the strength of the rest


class Activity(Signal[UserContext]):
    FEATURES = (
        Feature("newest", 0.003),
        Feature("just_posted", 0.003),
        Feature("just_found", 0.003),
        Feature("last_20", 1),
        Feature("last_200", 1),
        Feature("last_4000", 1),
        Feature("audience", 1),
        Feature("since_last_visit", 0.582),
        Feature("history", 1),
        Feature("age", 1000),  # searches find the newest of what is alike, so the ranker must know of age
    )

    def retrieve(self) -> Array:
        context, breadth = self.context, self.context.filter.breadth
        busiest = context.best_items(_lately(context.site.counts.recent[0], 300 * breadth), 20)
        popular = first_allowed(context.models.popular, context.filter.allowed, 10 * breadth)
        return np.concatenate((context.filter.newest(30 * breadth), busiest, popular))

    def features(self, candidates: Array) -> Array:
        site, counts = self.context.site, self.context.site.counts
        times = site.calendar, counts.recent[0], self.context.history
        return _activity(candidates, counts.audience.rows, counts.interest, site.items.state, *times)

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["newest"] >= 1 / min(10, len(self.context.site.catalogue[0]) / 3 + 1):
            return "among the newest"
        if values["last_200"] >= 4:
            return "popular lately"
        return "popular" if values["audience"] >= 10 else None


@kernel
def _lately(recent: Array, count: int) -> SparseScores:
    postings = newest(recent, count)
    items, values = score_buffer(len(postings), 1)
    for i, posting in enumerate(postings):
        items[i], values[i, 0] = posting.id, posting.value * (i + 1)
    return sum_by_id(items, values)


@kernel
def _activity(
    items: Array, audience: Rows, interest: Array, states: Array, calendar: Calendar, recent: Array, history: Array
) -> Array:
    """Time is counted in items and interactions since, so that an old archive or a stray date distorts nothing.

    A post's date and the first tagging of a bookmark mean different things, so each has its own feature.
    """
    found = np.zeros((len(items), 10), np.float32)
    if not len(recent):
        return found
    (catalogue, born, _), lately = calendar, newest(recent, _WINDOWS[-1])
    prefetch_rows(audience, items)
    for i, item in enumerate(items):
        age = found[i, 9] = len(catalogue) - place_of(calendar, item)
        found[i, 0] = 1 / age if age <= _YOUNG else 0
        if born[item] >= lately[0].at:
            found[i, 1 if states[item] == POSTED else 2] = 1 / (1 + len(lately) - place(lately, born[item], 2**31 - 1))
        postings, counted, total = row(audience, item), 0, 0.0
        for column, window in enumerate(_WINDOWS):
            first = lately[max(0, len(lately) - window)]
            if len(postings) and postings[-1].at >= first.at:
                within = len(postings) - place(postings, first.at, first.order)
                while counted < min(within, _WEIGHED):
                    counted += 1
                    total += postings[-counted].value
                found[i, 3 + column] = total * within / max(1, counted)
        found[i, 6] = interest[item] if len(postings) else 0
        found[i, 7], found[i, 8] = len(history) and born[item] > history[-1].at, len(history)
    return found
