"""What others turned to just after, and just before, the user's latest items."""

from functools import cached_property

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top_k
from core.arrays.timelines import around, place
from core.feed.context import UserContext
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.site.interactions import FAINT

_ITEMS = 12  # of the user's
_OTHER_USERS = 32  # for each: other users who met it at about the same time
_STEPS = 5
_FEWEST = 3  # followers, for a reason


class ItemTransitions(Signal[UserContext]):
    FEATURES = (
        Feature("nearby", 0.005, 0.02),
        Feature("follows", 0.005, 0.0),
        Feature("follows_last", 0.005, 0.15),
        Feature("followers", 2, 0.82),
    )

    def gather(self, reader: UserContext) -> None:
        if len(reader.items):
            self.votes = self._after(slice(_ITEMS))
            self.candidate_ids = top_k(self.votes, 40, reader.site.items.visible, 0)[0]

    def reason(self, candidate: int, features: Array) -> str | None:
        if features[3] < _FEWEST:
            return None
        counts = [int(values[items == candidate, 3].sum()) for items, values in self._each]
        most = max(counts)
        return (
            f"because {self.subject.because(counts.index(most))}, after which {most} others chose this"
            if most >= _FEWEST
            else None
        )

    @cached_property
    def _each(self) -> list[SparseScores]:
        return [self._after(slice(i, i + 1)) for i in range(min(_ITEMS, len(self.subject.items)))]

    def _after(self, which: slice) -> SparseScores:
        reader, counts = self.subject, self.subject.site.counts
        return transitions(
            reader.postings[which], reader.weights[which], reader.user, counts.audience.rows, counts.history.rows
        )


@kernel
def transitions(postings: Array, weights: Array, user: int, audience: Rows, history: Rows) -> SparseScores:
    items, values = score_buffer(len(postings) * _OTHER_USERS * 2 * _STEPS, 4)
    size = 0
    for i, posting in enumerate(postings):
        others = around(row(audience, posting.id), posting.at, _OTHER_USERS)
        for other_user in others:
            if other_user.id == user or other_user.value <= FAINT:
                continue
            theirs = row(history, other_user.id)
            here = place(theirs, other_user.at, other_user.order)
            share = weights[i, 1] * other_user.value / (len(others) + 3)
            for there in range(max(0, here - _STEPS), min(len(theirs), here + _STEPS + 1)):
                if there != here:
                    value = share * theirs[there].value * 3 / (2 + abs(there - here))
                    items[size], values[size, 0] = theirs[there].id, value
                    values[size, 1], values[size, 2] = value * (there > here), value * (there > here and i == 0)
                    values[size, 3] = there > here and theirs[there].value > FAINT
                    size += 1
    return sum_by_id(items[:size], values[:size])
