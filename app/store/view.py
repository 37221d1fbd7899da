"""Reading the site as it was at one moment."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Row, Select, Table, bindparam, exists, func, or_, select, tuple_

from app.schemas import Origin
from app.store.head import HEAD_QUERY, Head
from app.store.keys import among_keys, these
from app.store.tables import events, items, label, log, unpack, users
from core.changes import Block, Change, Deletion, Entry, Erasure, Event, Merge, Post, key

_STREAM_BEYOND = 16  # transactions; fewer are fetched whole, which saves round trips

_SUMMARY = [column for column in items.c if column.name not in ("key", "label", "body")]
_EVENT = [events.c[name] for name in ("user_id", "kind", "item_id", "tags", "at")]
_SINCE: Any = bindparam("since")

_ITEM = select(*_SUMMARY, items.c.body).where(items.c.key == bindparam("key"))
_ITEMS = select(*_SUMMARY, items.c.body).where(among_keys(items.c.key))
_POSTS = select(*_SUMMARY, items.c.body).where(items.c.position > _SINCE).order_by(items.c.position, items.c.ordinal)
_EVENTS = (
    select(events.c.position, *_EVENT).where(events.c.position > _SINCE).order_by(events.c.position, events.c.ordinal)
)
_LOG = select(log).where(log.c.position > _SINCE).order_by(log.c.position, log.c.kind, log.c.key)

still_deleted = (log.c.kind == "deletion") & ~exists().where(items.c.key == log.c.key)
is_rule = log.c.kind.in_(["merge", "block"])
# Whoever starts from nothing has nothing to take back.
_STANDING_LOG = _LOG.where(or_(is_rule, still_deleted))

Place = tuple[bytes, int]
"""Where a row stands in a listing: its label and its key."""


class Item(NamedTuple):
    post: Post
    posted: bool = True
    """False for a bookmark, which has only an id and the time of its first tag."""
    origin: Origin | None = None


class Profile(NamedTuple):
    """All that is stored about a user, newest first. An event comes with its item's title, if there is one."""

    posts: list[Item]
    events: list[tuple[Event, str | None]]


class View:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @cached_property
    def head(self) -> Head:
        return Head(*self._connection.exec_driver_sql(HEAD_QUERY).one())

    def changes(self, since: int = 0) -> Iterator[Entry]:
        """What brings a reader at `since` up to the head, in order. From 0, that is the whole site."""
        options = {"yield_per": 500} if self.head.position - since > _STREAM_BEYOND else {}
        with ExitStack() as results:

            def rows(query: Select[Any]) -> Any:
                return results.enter_context(
                    self._connection.execute(query, {"since": since}, execution_options=options)
                )

            yield from heapq.merge(
                ((row.position, _logged(row)) for row in rows(_LOG if since else _STANDING_LOG)),
                ((row.position, _item(row, row.body).post) for row in rows(_POSTS)),
                (
                    (position, Event(user, kind, item, unpack(tags), at))
                    for position, user, kind, item, tags, at in rows(_EVENTS)
                ),
                key=itemgetter(0),
            )

    def item(self, id: str) -> Item | None:
        row = self._connection.execute(_ITEM, {"key": key(id)}).first()
        return _item(row, row.body) if row else None

    def items_among(self, ids: Iterable[str]) -> dict[str, Item]:
        rows = self._connection.execute(_ITEMS, these(map(key, ids)))
        return {row.id: _item(row, row.body) for row in rows}

    def posts(self) -> Iterator[Item]:
        """In the order of the log."""
        with self._connection.execute(_POSTS, {"since": 0}, execution_options={"yield_per": 500}) as rows:
            yield from (_item(row, row.body) for row in rows)

    def items(self, prefix: str, n: int, after: Place | None) -> tuple[list[Item], Place | None]:
        """A page of items without their bodies, and where the next page starts."""
        rows, last = self._page(items, _SUMMARY, prefix, n, after)
        return [_item(row) for row in rows], last

    def users(self, prefix: str, n: int, after: Place | None) -> tuple[list[str], Place | None]:
        rows, last = self._page(users, [users.c.id], prefix, n, after)
        return [row.id for row in rows], last

    def profile(self, user: str, n: int | None = None) -> Profile | None:
        """With `n`, only so many posts and so many events."""
        run, user_key = self._connection.execute, key(user)
        if not run(select(users.c.key).where(users.c.key == user_key)).first():
            return None
        posts = select(*_SUMMARY, items.c.body).where(items.c.author_key == user_key)
        history = select(*_EVENT, items.c.title).outerjoin(items, items.c.key == events.c.item_key)
        history = history.where(events.c.user_key == user_key)
        return Profile(
            [_item(row, row.body) for row in run(posts.order_by(items.c.created_at.desc(), items.c.key).limit(n))],
            [
                (Event(user, row.kind, row.item_id, unpack(row.tags), row.at), row.title)
                for row in run(
                    history.order_by(events.c.at.desc(), events.c.position.desc(), events.c.ordinal.desc()).limit(n)
                )
            ],
        )

    def _page(
        self, table: Table, columns: Sequence[Any], prefix: str, n: int, after: Place | None
    ) -> tuple[Sequence[Row[*tuple[Any, ...]]], Place | None]:
        query = select(*columns, table.c.label, table.c.key).order_by(table.c.label, table.c.key).limit(n + 1)
        if prefix:
            start = label(prefix)
            query = query.where(table.c.label.between(start, start + b"\xff"))
            query = query.where(func.substr(table.c.id, 1, len(prefix)) == prefix)
        if after:
            query = query.where(tuple_(table.c.label, table.c.key) > after)
        rows = self._connection.execute(query).all()
        return rows[:n], (rows[n - 1].label, rows[n - 1].key) if len(rows) > n else None


def _item(row: Row[*tuple[Any, ...]], body: str = "") -> Item:
    tags, attributes = unpack(row.tags), orjson.loads(row.attributes)
    post = Post(
        row.id, row.title, body, row.author, tags, row.created_at, row.url, row.hidden, row.language, attributes
    )
    origin = Origin(row.source_root, row.source_path, row.source_site) if row.source_root else None
    return Item(post, row.position is not None, origin)


def _logged(row: Row[*tuple[Any, ...]]) -> Change:
    match row.kind:
        case "deletion":
            return Deletion(row.key)
        case "erasure":
            return Erasure(row.key)
        case "merge":
            return Merge(**row.rule)
    return Block(**row.rule)
