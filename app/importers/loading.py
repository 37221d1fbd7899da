"""Stores what files hold, a batch at a time, and keeps count."""

import gc
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Events, Item, Note, Place, Problem, Record
from app.importers.sources import Source
from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, ItemIn, Origin
from app.store import Store
from core.changes import Block, Deletion, Event, Merge

_BATCH_CHARACTERS = 2**22


@dataclass
class Count:
    read: int = 0
    changed: int = 0

    def add(self, read: int, changed: int) -> None:
        self.read += read
        self.changed += changed


@dataclass
class Summary:
    items: Count = field(default_factory=Count)
    events: Count = field(default_factory=Count)
    rules: Count = field(default_factory=Count)
    """Merges, blocks and deletions."""
    hidden: int = 0
    problems: int = 0
    notes: Counter[str] = field(default_factory=Counter)

    @property
    def read(self) -> int:
        return self.items.read + self.events.read + self.rules.read

    @property
    def changed(self) -> int:
        return self.items.changed + self.events.changed + self.rules.changed


def load(
    store: Store,
    sources: Sequence[Source],
    options: Options,
    complain: Callable[[str], None],
    progress: Callable[[float], None],
) -> Summary:
    """Store every good record, and `complain` of each bad one. Progress runs from 0 to 1."""
    done, total = 0, sum(source.size for source in sources) or 1
    with closing(_Ids()) as ids, _seldom_collecting():
        loader = _Loader(store, ids, complain)
        for source in sources:
            for record in read(source, options):
                loader.take(source, record)
                progress((done + source.position) / total)
            done += source.size
        loader.flush()
    return loader.summary


def locate(source: Source, place: Place) -> str:
    if place is None:
        return str(source.path)
    return f"{source.path}:{place}" if isinstance(place, int) else f"{source.path}, {place}"


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """At its usual pace the cycle collector scans each batch many times, which takes a third of a large import."""
    usual = gc.get_threshold()
    gc.set_threshold(20 * MAX_BATCH_EVENTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _Ids:
    """The items met so far. They are kept in a temporary file, so that memory does not grow with their number."""

    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.execute("CREATE TABLE met (id TEXT PRIMARY KEY, digest BLOB, place BLOB) WITHOUT ROWID")

    def meet(self, item: ItemIn, where: str) -> tuple[bool, str] | None:
        """If the id was met before: whether that item was the same as this one, and where it was."""
        digest = blake2b(item.model_dump_json().encode(), digest_size=16).digest()
        row = (item.id, digest, where.encode(errors="replace"))
        if self._file.execute("INSERT OR IGNORE INTO met VALUES (?, ?, ?)", row).rowcount:
            return None
        earlier, place = self._file.execute("SELECT digest, place FROM met WHERE id = ?", [item.id]).fetchone()
        return earlier == digest, place.decode()

    def close(self) -> None:
        self._file.close()


class _Loader:
    """Writes records in the order that they come: at most one kind is waiting at a time."""

    def __init__(self, store: Store, ids: _Ids, complain: Callable[[str], None]) -> None:
        self.summary = Summary()
        self._store = store
        self._ids = ids
        self._complain = complain
        self._waiting: type | None = None
        self._items: list[ItemIn] = []
        self._origins: dict[str, Origin | None] = {}
        self._characters = 0
        self._events: list[Event] = []
        self._deletions: list[int] = []

    def take(self, source: Source, record: Record) -> None:
        if not isinstance(record, Note | Problem) and type(record) is not self._waiting:
            self.flush()
            self._waiting = type(record)
        match record:
            case Item():
                self._take_item(source, record)
            case Events(events):
                self._events += events
            case Deletion(key):
                self._deletions.append(key)
            case Merge() | Block():
                self.summary.rules.add(1, self._apply(record))
            case Note(text, times):
                self.summary.notes[text] += times
            case Problem(cause, place):
                self.summary.problems += 1
                self._complain(f"{locate(source, place)}: {cause}")
        if (
            len(self._items) >= MAX_BATCH_ITEMS
            or self._characters >= _BATCH_CHARACTERS
            or len(self._events) + len(self._deletions) >= MAX_BATCH_EVENTS
        ):
            self.flush()

    def flush(self) -> None:
        if self._items:
            self.summary.items.add(len(self._items), self._store.import_items(self._items, self._origins))
            self._origins.clear()
        if self._events:
            self.summary.events.add(len(self._events), self._store.add_events(self._events))
        if self._deletions:
            self.summary.rules.add(len(self._deletions), self._store.tombstone(self._deletions))
        self._items, self._events, self._deletions, self._characters = [], [], [], 0

    def _take_item(self, source: Source, record: Item) -> None:
        """The first item under an id wins. If the last did, each import would store both in turn."""
        item, place, origin = record
        match self._ids.meet(item, locate(source, place)):
            case None:
                self._items.append(item)
                self._origins[item.id] = origin
                self._characters += len(item.body)
                self.summary.hidden += bool(item.hidden)
            case True, _:
                self.take(source, Note("exact repeats of an item, stored once"))
            case False, earlier:
                self.take(source, Problem(f"the id {item.id!r} already belongs to another item, at {earlier}", place))

    def _apply(self, rule: Merge | Block) -> bool:
        """Order matters, so a rule is skipped only while the site's own history has all those so far, in order."""
        if rule in self._unmatched_rules:
            return False
        return self._store.merge_tags(*rule) if isinstance(rule, Merge) else self._store.block_tags(*rule)

    @cached_property
    def _unmatched_rules(self) -> Iterator[Merge | Block]:
        return iter(self._store.rules())
