"""Collaborative filtering, on the whole history and on the recent one."""

from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal


class FactorScores(Signal[UserContext]):
    FEATURES = (
        Feature("factors", 0.02, 0.0),
        Feature("taste_cosine", 0.2, 0.0),
        Feature("recent_taste", 0.02, 0.3),
        Feature("recent_taste_cosine", 0.2, 0.08),
    )

    def gather(self, reader: UserContext) -> None:
        factors = reader.models.factors
        self.user_vectors = factors.user_vectors(reader.items, reader.weights)
        if len(reader.items):
            self.candidate_ids = factors.nearest(
                self.user_vectors[0] + 2 * self.user_vectors[1], 50 + min(len(reader.items), 50)
            )

    def measure(self, candidates: Array) -> Array:
        return self.subject.models.factors.affinity(self.user_vectors, candidates)
