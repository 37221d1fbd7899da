"""The IDF-weighted cosine of the tags."""

import numpy as np

from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.similarity import tag_cosines


class SharedTags(Signal[ItemContext]):
    FEATURES = (Feature("tag_cosine", 0.2),)

    def retrieve(self) -> Array:
        return self.context.filter.search(self.context.content.tags, self.context.site.counts.taggings, 25, 2000)

    def features(self, candidates: Array) -> Array:
        return tag_cosines(self.context.site, self.context.content.tags, candidates)

    def reason(self, candidate: int, values: Values) -> str | None:
        tags = self.context.site.tags
        shared = np.intersect1d(self.context.content.tags[0], self.context.site.counts.item_tags[candidate]["id"])
        shared = shared[tags.offered[shared]]
        rarest = shared[np.argsort(tags.uses[shared], kind="stable")[:2]]
        return f"also tagged {' and '.join(tags.spell(rarest))}" if len(rarest) else None
