"""Real servers that the tests start, stop and freeze. Each has a folder or a port of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from glob import glob
from itertools import count
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
import psycopg
import pytest
import redis

from app.settings import Settings

API_KEY = "test-api-key-0123456789"
ADMIN_KEY = "test-admin-key-0123456789"
PATIENCE = 600  # seconds; a first run compiles the kernels


def eventually(condition, seconds=PATIENCE):
    """Wait until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true"
        time.sleep(0.03)
    return result


def usual_settings(**settings):
    return Settings(**{"api_key": API_KEY, "admin_key": ADMIN_KEY, "auto_retrain": False} | settings)


def client(url, **options):
    """Each request has a new connection, so that any worker may answer it. There is no TLS to load certificates for."""
    limits = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=url, timeout=PATIENCE, limits=limits, trust_env=False, verify=False, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name, *folders):
    path = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if path is None:
        give_up = pytest.fail if os.environ.get("TAGLOOM_TEST_REQUIRE_SERVERS") == "1" else pytest.skip
        give_up(f"{name} is not installed")
    return path


class Server:
    """A process and its children. Subclasses give `spawn` and `answers`."""

    stop_signal = signal.SIGTERM

    def __init__(self, log):
        self.log = log
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def family(self):
        leader = psutil.Process(self.process.pid)
        return [leader, *leader.children(recursive=True)]

    def start(self, wait=True):
        """Start it, or thaw it, or leave it running."""
        if self.running:
            self.signal_all(signal.SIGCONT)
        else:
            with self.log.open("ab") as log:
                self.process = self.spawn(stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if wait:
            self.wait()

    def wait(self):
        eventually(lambda: not self.running or self.answers())
        assert self.running, self.log.read_text()

    def stop(self):
        if self.running:
            self.signal_all(signal.SIGCONT)
            self.process.send_signal(self.stop_signal)
            try:
                self.process.wait(60)
            finally:
                self.kill()

    def kill(self):
        """As `kill -9` does, to all its processes."""
        if self.running:
            self.signal_all(signal.SIGKILL)
            self.process.wait()

    def freeze(self):
        """Keep its connections open and answer nothing, until `start`."""
        self.signal_all(signal.SIGSTOP)

    def signal_all(self, number):
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)


class SocketServer(Server):
    """Listens only on a Unix socket, in a folder whose path is short enough for one."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tagloom-"))
        super().__init__(self.folder / "log")

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(SocketServer):
    stop_signal = signal.SIGINT  # a fast shutdown, which drops its clients

    def __init__(self):
        self.programs = (
            Path(program("initdb", *sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True))).resolve().parent
        )
        super().__init__()
        self.names = (f"site{number}" for number in count())
        self.databases = []
        self.options = {"cwd": self.folder, "user": "nobody" if os.geteuid() == 0 else None}  # it refuses root
        if self.options["user"]:
            shutil.chown(self.folder, "nobody")
        command = [self.programs / "initdb", "--no-sync", "-Dpg", "-Utagloom", "-Atrust", "-EUTF8", "--locale=C"]
        subprocess.run(command, check=True, capture_output=True, **self.options)

    def spawn(self, **streams):
        command = [self.programs / "postgres", "-Dpg", f"-k{self.folder}", "-clisten_addresses=", "-cfsync=off"]
        return subprocess.Popen(command, **self.options, **streams)

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def url(self, name):
        return f"postgresql://tagloom@/{name}?host={self.folder}"

    def new_database(self, options=""):
        self.databases.append(name := next(self.names))
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop_databases(self):
        while self.databases:
            self.execute(f"DROP DATABASE {self.databases.pop()} WITH (FORCE)")

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


class Redis(SocketServer):
    def __init__(self):
        self.program = program("redis-server")
        super().__init__()
        self.socket = self.folder / "redis.sock"
        self.url = f"unix://{self.socket}"
        self.client = redis.Redis.from_url(self.url)

    def spawn(self, **streams):
        command = [self.program, "--port", "0", "--unixsocket", self.socket, "--save", ""]
        return subprocess.Popen(command, cwd=self.folder, **streams)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.socket.exists() and self.client.ping()
        return False


class Api:
    """Shorthand for calls that must succeed. `http` carries the admin key, and is there for those that may not."""

    def __init__(self, http):
        self.http = http
        http.headers["Authorization"] = f"Bearer {ADMIN_KEY}"

    def call(self, method, path, body=None, /, **query):
        reply = self.http.request(method, path, json=body, params=query)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, path, **body):
        return self.call("POST", path, body)

    def add_items(self, *items):
        return self.post("/v1/items/batch", items=items)["stored"]

    def add_events(self, *events):
        return self.post("/v1/events", events=events)["stored"]

    def suggest(self, **draft):
        return [tag["tag"] for tag in self.post("/v1/tags/suggest", **draft)["tags"]]

    def recommend(self, user, **query):
        return [item["id"] for item in self.get(f"/v1/recommendations/{quote(user, safe='')}", **query)["items"]]

    def model(self):
        return self.post("/v1/tags/suggest")["model"]

    def metric(self, name):
        """The sum of the samples that start like this."""
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def cache_hits(self):
        return self.metric('tagloom_cache_requests_total{result="hit"}')

    def versions(self):
        return [(model["version"], model["active"]) for model in self.get("/v1/admin/models")["models"]]

    def finished(self, job):
        eventually(lambda: self.get(f"/v1/admin/jobs/{job['id']}")["state"] not in ("queued", "running"))
        return self.get(f"/v1/admin/jobs/{job['id']}")

    def retrain(self, force=True, **options):
        return self.finished(self.post("/v1/admin/retrain", force=force, **options))


class Tagloom(Server, Api):
    """`tagloom serve` on loopback."""

    def __init__(self, settings, log, workers=1):
        self.settings, self.workers = settings, workers
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        Server.__init__(self, log)
        Api.__init__(self, client(self.url))

    def command(self):
        return [Path(sys.executable).with_name("tagloom"), "serve", f"--port={self.port}", f"--workers={self.workers}"]

    def spawn(self, **streams):
        return subprocess.Popen(self.command(), env=os.environ | self.settings.environment(), **streams)

    def answers(self):
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success
        return False

    def records(self):
        """The log's JSON lines."""
        return [json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{")]

    def logged(self, text):
        return any(text in record["message"] for record in self.records())

    def trainer(self):
        """The training process, once there is one."""

        def find():
            with suppress(psutil.Error):
                return next((each for each in self.family() if "app.training.trainer" in each.cmdline()), None)

        return eventually(find)
