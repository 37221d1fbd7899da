"""The queue of training jobs. One runs at a time, across all replicas, under a lease that its runner renews."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from app.store.database import Database
from app.store.models import Model, activate, oldest_position, prune, stage, unstage
from app.store.tables import jobs, log, models, site
from app.store.view import is_rule

State = Literal["queued", "running", "succeeded", "rejected", "failed"]
Reason = Literal["request", "activity", "erasure", "repair"]
Topics = int | Literal["auto"] | None

_HISTORY = 200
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


class LeaseLostError(Exception):
    """The job has been given up for lost, and another may be running."""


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
        trained = select(func.max(jobs.c.activity)).where(jobs.c.state.in_(["succeeded", "rejected"]))
        erased = select(func.min(log.c.at)).where(log.c.position > oldest_position, ~is_rule)
        with self._database.read() as connection:
            model, activity = connection.execute(select(site.c.model, site.c.activity)).one()
            return Situation(
                self._database.now(connection),
                _first(connection, _NEWEST_FIRST.limit(1)),
                model,
                activity,
                connection.scalar(trained) or 0,
                connection.scalar(erased),
            )

    def request(self, force: bool = False, topics: Topics = None) -> Job:
        """Queue a job, or join a like one that has yet to start."""
        with self._database.write() as connection:
            for job in map(Job._make, connection.execute(_UNFINISHED).all()):
                if (job.state, job.force, job.topics) == ("queued", force, topics):
                    return job
            return self._add(connection, "request", force, topics)

    def propose(self, reason: Reason, situation: Situation) -> None:
        """Queue a job, unless another worker has done so since it saw the same situation."""
        with self._database.write() as connection:
            if _first(connection, _NEWEST_FIRST.limit(1)) == situation.latest:
                self._add(connection, reason, force=reason != "activity", topics=None)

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

    def succeed(self, id: int, keep: int) -> Job:
        """Make the staged model the only one that may answer, and keep `keep` versions."""
        with self._database.write() as connection:
            job = self._change(connection, id, "running", state="succeeded", progress=1.0, model=id)
            activate(connection, id)
            prune(connection, keep)
            return job

    def end(self, id: int, state: Literal["rejected", "failed"], why: str, scores: dict[str, Any] | None = None) -> Job:
        with self._database.write() as connection:
            return self._end(connection, id, state, why, scores)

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

    def _end(self, connection: Connection, id: int, state: State, why: str, scores: Any = None) -> Job:
        job = self._change(connection, id, "running", state=state, error=why, scores=scores)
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
