"""Pages of items and of users."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, Table, func, select, tuple_

from app.store.items import Item, from_row
from app.store.tables import items, label, unpack, users
from app.store.view import WITHOUT_BODY, View
from core.changes import key
from core.text.tags import fold

Order = Literal["id", "newest"]
Place = tuple[bytes | float, int]
"""Where a row stands in a listing: its label or its time, and its key."""


class ItemFilter(NamedTuple):
    prefix: str = ""
    tags: Sequence[str] = ()
    tagged: Container[int] = ()
    """The keys of the bookmarks that have one of `tags`, which only an engine knows."""
    authors: Sequence[str] = ()
    hidden: bool | None = None
    held: bool | None = None
    words: str = ""


def list_users(view: View, prefix: str, n: int, after: Place | None) -> tuple[list[str], Place | None]:
    """A page of ids, and where the next page starts."""
    rows = view.connection.execute(_by_id(users, _starting(users, [users], prefix), after).limit(n + 1)).all()
    return [row.id for row in rows[:n]], (rows[n - 1].label, rows[n - 1].key) if len(rows) > n else None


def list_items(
    view: View, wanted: ItemFilter, order: Order, n: int, after: Place | None
) -> tuple[list[Item], Place | None]:
    """A page of items without their bodies, and where the next page starts."""
    query = _starting(items, WITHOUT_BODY, wanted.prefix)
    if wanted.authors:
        query = query.where(items.c.author_key.in_(list(map(key, wanted.authors))))
    for column, value in (items.c.hidden, wanted.hidden), (items.c.held, wanted.held):
        if value is not None:
            query = query.where(column == value)
    query = _by_id(items, query, after) if order == "id" else _newest(query, after)
    if wanted.tags or wanted.words:
        light = query.with_only_columns(items.c.key, items.c.position, items.c.title, items.c.tags)
        with closing(view.stream(light)) as candidates:
            query = query.where(items.c.key.in_(list(islice(_matching(candidates, wanted, view.meaning), n + 1))))
    rows = view.connection.execute(query.limit(n + 1)).all()
    last = rows[n - 1] if len(rows) > n else None
    return list(map(from_row, rows[:n])), last and (last.label if order == "id" else last.created_at, last.key)


def _matching(rows: Iterator[Any], wanted: ItemFilter, meaning: Callable[[str], str]) -> Iterator[int]:
    """Done here, since no two databases fold case alike."""
    tags, words = set(map(meaning, wanted.tags)), fold(wanted.words).split()
    is_wanted = cache(lambda tag: meaning(tag) in tags)
    for item_key, position, title, given in rows:
        if tags and not (item_key in wanted.tagged if position is None else any(map(is_wanted, unpack(given)))):
            continue
        if not words or all(map(fold(title).__contains__, words)):
            yield item_key


def _starting(table: Table, columns: Sequence[Any], prefix: str) -> Select[Any]:
    if not prefix:
        return select(*columns)
    near = table.c.label.between(label(prefix), label(prefix) + b"\xff")
    return select(*columns).where(near, func.substr(table.c.id, 1, len(prefix)) == prefix)


def _by_id(table: Table, query: Select[Any], after: Place | None) -> Select[Any]:
    query = query.order_by(table.c.label, table.c.key)
    return query.where(tuple_(table.c.label, table.c.key) > after) if after else query


def _newest(query: Select[Any], after: Place | None) -> Select[Any]:
    query = query.order_by(items.c.created_at.desc(), items.c.key.desc())
    return query.where(tuple_(items.c.created_at, items.c.key) < after) if after else query
