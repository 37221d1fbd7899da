"""Every worker's thread that starts retraining when it is due, runs queued jobs, and tidies up after them."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import Literal

from app.settings import HOUR, Settings
from app.store import Job, Store, StoreError
from app.store.jobs import Reason, Situation
from app.training import snapshots
from app.training.runner import HANDOVER_SECONDS, Run

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1
_REST_SECONDS = 60
_RETRY_SECONDS = 300
_LEAST_ACTIVITY = 200  # twenty posts, or two hundred events
_GROWTH = 0.1
_STALE_SECONDS = 24 * HOUR  # from then on the least is enough, so that a worker never piles up more than a day's edits


def due(situation: Situation, settings: Settings, damaged: int | None) -> Reason | None:
    """Why a retrain should start now, if it should. `damaged` is a version that could not be loaded."""
    latest = situation.latest
    idle = situation.now - latest.updated_at if latest else float("inf")
    if latest and (not latest.finished or (latest.state == "failed" and idle < _RETRY_SECONDS)):
        return None
    if situation.erased_at is not None and situation.now >= situation.erased_at + settings.erasure_delay:
        return "erasure"
    if damaged == situation.model:
        return "repair"
    if situation.pinned or not settings.auto_retrain:
        return None
    enough = max(_LEAST_ACTIVITY, _GROWTH * situation.trained_activity if idle < _STALE_SECONDS else 0)
    if idle >= _REST_SECONDS and situation.activity - situation.trained_activity >= enough:
        return "activity"
    return None


class Scheduler:
    def __init__(self, store: Store, damaged: Callable[[], int | None]) -> None:
        self._store = store
        self._damaged = damaged
        self._tidied_after: Job | Literal["never"] | None = "never"
        self._no_rollback_at = 0.0
        self._wake = Event()
        self._stop = Event()
        self._thread = Thread(target=self._work, name="scheduler", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Look at the queue now rather than at the next tick."""
        self._wake.set()

    def stop(self) -> None:
        self._stop.set()
        self.wake()
        self._thread.join(timeout=10)

    def _work(self) -> None:
        while not self._stop.is_set():
            try:
                self._tick()
            except StoreError as error:
                logger.debug("Jobs must wait: %s", error)
            except Exception:
                logger.exception("The job scheduler met an error, and goes on.")
            self._wake.wait(_TICK_SECONDS)
            self._wake.clear()

    def _tick(self) -> None:
        jobs, settings = self._store.jobs, self._store.settings
        situation = jobs.situation()
        self._finish_abandoned_rollback(situation)
        if reason := due(situation, settings, self._damaged()):
            jobs.propose(reason, situation)
        while not self._stop.is_set() and (job := jobs.claim(settings.job_lease)):
            Run(self._store, job, self._stop).complete()
        # The last job may have run on another machine, or its runner may have died before it had tidied up.
        if situation.latest != self._tidied_after and (situation.latest is None or situation.latest.finished):
            snapshots.tidy(self._store)
            self._tidied_after = situation.latest

    def _finish_abandoned_rollback(self, situation: Situation) -> None:
        """The worker that began a rollback finishes it, unless it dies first."""
        if not situation.rolling_back:
            self._no_rollback_at = situation.now
            return
        patience = HANDOVER_SECONDS if self._store.models.loaders() else 2 * _TICK_SECONDS
        if situation.now > self._no_rollback_at + patience:
            self._store.models.finish_rollback()
