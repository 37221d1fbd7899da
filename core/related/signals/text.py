"""The TF-IDF cosine of the whole texts."""

import numpy as np

from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.similarity import WORDED_ALIKE, text_cosines


class SharedWords(Signal[ItemContext]):
    """The share and the rank are against the site's nearest items, so a filter does not change them."""

    FEATURES = (Feature("cosine", 0.05), Feature("cosine_share", 0.3), Feature("cosine_rank", 0.05))

    def retrieve(self) -> Array:
        context, (items, _) = self.context, self.context.nearest
        most_qualify = np.count_nonzero(context.filter.allowed[items]) >= 0.8 * len(items)
        return items if most_qualify else context.search_words(context.filter.allowed)

    def features(self, candidates: Array) -> Array | None:
        context, (_, best) = self.context, self.context.nearest
        if not len(best):
            return None
        return _features(text_cosines(context.site, context.content.words, candidates), best)

    def reason(self, candidate: int, values: Values) -> str | None:
        return "worded alike" if values["cosine"] >= WORDED_ALIKE else None


@kernel
def _features(cosines: Array, best: Array) -> Array:
    found = np.empty((len(cosines), 3), np.float32)
    for i in range(len(cosines)):
        cosine, rank = cosines[i, 0], 0
        for other in range(len(best)):
            rank += best[other] > cosine
        found[i, 0], found[i, 1], found[i, 2] = cosine, min(cosine / best[0], 1), (rank < len(best)) / (1 + rank)
    return found
