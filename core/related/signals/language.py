"""Whether the candidate seems to be in another language, for sites whose posts do not say."""

from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.related.context import ItemContext
from core.site.names import NONE


class OtherLanguage(Signal[ItemContext]):
    FEATURES = (Feature("other_language", 1, prior=-8.0),)

    def features(self, candidates: Array) -> Array | None:
        own, theirs = self.context.language, self.context.site.items.text_language[candidates, None]
        return None if own == NONE else (theirs != own) & (theirs != NONE)
