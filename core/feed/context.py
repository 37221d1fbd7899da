"""Whom items are wanted for."""

import numpy as np

from core.arrays.index import Lookup
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.models.all import Models
from core.site.interactions import DISMISS, FAINT, LIKE, POST, TAG, VIEW, VOID, interaction_between
from core.site.names import NONE

REMEMBERED = 300  # of the user's newest interactions
_VERBS = {POST: "wrote", TAG: "tagged", LIKE: "liked", VIEW: "viewed"}


class UserContext:
    """A user, and the items that they showed interest in, the newest first.

    `weights` has two columns: the interest shown, and the same fading with each later item. Items of one moment fade
    alike, since coarse dates say nothing of their order.
    """

    def __init__(self, models: Models, user: int) -> None:
        self.models, self.site, self.user = models, models.site, user
        self.history = self.site.counts.history[user]
        self.items, self.weights, self.postings, self.dismissed = _recall(self.history, self.site.interactions.kind)

    def unseen(self, items: Array) -> Array:
        """Those that are visible, and that the user has no interaction to."""
        interactions = self.site.interactions
        return _unseen(items, self.user, self.site.items.visible, interactions.index.lookup, interactions.kind)

    def because(self, place: int) -> str:
        """What the user did with the item at that place of `items`: "you liked Dune"."""
        items, item = self.site.items, self.items.item(place)
        name = items.titles.get(item) or items.ids[item]
        return f"you {_VERBS[self.site.interactions.kind.item(self.postings['order'][place])]} “{_clip(name)}”"


def _clip(name: str, longest: int = 80) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"


@kernel
def _recall(history: Array, kinds: Array) -> tuple[Array, Array, Array, Array]:
    recent = newest(history, REMEMBERED)
    items, dismissed = np.empty(len(recent), np.int64), np.empty(len(recent), np.int64)
    weights, postings = np.empty((len(recent), 2), np.float32), np.empty(len(recent), history.dtype)
    size = refusals = 0
    for posting in recent[::-1]:
        if kinds[posting.order] == DISMISS:
            dismissed[refusals] = posting.id
            refusals += 1
        elif posting.id != NONE and posting.value > FAINT:
            items[size], postings[size] = posting.id, posting
            size += 1
    first, fading = 0, 0.0
    for i in range(size):
        fading += (1 + i / 3) ** -1.5
        if i + 1 == size or postings[i + 1].at != postings[i].at:
            for same in range(first, i + 1):
                weights[same, 0], weights[same, 1] = (
                    postings[same].value,
                    postings[same].value * fading / (i + 1 - first),
                )
            first, fading = i + 1, 0.0
    return items[:size], weights[:size], postings[:size], dismissed[:refusals]


@kernel
def _unseen(items: Array, user: int, visible: Array, interactions: Lookup, kinds: Array) -> Array:
    kept, size = np.empty(len(items), np.int64), 0
    for item in items:
        interaction = interaction_between(interactions, user, item) if user != NONE else -1
        if visible[item] and (interaction < 0 or kinds[interaction] == VOID):
            kept[size] = item
            size += 1
    return kept[:size]
