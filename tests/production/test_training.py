"""What starts a retrain, what stops one, and where it runs."""

import pytest

from tests.app.sample import populate
from tests.app.test_cluster import LOOPBACK
from tests.servers import eventually

GREEDY = "def train(*_, **__): bytearray(2**60)"
WORSE = """
def train(engine, rival, **options):
    return real(engine, rival=rival, **options)._replace(objection=rival and "It is clearly worse.")
"""


def latest_job(server, reason):
    return server.finished(
        eventually(lambda: [j for j in server.get("/v1/admin/jobs")["jobs"] if j["reason"] == reason])[0]
    )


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
    server.call("DELETE", "/v1/users/baking-writer")
    new = latest_job(server, "erasure")["model"]
    assert (server.model(), server.versions()) == (new, [(new, True)])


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
