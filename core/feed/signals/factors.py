"""Collaborative filtering, on the whole history and on the recent one."""

from core.arrays.scores import NO_IDS
from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal


class FactorScores(Signal[UserContext]):
    FEATURES = (
        Feature("factors", 0.02),
        Feature("factors_cosine", 0.2),
        Feature("recent_factors", 0.02),
        Feature("recent_factors_cosine", 0.2),
    )
    OPTIONAL = True

    def prepare(self, context: UserContext) -> None:
        self.user_vectors = context.models.factors.user_vectors(context.items, context.weights)

    def retrieve(self) -> Array:
        context, (whole, recent) = self.context, self.user_vectors
        if not len(context.items):
            return NO_IDS
        return context.models.factors.nearest(
            whole + 2 * recent, context.filter.allowed, 50 + min(len(context.items), 50)
        )

    def features(self, candidates: Array) -> Array:
        return self.context.models.factors.affinity(self.user_vectors, candidates)
