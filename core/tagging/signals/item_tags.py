"""The tags that others gave to the same item."""

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top_k
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.tagging.draft import Draft

_TAGGERS = 30  # whose tags count as recent


class ItemTags(Signal[Draft]):
    FEATURES = (Feature("crowd_share", 0.05, 0.53), Feature("crowd_count", 1, 0.01), Feature("crowd_recent", 0.2, 0.36))

    def gather(self, draft: Draft) -> None:
        site = draft.site
        if len(given := site.counts.item_tags[draft.item]):
            self.votes = _vote(given, site.counts.audience[draft.item], site.interactions.taggings.rows)
            self.candidate_ids = top_k(self.votes, 30, site.tags.offered, 0)[0]

    def reason(self, candidate: int, features: Array) -> str | None:
        count = int(features[1])
        return f"given to this item {'once' if count == 1 else f'{count} times'}" if count else None


@kernel
def _vote(given: Array, audience: Array, taggings: Rows) -> SparseScores:
    recent = newest(audience, _TAGGERS)[::-1]
    most, highest = len(given), 0.0
    for posting in recent:
        most += len(row(taggings, posting.order))
    for posting in given:
        highest = max(highest, posting.value)
    tags, values = score_buffer(most, 3)
    for i, posting in enumerate(given):
        tags[i], values[i, 0], values[i, 1] = posting.id, posting.value / (highest + 1), posting.value
    size = len(given)
    for age, posting in enumerate(recent):
        for tagging in row(taggings, posting.order):
            tags[size], values[size, 2] = tagging.tag, 1 / (1 + age)
            size += 1
    return sum_by_id(tags, values)
