"""Collapsed Gibbs sampling of one shard of the documents.

    P(z = k) ∝ (n_dk + α) · (n_vk + η_m) / (n_mk + V_m · η_m)

Words, tags and users share one table of counts: a token is the number of its row there.
"""

from typing import NamedTuple

import numpy as np

from core.arrays.state import zeros
from core.jit import Array, threaded, unsigned
from core.models.topics.draw import advance, padded, pick_lane, pick_topic, uniform, weigh

IN_FLIGHT = 16
"""Documents that take turns, so that the processor has other work while one waits for its last token's stores.
Like the tokens of different shards, tokens in flight don't see each other."""
FLIGHT_CELLS = 3072
"""With many topics, fewer documents are in flight, so that their rows stay in the first-level cache."""


class Corpus(NamedTuple):
    bounds: Array
    """Document `d` has the tokens from `bounds[d]` to `bounds[d + 1]`. int64."""
    rows: Array
    """uint32."""


class Shape(NamedTuple):
    topics: int
    alpha: float
    vocabularies: tuple[int, int, int]
    priors: tuple[float, float, float]


class Moves(NamedTuple):
    """What one shard's sweep did to the counts."""

    tokens: Array
    """For each token that changed topic: its row, its old topic and its new one, in 32, 16 and 16 bits."""
    totals: Array
    """The change in n_mk."""


def count(shape: Shape, rows: Array, topics: Array) -> Array:
    """n_vk."""
    counts = zeros((sum(shape.vocabularies), padded(shape.topics)), np.int32)
    _count(counts, rows, topics)
    return counts


class StaleShardError(Exception):
    """The shard has missed sweeps: its worker was lost, and the cluster built it again."""


class Shard:
    """Some documents, their tokens' topics, and a copy of the whole corpus's counts."""

    def __init__(self, shape: Shape, corpus: Corpus, topics: Array, counts: Array, sweeps: int = 0) -> None:
        self.shape, self.sweeps = shape, sweeps
        self.corpus = Corpus(np.require(corpus.bounds, requirements="W"), np.require(corpus.rows, requirements="W"))
        self.topics = topics.copy()
        narrow = counts.sum(axis=1).max(initial=0) < 2**15  # then twice as many rows stay in the processor's cache
        self.counts = zeros(counts.shape, np.int16 if narrow else np.int32)
        self.counts[:] = counts
        self.ends = np.cumsum(shape.vocabularies)
        self.totals = np.array([part.sum(axis=0, dtype=np.int64) for part in np.split(counts, self.ends[:2])])
        self.priors = np.array(shape.priors, np.float32)
        self.masses = self.priors * np.maximum(shape.vocabularies, 1).astype(np.float32)

    def sweep(self, number: int, seed: int, news: list[Moves], in_flight: int = 0) -> tuple[Array, Moves]:
        """Merge the other shards' moves, then redraw every token. Returns the tokens' topics and this shard's moves.

        `news` is emptied, since the moves of a large site's first sweeps are too many to keep beside the next ones.
        """
        if number != self.sweeps:
            raise StaleShardError
        self.sweeps += 1
        while news:
            self.totals += news[-1].totals
            _merge(self.counts, np.require(news.pop().tokens, requirements="W"))
        log, before = np.empty(len(self.topics), np.int64), self.totals.copy()
        width = self.counts.shape[1]
        in_flight = in_flight or min(IN_FLIGHT, FLIGHT_CELLS // width)
        n_dk, sums, scales = (zeros((rows, width), np.float32) for rows in (in_flight, in_flight, 3))
        model = self.counts, self.totals, self.ends, self.priors, self.masses, self.shape.topics, self.shape.alpha
        moved = _sweep(self.corpus.bounds, self.corpus.rows, self.topics, *model, n_dk, sums, scales, log, seed)
        return self.topics.copy(), Moves(log[:moved], self.totals - before)


@threaded
def _count(counts: Array, rows: Array, topics: Array) -> None:
    for i in range(len(rows)):
        counts[rows[i], topics[i]] += 1


@threaded
def _merge(n_vk: Array, moves: Array) -> None:
    for move in moves:
        v = unsigned(move >> 32)
        n_vk[v, unsigned(move >> 16 & 0xFFFF)] -= 1
        n_vk[v, unsigned(move & 0xFFFF)] += 1


@threaded
def _sweep(
    bounds: Array,
    rows: Array,
    z: Array,
    n_vk: Array,
    n_mk: Array,
    ends: Array,
    eta: Array,
    masses: Array,
    topics: int,
    alpha: float,
    n_dk: Array,
    sums: Array,
    scales: Array,
    moves: Array,
    random: int,
) -> int:
    """Returns how many tokens moved. `n_dk`, which includes α, and `sums` have a row for each document in flight."""
    one = np.float32(1)
    tags, users, last = ends[0], ends[1], unsigned(len(rows) - 1)
    for m in range(3):
        for k in range(topics):
            scales[m, k] = one / (np.float32(n_mk[m, k]) + masses[m])
    active = len(n_dk)
    at, stop, drawn = np.zeros(active, np.int64), np.zeros(active, np.int64), np.zeros(active, np.int64)
    d = moved = 0
    while True:
        # Give each slot that has finished the next document or, when none is left, the last slot's.
        slot = 0
        while slot < active:
            if at[slot] < stop[slot]:
                slot += 1
            elif d + 1 < len(bounds):
                at[slot], stop[slot] = bounds[d], bounds[d + 1]
                d += 1
                for k in range(n_dk.shape[1]):
                    n_dk[slot, k] = alpha
                for i in range(at[slot], stop[slot]):
                    n_dk[slot, z[unsigned(i)]] += one
            else:
                active -= 1
                at[slot], stop[slot] = at[active], stop[active]
                for k in range(topics):
                    n_dk[slot, k] = n_dk[active, k]
        if not active:
            return moved
        steps = len(rows)
        for slot in range(active):
            steps = min(steps, stop[slot] - at[slot])

        for step in range(steps):
            for s in range(unsigned(active)):
                i = unsigned(at[s] + step)
                v, old = rows[i], z[i]
                m = unsigned((v >= tags) + (v >= users))
                n_vk[v, old] -= 1
                n_dk[s, old] -= one
                n_mk[m, old] -= 1
                scales[m, old] = one / (np.float32(n_mk[m, old]) + masses[m])
            for s in range(unsigned(active)):
                i = unsigned(at[s] + step)
                v = rows[i]
                m = unsigned((v >= tags) + (v >= users))
                weigh(sums, n_dk, s, n_vk, v, rows[min(i + unsigned(1), last)], eta[m], scales, m)
                random = advance(random)
                drawn[s] = pick_lane(sums, s, uniform(random))[0]
            for s in range(unsigned(active)):
                drawn[s] = min(pick_topic(sums, s, drawn[s]), topics - 1)
            for s in range(unsigned(active)):
                i = unsigned(at[s] + step)
                v, old = rows[i], z[i]
                m = unsigned((v >= tags) + (v >= users))
                new = unsigned(drawn[s])
                z[i] = new
                n_vk[v, new] += 1
                n_dk[s, new] += one
                n_mk[m, new] += 1
                scales[m, new] = one / (np.float32(n_mk[m, new]) + masses[m])
                moves[unsigned(moved)] = np.int64(v) << 32 | np.int64(old) << 16 | np.int64(new)
                moved += new != old
        for slot in range(active):
            at[slot] += steps
