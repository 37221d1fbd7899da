"""The database behind a pooler, and the cache behind TLS."""

import asyncio
import subprocess
from contextlib import suppress

import psycopg
import pytest

from app.serving.cache import open_cache
from tests.app.sample import POSTS, populate
from tests.servers import Redis, SocketServer, free_port, program


class PgBouncer(SocketServer):
    """In transaction mode, handing its few sessions round, and with no help for prepared statements."""

    def __init__(self, postgres):
        self.program = program("pgbouncer", "/usr/sbin")
        super().__init__()
        self.user = postgres.options["user"]
        self.folder.chmod(0o777)
        postgres.new_database()
        self.url = f"postgresql://tagloom@/site?host={self.folder}&port=6432"
        self.configuration = self.folder / "pgbouncer.ini"
        self.configuration.write_text(
            f"[databases]\nsite = host={postgres.folder} dbname={postgres.databases[-1]} user=tagloom\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
            "server_reset_query = DEALLOCATE ALL\nserver_reset_query_always = 1\n"
        )

    def spawn(self, **streams):
        return subprocess.Popen([self.program, self.configuration], user=self.user, **streams)

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


def test_the_service_works_behind_pgbouncer_and_leaves_its_sessions_as_they_were(postgres, serve):
    with PgBouncer(postgres) as pooler:
        pooler.start()
        server = populate(serve(workers=2, database_url=pooler.url))
        for number in range(12):  # a driver prepares a statement once it has run a few times
            server.add_items(*({"id": f"note-{each}", "tags": ["note"]} for each in range(50 + number)))
            assert len(server.recommend("ada", n=200)) == len(POSTS) + 50 + number
        assert server.retrain(topics=4)["model"] == server.model()
        assert [record for record in server.records() if record["level"] == "error"] == []
        server.stop()
        with psycopg.connect(pooler.url, autocommit=True, prepare_threshold=None) as connection:
            assert {connection.execute("SHOW lock_timeout").fetchone() for _ in range(8)} == {("0",)}


class RedisOverTls(Redis):
    def __init__(self):
        openssl = program("openssl")
        super().__init__()
        self.port = free_port()
        self.url = f"rediss://127.0.0.1:{self.port}?ssl_ca_certs={self.folder}/certificate"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
        subject = "-subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([openssl, *request.split(), *subject.split()], cwd=self.folder, check=True, capture_output=True)

    def spawn(self, **streams):
        tls = f"--bind 127.0.0.1 --tls-port {self.port} --tls-cert-file certificate --tls-key-file key"
        command = [self.program, "--port", "0", "--unixsocket", self.socket, *tls.split(), "--tls-auth-clients", "no"]
        return subprocess.Popen(command, cwd=self.folder, **streams)


def test_a_burst_over_tls_costs_a_few_handshakes_and_one_reading_of_the_certificates(make_settings, monkeypatch):
    monkeypatch.setattr("app.serving.redis_cache._PATIENCE_SECONDS", 60)  # the work is counted, and not timed

    async def burst(cache):
        await cache.put("key", b"value")
        found = await asyncio.gather(*(cache.get("key") for _ in range(300)))
        await cache.close()
        return set(found)

    with RedisOverTls() as server:
        server.start()
        cache = open_cache(make_settings(redis_url=server.url))
        monkeypatch.setattr("ssl.create_default_context", lambda: pytest.fail("a request read the certificates"))
        assert asyncio.run(burst(cache)) == {b"value"}
        assert server.client.info("stats")["total_connections_received"] < 20
