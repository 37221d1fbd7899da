import os
import signal

import numpy as np
import pytest

from app.cluster import connect
from core.models.topics.selection import choose_topics, tag_accuracy
from core.models.topics.training import train
from tests.core.topics.corpora import batch, planted

distributed = pytest.importorskip("distributed", reason="Dask is not installed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def local():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started:
        yield started


def append(kept, value):
    kept.append(value)
    return os.getpid(), kept


def test_residents_stay_on_their_workers(local):
    with connect(local.scheduler_address) as cluster:
        residents = [cluster.keep(worker, list) for worker in range(cluster.workers())]
        first, second = ([resident(append, value).result() for resident in residents] for value in "ab")
    assert first[0][0] != first[1][0]
    assert second == [(process, ["a", "b"]) for process, _ in first]


def test_chains_give_the_same_choice_on_a_cluster(local):
    documents, options = batch(planted(100)), {"candidates": [2, 8], "effort": 0.1}
    with connect(local.scheduler_address) as cluster:
        assert choose_topics(documents, cluster=cluster, **options) == choose_topics(documents, **options)


def test_training_survives_the_loss_of_a_worker(local):
    documents, held_out, options = batch(planted(1200)), batch(planted(200, seed=1)), {"topics": 16, "effort": 0.15}
    victims = [next(iter(local.workers.values())).pid]

    def kill_half_way(done):
        if done > 0.5 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with connect(local.scheduler_address) as cluster:
        model = train(documents, cluster=cluster, progress=kill_half_way, **options)
    assert not victims
    assert np.array_equal(model.tokens.pool, train(documents, threads=2, **options).tokens.pool)
    alone = train(documents, threads=1, **options)
    assert tag_accuracy(model, held_out) == pytest.approx(tag_accuracy(alone, held_out), abs=0.01)


def test_a_cluster_with_no_workers_is_an_error():
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty,
        connect(empty.scheduler_address, patience=1) as cluster,
        pytest.raises(TimeoutError, match="workers"),
    ):
        cluster.submit(abs, -1).result()
