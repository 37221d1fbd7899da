"""What each tag's linear model makes of the words."""

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, score_buffer, top
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft

_SCORED, _RETRIEVED = 80, 35


class ClassifierScores(Signal[Draft]):
    FEATURES = (
        Feature("svm", 0.05),
        Feature("svm_rank", 0.05),
        Feature("svm_lift", 0.1),
        Feature("svm_fitted", 0.582),  # where there are models, their silence counts against a tag
    )

    def prepare(self, draft: Draft) -> None:
        model = draft.models.classifier
        if len(draft.words):
            margins = model.margins(draft.words, draft.weights)
            if draft.stored:
                margins = model.left_out(margins, draft.stored, draft.site.counts.item_tags[draft.stored]["id"])
            self.scores = _scores(margins, model.biases, model.tags, draft.site.tags.into)

    def retrieve(self) -> Array:
        return NO_IDS if self.scores is None else self.scores[0][:_RETRIEVED]

    def features(self, candidates: Array) -> Array | None:
        if (found := super().features(candidates)) is not None and len(self.context.models.classifier.tags):
            found[:, 3] = candidates > 0
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        return "worded like posts that have it" if values["svm"] > 0.2 else None


@kernel
def _scores(margins: Array, biases: Array, tags: Array, into: Array) -> SparseScores:
    best = top(margins, _SCORED)
    ids, values = score_buffer(len(best), 4)
    for rank, i in enumerate(best):
        ids[rank] = into[tags[i]]
        values[rank, 0], values[rank, 1] = np.exp(np.float32(4) * margins[i]), 1 / (1 + rank)
        values[rank, 2] = max(0, margins[i] - biases[i])
    return ids, values
