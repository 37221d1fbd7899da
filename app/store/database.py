"""Connections and transactions, and all that differs between SQLite and Postgres."""

import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url

from app.settings import Settings

LOCK_SECONDS = 30
_COPY_BEYOND = 50  # rows

Rows = Sequence[tuple[Any, ...]]


class StoreError(Exception):
    """The database cannot be used. The message says why, and holds none of the site's data."""


class UnavailableError(StoreError):
    """Trying again later may work."""


class DiskFullError(StoreError):
    pass


class Database(ABC):
    embedded: bool
    """Whether a small query is answered in microseconds, with no network to wait for."""

    _mark: str
    _begin_read: str
    _begin_write: str
    _begin_migration: str

    def __init__(self, pool: Engine) -> None:
        self.pool = pool
        self._driver = pool.dialect.loaded_dbapi

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one moment, and holds up no writer."""
        return self._transaction(self._begin_read)

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that has the site's one write lock."""
        return self._transaction(self._begin_write)

    def migration(self) -> AbstractContextManager[Connection]:
        """A transaction that excludes its like even before there are tables."""
        return self._transaction(self._begin_migration)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.pool.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except exc.TimeoutError as error:
            raise UnavailableError("The database is unavailable: every connection is busy.") from error
        except exc.DBAPIError as error:
            if error.connection_invalidated or isinstance(error, exc.OperationalError):
                raise self.explain(error.orig) from error
            raise
        except self._driver.OperationalError as error:  # from a cursor that SQLAlchemy does not watch
            raise self.explain(error) from error

    def explain(self, error: BaseException | None) -> StoreError:
        """What a driver's error means to a caller."""
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(error, "sqlstate", "") == "53100":
            return DiskFullError("The database's disk is full, so nothing was stored.")
        cause = str(error).partition("\n")[0]
        return UnavailableError(f"The database is unavailable: {cause}")

    def insert_new(self, connection: Connection, table: Table, rows: Rows) -> int:
        """Insert whole rows at the driver's speed, skipping those that are there, and count the rest."""
        if not rows:
            return 0
        marks = ", ".join([self._mark] * len(table.columns))
        insert = f"INSERT INTO {table.name} VALUES ({marks}) ON CONFLICT DO NOTHING"
        return connection.exec_driver_sql(insert, rows).rowcount

    @abstractmethod
    def bare_connection(self) -> Any:
        """The driver's own connection, outside the pool, committing each statement."""

    @abstractmethod
    def now(self, connection: Connection) -> float:
        """The time by the one clock that all replicas share."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear the files of what was deleted, as far as is possible without waiting."""


class SQLite(Database):
    embedded = True
    _mark = "?"
    _begin_read = "BEGIN"
    _begin_write = _begin_migration = "BEGIN IMMEDIATE"

    def __init__(self, url: URL) -> None:
        if url.database in (None, "", ":memory:"):
            raise StoreError("TAGLOOM_DATABASE_URL must name a file: processes cannot share a database in memory.")
        self._path = Path(url.database).resolve()
        super().__init__(create_engine(url, creator=self.bare_connection, hide_parameters=True, max_overflow=-1))

    def bare_connection(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        # Processes that open a new file together can be refused the switch to WAL with no wait for the lock.
        for attempts_left in reversed(range(100)):
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or not attempts_left:
                    raise
                time.sleep(0.02)
        for pragma in (
            "synchronous = FULL",
            "secure_delete = ON",
            "journal_size_limit = 67108864",
            "cache_size = -32768",
        ):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def now(self, connection: Connection) -> float:
        return time.time()

    def scrub(self) -> None:
        # The write-ahead log keeps old pages. A long reader can prevent its truncation; the next scrub then does it.
        with suppress(sqlite3.OperationalError):
            connection = sqlite3.connect(self._path, timeout=0.25)
            try:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.close()


class Postgres(Database):
    embedded = False
    _mark = "%s"
    _begin_read = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
    # The time-out frees the lock if its holder's machine vanishes.
    _begin_write = "SET LOCAL idle_in_transaction_session_timeout = '20s'; SELECT FROM site FOR UPDATE"
    _begin_migration = "SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('tagloom migration'))"

    def __init__(self, url: URL) -> None:
        patience = {"connect_timeout": "2", "keepalives_idle": "10", "tcp_user_timeout": "15000"}
        url = url.set(drivername="postgresql+psycopg", query={**patience, "client_encoding": "utf8", **url.query})
        super().__init__(
            create_engine(
                url, pool_pre_ping=True, pool_timeout=5, hide_parameters=True, isolation_level="READ COMMITTED"
            )
        )
        event.listen(self.pool, "connect", self._limit_waits)

    @staticmethod
    def _limit_waits(connection: Any, _: object) -> None:
        connection.execute(f"SET lock_timeout = '{LOCK_SECONDS}s'")
        connection.commit()

    def bare_connection(self) -> Any:
        arguments, options = self.pool.dialect.create_connect_args(self.pool.url)
        return self._driver.connect(*arguments, **options, autocommit=True)

    def insert_new(self, connection: Connection, table: Table, rows: Rows) -> int:
        if len(rows) <= _COPY_BEYOND:
            return super().insert_new(connection, table, rows)
        # COPY is several times faster, but cannot skip a row. If one is there already, go by way of a scratch table.
        with suppress(self._driver.errors.UniqueViolation), connection.begin_nested():
            self._copy(connection, table.name, rows)
            return len(rows)
        connection.exec_driver_sql(f"CREATE TEMPORARY TABLE incoming (LIKE {table.name})")
        self._copy(connection, "incoming", rows)
        new = connection.exec_driver_sql(f"INSERT INTO {table.name} TABLE incoming ON CONFLICT DO NOTHING").rowcount
        connection.exec_driver_sql("DROP TABLE incoming")
        return new

    @staticmethod
    def _copy(connection: Connection, table: str, rows: Rows) -> None:
        cursor: Any = connection.connection.cursor()
        with cursor, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def now(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def scrub(self) -> None:
        """Postgres reclaims dead rows by itself, with autovacuum."""


def connect(settings: Settings) -> Database:
    if settings.database_url is None:
        return SQLite(URL.create("sqlite", database=str(settings.folder() / "tagloom.db")))
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(settings.database_url)
        match url.get_backend_name():
            case "sqlite":
                return SQLite(url)
            case "postgres" | "postgresql":
                return Postgres(url)
    raise StoreError("TAGLOOM_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:///path.")
