"""FolkRank: PageRank over users, items and tags with a preference for those asked about, less the same without it."""

import numpy as np
from scipy.sparse import block_array, diags_array

from benchmarks.baselines.folksonomy import Folksonomy, together
from core.jit import Array

TOLERANCE = 1e-6
_AT_ONCE = 32


class FolkRank:
    """Every node has a preference of 1. The user asked about gets |U| more, and the item |R| more.

    `user_share` splits that same total in another way.
    """

    def __init__(self, data: Folksonomy, damping: float = 0.7, user_share: float | None = None) -> None:
        users, items, tags = data.users, data.items, data.tags
        ui, ut, it = together(users, items), together(users, tags), together(items, tags)
        graph = block_array([[None, ui, ut], [ui.T, None, it], [ut.T, it.T, None]])
        self._step = (graph @ diags_array(damping / np.maximum(graph.sum(axis=0), 1))).tocsr().astype(np.float32)
        self._damping = damping
        self._first_item, self._first_tag = users.size, users.size + items.size
        self._for_user = users.size if user_share is None else user_share * self._first_tag
        self._for_item = self._first_tag - self._for_user
        self._usual = self._spread(np.ones((graph.shape[0], 1), np.float32))

    def tag_scores(self, users: Array, items: Array) -> Array:
        return self._scores(users, items, slice(self._first_tag, None))

    def item_scores(self, users: Array) -> Array:
        return self._scores(users, np.zeros_like(users), slice(self._first_item, self._first_tag))

    def _scores(self, users: Array, items: Array, wanted: slice) -> Array:
        parts = []
        for first in range(0, len(users), _AT_ONCE):
            user, item = users[first : first + _AT_ONCE], items[first : first + _AT_ONCE]
            preference, queries = np.ones((len(self._usual), len(user)), np.float32), np.arange(len(user))
            preference[user, queries] += self._for_user * (user > 0)
            preference[self._first_item + item, queries] += self._for_item * (item > 0)
            parts.append((self._spread(preference) - self._usual)[wanted].T)
        return np.concatenate(parts)

    def _spread(self, preference: Array) -> Array:
        """The fixed point of w = dAw + (1 − d)p for each column, summed as a series until a term is negligible."""
        term = (1 - self._damping) * preference / preference.sum(axis=0)
        weights = term.copy()
        while term.max() > TOLERANCE:
            term = self._step @ term
            weights += term
        return weights
