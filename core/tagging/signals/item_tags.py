"""The tags that others gave to the same item."""

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft

_TAGGERS = 30  # whose tags count as recent


class ItemTags(Signal[Draft]):
    FEATURES = (  # the priors are for posts, since in no corpus do several users tag one
        Feature("item_tag_share", 0.05, prior=0.5),
        Feature("item_tag_count", 1),
        Feature("item_tag_recent", 0.2, prior=0.4),
    )

    def prepare(self, draft: Draft) -> None:
        site = draft.site
        if draft.item and len(given := site.counts.item_tags[draft.item]):
            self.scores = _scores(given, site.counts.audience[draft.item], site.interactions.taggings.rows)

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 30)

    def reason(self, candidate: int, values: Values) -> str | None:
        count = int(values["item_tag_count"])
        return f"given to this item {'once' if count == 1 else f'{count} times'}" if count else None


@kernel
def _scores(given: Array, audience: Array, taggings: Rows) -> SparseScores:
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
