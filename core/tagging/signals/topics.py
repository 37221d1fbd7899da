"""TSM/Forc's P(t|d)."""

from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.tagging.draft import Draft


class TopicScores(Signal[Draft]):
    FEATURES = (Feature("topics", 0.005, 0.31),)

    def measure(self, candidates: Array) -> Array:
        return self.subject.models.topics.tag_probabilities(self.subject.mixture, candidates)[:, None]

    def reason(self, candidate: int, features: Array) -> str | None:
        return "common in its topics" if features[0] > 0.05 else None
