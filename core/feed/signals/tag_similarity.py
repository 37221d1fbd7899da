"""Items tagged like the user's own."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.site.similarity import search, tag_cosines, tag_profile

_ITEMS = 30


class TagSimilarity(Signal[UserContext]):
    FEATURES = (Feature("tags", 0.1, 0.11), Feature("recent_tags", 0.1, 0.56))

    def gather(self, reader: UserContext) -> None:
        self.profile = tag_profile(reader.site, reader.items[:_ITEMS], reader.weights[:_ITEMS])
        self.candidate_ids = search(self.profile, reader.site.counts.taggings.rows, reader.site.items.visible, 20, 600)[
            0
        ]

    def measure(self, candidates: Array) -> Array:
        return tag_cosines(self.subject.site, self.profile, candidates)

    def reason(self, candidate: int, features: Array) -> str | None:
        if features[1] < 0.1:
            return None
        site = self.subject.site
        profile = tag_profile(site, np.array([candidate]))
        alike = tag_cosines(site, profile, self.subject.items[:_ITEMS])
        return f"because {self.subject.because(int(alike.argmax()))}, which is tagged alike"
