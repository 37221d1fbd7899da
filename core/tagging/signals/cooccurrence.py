"""Tags that go with those already chosen."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top_k
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.tagging.draft import Draft

_CHOSEN = 8  # the last so many steer
_TAGGINGS = 200


class TagCooccurrence(Signal[Draft]):
    FEATURES = (Feature("companions", 0.02, 0.29), Feature("chosen", 1, -0.53))

    def gather(self, draft: Draft) -> None:
        if len(draft.chosen):
            self.votes = self._with(draft.chosen[-_CHOSEN:])
            self.candidate_ids = top_k(self.votes, 10 + len(draft.chosen), draft.site.tags.offered, 0)[0]

    def measure(self, candidates: Array) -> Array | None:
        if (found := super().measure(candidates)) is not None:
            found[:, 1] = min(len(self.subject.chosen), _CHOSEN)
        return found

    def reason(self, candidate: int, features: Array) -> str | None:
        chosen = self.subject.chosen[-_CHOSEN:]
        chosen = chosen[self.subject.site.tags.offered[chosen], None]
        shares = [values[tags == candidate, 0].sum() for tags, values in map(self._with, chosen)]
        if not any(shares):
            return None
        return f"goes with {self.subject.site.tags.spell(chosen[np.argmax(shares)])[0]}"

    def _with(self, chosen: Array) -> SparseScores:
        site = self.subject.site
        return _vote(chosen, site.counts.taggings.rows, site.interactions.taggings.rows)


@kernel
def _vote(chosen: Array, by_tag: Rows, by_interaction: Rows) -> SparseScores:
    """The mean, over the chosen tags, of the share of their newest taggings that also gave each other tag."""
    most = 0
    for tag in chosen:
        for posting in newest(row(by_tag, tag), _TAGGINGS):
            most += len(row(by_interaction, posting.order))
    tags, values = score_buffer(most, 2)
    size = 0
    for tag in chosen:
        postings = newest(row(by_tag, tag), _TAGGINGS)
        for posting in postings:
            for tagging in row(by_interaction, posting.order):
                tags[size], values[size, 0] = tagging.tag, 1 / (len(postings) + 2) / len(chosen)
                size += 1
    return sum_by_id(tags, values)
