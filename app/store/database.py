"""Connections and transactions, and all that differs between SQLite and Postgres."""

import fcntl
import os
import re
import sqlite3
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, exc, make_url

from app.settings import Settings

LOCK_SECONDS = 30
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_COPY_BEYOND = 50  # rows
_EXPECTED_URL = (
    "TAGLOOM_DATABASE_URL must look like postgresql://user:password@host/name, with any of %@/ in the password "
    "percent-encoded, or like sqlite:///path."
)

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

    def __init__(self, pool: Engine) -> None:
        self.pool = pool
        self._driver = pool.dialect.loaded_dbapi

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one moment, and holds up no writer."""
        return self._transaction(self._begin_read)

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that has the site's one write lock."""
        return self._transaction(self._begin_write)

    @abstractmethod
    def migration(self) -> AbstractContextManager[Connection]:
        """A transaction that excludes its like even before there are tables."""

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.pool.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except exc.TimeoutError as error:
            raise UnavailableError("The database is unavailable: every connection is busy.") from error
        except exc.DBAPIError as error:
            if error.connection_invalidated or self._is_outage(error.orig):
                raise self.explain(error.orig) from error
            raise
        except self._driver.Error as error:  # from a cursor that SQLAlchemy does not watch
            if self._is_outage(error):
                raise self.explain(error) from error
            raise

    def _is_outage(self, error: BaseException | None) -> bool:
        """Whether a driver's error comes from the state of the database, and not from a fault in the statement."""
        return isinstance(error, self._driver.OperationalError)

    def explain(self, error: BaseException | None) -> StoreError:
        """What a driver's error means to a caller."""
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(error, "sqlstate", "") == "53100":
            return DiskFullError("The database's disk is full, so nothing was stored.")
        return UnavailableError(f"The database is unavailable: {first_line(error)}")

    def insert_new(self, connection: Connection, table: Table, rows: Rows) -> int:
        """Insert whole rows at the driver's speed, skipping those that are there, and count the rest."""
        if not rows:
            return 0
        marks = ", ".join([self._mark] * len(table.columns))
        insert = f"INSERT INTO {table.name} VALUES ({marks}) ON CONFLICT DO NOTHING"
        return connection.exec_driver_sql(insert, rows).rowcount

    def wants_large_transactions(self) -> bool:
        """Whether a bulk load would gain by them, and keep nobody waiting."""
        return False

    @abstractmethod
    def check_suitable(self, connection: Connection) -> None:
        """Refuse to make a site in a database that could not hold it."""

    @abstractmethod
    def check_writable(self) -> None:
        """Raise `UnavailableError` if the server takes no writes."""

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
    _begin_write = "BEGIN IMMEDIATE"

    def __init__(self, url: URL) -> None:
        if url.database in (None, "", ":memory:"):
            raise StoreError("TAGLOOM_DATABASE_URL must name a file: processes cannot share a database in memory.")
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Tagloom needs 3.35 or newer. "
                "Install a newer Python, or set TAGLOOM_DATABASE_URL to use Postgres."
            )
        self._path = Path(url.database).resolve()
        super().__init__(create_engine(url, creator=self.bare_connection, hide_parameters=True, max_overflow=-1))
        self._folder: int | None = None
        with suppress(OSError):  # all who use the database hold a shared lock on its folder, and so know of each other
            self._folder = os.open(self._path.parent, os.O_RDONLY)
            weakref.finalize(self, os.close, self._folder)
            _try_lock(self._folder, fcntl.LOCK_SH)

    def wants_large_transactions(self) -> bool:
        """A commit writes each page that it touched, and in a large index of hashes a few rows touch one each."""
        if self._folder is not None:
            with suppress(OSError):
                alone = _try_lock(self._folder)
                _try_lock(self._folder, fcntl.LOCK_SH)
                return alone
        return False

    def insert_new(self, connection: Connection, table: Table, rows: Rows) -> int:
        """In the order of the table's index of hashes, so that each of its pages is fetched once."""
        if column := table.info.get("hashed"):
            rows = sorted(rows, key=itemgetter(table.columns.keys().index(column)))
        return super().insert_new(connection, table, rows)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._sole_writer(LOCK_SECONDS), super().write() as connection:
            yield connection

    def migration(self) -> AbstractContextManager[Connection]:
        return self.write()

    @contextmanager
    def _sole_writer(self, patience: float) -> Iterator[None]:
        """Exclude all other writes and checkpoints.

        SQLite's own lock is released before the checkpoint that follows a commit. Before 3.51.3, a commit by another
        connection at that moment can be lost: the "WAL-reset bug" of sqlite.org/wal.html.
        """
        try:
            lock = os.open(f"{self._path}-lock", os.O_RDONLY | os.O_CREAT, 0o644)
        except OSError as error:
            raise self.explain(error) from error
        try:
            deadline = time.monotonic() + patience
            while not _try_lock(lock):
                if time.monotonic() > deadline:
                    raise UnavailableError("The database is unavailable: database is locked")
                time.sleep(0.001)
            yield
        finally:
            os.close(lock)

    def check_suitable(self, connection: Connection) -> None:
        """Any file will do."""

    def check_writable(self) -> None:
        """There is no server."""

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
        with suppress(sqlite3.OperationalError, StoreError), self._sole_writer(0.25):
            connection = sqlite3.connect(self._path, timeout=0.25)
            try:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.close()


class Postgres(Database):
    """Nothing outlasts a transaction, neither a setting nor a prepared statement, so a pooler may share sessions."""

    embedded = False
    _mark = "%s"
    _limit_waits = f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'"
    _begin_read = f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_limit_waits}"
    # The time-out frees the lock if its holder's machine vanishes.
    _begin_write = f"{_limit_waits}; SET LOCAL idle_in_transaction_session_timeout = '20s'; SELECT FROM site FOR UPDATE"

    def __init__(self, options: dict[str, Any]) -> None:
        """`options` are libpq's."""
        defaults = {"connect_timeout": "2", "keepalives_idle": "10", "tcp_user_timeout": "15000"}
        if "," in options.get("host", ""):
            defaults["target_session_attrs"] = "read-write"
        self._options = defaults | options | {"client_encoding": "utf8", "prepare_threshold": None}
        super().__init__(
            create_engine(
                "postgresql+psycopg://",
                connect_args=self._options,
                pool_pre_ping=True,
                pool_timeout=5,
                hide_parameters=True,
                isolation_level="READ COMMITTED",
            )
        )

    def migration(self) -> AbstractContextManager[Connection]:
        return self._transaction(
            "SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('tagloom migration'))"
        )

    def _is_outage(self, error: BaseException | None) -> bool:
        errors = self._driver.errors
        refusals = errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege, errors.UntranslatableCharacter
        return isinstance(error, refusals) or super()._is_outage(error)

    def explain(self, error: BaseException | None) -> StoreError:
        if isinstance(error, self._driver.errors.ReadOnlySqlTransaction):
            return self._read_only()
        if isinstance(error, self._driver.errors.UntranslatableCharacter):
            return StoreError("The database cannot hold this text, since its encoding is not UTF8.")
        return super().explain(error)

    def check_suitable(self, connection: Connection) -> None:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding not in ("UTF8", "SQL_ASCII"):  # the second keeps any bytes as they come
            raise StoreError(
                f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8' TEMPLATE template0."
            )

    def check_writable(self) -> None:
        with self._transaction(self._limit_waits) as connection:
            read_only = connection.exec_driver_sql("SHOW transaction_read_only").scalar_one() == "on"
        if read_only:
            raise self._read_only()

    def _read_only(self) -> StoreError:
        self.pool.dispose()  # a session can stay read-only, or on a standby, after new ones could write again
        return UnavailableError("The database is unavailable: it is read-only.")

    def bare_connection(self) -> Any:
        return self._driver.connect(**self._options, autocommit=True)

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
    if not settings.database_url.startswith("sqlite"):
        return Postgres(_libpq_options(settings.database_url))
    try:
        return SQLite(make_url(settings.database_url))
    except exc.ArgumentError:
        raise StoreError(_EXPECTED_URL) from None


def first_line(error: BaseException | None) -> str:
    """Of a driver's error. The other lines may quote the data."""
    return str(error).partition("\n")[0]


def _libpq_options(url: str) -> dict[str, Any]:
    """Read a URL as psql does. A driver's name, as in `postgresql+psycopg://`, is ignored."""
    from psycopg import ProgrammingError, conninfo

    try:
        return conninfo.conninfo_to_dict(re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", url))
    except ProgrammingError as error:  # most of libpq's messages quote the URL, and so the password
        unknown = re.match(r'invalid URI query parameter: ("\w+")', str(error))
        cause = f"TAGLOOM_DATABASE_URL has an unknown option, {unknown[1]}." if unknown else _EXPECTED_URL
        raise StoreError(cause) from None


def _try_lock(file: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
