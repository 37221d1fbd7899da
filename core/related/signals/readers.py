"""Readers' paths: what those who came to the item came to next, and what else they chose."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import NO_IDS, SparseScores, score_buffer, scores_of, sum_by_id, top_ids
from core.arrays.timelines import around, newest
from core.jit import Array, kernel
from core.models.transitions import FOLLOWERS, NEARBY, transitions
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.interactions import FAINT, POST

_READERS, _CHOICES = 100, 100  # of the item's newest readers, and of each one's items
_FEWEST = 3  # readers, for a reason


class Readers(Signal[ItemContext]):
    FEATURES = (
        Feature("read_nearby", 0.01),
        Feature("next_readers", 1),
        Feature("shared_readers", 1),
    )

    def prepare(self, context: ItemContext) -> None:
        site, counts, user = context.site, context.site.counts, context.held_out.user
        audience = counts.audience[context.item]
        # When a post's links are held out, it is asked about as it was published: before anyone had read it.
        self.has_readers = len(audience) > 1 and not context.held_out.later
        if self.has_readers:
            latest = audience[-1:].copy()
            latest["id"] = context.item
            self.steps = transitions(site, latest, np.ones((1, 1), np.float32), user)
            self.shared = _shared(context.item, user, counts.audience.rows, counts.history.rows, site.interactions.kind)

    def retrieve(self) -> Array:
        if not self.has_readers:
            return NO_IDS
        return np.concatenate([top_ids(some, 30, self.context.filter.allowed, 0) for some in (self.steps, self.shared)])

    def features(self, candidates: Array) -> Array | None:
        if not self.has_readers:
            return None
        return _features(candidates, self.steps, self.shared)

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["next_readers"] >= _FEWEST:
            return f"{values['next_readers']:.0f} readers went on to it"
        return f"has {values['shared_readers']:.0f} readers in common" if values["shared_readers"] >= _FEWEST else None


@kernel
def _features(items: Array, steps: SparseScores, shared: SparseScores) -> Array:
    found, by_steps, by_readers = (
        np.empty((len(items), 3), np.float32),
        scores_of(steps, items),
        scores_of(shared, items),
    )
    for i in range(len(items)):
        found[i, 0], found[i, 1], found[i, 2] = by_steps[i, NEARBY], by_steps[i, FOLLOWERS], by_readers[i, 1]
    return found


@kernel
def _shared(item: int, user: int, audience: Rows, history: Rows, kinds: Array) -> SparseScores:
    """By item: the cosine of its audience with this one's, shrunk where they are small, and the readers in common.

    Authors are not readers, and `user` is left out.
    """
    everyone = row(audience, item)
    readers = newest(everyone, _READERS)
    items, values = score_buffer(len(readers) * _CHOICES, 2)
    size = 0
    for reader in readers:
        if reader.id != user and reader.value > FAINT and kinds[reader.order] != POST:
            for choice in around(row(history, reader.id), reader.at, _CHOICES):
                if choice.value > FAINT and kinds[choice.order] != POST:
                    items[size], values[size, 0], values[size, 1] = choice.id, choice.value, 1
                    size += 1
    items, sums = sum_by_id(items[:size], values[:size])
    for i, other in enumerate(items):
        sums[i, 0] *= len(everyone) / len(readers) / (np.sqrt(len(row(audience, other)) * len(everyone)) + 5)
    return items, sums
