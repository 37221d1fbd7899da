"""TSM/Forc's P(u|d)."""

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal


class TopicInterest(Signal[UserContext]):
    FEATURES = (Feature("topics", 1),)

    def features(self, candidates: Array) -> Array:
        """As a multiple of its mean over the candidates, since an active user is likelier everywhere."""
        interest = self.context.models.topics.interest(self.context.user, candidates)
        return interest[:, None] * (len(interest) / (interest.sum() + 1e-30))
