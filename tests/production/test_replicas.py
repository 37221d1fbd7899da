"""Two replicas, one of them with two workers, that share nothing but Postgres and Redis."""

import time
from contextlib import ExitStack
from functools import partial
from itertools import cycle

import psycopg
import pytest

from tests.app.sample import populate
from tests.production.traffic import meanwhile, uses
from tests.servers import Postgres, Redis, Tagloom, eventually, usual_settings

QUICK = 10  # seconds for twenty requests, each of which would take two if it waited for Postgres


class Site:
    def __init__(self, running, folder):
        self.postgres, self.redis = running.enter_context(Postgres()), running.enter_context(Redis())
        self.postgres.start()
        self.redis.start()
        self.url = self.postgres.new_database()
        settings = partial(usual_settings, database_url=self.url, redis_url=self.redis.url)
        self.replicas = [
            running.enter_context(Tagloom(settings(data_dir=folder / name), folder / f"{name}.log", workers))
            for name, workers in (("one", 1), ("other", 2))
        ]
        for replica in self.replicas:
            replica.start(wait=False)

    def recover(self):
        for server in (self.postgres, self.redis, *self.replicas):
            server.start()
        for replica in self.replicas:
            eventually(lambda replica=replica: all(replica.answers() for _ in range(10)))

    def rows(self, query):
        with psycopg.connect(self.url) as connection:
            return connection.execute(query).fetchall()


@pytest.fixture(scope="module")
def _site(tmp_path_factory):
    with ExitStack() as running:
        site = Site(running, tmp_path_factory.mktemp("replicas"))
        site.recover()
        populate(site.replicas[0])
        yield site


@pytest.fixture
def site(_site):
    processes = [replica.process for replica in _site.replicas]
    _site.recover()
    yield _site
    assert [process.poll() for process in processes] == [None, None]


def test_replicas_that_start_together_migrate_once(site):
    assert site.rows("SELECT (SELECT count(*) FROM site), (SELECT count(*) FROM alembic_version)") == [(1, 1)]
    assert "already exists" not in site.postgres.log.read_text()


def test_a_write_on_one_replica_shows_in_the_next_read_on_the_other(site):
    written = {}

    def write(tag, writer, reader, number):
        writer.post("/v1/items", id=f"{tag}/{number}", tags=[tag])
        assert uses(reader, tag) == {tag: number + 1}
        assert len(reader.recommend(tag, tag=tag)) == 1
        writer.add_events({"user": tag, "kind": "view", "item": f"{tag}/{number}"})
        assert reader.recommend(tag, tag=tag) == []
        written[tag] = number + 1

    pairs = site.replicas, site.replicas[::-1], site.replicas, site.replicas[::-1]
    with meanwhile(*(partial(write, f"writer-{i}", *pair) for i, pair in enumerate(pairs))) as going:
        eventually(lambda: sum(written.values()) >= 60 or not going())
    assert [uses(replica, "writer") for replica in site.replicas * 4] == [written] * 8


@pytest.mark.parametrize("mishap", ["flush", "stop", "freeze"])
def test_losing_redis_costs_only_the_cache(site, mishap):
    replica, other = site.replicas
    first, *rest = replica.recommend(mishap, tag="baking")
    eventually(lambda: replica.recommend(mishap, tag="baking") and not replica.metric("tagloom_cache_down"))
    site.redis.client.flushall() if mishap == "flush" else getattr(site.redis, mishap)()

    other.add_events({"user": mishap, "kind": "view", "item": first})
    assert set(replica.recommend(mishap, tag="baking")) == set(rest)
    assert replica.metric("tagloom_cache_down") == (mishap != "flush")
    waits = [replica.http.get(f"/v1/recommendations/{mishap}").raise_for_status().elapsed for _ in range(20)]
    assert min(waits).total_seconds() < 0.2  # the time that Redis is given

    site.redis.start()
    hits = replica.cache_hits()
    eventually(lambda: set(replica.recommend(mishap, tag="baking")) == set(rest) and replica.cache_hits() > hits)


@pytest.mark.parametrize("mishap", ["stop", "freeze"])
def test_without_postgres_the_answer_is_a_quick_try_again(site, mishap):
    replica, other = site.replicas
    getattr(site.postgres, mishap)()
    assert [each.http.get("/readyz").status_code for each in site.replicas] == [503, 503]

    start = time.monotonic()
    requests = [("GET", "/v1/recommendations/ada"), ("GET", "/v1/items"), ("POST", "/v1/items"), ("GET", "/readyz")]
    replies = [replica.http.request(method, path, json={}) for method, path in requests * 5]
    assert time.monotonic() - start < QUICK
    assert {(reply.status_code, reply.headers["Retry-After"]) for reply in replies} == {(503, "2")}
    assert [each.http.get("/healthz").status_code for each in site.replicas] == [200, 200]

    site.recover()
    other.post("/v1/items", id=f"after-{mishap}", tags=[f"after-{mishap}"])
    assert replica.recommend("ada", tag=f"after-{mishap}") == [f"after-{mishap}"]


def test_postgres_restarts_under_load(site):
    statuses, acknowledged = [], set()

    def write(replica, number):
        id = f"restart-{replica.port}-{number}"
        statuses.append(status := replica.http.post("/v1/items", json={"id": id, "tags": ["restart"]}).status_code)
        if status == 200:
            acknowledged.add(id)

    def read(replica, _):
        statuses.append(replica.http.get("/v1/users/baking-writer").status_code)

    with meanwhile(*(partial(step, replica) for step in (write, read) for replica in site.replicas), pause=0.01):
        for _ in range(2):
            goal = len(acknowledged) + 10
            eventually(lambda goal=goal: len(acknowledged) >= goal)
            site.postgres.stop()
            eventually(lambda: statuses[-1] != 200)
            site.postgres.start()
    site.recover()
    stored = {id for (id,) in site.rows("SELECT id FROM items WHERE tags = 'restart'")}
    assert (set(statuses), acknowledged - stored) == ({200, 503}, set())
    assert [uses(replica, "restart") for replica in site.replicas * 4] == [{"restart": len(stored)}] * 8


def test_queued_retrains_under_load(site):
    """Five are enough for each replica to be asked twice, and for two versions to be pruned."""
    one, other = site.replicas
    written, running = [], set()

    def write(number):
        written.append(one.post("/v1/items", id=f"load-{number}", tags=["load"])["item"]["id"])
        assert uses(other, "load") == {"load": len(written)}

    def read(number):
        replica = site.replicas[number % 2]
        assert len(replica.recommend(f"reader-{number}")) == 10
        assert replica.suggest(body="sourdough starter flour")
        running.add(sum(job["state"] == "running" for job in replica.get("/v1/admin/jobs")["jobs"]))

    with meanwhile(write, read, pause=0.15):
        asked = zip(range(2, 7), cycle(site.replicas))  # unlike requests, so that none joins another
        jobs = [replica.post("/v1/admin/retrain", force=True, topics=topics) for topics, replica in asked]
        eventually(
            lambda: time.sleep(0.2) or one.get("/v1/admin/jobs")["jobs"][0]["state"] not in ("queued", "running")
        )

    ids = [job["id"] for job in jobs]
    assert [one.finished(job)["model"] for job in jobs] == ids == list(range(1, 6))
    assert max(running) == 1
    assert {replica.model() for replica in site.replicas * 10} == {5}
    assert [uses(replica, "load") for replica in site.replicas * 4] == [{"load": len(written)}] * 8
    assert one.versions() == [(5, True), (4, False), (3, False)]

    # Nothing piles up: not in the database, not on a disk, and not in a worker's memory.
    eventually(lambda: site.rows("SELECT count(DISTINCT version) FROM chunks") == [(3,)])
    for replica in site.replicas:
        eventually(lambda replica=replica: len(list(replica.settings.folder("models").glob("*.snapshot"))) <= 3)
        eventually(lambda replica=replica: mapped_versions(replica) == [{5}] * replica.workers, seconds=60)
        assert (replica.metric("tagloom_model_version"), replica.metric("tagloom_log_lag")) == (5, 0)
        assert 0 < replica.metric("tagloom_model_age_seconds") < 600


def mapped_versions(replica):
    """For each process that has mapped any snapshot, their versions."""
    paths = [[area.path for area in process.memory_maps() if ".snapshot" in area.path] for process in replica.family()]
    return [{int(path.split("-")[-2]) for path in some} for some in paths if some]


def test_merges_blocks_and_undos_reach_every_worker_and_outlast_a_rollback(site):
    one, other = site.replicas
    one.add_items(*({"id": f"tidy/{tag}", "tags": [f"tidy-{tag}"]} for tag in "abc"))

    def everywhere(model, counts, listed):
        """Each replica is asked often enough to reach all its workers, and their shared cache of lists."""
        for replica in site.replicas * 6:
            assert (replica.model(), uses(replica, "tidy")) == (model, counts)
            assert sorted(replica.recommend("tidy-reader", tag="tidy-b")) == listed
            assert sorted(replica.suggest(prefix="tidy-")) == sorted(counts)

    older = one.model() or one.retrain(topics=2)["model"]
    everywhere(older, {"tidy-a": 1, "tidy-b": 1, "tidy-c": 1}, ["tidy/b"])
    merge = one.post("/v1/admin/tags/merge", tags=["tidy-a"], into="tidy-b")
    other.post("/v1/admin/tags/block", tags=["tidy-c"])
    assert one.http.post("/v1/admin/tags/merge", json={"tags": ["tidy-c"], "into": "tidy-b"}).status_code == 409
    merged = {"tidy-b": 2}, ["tidy/a", "tidy/b"]
    everywhere(older, *merged)

    newer = other.retrain(topics=2)["model"]
    one.post(f"/v1/admin/models/{older}/activate")  # its snapshot knows of neither rule
    everywhere(older, *merged)

    other.call("DELETE", f"/v1/admin/tags/merges/{merge['id']}")
    undone = {"tidy-a": 1, "tidy-b": 1}, ["tidy/b"]
    everywhere(older, *undone)
    other.post(f"/v1/admin/models/{newer}/activate")  # its snapshot has the merge
    everywhere(newer, *undone)


def test_metrics_add_up_over_workers(site):
    _, replica = site.replicas
    names = 'tagloom_request_duration_seconds_count{method="GET",route="/v1/recommendations', "tagloom_cache_requests"
    before = [replica.metric(name) for name in names]
    for _ in range(30):
        replica.recommend("counted")
    eventually(lambda: [replica.metric(name) - 30 for name in names] == before, seconds=60)
