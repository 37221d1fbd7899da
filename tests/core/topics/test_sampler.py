import itertools
import math
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from core.models.topics.chain import MIN_SHARD, GibbsChain, log_evidence
from core.models.topics.cluster import Threads
from core.models.topics.draw import LANES, padded, pick_lane, pick_topic, weigh
from core.models.topics.sampler import Corpus, Shape, Shard, StaleShardError, count
from tests.core.topics.corpora import planted


@numba.njit
def draw(sums, document, counts, prior, scales, fraction):
    weigh(sums, document, 1, counts, 2, 0, prior, scales, 0)
    lane, total = pick_lane(sums, 1, fraction)
    return pick_topic(sums, 1, lane), total


@pytest.mark.parametrize("width", [16, 32, 48, 112, 128, 1024])
def test_a_draw_inverts_the_cumulative_weights_lane_by_lane(width):
    random = np.random.default_rng(width)
    document, scales = random.random((2, 2, width), np.float32) + np.float32(0.1)
    counts = random.integers(4, size=(3, width), dtype=np.int32)
    weights = document[1].astype(float) * (counts[2] + 0.5) * scales[0]
    order = np.arange(width).reshape(-1, LANES).T.ravel()
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    drawn = [draw(np.zeros_like(document), document, counts, 0.5, scales, middle) for middle in middles]
    assert [topic for topic, _ in drawn] == order.tolist()
    assert drawn[0][1] == pytest.approx(weights.sum(), rel=1e-5)


def urn(counts, prior):
    """The probability of sequences with these counts, one draw at a time."""
    probability = 1.0
    for row in counts:
        draws = [seen for times in row for seen in range(times)]
        probability *= math.prod((seen + prior) / (n + prior * len(row)) for n, seen in enumerate(draws))
    return probability


def test_log_evidence_is_that_of_an_urn():
    counts = np.random.default_rng(0).integers(4, size=(3, 5))
    assert log_evidence(counts, 0.3) == pytest.approx(math.log(urn(counts, 0.3)))


def test_one_document_in_flight_samples_the_exact_posterior():
    shape = Shape(2, 0.6, (2, 2, 2), (0.3, 0.5, 0.9))
    corpus = Corpus(np.array([0, 3, 3, 6]), np.array([0, 1, 2, 0, 2, 5], np.uint32))
    exact = []
    for z in map(np.array, itertools.product(range(2), repeat=6)):
        n_dk = [np.bincount(part, minlength=2) for part in (z[:3], z[3:])]
        n_kv = np.zeros((2, 6), int)
        np.add.at(n_kv, (z, corpus.rows), 1)
        exact.append(urn(n_dk, shape.alpha) * math.prod(map(urn, np.split(n_kv, 3, axis=1), shape.priors)))

    topics = np.zeros(6, np.uint16)
    shard = Shard(shape, corpus, topics, count(shape, corpus.rows, topics))
    seeds = np.random.default_rng(0).integers(2**63, size=50_000).tolist()
    samples = np.array([shard.sweep(n, seed, [], in_flight=1)[0] for n, seed in enumerate(seeds)])
    found = np.bincount(samples @ 2 ** np.arange(6)[::-1], minlength=64) / len(samples)
    assert np.abs(found - np.array(exact) / sum(exact)).sum() / 2 < 0.02


def test_shards_that_exchange_moves_agree_on_the_counts():
    random = np.random.default_rng(0)
    shape = Shape(19, 0.1, (20, 5, 5), (0.1, 0.1, 0.1))
    bounds = np.cumsum([0, *random.integers(12, size=30)])
    rows = random.integers(30, size=(2, bounds[-1]), dtype=np.uint32)
    topics = random.integers(19, size=rows.shape, dtype=np.uint16)
    counts = count(shape, rows.ravel(), topics.ravel())
    first, second = (Shard(shape, Corpus(bounds, rows[n]), topics[n], counts) for n in range(2))

    topics[1], moves = second.sweep(0, 1, [])
    topics[0], _ = first.sweep(0, 2, [moves])
    expected = np.zeros((30, padded(19)), int)
    np.add.at(expected, (rows, topics), 1)
    assert len(moves.tokens) > 0
    assert topics.max() < 19
    assert np.array_equal(first.counts, expected)
    assert np.array_equal(first.totals, np.add.reduceat(expected, [0, 20, 25]))
    with pytest.raises(StaleShardError):
        first.sweep(3, 3, [])


def test_counts_stay_exact_beyond_the_reach_of_float32():
    shape, corpus = Shape(2, 0.1, (1, 0, 0), (0.1,) * 3), Corpus(np.array([0, 101]), np.zeros(101, np.uint32))
    topics = np.zeros(101, np.uint16)
    counts = count(shape, corpus.rows, topics)
    counts[0, :2] += 2**26
    shard = Shard(shape, corpus, topics, counts)
    topics, _ = shard.sweep(0, 1, [])
    assert np.array_equal(shard.counts[0, :2] - 2**26, np.bincount(topics, minlength=2))


def run_chain(cluster, seed=0, sweeps=40):
    words = np.array([post.words for post in planted(3 * MIN_SHARD // 30)], np.uint32)
    corpus = Corpus(np.arange(len(words) + 1) * 30, words.ravel())
    chain = GibbsChain(Shape(12, 0.1, (100, 0, 0), (0.02,) * 3), corpus, cluster, seed)
    with cluster:
        for _ in range(sweeps):
            chain.sweep()
    return chain


@pytest.mark.parametrize("threads", [1, 3])
def test_planted_topics_are_recovered(threads):
    chain = run_chain(Threads(threads), sweeps=100)
    by_theme = count(chain.shape, chain.corpus.rows, chain.topics).reshape(5, 20, -1).sum(axis=1)
    assert by_theme.max(axis=0).sum() / by_theme.sum() > 0.9


@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_repeats_its_result(threads):
    first, again, other = (run_chain(Threads(threads), seed, sweeps=5).topics for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


class Forgetful(Threads):
    """Builds a resident again before the calls whose numbers are in `losses`."""

    def __init__(self, threads, losses):
        super().__init__(threads)
        self.losses, self.calls = losses, itertools.count()

    def keep(self, worker, build, *args):
        kept = [build(*args)]

        def resident(function, *more):
            if next(self.calls) in self.losses:
                kept[0] = build(*args)
            return self.submit(function, kept[0], *more)

        return resident


def test_lost_shards_change_nothing():
    assert np.array_equal(run_chain(Forgetful(3, {1, 7, 20}), sweeps=9).topics, run_chain(Threads(3), sweeps=9).topics)


def test_the_sampler_runs_on_a_processor_with_no_wide_vectors(tmp_path):
    script = "from tests.core.topics.test_sampler import *; test_planted_topics_are_recovered(1)"
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | generic, cwd=Path(__file__).parents[3], capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
