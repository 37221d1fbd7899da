"""The tags that the owner never wants proposed for a post. No engine hears of them, so they are not in the log."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import delete, select

from app.store.database import Database
from app.store.keys import among_keys, these
from app.store.tables import items, refusals
from app.store.view import View
from core.changes import key
from core.text.tags import fold

_ALL = (
    select(items.c.id, refusals.c.tag)
    .join_from(refusals, items, items.c.key == refusals.c.item_key)
    .order_by(refusals.c.item_key, refusals.c.tag_key)
)
_POSTED = select(items.c.id).where(among_keys(items.c.key), items.c.position.is_not(None))


class Refusal(NamedTuple):
    item: str
    tags: Sequence[str]


def all_refusals(view: View) -> Iterator[Refusal]:
    for id, rows in groupby(view.stream(_ALL), lambda row: row.id):
        yield Refusal(id, sorted(row.tag for row in rows))


def refused_among(view: View, ids: Iterable[str]) -> dict[str, list[str]]:
    """Each post's refused tags. An id that is no post's is left out."""
    keys = these(map(key, ids))
    refused: dict[str, list[str]] = {id: [] for id in view.connection.scalars(_POSTED, keys)}
    for id, tag in view.connection.execute(_ALL.where(among_keys(refusals.c.item_key)), keys):
        refused[id].append(tag)
    return refused


class Refusals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, batch: Sequence[Refusal]) -> int:
        """Counts the tags that were not refused yet. A refusal for an id that is no post's is dropped."""
        with self._database.write() as connection:
            posted = set(connection.scalars(_POSTED, these(key(id) for id, _ in batch)))
            rows = [(key(id), key(fold(tag)), tag) for id, tags in batch if id in posted for tag in tags]
            return self._database.insert_new(connection, refusals, rows)

    def remove(self, refusal: Refusal) -> None:
        """Under any spelling that has been merged with one of the tags."""
        with self._database.write() as connection:
            view = View(connection)
            refused = refused_among(view, [refusal.item]).get(refusal.item, [])
            lifted = set(refused).difference(view.vocabulary.without(refused, refusal.tags))
            rows = delete(refusals).where(refusals.c.item_key == key(refusal.item), among_keys(refusals.c.tag_key))
            connection.execute(rows, these(key(fold(tag)) for tag in lifted))
