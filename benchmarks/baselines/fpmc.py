"""FPMC, the factorised personalised Markov chain: an item's fit to the user plus its mean fit to their last basket."""

import numpy as np
from numpy.random import Generator, default_rng

from benchmarks.baselines.folksonomy import Folksonomy
from core.jit import Array, kernel

FACTORS = 32
EPOCHS = 100
RATE = 0.05


class Fpmc:
    """A basket is the items that a user tagged at one time. It learns by ranking each above a random item (S-BPR)."""

    def __init__(self, data: Folksonomy, decay: float) -> None:
        steps = np.unique(np.column_stack((data.users.column, data.times.astype(np.int64), data.items.column)), axis=0)
        users, items = steps[:, 0].copy(), steps[:, 2].copy()
        _, starts, baskets = np.unique(steps[:, :2], axis=0, return_index=True, return_inverse=True)
        ends = starts[baskets]  # of the basket before each step, which is empty at a user's first
        befores = np.where((baskets > 0) & (users[ends - 1] == users), starts[baskets - 1], ends)

        rng = default_rng(0)
        self._users, as_last = (rng.normal(0, 0.1, (axis.size, FACTORS)) for axis in (data.users, data.items))
        self._items = rng.normal(0, 0.1, (data.items.size, 2 * FACTORS))  # against a user, then against a last item
        _learn(users, items, befores, ends, self._users, as_last, self._items, decay, rng)

        self._last_baskets = np.zeros_like(self._users)
        for basket in np.split(np.arange(len(steps)), starts[1:]):
            self._last_baskets[users[basket[0]]] = as_last[items[basket]].mean(axis=0)

    def item_scores(self, users: Array) -> Array:
        return np.hstack((self._users[users], self._last_baskets[users])) @ self._items.T


@kernel
def _learn(
    users: Array,
    items: Array,
    befores: Array,
    ends: Array,
    by_user: Array,
    as_last: Array,
    by_item: Array,
    decay: float,
    rng: Generator,
) -> None:
    """One item drawn from the basket before stands in for its mean. Item 0 stands for the lack of a basket."""
    for _ in range(EPOCHS * len(users)):
        step = int(rng.random() * len(users))
        size = ends[step] - befores[step]
        last = items[befores[step] + int(rng.random() * size)] if size else 0
        contexts = by_user[users[step]], as_last[last]
        chosen, other = by_item[items[step]], by_item[1 + int(rng.random() * (len(by_item) - 1))]
        margin = 0.0
        for half, context in enumerate(contexts):
            for k in range(FACTORS):
                margin += context[k] * (chosen[half * FACTORS + k] - other[half * FACTORS + k])
        surprise = 1 / (1 + np.exp(margin))
        for half, context in enumerate(contexts):
            for k in range(FACTORS):
                at, pull = half * FACTORS + k, surprise * context[k]
                context[k] += RATE * (surprise * (chosen[at] - other[at]) - decay * context[k])
                chosen[at] += RATE * (pull - decay * chosen[at])
                other[at] -= RATE * (pull + decay * other[at])
