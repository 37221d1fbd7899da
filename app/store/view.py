"""Reading the site as it was at one moment."""

import heapq
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, case, exists, func, or_, select

from app.schemas import Origin
from app.store.head import HEAD_QUERY, Head
from app.store.items import Arrival, Item, Revision, from_row, imported
from app.store.keys import among_keys, these
from app.store.tables import commits, events, items, log, unpack
from core.changes import Block, Change, Deletion, Entry, Erasure, Event, Merge, Post, key
from core.rules import merged_by
from core.text.tags import fold

_STREAM_BEYOND = 16  # transactions; fewer are fetched whole, which saves round trips

WITHOUT_BODY = [column for column in items.c if column.name != "body"]
_EVENT = [events.c[name] for name in ("user_id", "kind", "item_id", "tags", "at")]
_SINCE: Any = bindparam("since")

_ITEM = select(*WITHOUT_BODY, items.c.body).where(items.c.key == bindparam("key"))
_ITEMS = select(*WITHOUT_BODY, items.c.body).where(among_keys(items.c.key))
_POSTS = (
    select(*WITHOUT_BODY, items.c.body).where(items.c.position > _SINCE).order_by(items.c.position, items.c.ordinal)
)
_EVENTS = select(*_EVENT).order_by(events.c.position, events.c.ordinal)
counted_time = case((events.c.misdated, 0.0), else_=events.c.at)
_LOGGED_EVENTS = _EVENTS.with_only_columns(events.c.position, *_EVENT[:-1], counted_time).where(
    events.c.position > _SINCE
)
_MARKS = select(commits).where(commits.c.position.between(bindparam("first"), bindparam("last")))
_LOG = select(log).where(log.c.position > _SINCE).order_by(log.c.position, log.c.kind, log.c.key)

still_deleted = (log.c.kind == "deletion") & ~exists().where(items.c.key == log.c.key)
is_rule = log.c.kind.in_(["merge", "block"])
# Whoever starts from nothing has nothing to take back.
_STANDING_LOG = _LOG.where(or_(is_rule, still_deleted))

own_untags = (
    select(items.c.key, items.c.id, events.c.tags.label("untagged"))
    .join_from(events, items, (items.c.key == events.c.item_key) & (items.c.author_key == events.c.user_key))
    .where(events.c.kind == "untag", events.c.at >= items.c.created_at)
)
_UNTAGS_AMONG = own_untags.where(among_keys(items.c.key))


class View:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @cached_property
    def head(self) -> Head:
        return Head(*self.connection.exec_driver_sql(HEAD_QUERY).one())

    def changes(self, since: int = 0) -> Iterator[Entry]:
        """What brings a reader at `since` up to the head, in order. From 0, that is the whole site."""
        options = {"yield_per": 500} if self.head.position - since > _STREAM_BEYOND else {}
        with ExitStack() as results:

            def rows(query: Select[Any]) -> Any:
                return results.enter_context(
                    self.connection.execute(query, {"since": since}, execution_options=options)
                )

            yield from heapq.merge(
                ((row.position, _logged(row)) for row in rows(_LOG if since else _STANDING_LOG)),
                ((row.position, _as_logged(from_row(row, row.body))) for row in rows(_POSTS)),
                (
                    (position, Event(user, kind, item, unpack(tags), at))
                    for position, user, kind, item, tags, at in rows(_LOGGED_EVENTS)
                ),
                key=itemgetter(0),
            )

    def marks(self, first: int, last: int) -> dict[int, int]:
        """The marks of a range of positions. Two logs that share a mark are the same up to it."""
        return {row.position: row.mark for row in self.connection.execute(_MARKS, {"first": first, "last": last})}

    def item(self, id: str) -> Item | None:
        row = self.connection.execute(_ITEM, {"key": key(id)}).first()
        return from_row(row, row.body) if row else None

    def items_among(self, ids: Iterable[str]) -> dict[str, Item]:
        return {item.post.id: item for item in self.items_under(map(key, ids))}

    def items_under(self, keys: Iterable[int]) -> list[Item]:
        return [from_row(row, row.body) for row in self.connection.execute(_ITEMS, these(keys))]

    def revisions(self, arrivals: Sequence[Arrival], now: float) -> list[Revision]:
        """What importing would make of the items. It does not put back a tag that the author has since taken off."""
        by_id = {arrival.item.id: arrival for arrival in arrivals}
        before = self.items_among(by_id)
        for untag in self.connection.execute(_UNTAGS_AMONG, these(map(key, before))).all():
            item, gone = by_id[untag.id].item, self.without(unpack(untag.untagged), before[untag.id].post.tags)
            item = item.model_copy(update={"tags": self.without(item.tags, gone)})
            by_id[untag.id] = by_id[untag.id]._replace(item=item)
        return [Revision(before.get(id), imported(before.get(id), arrival, now)) for id, arrival in by_id.items()]

    def without(self, tags: Sequence[str], others: Sequence[str]) -> list[str]:
        """The tags that mean none of the others."""
        gone = set(map(self.meaning, others))
        return [tag for tag in tags if self.meaning(tag) not in gone]

    @cached_property
    def meaning(self) -> Callable[[str], str]:
        """Gives the folded tag that a spelling stands for, after merges."""
        merged = merged_by(self.rules())
        return lambda tag: merged.get(folded := fold(tag), folded)

    def rules(self) -> list[Merge | Block]:
        """Oldest first."""
        return list(map(_rule, self.connection.execute(select(log).where(is_rule).order_by(log.c.position))))

    def deletions(self) -> Iterator[int]:
        """The keys of the ids that stay deleted, in order."""
        return (row.key for row in self.stream(select(log.c.key).where(still_deleted).order_by(log.c.key)))

    def posts(self, source: Origin | None = None) -> Iterator[Item]:
        """In the order of the log."""
        return (from_row(row, row.body) for row in self.stream(_POSTS.where(is_from(source)) if source else _POSTS))

    def earliest_posts(self) -> Iterator[tuple[int, Item]]:
        """Those that stand as they were written before sources and marks were recorded, each after its position."""
        query = _POSTS.where(items.c.position <= select(func.min(commits.c.position)).scalar_subquery())
        rows = self.stream(query.where(items.c.written_by.is_(None) | items.c.source_root.is_not(None)))
        return ((row.position, from_row(row, row.body)) for row in rows)

    def sources(self) -> list[Origin]:
        """The roots that posts were imported from."""
        query = select(items.c.source_root, items.c.source_site).where(items.c.source_root.is_not(None)).distinct()
        return [Origin(root, "", site) for root, site in self.connection.execute(query)]

    def shown_files(self) -> Iterator[tuple[str, Origin]]:
        """The ids and origins of the posts that came from a file of their own, and are not hidden."""
        query = select(items.c.id, items.c.source_root, items.c.source_path, items.c.source_site)
        rows = self.stream(query.where(items.c.source_root.is_not(None), ~items.c.hidden).order_by(items.c.label))
        return ((id, Origin(*origin)) for id, *origin in rows)

    def events(self) -> Iterator[Event]:
        """In the order of the log, and with their times as they were given."""
        return (Event(user, kind, item, unpack(tags), at) for user, kind, item, tags, at in self.stream(_EVENTS))

    def stream(self, query: Select[Any]) -> Generator[Any, None, None]:
        with self.connection.execute(query, {"since": 0}, execution_options={"yield_per": 500}) as rows:
            yield from rows


def is_from(source: Origin) -> ColumnElement[bool]:
    return (items.c.source_root == source.root) & (items.c.source_site == source.site)


def _as_logged(item: Item) -> Post:
    """To an engine, a post that is held is hidden. Its release is a later entry."""
    return item.post._replace(hidden=True) if item.held else item.post


def _logged(row: Row[*tuple[Any, ...]]) -> Change:
    match row.kind:
        case "deletion":
            return Deletion(row.key)
        case "erasure":
            return Erasure(row.key)
    return _rule(row)


def _rule(row: Row[*tuple[Any, ...]]) -> Merge | Block:
    return Merge(**row.rule) if row.kind == "merge" else Block(**row.rule)
