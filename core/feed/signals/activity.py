"""How new an item is, and how much is happening to it. This is all that an unknown user has to go by."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.timelines import newest, place
from core.feed.reader import Reader
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.ranking.votes import Votes, ballots, leaders, tally

_WINDOWS = (20, 200, 4000)  # of the site's newest ties


class Activity(Signal[Reader]):
    FEATURES = (
        Feature("fresh", 0.003, 0.0),
        Feature("quiet_since_birth", 0.003, 0.8),
        Feature("just_touched", 0.003, 0.1),
        Feature("last_20", 1, 0.65),
        Feature("last_200", 1, 0.21),
        Feature("last_4000", 1, 0.0),
        Feature("audience", 1, 0.33),
        Feature("since_last_visit", 0.582, 0.0),
        Feature("history", 1, 0.03),
    )

    def gather(self, reader: Reader) -> None:
        site = reader.site
        busiest = leaders(_lately(site.counts.recent[0]), 30, site.items.visible, 0)[0]
        self.nominees = np.concatenate((site.catalogue[0]["id"][:-41:-1], busiest, reader.models.popular[:20]))

    def measure(self, candidates: Array) -> Array:
        site, counts = self.subject.site, self.subject.site.counts
        times = site.items.born, site.catalogue[0], counts.recent[0]
        return _activity(candidates, counts.audience.rows, *times, self.subject.history)

    def reason(self, candidate: int, features: Array) -> str | None:
        if features[0] >= 0.1:
            return "among the newest"
        if features[4] >= 3:
            return "popular lately"
        return "popular" if features[6] >= 10 else None


@kernel
def _lately(recent: Array) -> Votes:
    marks = newest(recent, 500)
    items, values = ballots(len(marks), 1)
    for i, mark in enumerate(marks):
        items[i], values[i, 0] = mark.id, mark.value * (i + 1)
    return tally(items, values)


@kernel
def _activity(items: Array, audience: Rows, born: Array, catalogue: Array, recent: Array, history: Array) -> Array:
    """Time is counted in items published and ties made, so that an old archive or a stray date distorts nothing."""
    found = np.zeros((len(items), 9), np.float32)
    if not len(recent):
        return found
    for i, item in enumerate(items):
        marks = row(audience, item)
        found[i, 0] = 1 / (len(catalogue) - place(catalogue, born[item], item))
        found[i, 1] = 1 / (1 + len(recent) - place(recent, born[item], 2**31 - 1))
        if len(marks):
            found[i, 2] = 1 / (1 + len(recent) - place(recent, marks[-1].at, marks[-1].order))
        counted, total = 0, 0.0
        for column, window in enumerate(_WINDOWS):
            first = newest(recent, window)[0]
            within = len(marks) - place(marks, first.at, first.order)
            for mark in marks[len(marks) - min(within, 50) : len(marks) - counted]:
                counted, total = counted + 1, total + mark.value
            found[i, 3 + column] = total * within / max(1, counted)
        found[i, 6], found[i, 8] = len(marks), len(history)
        if len(history):
            found[i, 7] = born[item] > history[-1].at
    return found
