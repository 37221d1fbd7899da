"""The service as it is really run: workers, a trainer, signals and restarts."""

import os
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from app.store import Store
from app.store.tables import chunks
from app.training import current_engine, fresh_engine, retrain
from core.queries import ItemFilter, ItemQuery
from tests.app.sample import populate
from tests.servers import ADMIN_KEY, eventually


def test_the_first_start_makes_keys_and_prints_commands_that_work(serve):
    server = serve(api_key=None, admin_key=None)
    commands = [line for line in server.log.read_text().splitlines() if line.strip().startswith("curl")]
    env = os.environ | {"no_proxy": "*"}
    replies = [
        subprocess.run(command, shell=True, capture_output=True, text=True, env=env).stdout for command in commands
    ]
    assert [reply[:8] for reply in replies] == ['{"tags":', '{"items"']

    files = [server.settings.data_dir / name for name in ("api-key", "admin-key")]
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600, 0o600]
    assert not any(file.read_text().strip() in server.log.read_text() for file in files)


def test_a_port_in_use_is_explained(serve):
    server = serve(wait=False)
    with socket.create_server(("127.0.0.1", server.port)):
        assert server.process.wait() == 1
    assert "Tagloom cannot start" in server.log.read_text()


def test_workers_swap_models_under_writes_and_roll_back(serve):
    server = populate(serve(workers=2))
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(server.retrain, topics=4)
        written = set()
        for number in count():
            written.add(server.post("/v1/items", id=f"during-{number}", tags=["during"])["item"]["id"])
            assert server.get("/v1/tags", prefix="during")["tags"][0]["count"] == len(written)
            if training.done():
                break
    job = training.result()
    assert (job["state"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert {server.model() for _ in range(10)} == {job["model"]}
    assert server.get("/v1/tags", prefix="during")["tags"][0]["count"] == len(written)
    assert server.get("/v1/topics", prefix="sourd")["topics"]
    assert server.get("/v1/audience/baking-9")["users"]

    server.call("DELETE", "/v1/items/baking-0")
    progress = []
    second = retrain(server.settings, force=True, topics=4, progress=progress.append)
    assert (second.state, progress[-1]) == ("succeeded", 1)
    assert {server.model() for _ in range(10)} == {second.model}

    server.post(f"/v1/admin/models/{job['model']}/activate")
    assert {server.model() for _ in range(10)} == {job["model"]}
    assert server.versions() == [(second.model, False), (job["model"], True)]
    assert sorted(server.recommend("ada", tag="baking")) == [f"baking-{number}" for number in range(1, 10)]
    assert server.http.post("/v1/admin/models/99/activate").status_code == 404

    counted = 'tagloom_request_duration_seconds_count{method="POST",route="/v1/items",status="200"}'
    assert f"{counted} {len(written)}.0" in server.http.get("/metrics").text
    with Store.open(server.settings) as store:
        question = ItemQuery("ada", filter=ItemFilter(tags=["baking"]))
        for engine in (current_engine(store), fresh_engine(store)):
            assert len(engine.recommend(question)) == 9


def test_a_killed_service_and_a_damaged_snapshot(serve):
    server = populate(serve())
    version = server.retrain(topics=4)["model"]
    server.post("/v1/items", id="later", tags=["later"])
    server.kill()
    server.start()
    assert (server.model(), server.recommend("ada", tag="later")) == (version, ["later"])

    server.stop()
    with Store.open(server.settings) as store, store.database.write() as connection:
        connection.execute(chunks.delete().where(chunks.c.start == 64))
    for copy in server.settings.folder("models").glob("*.snapshot"):
        copy.write_bytes(b"rot")
    server.start()
    assert server.recommend("ada", tag="later") == ["later"]
    eventually(lambda: server.model() > version)
    assert server.logged("is damaged")


def test_replicas_forget_an_erased_user(serve, postgres, tmp_path):
    shared = {"database_url": postgres.new_database(), "erasure_delay": 0}
    replicas = [serve(data_dir=tmp_path / name, wait=False, **shared) for name in "ab"]
    for replica in replicas:
        replica.wait()
    one, other = replicas
    populate(one).post("/v1/items", id="zyzzyva-post", title="zyzzyva", author="zyzzyva", tags=["zyzzyva"])
    old = one.retrain(topics=4)["model"]
    assert other.model() == old

    def traces():
        with Store.open(one.settings) as store, store.database.read() as connection:
            stored = connection.scalars(chunks.select().with_only_columns(chunks.c.data)).all()
        copies = subprocess.run(["grep", "-rl", "zyzzyva", tmp_path], capture_output=True).stdout.split()
        return any(b"zyzzyva" in data for data in stored), len(copies)

    assert traces() == (True, 2)
    other.call("DELETE", "/v1/users/zyzzyva")
    eventually(lambda: traces() == (False, 0))
    assert one.versions() == [(other.model(), True)]
    assert one.get("/v1/admin/jobs")["jobs"][0]["reason"] == "erasure"
    assert not any(secret in replica.log.read_text() for replica in replicas for secret in ("zyzzyva", ADMIN_KEY))


def test_a_stop_lets_a_request_finish(serve):
    server = serve()
    head = f"POST /v1/items HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Length: 2\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(f"{head}X-Request-ID: last\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in client.recv(1000)
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: not server.answers())
        client.sendall(b"{}")
        assert b"200 OK" in client.recv(1000)
    assert server.process.wait() == 0
    records = {record.get("request_id"): record for record in server.records()}
    assert records["last"].items() >= {"level": "info", "route": "/v1/items", "status": 200}.items()
