"""TSM/Forc's P(u|d)."""

from core.arrays.scores import NO_IDS, top
from core.feed.context import UserContext
from core.jit import Array
from core.ranking.signal import Feature, Signal

_SEARCHED = 5000  # of the newest items that the filter allows


class TopicInterest(Signal[UserContext]):
    FEATURES = (Feature("topics", 1),)

    def retrieve(self) -> Array:
        """On a small site with no filter, other signals find all the new items that are worth scoring."""
        context, breadth = self.context, self.context.filter.breadth
        if breadth == 1 or not len(context.history):
            return NO_IDS
        items = context.filter.newest(_SEARCHED)
        return items[top(context.models.topics.interest(context.user, items), 100 + 10 * breadth)]

    def features(self, candidates: Array) -> Array:
        """As a multiple of P(u) on the whole site, since an active user is likelier everywhere."""
        return self.context.models.topics.lift(self.context.user, candidates).reshape(-1, 1)
