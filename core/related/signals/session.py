"""Similarity to the other items that the reader has just viewed."""

import numpy as np

from core.arrays.scores import NO_IDS
from core.jit import Array
from core.ranking.listing import quoted_title
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.similarity import TOP_TERMS, WORDED_ALIKE, tag_cosines, tag_profile, text_cosines, text_profile

_ITEMS = 10
_FADING = 0.7  # with each later view


class Session(Signal[ItemContext]):
    """A site's history does not say what a reader had just viewed, so the priors always stand."""

    FEATURES = (Feature("session_tags", 0.2, prior=0.8), Feature("session_text", 0.05, prior=0.8))

    def prepare(self, context: ItemContext) -> None:
        self.viewed = context.viewed[::-1][:_ITEMS].copy()
        if len(self.viewed):
            weights = _FADING ** np.arange(len(self.viewed), dtype=np.float32)[:, None]
            self.tags = tag_profile(context.site, self.viewed, weights)
            self.words = text_profile(context.site, self.viewed, weights, TOP_TERMS)

    def retrieve(self) -> Array:
        if not len(self.viewed):
            return NO_IDS
        return self.context.filter.search_words(self.words, 20, 1000)

    def features(self, candidates: Array) -> Array | None:
        if not len(self.viewed):
            return None
        site = self.context.site
        return np.hstack(
            (tag_cosines(site, self.tags, candidates), text_cosines(site, self.words, candidates, TOP_TERMS))
        )

    def reason(self, candidate: int, values: Values) -> str | None:
        site = self.context.site
        alike = text_cosines(site, text_profile(site, np.array([candidate])), self.viewed)
        if alike.max(initial=0) < WORDED_ALIKE:
            return None
        return f"worded like {quoted_title(site, self.viewed.item(alike.argmax()))}, which you viewed"
