"""Collaborative filtering, on the whole history and on the recent one."""

from core.feed.reader import Reader
from core.jit import Array
from core.ranking.signal import Feature, Signal


class Taste(Signal[Reader]):
    FEATURES = (
        Feature("taste", 0.02, 0.0),
        Feature("taste_cosine", 0.2, 0.0),
        Feature("recent_taste", 0.02, 0.3),
        Feature("recent_taste_cosine", 0.2, 0.08),
    )

    def gather(self, reader: Reader) -> None:
        factors = reader.models.factors
        self.tastes = factors.tastes(reader.items, reader.weights)
        if len(reader.items):
            self.candidate_ids = factors.nearest(self.tastes[0] + 2 * self.tastes[1], 50 + min(len(reader.items), 50))

    def measure(self, candidates: Array) -> Array:
        return self.subject.models.factors.affinity(self.tastes, candidates)
