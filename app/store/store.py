"""The site's data. Each method is one transaction, and safe to call from any thread or process."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from sqlalchemy import select

from app.schemas import EventIn, ItemIn, ItemPatch
from app.settings import Settings
from app.store.database import Database, connect
from app.store.jobs import Jobs
from app.store.migrate import migrate
from app.store.models import Models
from app.store.rules import rules_so_far
from app.store.tables import site
from app.store.view import Item, View
from app.store.writer import Origins, Writer
from core.changes import Block, Entry, Event, Merge


class Store:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.database = database
        self.jobs = Jobs(database)
        self.models = Models(database)
        self.last_written: int | None = None
        """The position of the latest write made through this object, known from just before its commit."""
        with database.read() as connection:
            self.site: str = connection.execute(select(site.c.name)).scalar_one()

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Connect, and create or upgrade the schema if need be."""
        database = connect(settings)
        migrate(database)
        return cls(settings, database)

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

    def rules(self) -> list[Merge | Block]:
        with self.database.read() as connection:
            return rules_so_far(connection)

    def put_items(self, items: Sequence[ItemIn]) -> int:
        """Create or replace items, and count those that were new or changed."""
        with self._writer() as writer:
            return writer.put_items(items)[1]

    def import_items(self, items: Sequence[ItemIn], origins: Origins | None = None) -> int:
        """As `put_items`, but an archive does not put back a tag that the post's author has since taken off."""
        with self._writer() as writer:
            return writer.put_items(writer.without_untagged(items), origins or {})[1]

    def put_item(self, item: ItemIn) -> Item:
        with self._writer() as writer:
            return writer.put_items([item])[0][0]

    def patch_item(self, id: str, patch: ItemPatch) -> Item | None:
        with self._writer() as writer:
            return writer.patch_item(id, patch)

    def add_events(self, events: Sequence[EventIn | Event]) -> int:
        """Store events, and count those that were new."""
        with self._writer() as writer:
            return writer.add_events(events)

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

    def merge_tags(self, tags: Sequence[str], into: str) -> bool:
        """False if it only repeats the rule before."""
        with self._writer() as writer:
            return writer.add_rule(Merge(list(tags), into))

    def block_tags(self, tags: Sequence[str], blocked: bool = True) -> bool:
        """Block tags or allow them again. False if it only repeats the rule before."""
        with self._writer() as writer:
            return writer.add_rule(Block(list(tags), blocked))

    @contextmanager
    def _writer(self, scrub: bool = False) -> Iterator[Writer]:
        try:
            with self.database.write() as connection:
                writer = Writer(self.database, connection)
                yield writer
                position = self.last_written = writer.finish()
        except BaseException:
            self.last_written = None
            raise
        if scrub and position:
            self.database.scrub()
