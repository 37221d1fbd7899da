"""Items worded like the user's own."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.site.similarity import TOP_TERMS, WORDED_ALIKE, search, text_cosines, text_profile

_ITEMS = 16


class TextSimilarity(Signal[UserContext]):
    FEATURES = (Feature("text", 0.05), Feature("recent_text", 0.05), Feature("viewed_text", 0.05))

    def prepare(self, context: UserContext) -> None:
        self.profile = text_profile(context.site, context.items[:_ITEMS], context.weights[:_ITEMS], TOP_TERMS)

    def retrieve(self) -> Array:
        return search(self.profile, self.context.site.words.postings.rows, self.context.filter.allowed, 20, 1000)[0]

    def features(self, candidates: Array) -> Array:
        cosines = text_cosines(self.context.site, self.profile, candidates, TOP_TERMS)
        return np.hstack((cosines, cosines[:, 1:] * self.context.viewing))

    def reason(self, candidate: int, values: Values) -> str | None:
        site = self.context.site
        alike = text_cosines(site, text_profile(site, np.array([candidate])), self.context.items[:_ITEMS])
        if alike.max(initial=0) < WORDED_ALIKE:
            return None
        return f"because {self.context.because(int(alike.argmax()))}, which is worded alike"
