"""Scoring stored items by Σ_k ψ_k θ_dk, and finding the best without scoring them all."""

import numpy as np

from core.arrays.scores import top_positive
from core.arrays.state import State, with_room, zeros
from core.jit import Array, kernel
from core.models.topics.counts import ALPHA_VOTES, TopicCounts
from core.models.topics.draw import LANES

BLOCK = 16


class BlockBounds(State):
    """For each block of items and each topic, a number that no θ_dk in the block exceeds.

    Blocks are stored in groups, a block to a lane, so that one cache line answers for one topic in a whole group.
    """

    def __init__(self, topics: int) -> None:
        self.peaks: Array = zeros((0, topics, LANES), np.float32)

    def cover(self, counts: TopicCounts, items: Array) -> None:
        """Take in items whose mixtures have changed. Negative ones are passed over."""
        self.peaks = with_room(self.peaks, -(-len(counts.items) // (BLOCK * LANES)))
        _cover(self.peaks, counts.items, counts.topics, items)

    def best(self, counts: TopicCounts, psi: Array, allowed: Array, n: int) -> tuple[Array, Array]:
        """Exactly the top `n` that the mask allows. The best blocks set a bar, and only those above it are read."""

        def best_in(blocks: Array) -> tuple[Array, Array]:
            items = (blocks[:, None] * BLOCK + np.arange(BLOCK)).ravel()
            items = items[items < len(allowed)]
            items = items[allowed[items]]
            scores = score(counts.items, psi, items)
            chosen = top_positive(scores, n)
            return items[chosen], scores[chosen]

        bounds = _bounds(self.peaks, psi, np.argsort(-psi))
        _, scores = best_in(top_positive(bounds, 2 * n))
        bar = scores[-1] * 0.9999 if 0 < n == len(scores) else 0  # a little lower, for rounding
        return best_in(np.flatnonzero(bounds > bar))


@kernel
def score(n_dk: Array, psi: Array, items: Array) -> Array:
    """0 for an item that has no tokens."""
    floor = np.float32(0)
    for k in range(len(psi)):
        floor += psi[k] * np.float32(ALPHA_VOTES)
    scores = np.zeros(len(items), np.float32)
    for i in range(len(items)):
        d = items[i]
        if 0 <= d < len(n_dk):
            total = n_d = np.float32(0)
            for k in range(len(psi)):
                total += psi[k] * np.float32(n_dk[d, k])
                n_d += np.float32(n_dk[d, k])
            if n_d > 0:
                scores[i] = (total + floor) / (n_d + np.float32(len(psi) * ALPHA_VOTES))
    return scores


@kernel
def _cover(peaks: Array, n_dk: Array, topics: int, items: Array) -> None:
    previous = -1
    for d in items:
        if d >= 0 and d != previous:
            previous = d
            n_d = np.float32(0)
            for k in range(topics):
                n_d += np.float32(n_dk[d, k])
            scale = np.float32(1 / (n_d + topics * ALPHA_VOTES) if n_d else 0)
            group, lane = divmod(d // BLOCK, LANES)
            for k in range(topics):
                theta = (np.float32(n_dk[d, k]) + np.float32(ALPHA_VOTES)) * scale
                if theta > peaks[group, k, lane]:
                    peaks[group, k, lane] = theta


@kernel
def _bounds(peaks: Array, psi: Array, order: Array) -> Array:
    """The score of the best mixture that each block's peaks allow: fill the best topics first."""
    bounds = np.zeros(len(peaks) * LANES, np.float32)
    left = np.empty(LANES, np.float32)
    for group in range(len(peaks)):
        for lane in range(LANES):
            left[lane] = peaks[group, order[0], lane] > 0
        for k in order:
            unfilled = np.float32(0)
            for lane in range(LANES):
                share = min(left[lane], peaks[group, k, lane])
                bounds[group * LANES + lane] += share * psi[k]
                left[lane] -= share
                unfilled += left[lane]
            if unfilled == 0:
                break
    return bounds
