"""Collaborative filtering, on the whole history and on the recent one."""

from core.feed.reader import Reader
from core.jit import Array
from core.ranking.signal import Feature, Signal


class Taste(Signal[Reader]):
    FEATURES = (
        Feature("taste", 0.02, 0.0),
        Feature("taste_cosine", 0.2, 0.0),
        Feature("recent_taste", 0.02, 0.0),
        Feature("recent_taste_cosine", 0.2, 0.48),
    )

    def measure(self, candidates: Array) -> Array:
        reader = self.subject
        return reader.models.factors.affinity(reader.items, reader.weights, candidates)
