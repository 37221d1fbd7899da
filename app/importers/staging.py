"""All that an import has read, kept in a temporary file so that memory does not grow with it."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any, TypeVar

from app.importers.dates import UNDATED
from app.importers.records import Item
from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, Origin
from app.store.items import Arrival
from app.store.refusals import Refusal
from core.changes import Block, Event, Merge

T = TypeVar("T")

_BATCH_BYTES = 2**21
_TABLES = """
    CREATE TABLE items (id TEXT UNIQUE, digest, place, restored, file, origin, likeness, arrival);
    CREATE INDEX files ON items (file) WHERE file IS NOT NULL;
    CREATE INDEX likenesses ON items (likeness) WHERE likeness IS NOT NULL;
    CREATE TABLE events (batch);
    CREATE TABLE deletions (key INTEGER);
    CREATE TABLE unpublished (id TEXT, origin);
"""


def likeness(title: str, body: str, at: float | None) -> bytes:
    """The same for a post wherever its file moves: by its title and date or, if it lacks either, by its text."""
    return _digest(repr((title, at if title and at not in (None, UNDATED) else body)))


@contextmanager
def staging() -> Iterator["Staging"]:
    file = sqlite3.connect("")
    try:
        file.executescript(_TABLES)
        yield Staging(file)
    except sqlite3.OperationalError as error:
        raise OSError(
            f"the import's temporary file cannot be written ({error}). Set TMPDIR to a roomier disk."
        ) from None
    finally:
        file.close()


class Staging:
    def __init__(self, file: sqlite3.Connection) -> None:
        self.rules: list[Merge | Block] = []
        self.refusals: list[Refusal] = []
        self.folders: list[Origin] = []
        """Those that were read to their end, and hold posts."""
        self.unreadable: set[str] = set()
        """The files that gave a problem."""
        self._run = file.execute
        self._events: list[Event] = []

    def add_item(self, record: Item, where: str) -> tuple[bool, str] | None:
        """If the id is taken, nothing is added: gives whether that item is the same as this one, and where it was."""
        item, _, origin, restored = record
        arrival = restored or Arrival(item, origin)
        file: tuple[Any, ...] = None, None, None
        if origin:
            file = origin.file, pickle.dumps(origin), likeness(item.title, item.body, item.created_at)
        digest = _digest(item.model_dump_json())
        row = (item.id, digest, where.encode(errors="replace"), bool(restored), *file, pickle.dumps(arrival))
        if self._run("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).rowcount:
            return None
        earlier, place = self._run("SELECT digest, place FROM items WHERE id = ?", [item.id]).fetchone()
        return earlier == digest, place.decode()

    def add_events(self, events: Sequence[Event]) -> None:
        self._events += events
        if len(self._events) >= MAX_BATCH_EVENTS:
            self._put_events_away()

    def add_deletion(self, key: int) -> None:
        self._run("INSERT INTO deletions VALUES (?)", [key])

    def add_unpublished(self, id: str, origin: Origin | None) -> None:
        self._run("INSERT INTO unpublished VALUES (?, ?)", [id, pickle.dumps(origin)])

    def items(self, scale: Callable[[], int]) -> Iterator[list[Arrival]]:
        """In batches that are each `scale()` times the size of a request's."""
        parts = (([pickle.loads(data)], len(data)) for (data,) in self._run("SELECT arrival FROM items ORDER BY rowid"))
        return _joined(parts, MAX_BATCH_ITEMS, scale)

    def events(self, scale: Callable[[], int]) -> Iterator[list[Event]]:
        """In batches, as `items` are."""
        self._put_events_away()
        parts = (
            (map(Event._make, zip(*pickle.loads(data), strict=True)), len(data))
            for (data,) in self._run("SELECT batch FROM events ORDER BY rowid")
        )
        return _joined(parts, MAX_BATCH_EVENTS, scale)

    def deletions(self) -> Iterator[list[int]]:
        for rows in self._batches("SELECT key FROM deletions ORDER BY rowid"):
            yield [key for (key,) in rows]

    def unpublished(self) -> Iterator[list[tuple[str, Origin | None]]]:
        """Ids with the files that name them, but for those that an item has."""
        for rows in self._batches("SELECT id, origin FROM unpublished WHERE id NOT IN (SELECT id FROM items)"):
            yield [(id, pickle.loads(origin)) for id, origin in rows]

    def has(self, id: str) -> bool:
        return self._any("id = ?", id)

    def is_restored(self, id: str | None) -> bool:
        return self._any("id = ? AND restored", id)

    @property
    def has_files(self) -> bool:
        return self._any("file IS NOT NULL")

    def has_file(self, origin: Origin) -> bool:
        return self._any("file = ?", origin.file)

    def origin_of(self, id: str) -> Origin | None:
        return next(iter(self._origins("id = ? AND file IS NOT NULL", id)), None)

    def files_like(self, likeness: bytes) -> list[Origin]:
        return self._origins("likeness = ? LIMIT 100", likeness)

    def count_in(self, folder: Origin) -> int:
        """How many posts were read from files in a folder."""
        bounds = f"{folder.file}/", f"{folder.file}0"  # the character after the slash
        return self._run("SELECT count(*) FROM items WHERE file > ? AND file < ?", bounds).fetchone()[0]

    def _origins(self, condition: str, *values: object) -> list[Origin]:
        return [pickle.loads(origin) for (origin,) in self._run(f"SELECT origin FROM items WHERE {condition}", values)]

    def _put_events_away(self) -> None:
        if self._events:  # by column, which pickles several times faster
            self._run("INSERT INTO events VALUES (?)", [pickle.dumps(list(zip(*self._events, strict=True)))])
            self._events = []

    def _any(self, condition: str, *values: object) -> bool:
        return self._run(f"SELECT 1 FROM items WHERE {condition}", values).fetchone() is not None

    def _batches(self, query: str) -> Iterator[list[Any]]:
        rows = self._run(query)
        return iter(lambda: rows.fetchmany(MAX_BATCH_ITEMS), [])


def _joined(parts: Iterable[tuple[Iterable[T], int]], most: int, scale: Callable[[], int]) -> Iterator[list[T]]:
    """Each part is some records and their size in bytes."""
    batch: list[T] = []
    size, times = 0, scale()
    for records, length in parts:
        batch += records
        size += length
        if len(batch) >= times * most or size >= times * _BATCH_BYTES:
            yield batch
            batch, size, times = [], 0, scale()
    if batch:
        yield batch


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
