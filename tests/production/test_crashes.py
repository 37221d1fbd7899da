"""`kill -9`, a disk that fills up, and a database that stops taking writes."""

import resource
import shutil
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

from tests.app.sample import POSTS, START, populate
from tests.app.served import served
from tests.production.traffic import meanwhile, uses
from tests.servers import Tagloom, eventually

BATCH = 40


def send(api, name):
    """A batch with its ids and times, which puts a tag of its own on each of its items."""
    ids = [f"{name}/{number}" for number in range(BATCH)]
    if name.startswith("batch-posts"):
        api.add_items(*({"id": id, "tags": [name], "created_at": START} for id in ids))
    else:
        api.add_events(*({"user": name, "kind": "tag", "item": id, "tags": [name], "at": START} for id in ids))


def test_kill_9_loses_no_acknowledged_batch_and_leaves_no_half_of_one(serve, database_url):
    server = serve(workers=2, database_url=database_url)
    sent, acknowledged = set(), set()

    def write(writer, number):
        if number < 45:  # so that one page lists every tag
            sent.add(name := f"batch-{writer}-{number}")
            with suppress(httpx.TransportError):
                send(server, name)
                acknowledged.add(name)

    with meanwhile(*(partial(write, writer) for writer in ("posts-a", "posts-b", "events-a", "events-b")), pause=0.002):
        eventually(lambda: len(acknowledged) >= 20)
        server.kill()
    server.start()

    stored = uses(server, "batch")
    assert acknowledged <= stored.keys() <= sent
    assert set(stored.values()) == {BATCH}
    for name in sent:
        send(server, name)
    assert uses(server, "batch") == dict.fromkeys(sent, BATCH)
    assert {len(server.get(f"/v1/users/{name}")["events"]) for name in sent if "events" in name} == {BATCH}


def test_workers_do_not_outlive_their_supervisor(serve):
    server = serve(workers=2)
    _, *children = server.family()
    server.process.kill()

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    try:
        eventually(lambda: not any(map(alive, children)), seconds=120)
    finally:
        for child in filter(alive, children):
            child.kill()
    assert not server.answers()


class OnASmallDisk(Tagloom):
    """Its data folder is on a file system of 16 MB that only it, and `disk`, can see."""

    MOUNT = ("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=16m none "$0" && exec "$@"')

    def __init__(self, folder, make_settings):
        self.folder = folder / "disk"
        self.folder.mkdir()
        super().__init__(make_settings(data_dir=self.folder, job_lease=5), folder / "log")
        if not shutil.which("unshare") or subprocess.run([*self.MOUNT, self.folder, "true"]).returncode:
            pytest.skip("this machine lets no process mount a file system of its own")

    def command(self):
        return [*self.MOUNT, self.folder, *super().command()]

    @property
    def disk(self):
        return Path(f"/proc/{self.process.pid}/root{self.folder}")


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(tmp_path, make_settings):
    with OnASmallDisk(tmp_path, make_settings) as server:
        server.start()
        populate(server).retrain(topics=4)  # so that a snapshot is mapped from that disk
        ballast = server.disk / "ballast"
        with pytest.raises(OSError, match="No space"):
            ballast.write_bytes(bytes(17 * 2**20))

        batch = {"items": [{"id": "small"}, {"id": "large", "body": "words " * 100_000}]}
        refusal = server.http.post("/v1/items/batch", json=batch)
        assert (refusal.status_code, refusal.json()["detail"]) == (
            507,
            "The database's disk is full, so nothing was stored.",
        )
        eventually(lambda: any("disk is full" in one.get("error", "") for one in server.records()))  # after the reply
        everything = {post["id"] for post in POSTS}
        assert set(server.recommend("ada", n=50)) == {item["id"] for item in server.get("/v1/items")["items"]}
        assert set(server.recommend("ada", n=50)) == everything

        ballast.unlink()
        server.post("/v1/items/batch", **batch)
        assert set(server.recommend("ada", n=50)) == everything | {"small", "large"}


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="only Linux can limit another process")
def test_a_model_serves_though_the_data_folder_has_no_room_for_it(serve, postgres):
    server = populate(serve(database_url=postgres.new_database(), access_log=False))
    server.family()[0].rlimit(resource.RLIMIT_FSIZE, (8192, 8192))
    job = server.retrain(topics=4)
    assert (job["state"], server.model()) == ("succeeded", job["id"])
    assert server.suggest(body="sourdough starter flour", prefix="b")[0] == "baking"
    assert server.logged("cannot be copied to the data folder")
    assert [file.name for file in server.settings.folder("models").iterdir()] == ["lock"]


def test_a_read_only_postgres_gives_503_until_it_takes_writes_again(make_settings, postgres):
    with served(make_settings(database_url=postgres.new_database(), access_log=False)) as api:
        api.post("/v1/items", id="before")
        [name] = postgres.databases
        postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        postgres.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")

        refusals = api.http.post("/v1/items", json={}), api.http.post("/v1/admin/retrain"), api.http.get("/readyz")
        assert [(reply.status_code, reply.headers["Retry-After"]) for reply in refusals] == [(503, "2")] * 3
        assert api.recommend("ada") == ["before"]

        postgres.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        eventually(lambda: api.http.get("/readyz").is_success)
        api.post("/v1/items", id="after")
        assert sorted(api.recommend("ada")) == ["after", "before"]
