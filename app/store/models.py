"""Trained models: their versions, their snapshots' bytes, and which of them serves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, delete, func, select, tuple_, update

from app.store.database import Database, StoreError
from app.store.tables import chunks, jobs, log, models, site
from app.store.view import is_rule, still_deleted

CHUNKS_PER_TRANSACTION = 32
"""Few enough that other writers are not kept waiting."""

_IN_TRAINING = select(jobs.c.id).where(jobs.c.state == "running")
_WANTED = select(models.c.version).union(_IN_TRAINING)
_KEPT = select(models).where(models.c.version.not_in(_IN_TRAINING)).order_by(models.c.version.desc())

rolling_back = site.c.staged.is_not(None) & site.c.staged.not_in(_IN_TRAINING)
"""The staged version is the owner's, and not a job's. Unlike a job's it is never withdrawn, so it counts as active."""
_ACTIVE = case((rolling_back, site.c.staged), else_=site.c.model)


class Model(NamedTuple):
    version: int
    position: int
    created_at: float
    format: int
    size: int
    checksum: int
    layout: str
    scores: dict[str, Any]
    topics: int | None = None
    topics_chosen: bool = False
    """Whether the owner asked for that number of topics, or for the search that found it. Later models keep it."""


class Standing(NamedTuple):
    model: Model
    active: bool
    pinned: bool
    pruned_next: bool
    """Whether the next retrain to succeed will delete it."""


class Chunk(NamedTuple):
    start: int
    data: bytes


oldest_position = select(func.coalesce(func.min(models.c.position), 0)).scalar_subquery()
"""No model needs the log up to here."""


class Models:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Model]:
        """Newest first."""
        with self._database.read() as connection:
            return [Model(*row) for row in connection.execute(_KEPT)]

    def standings(self, keep: int) -> list[Standing]:
        """Newest first. `keep` is how many versions a retrain leaves."""
        with self._database.read() as connection:
            active, pinned = connection.execute(select(_ACTIVE, site.c.pinned)).one()
            kept = [Model(*row) for row in connection.execute(_KEPT)]
        doomed = _surplus([model.version for model in kept], active, keep)
        return [Standing(each, each.version == active, each.version == pinned, each.version in doomed) for each in kept]

    def get(self, version: int) -> Model | None:
        with self._database.read() as connection:
            row = connection.execute(select(models).where(models.c.version == version)).first()
        return Model(*row) if row else None

    def add_chunks(self, version: int, pieces: Sequence[Chunk]) -> None:
        with self._database.write() as connection:
            connection.execute(chunks.insert(), [{"version": version, **chunk._asdict()} for chunk in pieces])

    def chunks(self, version: int) -> Iterator[Chunk]:
        query = select(chunks.c.start, chunks.c.data).where(chunks.c.version == version).order_by(chunks.c.start)
        with self._database.read() as connection, connection.execute(query.execution_options(yield_per=16)) as rows:
            yield from map(Chunk._make, rows)

    @contextmanager
    def loading(self, version: int) -> Iterator[None]:
        """Ask that a staged version should not become compulsory before this worker has it."""
        self._count_loader(version, 1)
        try:
            yield
        finally:
            self._count_loader(version, -1)

    def _count_loader(self, version: int, step: int) -> None:
        with suppress(StoreError), self._database.write() as connection:  # a miscount costs only time
            connection.execute(update(site).where(site.c.staged == version).values(loading=site.c.loading + step))

    def loaders(self) -> int:
        with self._database.read() as connection:
            return connection.execute(select(site.c.loading)).scalar_one()

    def finish_rollback(self) -> None:
        with self._database.write() as connection:
            finish_rollback(connection)

    def wanted(self) -> set[int]:
        """The versions that are kept or being trained."""
        with self._database.read() as connection:
            return set(connection.scalars(_WANTED))

    def sweep(self) -> None:
        """Delete the chunks of all other versions, a few at a time."""
        place = chunks.c.version, chunks.c.start
        strays = select(*place).where(chunks.c.version.not_in(_WANTED)).limit(CHUNKS_PER_TRANSACTION)
        while True:
            with self._database.write() as connection:
                if not connection.execute(delete(chunks).where(tuple_(*place).in_(strays))).rowcount:
                    break
        self._database.scrub()


def kept_versions(connection: Connection) -> list[int]:
    """Newest first."""
    return list(connection.scalars(_KEPT.with_only_columns(models.c.version)))


def stage(connection: Connection, version: int) -> None:
    """Invite workers to load a version, and to serve it as soon as they can."""
    finish_rollback(connection)
    connection.execute(update(site).values(staged=version, loading=0))


def unstage(connection: Connection, version: int) -> None:
    connection.execute(update(site).where(site.c.staged == version).values(staged=None))


def finish_rollback(connection: Connection) -> None:
    """If one is under way, no worker answers with another version from now on."""
    connection.execute(update(site).where(rolling_back).values(model=site.c.staged, staged=None))


def promote(connection: Connection, version: int, keep: int) -> None:
    """Make a running job's model the only one that answers. Keep `keep` versions, and of the log what they need."""
    outgoing = connection.execute(select(_ACTIVE)).scalar_one()
    surplus = _surplus(kept_versions(connection), outgoing, keep)
    connection.execute(update(site).values(model=version, staged=None, pinned=None))
    connection.execute(delete(models).where(models.c.version.in_(surplus)))
    connection.execute(delete(log).where(log.c.position <= oldest_position, ~is_rule, ~still_deleted))


def _surplus(newest_first: list[int], active: int, keep: int) -> list[int]:
    """The versions that make way for a new one. The active one is the last to go, however old it is."""
    return sorted(newest_first, key=lambda version: version != active)[keep - 1 :]
