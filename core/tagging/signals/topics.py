"""TSM/Forc's P(t|d)."""

from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft


class TopicScores(Signal[Draft]):
    FEATURES = (Feature("topics", 0.005),)

    def features(self, candidates: Array) -> Array:
        return self.context.models.topics.tag_probabilities(self.context.mixture, candidates)[:, None]

    def reason(self, candidate: int, values: Values) -> str | None:
        return "common in its topics" if values["topics"] > 0.05 else None
