"""Load on a server that a benchmark has started: as much as it takes, or at a fixed rate."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from select import select
from tempfile import NamedTemporaryFile

from benchmarks.client import HOST, SERIAL, Connection, RefusedError, Request

_SCRIPT = Path(__file__).with_suffix(".lua")
_PEAK_CONNECTIONS = 16
_PACED_CONNECTIONS = 256


def peak_rate(port: int, requests: Sequence[Request], seconds: int) -> float:
    """Requests a second, by wrk."""
    with NamedTemporaryFile() as file:
        file.write(b"".join(request.template() + b"\0" for request in requests))
        file.flush()
        options = ["-t1", f"-c{_PEAK_CONNECTIONS}", f"-d{seconds}s", "--timeout=60s", f"-s{_SCRIPT}"]
        command = ["wrk", *options, f"http://{HOST}:{port}", "--", file.name, SERIAL]
        output = subprocess.check_output(command, text=True, timeout=seconds + 60)
    answered, microseconds, failed = map(int, output.splitlines()[-1].split())
    if failed:
        raise RefusedError(f"{failed} requests failed:\n{output}")
    with Connection(port) as connection:  # queues behind what wrk left unanswered, so that the next run starts clear
        connection.time(requests[0])
    return answered / microseconds * 1e6


def paced_latencies(
    port: int, requests: Sequence[Request], rate: float, finished: Callable[[float], bool]
) -> list[tuple[Request, float]]:
    """Send requests at even intervals, until `finished` says so of the seconds that have passed.

    The loop is open: a request is timed from when it was due, so a stall counts against all that it holds up.
    """
    latencies: list[tuple[Request, float]] = []
    waiting: dict[Connection, tuple[Request, float]] = {}
    with ExitStack() as stack:
        idle = [stack.enter_context(Connection(port)) for _ in range(_PACED_CONNECTIONS)]
        idle[0].time(requests[0])  # by its reply, the server has accepted them all
        start, sent = time.perf_counter(), 0
        while (sending := not finished(sent / rate)) or waiting:
            due = start + sent / rate
            pause = max(due - time.perf_counter(), 0) if sending and idle else None
            for connection in select(list(waiting), [], [], pause)[0]:  # epoll would round the pause up to 1 ms
                connection.receive()
                request, since = waiting.pop(connection)
                latencies.append((request, time.perf_counter() - since))
                idle.append(connection)
            if sending and idle and time.perf_counter() >= due:
                connection, request = idle.pop(), requests[sent % len(requests)]
                connection.send(request.numbered())
                waiting[connection] = request, due
                sent += 1
    return latencies
