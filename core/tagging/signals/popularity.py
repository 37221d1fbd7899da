"""How much the site uses a tag: ever, and lately."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import newest, place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft

_LATELY = 20  # items


class Popularity(Signal[Draft]):
    FEATURES = (
        Feature("share", 0.002),
        Feature("uses", 1),
        Feature("just_used", 0.005),
        Feature("tags_lately", 0.5),
    )

    def prepare(self, draft: Draft) -> None:
        site = draft.site
        tags, counts = self.lately = _lately(site.catalogue[0], site.counts.item_tags.rows)
        self.usual = (counts.sum() - np.count_nonzero(site.tags.uses[tags] == 1)) / _LATELY  # known tags on an item

    def retrieve(self) -> Array:
        return self.context.best_tags(self.lately, 8)

    def features(self, candidates: Array) -> Array:
        site = self.context.site
        return _popularity(candidates, site.counts.taggings.rows, site.catalogue[0], self.usual)

    def reason(self, candidate: int, values: Values) -> str | None:
        return "much used on this site" if values["share"] >= 0.05 and values["uses"] >= 5 else None


@kernel
def _lately(catalogue: Array, item_tags: Rows) -> SparseScores:
    items, most = newest(catalogue, _LATELY), 0
    for item in items:
        most += len(row(item_tags, item.id))
    tags, values = score_buffer(most, 1)
    size = 0
    for item in items:
        for posting in row(item_tags, item.id):
            tags[size], values[size, 0] = posting.id, 1
            size += 1
    return sum_by_id(tags, values)


@kernel
def _popularity(tags: Array, taggings: Rows, catalogue: Array, usual: float) -> Array:
    """Time is counted in items published, so a slow site and a busy one look alike."""
    found = np.zeros((len(tags), 4), np.float32)
    for i, tag in enumerate(tags):
        postings = row(taggings, tag)
        if len(postings):
            found[i, 0], found[i, 1] = len(postings) / (len(catalogue) + 10), min(len(postings), 10)
            found[i, 3] = usual
            found[i, 2] = 1 / (1 + len(catalogue) - place(catalogue, postings[-1].at, 0))
    return found
