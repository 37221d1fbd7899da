"""What others turned to just after, and just before, the user's latest items."""

from functools import cached_property

from core.arrays.scores import SparseScores
from core.feed.context import UserContext
from core.jit import Array
from core.models.transitions import FOLLOWERS, transitions
from core.ranking.signal import Feature, Signal, Values

_ITEMS = 12  # of the user's
_FEWEST = 3  # followers, for a reason


class ItemTransitions(Signal[UserContext]):
    FEATURES = (
        Feature("nearby", 0.005),
        Feature("follows", 0.005),
        Feature("follows_last", 0.005),
        Feature("followers", 2),
    )
    OPTIONAL = True

    def prepare(self, context: UserContext) -> None:
        if len(context.items):
            self.scores = self._from(slice(_ITEMS))

    def retrieve(self) -> Array:
        return self.context.best_items(self.scores, 40)

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["followers"] < _FEWEST:
            return None
        counts = [int(rows[items == candidate, FOLLOWERS].sum()) for items, rows in self._from_each]
        if (most := max(counts)) < _FEWEST:
            return None
        return f"because {self.context.because(counts.index(most))}, after which {most} others chose this"

    @cached_property
    def _from_each(self) -> list[SparseScores]:
        return [self._from(slice(i, i + 1)) for i in range(min(_ITEMS, len(self.context.items)))]

    def _from(self, which: slice) -> SparseScores:
        context = self.context
        return transitions(context.site, context.postings[which], context.weights[which], context.user)
