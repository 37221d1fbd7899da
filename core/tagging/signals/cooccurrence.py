"""Tags that go with those already chosen."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft

_CHOSEN = 8  # the last so many steer
_TAGGINGS = 200


class TagCooccurrence(Signal[Draft]):
    FEATURES = (Feature("cooccurrence", 0.02), Feature("chosen", 1))

    def prepare(self, draft: Draft) -> None:
        if len(draft.chosen):
            self.scores = self._with(draft.chosen[-_CHOSEN:])

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 10 + len(self.context.chosen))

    def features(self, candidates: Array) -> Array | None:
        if (found := super().features(candidates)) is not None:
            found[:, 1] = min(len(self.context.chosen), _CHOSEN)
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        chosen = self.context.chosen[-_CHOSEN:]
        chosen = chosen[self.context.site.tags.offered[chosen], None]
        shares = [rows[tags == candidate, 0].sum() for tags, rows in map(self._with, chosen)]
        if not any(shares):
            return None
        return f"goes with {self.context.site.tags.spell(chosen[np.argmax(shares)])[0]}"

    def _with(self, chosen: Array) -> SparseScores:
        site = self.context.site
        return _scores(chosen, site.counts.taggings.rows, site.interactions.taggings.rows, self.context.stored)


@kernel
def _scores(chosen: Array, by_tag: Rows, by_interaction: Rows, own: int) -> SparseScores:
    """The mean, over the chosen tags, of the share of their newest taggings that also gave each other tag."""
    most = 0
    for tag in chosen:
        for posting in newest(row(by_tag, tag), _TAGGINGS):
            most += len(row(by_interaction, posting.order))
    tags, values = score_buffer(most, 2)
    size = 0
    for tag in chosen:
        postings = newest(row(by_tag, tag), _TAGGINGS)
        others = 0
        for posting in postings:
            others += posting.id != own
        for posting in postings:
            if posting.id != own:
                for tagging in row(by_interaction, posting.order):
                    tags[size], values[size, 0] = tagging.tag, 1 / (others + 2) / len(chosen)
                    size += 1
    return sum_by_id(tags[:size], values[:size])
