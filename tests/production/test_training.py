"""What starts a retrain, what stops one, and where it runs."""

import subprocess

import pytest
from sqlalchemy import func, select

from app.store import Store
from app.store.tables import events, items, log, models
from tests.app.sample import POSTS, populate
from tests.app.served import served
from tests.app.test_cluster import LOOPBACK
from tests.servers import eventually

GREEDY = "def train(*_, **__): bytearray(2**60)"
WORSE = """
def train(engine, incumbent, **options):
    return real(engine, incumbent=incumbent, **options)._replace(rejection_reason=incumbent and "It is clearly worse.")
"""


def latest_job(server, reason):
    return server.finished(
        eventually(lambda: [j for j in server.get("/v1/admin/jobs")["jobs"] if j["reason"] == reason])[0]
    )


def files_with(server, text):
    search = ["grep", "--recursive", "--files-with-matches", text, server.settings.data_dir]
    return subprocess.run(search, capture_output=True).stdout.splitlines()


def test_the_old_model_serves_until_a_retrain_succeeds(serve, tamper):
    server = populate(serve(erasure_delay=0))
    old = server.retrain(topics=4)["model"]

    killed = server.post("/v1/admin/retrain")
    server.trainer().kill()
    killed = server.finished(killed)
    assert (killed["state"], "killed by SIGKILL" in killed["error"], server.model()) == ("failed", True, old)

    tamper(GREEDY)
    starved = server.retrain()
    assert (starved["state"], starved["error"], server.model()) == ("failed", "The trainer ran out of memory.", old)

    tamper(WORSE)
    rejected = server.retrain(force=False, topics=4)
    assert (rejected["state"], rejected["error"], rejected["model"]) == ("rejected", "It is clearly worse.", None)
    assert "tags" in rejected["scores"]
    assert (server.model(), server.versions()) == (old, [(old, True)])

    # An erasure's retrain ignores the gate, and that automatic retraining is off.
    assert len(files_with(server, b"baking-writer")) >= 2
    server.call("DELETE", "/v1/users/baking-writer")
    new = latest_job(server, "erasure")["model"]
    assert (server.model(), server.versions()) == (new, [(new, True)])
    eventually(lambda: not files_with(server, b"baking-writer"), seconds=60)


@pytest.mark.usefixtures("_training_in_this_process")
def test_a_site_that_changes_without_growing_stays_the_same_size(make_settings):
    """A worker holds a snapshot and the log since, so these two bound its memory."""
    settings, rows, sizes = make_settings(access_log=False, keep_models=1, job_lease=600), [], []
    with served(settings) as api, Store.open(settings) as store:
        api.add_items(*POSTS)
        for lap in range(3):
            for edit in range(10):
                visitor = f"visitor-{lap}-{edit}"
                api.call("DELETE", f"/v1/items/{POSTS[edit]['id']}")
                api.add_items(*(post | {"title": f"Edit{lap}x{edit}"} for post in POSTS))
                api.add_events(*({"user": visitor, "kind": "view", "item": post["id"]} for post in POSTS))
                api.call("DELETE", f"/v1/users/{visitor}")
            api.retrain(topics=4)
            with store.database.read() as connection:
                rows.append(
                    [
                        connection.scalar(select(func.count()).select_from(table))
                        for table in (log, models, items, events)
                    ]
                )
            sizes.append(store.models.all()[0].size)
    assert rows == [[0, 1, len(POSTS), 0]] * 3
    assert sizes == pytest.approx([sizes[0]] * 3, rel=0.01)


def test_a_job_whose_service_was_killed_is_given_up(serve):
    server = populate(serve(job_lease=1))
    job = server.post("/v1/admin/retrain")
    server.trainer()
    server.kill()
    server.start()
    job = server.finished(job)
    assert (job["state"], job["error"]) == ("failed", "The process that ran this job stopped responding.")


def test_activity_starts_a_retrain_which_runs_on_the_cluster(serve):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOOPBACK
    ) as dask:
        server = populate(serve(auto_retrain=True, dask_scheduler=dask.scheduler_address))
        job = latest_job(server, "activity")
        assert (job["state"], server.model()) == ("succeeded", job["id"])
        assert dask.scheduler.n_tasks > 0
