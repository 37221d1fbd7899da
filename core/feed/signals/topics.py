"""TSM/Forc's P(u|d)."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal


class TopicInterest(Signal[UserContext]):
    FEATURES = (Feature("topics", 1),)

    def features(self, candidates: Array) -> Array:
        """As a multiple of P(u) on the whole site, since an active user is likelier everywhere."""
        topics, user = self.context.models.topics, self.context.user
        return topics.interest(user, candidates)[:, None] / np.float32(topics.mean_interest(user) or 1)
