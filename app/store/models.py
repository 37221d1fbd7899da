"""Trained models: their versions, their snapshots' bytes, and which of them serves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, func, select, tuple_, update

from app.store.database import Database, StoreError
from app.store.tables import chunks, jobs, log, models, site
from app.store.view import is_rule, still_deleted

CHUNKS_PER_TRANSACTION = 32
"""Few enough that other writers are not kept waiting."""

_WANTED = select(models.c.version).union(select(jobs.c.id).where(jobs.c.state == "running"))


class Model(NamedTuple):
    version: int
    position: int
    created_at: float
    format: int
    size: int
    checksum: int
    layout: str
    scores: dict[str, Any]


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
            return [Model(*row) for row in connection.execute(select(models).order_by(models.c.version.desc()))]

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

    def stage(self, version: int) -> None:
        """Invite workers to load a version, and to serve it as soon as they can."""
        with self._database.write() as connection:
            stage(connection, version)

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

    def activate(self, version: int) -> bool:
        """From now on no worker answers with another version. False if it is no longer kept."""
        with self._database.write() as connection:
            return activate(connection, version)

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


def stage(connection: Connection, version: int) -> None:
    connection.execute(update(site).values(staged=version, loading=0))


def unstage(connection: Connection, version: int) -> None:
    connection.execute(update(site).where(site.c.staged == version).values(staged=None))


def activate(connection: Connection, version: int) -> bool:
    unstage(connection, version)
    kept = exists().where(models.c.version == version)
    return bool(connection.execute(update(site).where(kept).values(model=version)).rowcount)


def prune(connection: Connection, keep: int) -> None:
    """Keep only the newest versions, and of the log what they need and what still stands."""
    newest = select(models.c.version).order_by(models.c.version.desc()).limit(keep)
    connection.execute(delete(models).where(models.c.version.not_in(newest)))
    connection.execute(delete(log).where(log.c.position <= oldest_position, ~is_rule, ~still_deleted))
