"""What each tag's linear model makes of the words."""

import numpy as np

from core.jit import Array
from core.ranking.signal import Feature, Signal
from core.ranking.votes import top
from core.tagging.draft import Draft


class Wording(Signal[Draft]):
    FEATURES = (Feature("wording", 0.05, 0.01), Feature("wording_rank", 0.05, 0.07))

    def gather(self, draft: Draft) -> None:
        model = draft.models.classifier
        if len(draft.words):
            margins = model.margins(draft.words, draft.weights)
            best = top(margins, len(_RANKS))
            values = _RANKS[: len(best)].copy()
            values[:, 0] = np.exp(4 * margins[best])
            self.votes = draft.site.tags.into[model.tags[best]].astype(np.int64), values
            self.nominees = self.votes[0][:35]

    def reason(self, candidate: int, features: Array) -> str | None:
        return "worded like posts that have it" if features[0] > 0.2 else None


_RANKS = np.repeat(1 / np.arange(1, 65, dtype=np.float32), 2).reshape(-1, 2)
