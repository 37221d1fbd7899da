"""One Markov chain, run in shards that exchange their moves between sweeps (Newman et al. 2009, AD-LDA)."""

import math
from itertools import pairwise

import numpy as np

from core.jit import Array
from core.models.topics.cluster import Cluster, Resident
from core.models.topics.sampler import Corpus, Moves, Shape, Shard, StaleShardError, count

MIN_SHARD = 20_000
"""Tokens. With fewer, a shard would spend longer waiting than sampling."""
ATTEMPTS = 5


class GibbsChain:
    """The result depends on the seed and the number of shards, but not on where they run or on workers lost."""

    def __init__(self, shape: Shape, corpus: Corpus, cluster: Cluster, seed: int) -> None:
        self.shape, self.corpus, self.cluster = shape, corpus, cluster
        self.sweeps = 0
        self._random = np.random.default_rng(seed)
        shards = max(1, min(cluster.workers(), len(corpus.rows) // MIN_SHARD))
        cuts = np.searchsorted(corpus.bounds, np.linspace(0, len(corpus.rows), shards + 1))
        self._parts = [_part(corpus, first, last) for first, last in pairwise(cuts)]
        self._topics = [self._random.integers(shape.topics, size=len(p.rows), dtype=np.uint16) for p in self._parts]
        self._shards: list[Resident] = []
        self._moves: list[Moves] = []

    @property
    def topics(self) -> Array:
        """Each token's topic."""
        return np.concatenate(self._topics)

    def sweep(self) -> None:
        """Redraw every token. If a worker is lost, deal the shards out again as they were, and repeat the sweep."""
        seeds = self._random.integers(2**63, size=len(self._parts)).tolist()
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return self._sweep(seeds)
            except StaleShardError:
                if attempt == ATTEMPTS:
                    raise
                self._shards, self._moves = [], []
        return None

    def log_likelihood(self) -> float:
        """log P(u, w, t | z)."""
        counts = count(self.shape, self.corpus.rows, self.topics)[:, : self.shape.topics]
        tables = np.split(counts, np.cumsum(self.shape.vocabularies)[:2])
        return sum(log_evidence(table.T, prior) for table, prior in zip(tables, self.shape.priors, strict=True))

    def _sweep(self, seeds: list[int]) -> None:
        self._shards = self._shards or self._deal()
        running = [
            shard(Shard.sweep, self.sweeps, seeds[n], self._moves[:n] + self._moves[n + 1 :])
            for n, shard in enumerate(self._shards)
        ]
        self._moves = []  # each shard lets go of them once it has merged them
        self._topics, self._moves = map(list, zip(*[future.result() for future in running], strict=True))
        self.sweeps += 1

    def _deal(self) -> list[Resident]:
        counts = count(self.shape, self.corpus.rows, self.topics)
        return [
            self.cluster.keep(n, Shard, self.shape, part, self._topics[n], counts, self.sweeps)
            for n, part in enumerate(self._parts)
        ]


def log_evidence(counts: Array, prior: float) -> float:
    """The log-probability of sequences with these counts, one to a row, each under a symmetric Dirichlet prior."""

    def log_rising(start: float, steps: Array) -> float:
        values, times = np.unique(steps[steps > 0], return_counts=True)
        return float(times @ [math.lgamma(start + value) - math.lgamma(start) for value in values.tolist()])

    return log_rising(prior, counts) - log_rising(prior * counts.shape[1], counts.sum(axis=1))


def _part(corpus: Corpus, first: int, last: int) -> Corpus:
    bounds = corpus.bounds[first : last + 1]
    return Corpus(bounds - bounds[0], corpus.rows[bounds[0] : bounds[-1]])
