"""How much the site uses a tag: ever, and lately. Only items that have tags count."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, scores_of, sum_by_id
from core.arrays.timelines import place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft
from core.tagging.recency import nearest_in_time

_LATELY, _LOOKED_AT = 20, 400  # tagged items, and the items among which they are looked for

SHARE_LATELY, SHARE_LAST, TAGS_LATELY, SHARE, USES, JUST_USED = range(_COLUMNS := 6)


class Popularity(Signal[Draft]):
    FEATURES = (
        Feature("share_lately", 0.05),
        Feature("share_last", 0.1),
        Feature("tags_lately", 0.5),  # how many established tags an item has, on average
        Feature("share", 0.002),
        Feature("uses", 1),
        Feature("just_used", 0.005),
    )

    def prepare(self, draft: Draft) -> None:
        site = draft.site
        self.lately = _lately(site.catalogue[0], site.counts.item_tags.rows, site.tags.uses, draft.stored, draft.at)

    def retrieve(self) -> Array:
        return self.context.best_tags(self.lately, 8, SHARE_LATELY)

    def features(self, candidates: Array) -> Array:
        draft, counts, catalogue = self.context, self.context.site.counts, self.context.site.catalogue[0]
        site = counts.taggings.rows, catalogue, counts.labelled
        return _features(candidates, self.lately, *site, draft.stored, draft.at, draft.memo("just used", 1))

    def reason(self, candidate: int, values: Values) -> str | None:
        return "much used on this site" if values["share"] >= 0.05 and values["uses"] >= 5 else None


@kernel
def _lately(catalogue: Array, item_tags: Rows, uses: Array, own: int, at: float) -> SparseScores:
    """The tags of the items nearest in time. `TAGS_LATELY` holds each tag's part of that feature."""
    items, count, most = np.empty(_LATELY, np.int64), 0, 0
    for i in nearest_in_time(catalogue, at, _LOOKED_AT):
        given = len(row(item_tags, catalogue[i].id))
        if given and catalogue[i].id != own:
            items[count], count, most = catalogue[i].id, count + 1, most + given
            if count == _LATELY:
                break
    tags, values = score_buffer(most, _COLUMNS)
    size, fading = 0, 0.3
    for item in items[:count]:
        for posting in row(item_tags, item):
            tags[size], entry = posting.id, values[size]
            entry[SHARE_LATELY], entry[SHARE_LAST] = 1 / (count + 2), fading
            entry[TAGS_LATELY] = (uses[posting.id] > 1) / (count + 2)
            size += 1
        fading *= 0.7
    return sum_by_id(tags, values)


@kernel
def _features(
    tags: Array, lately: SparseScores, taggings: Rows, catalogue: Array, labelled: int, own: int, at: float, memo: Array
) -> Array:
    """Time is counted in items published, so a slow site and a busy one look alike."""
    found, usual = scores_of(lately, tags), np.float32(0)
    for i in range(len(lately[0])):
        usual += lately[1][i, TAGS_LATELY]
    now, density = place(catalogue, at, 0), labelled / max(1, len(catalogue))
    for i, tag in enumerate(tags):
        postings = row(taggings, tag)
        if len(postings):
            found[i, SHARE], found[i, USES] = len(postings) / (labelled + 10), min(len(postings), 10)
            if not memo[tag, 0]:
                later = place(postings, at, 0)
                for near in postings[max(0, later - 1) : later + 2]:
                    if near.id != own:
                        distance = density * abs(now - place(catalogue, near.at, 0))
                        memo[tag, 0] = max(memo[tag, 0], np.float32(1 / (1 + distance)))
            found[i, TAGS_LATELY], found[i, JUST_USED] = usual, memo[tag, 0]
    return found
