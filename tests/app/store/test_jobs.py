"""The job queue and the models that come of it."""

import sys

import numpy as np
import pytest

from app.schemas import ItemIn
from app.store import Store
from app.store.jobs import LeaseLostError, not_compared
from app.store.tables import chunks
from app.training import snapshots
from app.training.scheduler import due
from core.changes import Deletion, Post, key

LONG = 600
UNCOMPARED = not_compared("It is a test.")
ARRAYS = {
    "records": np.array([(1, 0.5), (2, 1.5)], [("id", np.int32), ("value", np.float32)]),
    "roomy": np.pad(np.arange(6.0).reshape(2, 3), [(0, 100_000), (0, 0)]),
    "flags": np.array([True, False, True]),
    "empty": np.zeros((0, 4), np.int16),
}


def head(store):
    with store.view() as view:
        return view.head


def stage(store, reason="request"):
    store.jobs.propose(reason, store.jobs.situation())
    job = store.jobs.claim(LONG)
    model = snapshots.save(store, ARRAYS, version=job.id, position=head(store).position, format=1, scores={"a": 1})
    store.jobs.stage(job.id, model)
    snapshots.load(store, model)
    return model


def publish(store, keep=3, reason="request"):
    model = stage(store, reason)
    store.jobs.succeed(model.version, keep, UNCOMPARED)
    return model


def copies(store):
    return sorted(store.settings.folder("models").glob("*.snapshot"))


def test_one_job_runs_at_a_time_and_like_requests_share_one(store):
    first = store.jobs.request()
    assert store.jobs.request() == first
    assert store.jobs.claim(LONG).id == first.id
    second, third = store.jobs.request(), store.jobs.request(topics="auto")
    assert len({first.id, second.id, third.id}) == 3
    assert store.jobs.claim(LONG) is None
    store.jobs.end(first.id, "rejected", "It is worse.")
    assert store.jobs.claim(LONG).id == second.id


def test_a_silent_job_is_failed_and_fenced_off(store):
    model = stage(store)
    waiting = store.jobs.request()
    assert store.jobs.claim(lease=0).id == waiting.id
    lost = store.jobs.get(model.version)
    assert (lost.state, lost.error) == ("failed", "The process that ran this job stopped responding.")
    with pytest.raises(LeaseLostError):
        store.jobs.succeed(lost.id, 3, UNCOMPARED)
    assert (head(store)[:3], store.models.all()) == ((0, 0, None), [])


def test_workers_are_counted_while_they_load_a_staged_model(store):
    model = stage(store)
    assert head(store)[:3] == (0, 0, model.version)
    with store.models.loading(model.version):
        assert store.models.loaders() == 1
    assert store.models.loaders() == 0
    store.jobs.succeed(model.version, 3, UNCOMPARED)
    assert head(store)[:3] == (0, model.version, None)


def test_pruning_keeps_the_log_that_old_models_need(store):
    store.put_items([ItemIn(id="gone"), ItemIn(id="back"), ItemIn(id="hers", author="ada")])
    first = publish(store)
    store.delete_item("gone")
    store.delete_item("back")
    store.put_item(ItemIn(id="back"))
    store.erase_user("ada")
    before = list(store.changes(first.position))
    publish(store, keep=2)
    assert list(store.changes(first.position)) == before
    assert store.jobs.situation().erased_at

    last = publish(store, keep=1)
    snapshots.tidy(store)
    assert [change for _, change in store.changes(1) if not isinstance(change, Post)] == [
        Deletion(key("gone")),
        Deletion(key("hers")),
    ]
    assert store.jobs.situation().erased_at is None
    assert (store.models.all(), list(store.models.chunks(first.version)), len(copies(store))) == ([last], [], 1)
    assert not store.jobs.roll_back(first.version)


@pytest.mark.parametrize(
    "mishap", [lambda copy: None, lambda copy: copy.unlink(), lambda copy: copy.write_bytes(bytes(copy.stat().st_size))]
)
def test_a_snapshot_comes_back_whatever_befell_the_local_copy(store, mishap):
    model = publish(store)
    mishap(*copies(store))
    arrays = snapshots.load(store, store.models.get(model.version))
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)
    assert arrays["roomy"].ctypes.data % 64 == 0

    arrays["roomy"][0] = 9
    assert snapshots.load(store, model)["roomy"][0, 0] == 0
    assert sum(len(chunk.data) for chunk in store.models.chunks(model.version)) < model.size / 4


@pytest.mark.skipif(sys.platform != "linux", reason="tmpfs is Linux's")
def test_a_copy_has_no_holes_for_a_full_tmpfs_to_refuse(store):
    model = publish(store)
    assert copies(store)[0].stat().st_blocks * 512 >= model.size


def test_copies_that_an_earlier_site_left_are_deleted(store, make_settings, tmp_path):
    publish(store)
    [own] = copies(store)
    with Store.open(make_settings(database_url=f"sqlite:///{tmp_path}/earlier.db")) as earlier:
        publish(earlier)
    assert len(copies(store)) == 2
    snapshots.tidy(store)
    assert copies(store) == [own]


def test_damage_in_the_database_is_noticed(store):
    model = publish(store)
    copies(store)[0].unlink()
    with store.database.write() as connection:
        connection.execute(chunks.update().where(chunks.c.start == 64).values(data=b"rot"))
    with pytest.raises(snapshots.DamagedError, match="checksum"):
        snapshots.load(store, model)
    assert copies(store) == []


def test_when_a_retrain_is_due(store):
    manual, automatic = store.settings, store.settings.model_copy(update={"auto_retrain": True})

    def reason(settings, later=0, damaged=None):
        situation = store.jobs.situation()
        return due(situation._replace(now=situation.now + later), settings, damaged)

    store.put_items([ItemIn(id=id) for id in range(19)])
    assert reason(automatic) is None
    store.put_item(ItemIn())
    assert (reason(automatic), reason(manual)) == ("activity", None)

    situation = store.jobs.situation()
    store.jobs.propose("activity", situation)
    store.jobs.propose("activity", situation)
    assert (len(store.jobs.recent(9)), reason(automatic)) == (1, None)
    store.jobs.end(store.jobs.claim(LONG).id, "failed", "Bad luck.")
    assert (reason(automatic), reason(automatic, later=600)) == (None, "activity")

    model = publish(store)
    assert reason(automatic, later=600) is None
    large = store.jobs.situation()._replace(activity=1_000_200, trained_activity=1_000_000)
    assert [due(large._replace(now=large.now + later), automatic, None) for later in (600, 86_400)] == [
        None,
        "activity",
    ]
    assert (reason(manual, damaged=model.version), reason(manual, damaged=model.version - 1)) == ("repair", None)
    store.delete_item("0")
    assert (reason(manual), reason(manual, later=20 * 3600)) == (None, "erasure")
