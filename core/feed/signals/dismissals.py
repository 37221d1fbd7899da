"""Similarity to what the user dismissed."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.site.similarity import TOP_TERMS, tag_cosines, tag_profile, text_cosines, text_profile

_ITEMS = 10


class Dismissals(Signal[UserContext]):
    FEATURES = (Feature("dismissed_tags", 0.2, prior=-1.5), Feature("dismissed_text", 0.1, prior=-1.0))

    def features(self, candidates: Array) -> Array | None:
        site, dismissed = self.context.site, self.context.dismissed[:_ITEMS]
        if not len(dismissed):
            return None
        by_tags = tag_cosines(site, tag_profile(site, dismissed), candidates)
        return np.hstack(
            (by_tags, text_cosines(site, text_profile(site, dismissed, None, TOP_TERMS), candidates, TOP_TERMS))
        )
