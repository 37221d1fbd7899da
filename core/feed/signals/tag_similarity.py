"""Items tagged like the user's own."""

import numpy as np

from core.feed.context import TAGGED_ITEMS, UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.site.similarity import TAGGED_ALIKE, tag_cosines, tag_profile


class TagSimilarity(Signal[UserContext]):
    FEATURES = (Feature("tags", 0.1), Feature("recent_tags", 0.1))

    def retrieve(self) -> Array:
        """By their latest items; and, where more candidates are wanted, by all alike too."""
        (tags, weights), allowed = self.context.tags, self.context.filter
        found = allowed.search_tags((tags, weights), 40, 1000)
        if allowed.breadth == 1:
            return found
        return np.concatenate((found, allowed.search_tags((tags, weights[:, :1].copy()), 20, 1000)))

    def features(self, candidates: Array) -> Array:
        return tag_cosines(self.context.site, self.context.tags, candidates)

    def reason(self, candidate: int, values: Values) -> str | None:
        site = self.context.site
        alike = tag_cosines(site, tag_profile(site, np.array([candidate])), self.context.items[:TAGGED_ITEMS])
        if alike.max(initial=0) < TAGGED_ALIKE:
            return None
        return f"because {self.context.because(int(alike.argmax()))}, which is tagged alike"
