"""Items worded like the user's own."""

import numpy as np

from core.feed.context import WORDED_ITEMS, UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.site.similarity import TOP_TERMS, WORDED_ALIKE, text_cosines, text_profile


class TextSimilarity(Signal[UserContext]):
    FEATURES = (Feature("text", 0.05), Feature("recent_text", 0.05))

    def retrieve(self) -> Array:
        return self.context.filter.search_words(self.context.words, 20, 1000)

    def features(self, candidates: Array) -> Array:
        return text_cosines(self.context.site, self.context.words, candidates, TOP_TERMS)

    def reason(self, candidate: int, values: Values) -> str | None:
        site = self.context.site
        alike = text_cosines(site, text_profile(site, np.array([candidate])), self.context.items[:WORDED_ITEMS])
        if alike.max(initial=0) < WORDED_ALIKE:
            return None
        return f"because {self.context.because(int(alike.argmax()))}, which is worded alike"
