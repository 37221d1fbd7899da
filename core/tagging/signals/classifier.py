"""What each tag's linear model makes of the words."""

import numpy as np

from core.arrays.scores import SparseScores, score_buffer, top
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.tagging.draft import Draft

_MEASURED, _NOMINATED = 80, 35


class ClassifierScores(Signal[Draft]):
    FEATURES = (
        Feature("wording", 0.05, 0.0),
        Feature("wording_rank", 0.05, 0.09),
        Feature("wording_lift", 0.1, 0.17),
        Feature("models_fitted", 0.582, -0.19),  # where there are models, their silence counts against a tag
    )

    def gather(self, draft: Draft) -> None:
        model = draft.models.classifier
        if len(draft.words):
            self.votes = _vote(
                model.margins(draft.words, draft.weights), model.biases, model.tags, draft.site.tags.into
            )
            self.candidate_ids = self.votes[0][:_NOMINATED]

    def measure(self, candidates: Array) -> Array | None:
        if (found := super().measure(candidates)) is not None and len(self.candidate_ids):
            found[:, 3] = candidates > 0
        return found

    def reason(self, candidate: int, features: Array) -> str | None:
        return "worded like posts that have it" if features[0] > 0.2 else None


@kernel
def _vote(margins: Array, biases: Array, tags: Array, into: Array) -> SparseScores:
    best = top(margins, _MEASURED)
    ids, values = score_buffer(len(best), 4)
    for rank, i in enumerate(best):
        ids[rank] = into[tags[i]]
        values[rank, 0], values[rank, 1] = np.exp(4 * margins[i]), 1 / (1 + rank)
        values[rank, 2] = max(0, margins[i] - biases[i])
    return ids, values
