"""The queue of training jobs. One runs at a time, across all replicas, under a lease that its runner renews."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from app.store.database import Database
from app.store.models import (
    Model,
    finish_rollback,
    kept_versions,
    oldest_position,
    promote,
    rolling_back,
    stage,
    unstage,
)
from app.store.tables import jobs, log, models, site
from app.store.view import is_removal

State = Literal["queued", "running", "succeeded", "rejected", "failed"]
Reason = Literal["request", "activity", "erasure", "repair"]
Topics = int | Literal["auto", "default"] | None
"""None keeps the number that the owner chose for the serving model, if they chose one."""
Comparison = dict[str, Any]
"""The fields of the gate's comparison: `verdict`, `reason` and `tasks`."""

_HISTORY = 200
_OVERRIDES = {
    "erasure": "Model {} was pinned, but an erasure replaces every model, so that none holds what was deleted.",
    "repair": "Model {} was pinned, but it is damaged or in another release's format.",
}
_NEWEST_FIRST = select(jobs).order_by(jobs.c.id.desc())
_UNFINISHED = select(jobs).where(jobs.c.state.in_(["queued", "running"])).order_by(jobs.c.id)


class Job(NamedTuple):
    id: int
    state: State
    reason: Reason
    force: bool
    topics: Topics
    progress: float
    error: str | None
    model: int | None
    scores: dict[str, Any] | None
    activity: int
    created_at: float
    updated_at: float
    comparison: Comparison | None = None
    override: str | None = None
    """Why it replaced a version that the owner had pinned."""

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")


class Situation(NamedTuple):
    """What decides whether to retrain."""

    now: float
    latest: Job | None
    model: int
    activity: int
    trained_activity: int
    """The activity that the last job to run its course had seen."""
    erased_at: float | None
    """The time of the earliest deletion or erasure that some model still predates."""
    pinned: bool
    rolling_back: bool


class LeaseLostError(Exception):
    """The job has been given up for lost or called off, and another may be running."""


def not_compared(reason: str) -> Comparison:
    return {"verdict": "not compared", "reason": reason, "tasks": {}}


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, id: int) -> Job | None:
        with self._database.read() as connection:
            return _first(connection, select(jobs).where(jobs.c.id == id))

    def recent(self, n: int) -> list[Job]:
        with self._database.read() as connection:
            return [Job(*row) for row in connection.execute(_NEWEST_FIRST.limit(n))]

    def situation(self) -> Situation:
        with self._database.read() as connection:
            return self._situation(connection)

    def request(self, force: bool = False, topics: Topics = None) -> Job:
        """Queue a job, or join a like one that has yet to start."""
        with self._database.write() as connection:
            for job in map(Job._make, connection.execute(_UNFINISHED).all()):
                if (job.state, job.force, job.topics) == ("queued", force, topics):
                    return job
            return self._add(connection, "request", force, topics)

    def propose(self, reason: Reason, situation: Situation) -> None:
        """Queue a job, unless another worker has done so since it saw the situation, or the owner has rolled back."""
        with self._database.write() as connection:
            now = self._situation(connection)
            if (now.latest, now.model, now.pinned) == (situation.latest, situation.model, situation.pinned):
                self._add(connection, reason, force=reason != "activity", topics=None)

    def roll_back(self, version: int, pin: bool | None = None) -> bool:
        """Stage a kept version as the owner's choice, or return False. Any worker can finish what this starts.

        Unless `pin` says otherwise, any version but the newest is pinned. Jobs that would undo that are called off.
        """
        with self._database.write() as connection:
            kept = kept_versions(connection)
            if version not in kept:
                return False
            pin = version != kept[0] if pin is None else pin
            if pin:
                why = f"Model {version} was pinned before this job had ended."
                for job in connection.execute(_UNFINISHED.where(jobs.c.reason != "erasure")).all():
                    self._end(connection, job.id, "rejected", why, was=job.state)
            stage(connection, version)
            connection.execute(update(site).values(pinned=version if pin else None))
            return True

    def claim(self, lease: float) -> Job | None:
        """Start the job at the front of the queue, if none is running."""
        with self._database.read() as connection:  # most calls end here, without the write lock
            if not self._next(connection, lease):
                return None
        with self._database.write() as connection:
            while (job := self._next(connection, lease)) and job.state == "running":
                self._end(connection, job.id, "failed", "The process that ran this job stopped responding.")
            if job is None:
                return None
            finish_rollback(connection)  # so that the job starts from the version that the owner chose
            activity = select(site.c.activity).scalar_subquery()
            return self._change(connection, job.id, "queued", state="running", activity=activity)

    def renew(self, id: int, progress: float) -> None:
        with self._database.write() as connection:
            self._change(connection, id, "running", progress=progress)

    def stage(self, id: int, model: Model) -> None:
        """Record the job's model, whose chunks are stored, and invite workers to load it."""
        with self._database.write() as connection:
            self._change(connection, id, "running", scores=model.scores)
            connection.execute(models.insert().values(model._asdict()))
            stage(connection, model.version)

    def succeed(self, id: int, keep: int, comparison: Comparison) -> Job:
        """Make the staged model the only one that may answer, and keep `keep` versions."""
        with self._database.write() as connection:
            reason = self._change(connection, id, "running").reason
            pinned = connection.scalar(select(site.c.pinned))
            override = _OVERRIDES[reason].format(pinned) if pinned and reason in _OVERRIDES else None
            promote(connection, id, keep)
            done = {"state": "succeeded", "progress": 1.0, "model": id, "comparison": comparison, "override": override}
            return self._change(connection, id, "running", **done)

    def end(
        self,
        id: int,
        state: Literal["rejected", "failed"],
        why: str,
        scores: dict[str, Any] | None = None,
        comparison: Comparison | None = None,
    ) -> Job:
        with self._database.write() as connection:
            return self._end(connection, id, state, why, scores, comparison)

    def _situation(self, connection: Connection) -> Situation:
        trained = select(func.max(jobs.c.activity)).where(jobs.c.state.in_(["succeeded", "rejected"]))
        erased = select(func.min(log.c.at)).where(log.c.position > oldest_position, is_removal)
        state = select(site.c.model, site.c.activity, site.c.pinned.is_not(None), rolling_back)
        model, activity, pinned, unsettled = connection.execute(state).one()
        return Situation(
            self._database.now(connection),
            _first(connection, _NEWEST_FIRST.limit(1)),
            model,
            activity,
            connection.scalar(trained) or 0,
            connection.scalar(erased),
            pinned,
            unsettled,
        )

    def _next(self, connection: Connection, lease: float) -> Job | None:
        """The job that needs attention: one that is queued first, or one whose lease has run out."""
        job = _first(connection, _UNFINISHED.limit(1))
        if job and job.state == "running" and self._database.now(connection) < job.updated_at + lease:
            return None
        return job

    def _add(self, connection: Connection, reason: Reason, force: bool, topics: Topics) -> Job:
        id = (connection.scalar(select(func.max(jobs.c.id))) or 0) + 1
        now = self._database.now(connection)
        job = Job(id, "queued", reason, force, topics, 0.0, None, None, None, 0, now, now)
        connection.execute(jobs.insert().values(job._asdict()))
        connection.execute(delete(jobs).where(jobs.c.id <= id - _HISTORY, jobs.c.state.not_in(["queued", "running"])))
        return job

    def _end(
        self,
        connection: Connection,
        id: int,
        state: State,
        why: str,
        scores: dict[str, Any] | None = None,
        comparison: Comparison | None = None,
        was: State = "running",
    ) -> Job:
        comparison = comparison or not_compared("The job ended without a model.")
        job = self._change(connection, id, was, state=state, error=why, scores=scores, comparison=comparison)
        unstage(connection, id)
        connection.execute(delete(models).where(models.c.version == id))
        return job

    def _change(self, connection: Connection, id: int, expected: State, **values: Any) -> Job:
        change = update(jobs).where(jobs.c.id == id, jobs.c.state == expected).returning(jobs)
        job = _first(connection, change.values(updated_at=self._database.now(connection), **values))
        if job is None:
            raise LeaseLostError
        return job


def _first(connection: Connection, query: Any) -> Job | None:
    row = connection.execute(query).first()
    return Job(*row) if row else None
