"""TSM/Forc's P(u|d)."""

from core.arrays.scores import NO_IDS, top
from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal

_SEARCHED, _RETRIEVED = 300, 15  # of the newest items, for each unit of the filter's breadth beyond the first


class TopicInterest(Signal[UserContext]):
    FEATURES = (Feature("topics", 1),)

    def retrieve(self) -> Array:
        """On a small site with no filter, other signals find all the new items that are worth scoring."""
        context, more = self.context, self.context.filter.breadth - 1
        if not more or not len(context.history):
            return NO_IDS
        items = context.filter.newest(more * _SEARCHED)
        return items[top(context.models.topics.interest(context.user, items), more * _RETRIEVED)]

    def features(self, candidates: Array) -> Array:
        """As a multiple of P(u) on the whole site, since an active user is likelier everywhere."""
        return self.context.models.topics.lift(self.context.user, candidates).reshape(-1, 1)
