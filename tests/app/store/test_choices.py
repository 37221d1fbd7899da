"""The version that the owner chose stands until they change it, or an erasure or a repair must."""

import pytest

from app.schemas import ItemIn
from app.store.jobs import LeaseLostError
from app.training.scheduler import due
from tests.app.store.test_jobs import LONG, UNCOMPARED, head, publish, stage


@pytest.fixture
def trained(store):
    """Versions 1, 2 and 3."""
    for _ in range(3):
        publish(store)
    return store


def standings(store, keep=3):
    """The marks of each kept version."""
    marks = "active", "pinned", "pruned_next"
    return {
        each.model.version: {mark for mark in marks if getattr(each, mark)} for each in store.models.standings(keep)
    }


def next_reason(store):
    situation = store.jobs.situation()
    settings = store.settings.model_copy(update={"auto_retrain": True})
    return due(situation._replace(now=situation.now + LONG), settings, None)


def test_a_rollback_holds_off_automatic_retraining_until_it_is_undone(trained):
    trained.put_items([ItemIn(id=id) for id in range(20)])
    before = trained.jobs.situation()
    assert next_reason(trained) == "activity"

    trained.jobs.roll_back(1)
    trained.jobs.propose("activity", before)
    assert (next_reason(trained), len(trained.jobs.recent(9))) == (None, 3)

    for version, pin, reason in [(3, None, "activity"), (3, True, None), (2, False, "activity")]:
        trained.jobs.roll_back(version, pin)
        assert next_reason(trained) == reason


def test_the_active_version_is_the_last_to_be_pruned(trained):
    assert standings(trained) == {3: {"active"}, 2: set(), 1: {"pruned_next"}}
    trained.jobs.roll_back(1)
    assert standings(trained) == {3: set(), 2: {"pruned_next"}, 1: {"active", "pinned"}}
    publish(trained)
    assert standings(trained) == {4: {"active"}, 3: set(), 1: {"pruned_next"}}
    assert trained.jobs.get(4).override is None


def test_a_pin_calls_off_the_jobs_that_would_undo_it(trained):
    running, queued = stage(trained, "activity").version, trained.jobs.request().id
    assert not trained.jobs.roll_back(running)
    trained.jobs.roll_back(2)
    for job in map(trained.jobs.get, (running, queued)):
        assert (job.state, job.error) == ("rejected", "Model 2 was pinned before this job had ended.")
        assert job.comparison["verdict"] == "not compared"
    with pytest.raises(LeaseLostError):
        trained.jobs.succeed(running, 3, UNCOMPARED)
    trained.models.finish_rollback()
    assert (head(trained).model, head(trained).staged) == (2, None)


def test_an_erasure_overrides_even_a_rollback_under_way_and_says_so(trained):
    model = stage(trained, "erasure")
    trained.jobs.roll_back(1)
    job = trained.jobs.succeed(model.version, 1, UNCOMPARED)
    trained.models.finish_rollback()
    assert job.override.startswith("Model 1 was pinned, but an erasure")
    assert (standings(trained), head(trained).model, head(trained).staged) == ({4: {"active"}}, 4, None)


def test_a_repair_overrides_a_pin_and_says_so(trained):
    trained.jobs.roll_back(1)
    trained.models.finish_rollback()
    assert due(trained.jobs.situation(), trained.settings, damaged=1) == "repair"
    assert trained.jobs.get(publish(trained, reason="repair").version).override.startswith("Model 1 was pinned")


def test_a_job_that_fails_leaves_an_unfinished_rollback_standing(trained):
    trained.jobs.roll_back(1)
    trained.jobs.end(stage(trained).version, "failed", "Bad luck.")
    assert (head(trained).model, head(trained).staged) == (1, None)
    assert standings(trained)[1] == {"active", "pinned"}
