"""Sees a job through: starts the trainer, keeps the job's lease, and hands the new model to the workers."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from threading import Event
from typing import Any, Literal, NamedTuple

from app.settings import Settings
from app.store import Job, Store, StoreError
from app.store.head import POLL_SECONDS
from app.store.jobs import Comparison, LeaseLostError, Topics
from app.store.models import Model
from app.training import snapshots

logger = logging.getLogger(__name__)

Progress = Callable[[float], None]

HANDOVER_SECONDS = 120
"""How long workers may take to load a staged version before it becomes compulsory."""

_NICENESS = 10
_RENEW_SECONDS = 0.3
_STOPPED = "Tagloom was stopped while the job ran."


class Success(NamedTuple):
    model: Model
    comparison: Comparison


class Setback(NamedTuple):
    """Why a job gave no model."""

    state: Literal["rejected", "failed"]
    why: str
    scores: dict[str, Any] | None = None
    comparison: Comparison | None = None


def retrain(settings: Settings, *, force: bool = False, topics: Topics = None, progress: Progress | None = None) -> Job:
    """Queue a job and return it when it has finished, running it here unless a service takes it first."""
    report = progress or (lambda _: None)
    with Store.open(settings) as store:
        job = store.jobs.request(force, topics)
        while not job.finished:
            if claimed := store.jobs.claim(settings.job_lease):
                Run(store, claimed, progress=report if claimed.id == job.id else None).complete()
            else:
                time.sleep(POLL_SECONDS)
            job = store.jobs.get(job.id) or job
            report(job.progress)
        return job


def roll_back(store: Store, version: int, pin: bool | None = None) -> None:
    """Make a version serve, if it is still kept. See `Jobs.roll_back`."""
    if store.jobs.roll_back(version, pin):
        _wait_for_workers(store, lambda: None)
        store.models.finish_rollback()


class Run:
    """A job that this process has claimed."""

    def __init__(self, store: Store, job: Job, stop: Event | None = None, progress: Progress | None = None) -> None:
        self._store = store
        self._job = job
        self._stop = stop or Event()
        self._report = progress
        self._progress = 0.0
        self._renewed = time.monotonic()

    def complete(self) -> None:
        logger.info("Job %d has started (%s).", self._job.id, self._job.reason)
        try:
            result = self._train()
            if isinstance(result, Success):
                self._hand_over(*result)
            else:
                self._end(result)
        except LeaseLostError:
            logger.warning("Job %d was called off, or given up for lost, while it ran.", self._job.id)
        except (StoreError, OSError) as error:
            self._end(Setback("failed", str(error)))
        except KeyboardInterrupt:
            self._end(Setback("failed", _STOPPED))
            raise
        finally:
            snapshots.tidy(self._store)

    def _train(self) -> Success | Setback:
        with self._trainer() as (process, pipe):
            while not self._stop.is_set():
                self._renew()
                if pipe.poll(POLL_SECONDS):
                    try:
                        message = pipe.recv()
                    except (EOFError, OSError):
                        return Setback("failed", _epitaph(process.wait()))
                    if isinstance(message, Success | Setback):
                        return message
                    self._progress = float(message)
                    if self._report:
                        self._report(self._progress)
        return Setback("failed", _STOPPED)

    @contextmanager
    def _trainer(self) -> Iterator[tuple[subprocess.Popen[bytes], Connection]]:
        ours, theirs = Pipe()
        with ours:
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "app.training.trainer", str(self._job.id), str(theirs.fileno())],
                    env=os.environ | self._store.settings.environment(),
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                )
            try:
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
                yield process, ours
            finally:
                process.kill()
                process.wait()

    def _hand_over(self, model: Model, comparison: Comparison) -> None:
        self._store.jobs.stage(self._job.id, model)
        _wait_for_workers(self._store, self._renew)
        keep = 1 if self._job.reason == "erasure" else self._store.settings.keep_models
        job = self._store.jobs.succeed(self._job.id, keep, comparison)
        logger.info("Job %d has succeeded, and model %d serves.", self._job.id, model.version)
        if job.override:
            logger.warning("%s", job.override)

    def _end(self, setback: Setback) -> None:
        level = logging.ERROR if setback.state == "failed" else logging.WARNING
        logger.log(level, "Job %d ended as %s: %s", self._job.id, setback.state, setback.why)
        with suppress(LeaseLostError):
            self._store.jobs.end(self._job.id, *setback)

    def _renew(self) -> None:
        if time.monotonic() > self._renewed + _RENEW_SECONDS:
            with suppress(StoreError):  # a short outage need not cost the work so far
                self._store.jobs.renew(self._job.id, round(self._progress, 3))
            self._renewed = time.monotonic()


def _wait_for_workers(store: Store, meanwhile: Callable[[], None]) -> None:
    """Let workers load the staged version while they still answer. One that is late makes its requests wait."""
    deadline = time.monotonic() + HANDOVER_SECONDS
    time.sleep(1.5 * POLL_SECONDS)
    while store.models.loaders() > 0 and time.monotonic() < deadline:
        meanwhile()
        time.sleep(POLL_SECONDS / 4)


def _epitaph(status: int) -> str:
    if status >= 0:
        return f"The trainer exited with status {status} before it had finished. The log may say why."
    hint = ", which is what happens when memory runs out" if status == -signal.SIGKILL else ""
    return f"The trainer was killed by {signal.Signals(-status).name}{hint}."
