"""Items worded like the user's own."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.site.similarity import TOP_TERMS, search, text_cosines, text_profile

_ITEMS = 16


class TextSimilarity(Signal[UserContext]):
    FEATURES = (Feature("wording", 0.05, 0.0), Feature("recent_wording", 0.05, 0.2))

    def gather(self, reader: UserContext) -> None:
        site = reader.site
        self.profile = text_profile(site, reader.items[:_ITEMS], reader.weights[:_ITEMS], TOP_TERMS)
        self.candidate_ids = search(self.profile, site.words.postings.rows, site.items.visible, 12, 600)[0]

    def measure(self, candidates: Array) -> Array:
        return text_cosines(self.subject.site, self.profile, candidates, TOP_TERMS)

    def reason(self, candidate: int, features: Array) -> str | None:
        if features[1] < 0.1:
            return None
        site = self.subject.site
        alike = text_cosines(site, text_profile(site, np.array([candidate])), self.subject.items[:_ITEMS])
        return f"because {self.subject.because(int(alike.argmax()))}, which is worded alike"
