"""The site's data. Each method is one transaction, and safe to call from any thread or process."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self

from sqlalchemy import select

from app.schemas import EventIn, ItemIn, ItemPatch, Origin
from app.settings import Settings
from app.store.database import Database, StoreError, connect
from app.store.items import Arrival, Item, Revision
from app.store.jobs import Jobs
from app.store.migrate import migrate
from app.store.models import Models
from app.store.refusals import Refusals
from app.store.rules import Undone
from app.store.tables import site
from app.store.view import View
from app.store.writer import Commit, Writer
from core.changes import Block, Entry, Event, Rule
from core.vocabulary import merge_of


class Store:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.database = database
        self.jobs = Jobs(database)
        self.models = Models(database)
        self.refusals = Refusals(database)
        self.last_written: Commit | None = None
        """The latest write made through this object, known from just before its commit."""
        with database.read() as connection:
            self.site: str = connection.execute(select(site.c.name)).scalar_one()

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Connect, create or upgrade the schema if need be, and release the posts that are due."""
        database = connect(settings)
        migrate(database)
        store = cls(settings, database)
        with store.view() as view:
            head = view.head
        if head.release_is_due():
            with suppress(StoreError):  # a database that takes no writes can still be read
                store.release()
        return store

    def close(self) -> None:
        self.database.pool.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.database.read() as connection:
            yield View(connection)

    def changes(self, since: int = 0) -> Iterator[Entry]:
        """Stream the changes after a position, all from one view."""
        with self.view() as view:
            yield from view.changes(since)

    def rules(self) -> list[Rule]:
        with self.view() as view:
            return view.rules()

    def put_items(self, items: Sequence[ItemIn]) -> int:
        """Create or replace items, and count those that were new or changed."""
        with self._writer() as writer:
            return sum(revision.changed for revision in writer.put_items(items))

    def put_item(self, item: ItemIn) -> Item:
        with self._writer() as writer:
            return writer.put_items([item])[0].new

    def import_items(self, arrivals: Sequence[Arrival]) -> list[Revision]:
        with self._writer() as writer:
            return writer.import_items(arrivals)

    def withdraw(self, ids: Iterable[str]) -> None:
        """Hide posts on an import's behalf, so that a later import may show them again."""
        with self._writer() as writer:
            writer.withdraw(ids)

    def move_source(self, old: Origin, new: Origin) -> None:
        """Record that a site or folder has another root or name. Its items keep their paths."""
        with self._writer() as writer:
            writer.move_source(old, new)

    def release(self) -> None:
        """Stop holding the posts whose time has come."""
        with self._writer() as writer:
            writer.release()

    def patch_item(self, id: str, patch: ItemPatch) -> Item | None:
        with self._writer() as writer:
            return writer.patch_item(id, patch)

    def add_events(self, events: Sequence[EventIn | Event], settled: Container[str | None] = ()) -> int:
        """Store events, and count those that were new. No `untag` among them edits one of the `settled` posts."""
        with self._writer() as writer:
            return writer.add_events(events, settled)

    def delete_item(self, id: str) -> bool:
        """Remove an item and the events on it. False if nothing is stored under the id."""
        with self._writer(scrub=True) as writer:
            return writer.delete_item(id)

    def tombstone(self, keys: Iterable[int]) -> int:
        """Carry over another database's deletions, and count the new ones. An item that exists here is left alone."""
        with self._writer() as writer:
            return writer.tombstone(keys)

    def erase_user(self, id: str) -> bool:
        """Remove a user, their events, their posts, and the bookmarks that only they had tagged."""
        with self._writer(scrub=True) as writer:
            return writer.erase_user(id)

    def merge_tags(self, tags: Sequence[str], into: str, blocked: bool | None = None, posts: int | None = None) -> int:
        """Returns the merge's id, under which `posts` is recorded. Raises `BlockedTagError` if `blocked` is needed."""
        with self._writer() as writer:
            return writer.merge(merge_of(tags, into, blocked), posts)

    def undo_merge(self, id: int) -> Undone:
        """Leave the site as if the other merges alone had been made."""
        with self._writer() as writer:
            return writer.undo_merge(id)

    def add_rule(self, rule: Rule) -> None:
        """Carry over another database's rule as it stands, whatever it does."""
        with self._writer() as writer:
            writer.add_rule(rule)

    def block_tags(self, tags: Sequence[str], blocked: bool = True) -> bool:
        """Block tags or allow them again. False if it only repeats the rule before."""
        with self._writer() as writer:
            return writer.block(Block(list(tags), blocked))

    @contextmanager
    def _writer(self, scrub: bool = False) -> Iterator[Writer]:
        try:
            with self.database.write() as connection:
                writer = Writer(self.database, connection)
                yield writer
                commit = self.last_written = writer.finish()
        except BaseException:
            self.last_written = None
            raise
        if scrub and commit:
            self.database.scrub()
