"""Items tagged like the user's own."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.site.similarity import TAGGED_ALIKE, search, tag_cosines, tag_profile

_ITEMS = 30


class TagSimilarity(Signal[UserContext]):
    """`viewed_tags` is `recent_tags` for a user who is browsing: views follow a subject more than likes do."""

    FEATURES = (Feature("tags", 0.1), Feature("recent_tags", 0.1), Feature("viewed_tags", 0.1))

    def prepare(self, context: UserContext) -> None:
        self.profile = tag_profile(context.site, context.items[:_ITEMS], context.weights[:_ITEMS])

    def retrieve(self) -> Array:
        return search(self.profile, self.context.site.counts.taggings.rows, self.context.filter.allowed, 30, 1000)[0]

    def features(self, candidates: Array) -> Array:
        cosines = tag_cosines(self.context.site, self.profile, candidates)
        return np.hstack((cosines, cosines[:, 1:] * self.context.viewing))

    def reason(self, candidate: int, values: Values) -> str | None:
        site = self.context.site
        alike = tag_cosines(site, tag_profile(site, np.array([candidate])), self.context.items[:_ITEMS])
        if alike.max(initial=0) < TAGGED_ALIKE:
            return None
        return f"because {self.context.because(int(alike.argmax()))}, which is tagged alike"
