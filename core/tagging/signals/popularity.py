"""How much the site uses a tag: ever, and lately."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.timelines import newest, place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.ranking.votes import Votes, ballots, leaders, tally
from core.tagging.draft import Draft


class Popularity(Signal[Draft]):
    FEATURES = (
        Feature("share", 0.002, -0.05),
        Feature("uses", 1, 0.41),
        Feature("just_used", 0.005, 0.01),
    )

    def gather(self, draft: Draft) -> None:
        site = draft.site
        self.nominees = leaders(_lately(site.catalogue[0], site.counts.item_tags.rows), 8, site.tags.offered, 0)[0]

    def measure(self, candidates: Array) -> Array:
        site = self.subject.site
        return _popularity(candidates, site.counts.taggings.rows, site.catalogue[0])

    def reason(self, candidate: int, features: Array) -> str | None:
        return "much used on this site" if features[0] >= 0.05 else None


@kernel
def _lately(catalogue: Array, item_tags: Rows) -> Votes:
    items, most = newest(catalogue, 50), 0
    for item in items:
        most += len(row(item_tags, item.id))
    tags, values = ballots(most, 1)
    size = 0
    for item in items:
        for mark in row(item_tags, item.id):
            tags[size], values[size, 0] = mark.id, 1
            size += 1
    return tally(tags, values)


@kernel
def _popularity(tags: Array, taggings: Rows, catalogue: Array) -> Array:
    """Time is counted in items published, so a slow site and a busy one look alike."""
    found = np.zeros((len(tags), 3), np.float32)
    for i, tag in enumerate(tags):
        marks = row(taggings, tag)
        if len(marks):
            found[i, 0], found[i, 1] = len(marks) / (len(catalogue) + 10), min(len(marks), 10)
            found[i, 2] = 1 / (1 + len(catalogue) - place(catalogue, marks[-1].at, 0))
    return found
