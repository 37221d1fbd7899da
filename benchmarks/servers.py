"""Throwaway servers on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

from benchmarks.client import HOST, KEY, Connection, RefusedError, Request, get, post
from benchmarks.corpora import Json
from benchmarks.sites import Site

Command = Sequence[str | Path]

PORT = "{port}"
"""In a server's command, this stands for the port that it is given."""

TAGLOOM = Path(sys.executable).with_name("tagloom")
_START_SECONDS = 1800


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int  # resident, in the largest of its processes


def run(command: Command, environment: Mapping[str, str] | None = None) -> Usage:
    """Run a command to its end. Its output is shown only if it fails."""
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{log.read()[-3000:]}\n{' '.join(map(str, command))} failed.")
    return Usage(seconds, usage.ru_maxrss * 1024)


class Server(NamedTuple):
    pid: int
    port: int
    start_seconds: float

    def json(self, request: Request) -> Any:
        with Connection(self.port) as connection:
            return connection.json(request)

    def times(self, requests: Sequence[Request]) -> list[float]:
        """The latency of each, sent one after another."""
        with Connection(self.port) as connection:
            return connection.times(requests)


@contextmanager
def serving(command: Command, ready: Request, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Start a server on a free port, and wait until it answers `ready`."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(part).replace(PORT, str(port)) for part in command]
    with TemporaryFile("a+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            while not _answers(port, ready):
                if process.poll() is not None or time.perf_counter() > start + _START_SECONDS:
                    log.seek(0)
                    raise SystemExit(f"{log.read()[-3000:]}\n{command[0]} did not start.")
                time.sleep(0.02)
            yield Server(process.pid, port, time.perf_counter() - start)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _answers(port: int, request: Request) -> bool:
    with suppress(ConnectionError, RefusedError), Connection(port) as connection:
        connection.time(request)
        return True
    return False


class Installation:
    """Tagloom in a folder of its own. Its settings are the defaults, except that it retrains only when asked."""

    def __init__(self, folder: Path, **settings: str) -> None:
        self.folder = folder
        self.settings = settings | {"data_dir": str(folder / "data"), "admin_key": KEY, "auto_retrain": "false"}
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("TAGLOOM_")}
        self._environment |= {f"TAGLOOM_{name.upper()}": value for name, value in self.settings.items()}

    def run(self, *arguments: str | Path) -> Usage:
        return run([TAGLOOM, *arguments], self._environment)

    @contextmanager
    def serving(self, workers: int = 1, program: Path = TAGLOOM) -> Iterator["Tagloom"]:
        command: Command = [program, "serve", "--port", PORT, "--workers", str(workers)]
        with serving(command, get("/readyz"), self._environment) as server:
            yield Tagloom(*server)


@contextmanager
def installed(**settings: str) -> Iterator[Installation]:
    with TemporaryDirectory(prefix="tagloom-benchmark-") as folder:
        yield Installation(Path(folder), **settings)


def compile_kernels() -> None:
    """Train and serve a small site, so that no later timing includes the compiler."""
    with installed() as site:
        Site(500).write(site.folder / "files", events=10_000)
        site.run("import", site.folder / "files/posts.jsonl", site.folder / "files/events.csv")
        with site.serving():
            pass


class Tagloom(Server):
    def store(self, posts: Sequence[Json], events: Sequence[Json] = ()) -> None:
        self.times([post("/v1/items/batch", items=posts[at : at + 200]) for at in range(0, len(posts), 200)])
        self.times([post("/v1/events", events=events[at : at + 5000]) for at in range(0, len(events), 5000)])

    def retrain(self) -> float:
        """The seconds from asking for a forced retrain until its model serves."""
        start, job = time.perf_counter(), self.json(post("/v1/admin/retrain", force=True))
        while job["state"] in ("queued", "running"):
            time.sleep(0.1)
            job = self.json(get(f"/v1/admin/jobs/{job['id']}"))
        if job["state"] != "succeeded":
            raise SystemExit(f"The retrain ended as {job['state']}: {job['error']}")
        return time.perf_counter() - start

    def metric(self, name: str) -> float:
        with Connection(self.port) as connection:
            connection.time(get("/metrics"))
            lines = connection.body.decode().splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"tagloom_{name} "))
