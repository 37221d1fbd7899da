"""Whom items are wanted for."""

import numpy as np

from core.arrays.index import Lookup
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.models import Models
from core.site.names import NONE
from core.site.ties import DISMISS, FAINT, LIKE, POST, TAG, VIEW, VOID, tie_between

REMEMBERED = 300  # of the user's newest ties
_VERBS = {POST: "wrote", TAG: "tagged", LIKE: "liked", VIEW: "viewed"}


class Reader:
    """A user, and the items that they showed interest in, the newest first.

    `weights` has two columns: the interest shown, and the same fading with each later item. Items of one moment fade
    alike, since coarse dates say nothing of their order.
    """

    def __init__(self, models: Models, user: int) -> None:
        self.models, self.site, self.user = models, models.site, user
        self.history = self.site.counts.history[user]
        self.items, self.weights, self.marks, self.dismissed = _recall(self.history, self.site.ties.kind)

    def unseen(self, items: Array) -> Array:
        """Those that are visible, and that the user has no tie to."""
        ties = self.site.ties
        return _unseen(items, self.user, self.site.items.visible, ties.index.lookup, ties.kind)

    def because(self, place: int) -> str:
        """What the user did with the item at that place of `items`: "you liked Dune"."""
        items, item = self.site.items, self.items.item(place)
        name = items.titles.get(item) or items.ids[item]
        return f"you {_VERBS[self.site.ties.kind.item(self.marks['order'][place])]} “{_clip(name)}”"


def _clip(name: str, longest: int = 80) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"


@kernel
def _recall(history: Array, kinds: Array) -> tuple[Array, Array, Array, Array]:
    recent = newest(history, REMEMBERED)
    items, dismissed = np.empty(len(recent), np.int64), np.empty(len(recent), np.int64)
    weights, marks = np.empty((len(recent), 2), np.float32), np.empty(len(recent), history.dtype)
    size = refusals = 0
    for mark in recent[::-1]:
        if kinds[mark.order] == DISMISS:
            dismissed[refusals] = mark.id
            refusals += 1
        elif mark.id != NONE and mark.value > FAINT:
            items[size], marks[size] = mark.id, mark
            size += 1
    first, fading = 0, 0.0
    for i in range(size):
        fading += (1 + i / 3) ** -1.5
        if i + 1 == size or marks[i + 1].at != marks[i].at:
            for same in range(first, i + 1):
                weights[same, 0], weights[same, 1] = marks[same].value, marks[same].value * fading / (i + 1 - first)
            first, fading = i + 1, 0.0
    return items[:size], weights[:size], marks[:size], dismissed[:refusals]


@kernel
def _unseen(items: Array, user: int, visible: Array, ties: Lookup, kinds: Array) -> Array:
    kept, size = np.empty(len(items), np.int64), 0
    for item in items:
        tie = tie_between(ties, user, item) if user != NONE else -1
        if visible[item] and (tie < 0 or kinds[tie] == VOID):
            kept[size] = item
            size += 1
    return kept[:size]
