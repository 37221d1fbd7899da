"""Reading the site as it was at one moment."""

import heapq
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, case, exists, func, or_, select

from app.schemas import Origin
from app.store.head import HEAD_QUERY, Head
from app.store.items import Arrival, Item, Revision, from_row, imported
from app.store.keys import among_keys, these
from app.store.rules import StoredMerge, merge_from, rule_from
from app.store.tables import commits, events, items, log, unpack
from app.store.tag_history import Edit, Tagged
from core.changes import Change, Deletion, Entry, Erasure, Event, Post, Rule, Undo, key
from core.vocabulary import Vocabulary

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
is_removal = log.c.kind.in_(["deletion", "erasure"])
is_rule = log.c.kind.in_(["merge", "block"])
# Whoever starts from nothing has nothing to take back.
_STANDING_LOG = _LOG.where(or_(is_rule, still_deleted))

_OWN_UNTAGS = (
    select(items.c.id, events.c.tags)
    # With no `+ 0`, SQLite would go through all of the author's events for each post, and not through the post's own.
    .join_from(events, items, (items.c.key == events.c.item_key) & (items.c.author_key == events.c.user_key + 0))
    .where(events.c.kind == "untag", events.c.at >= items.c.created_at)
    .order_by(events.c.position, events.c.ordinal)
)
_RULES = select(log).where(is_rule).order_by(log.c.position)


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
                ((row.position, self._logged(row)) for row in rows(_LOG if since else _STANDING_LOG)),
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
        for id, untagged in self.own_untags(among_keys(items.c.key), these(map(key, before))).items():
            old, arrival = before[id], by_id[id]
            edit = Edit(self.merge_count, untagged, arrival.item.tags)
            tags, history = Tagged(old.post.tags, old.tag_history).edited(edit, self.vocabulary)
            if not (arrival.tag_history and tags == arrival.item.tags):
                by_id[id] = arrival._replace(item=arrival.item.model_copy(update={"tags": tags}), tag_history=history)
        return [Revision(before.get(id), imported(before.get(id), arrival, now)) for id, arrival in by_id.items()]

    def own_untags(self, which: ColumnElement[bool], values: dict[str, Any] | None = None) -> dict[str, list[str]]:
        """By id, the tags that authors have taken off their own posts."""
        untagged: dict[str, dict[str, None]] = defaultdict(dict)
        for id, tags in self.connection.execute(_OWN_UNTAGS.where(which), values):
            untagged[id] |= dict.fromkeys(unpack(tags))
        return {id: list(tags) for id, tags in untagged.items()}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.rules())

    def meaning(self, spelling: str) -> str:
        """The folded tag that a spelling stands for, after merges."""
        return self.vocabulary.meaning(spelling)

    def rules(self, before: int | None = None) -> list[Rule]:
        """Those that stand, oldest first: all, or those before a position."""
        query = _RULES if before is None else _RULES.where(log.c.position < before)
        return list(map(rule_from, self.connection.execute(query)))

    def merges(self) -> list[StoredMerge]:
        """Those that stand, oldest first."""
        return list(map(merge_from, self.connection.execute(_RULES.where(log.c.kind == "merge"))))

    @cached_property
    def merge_count(self) -> int:
        return self.connection.execute(select(func.count()).where(log.c.kind == "merge")).scalar_one()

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

    def _logged(self, row: Row[*tuple[Any, ...]]) -> Change:
        match row.kind:
            case "deletion":
                return Deletion(row.key)
            case "erasure":
                return Erasure(row.key)
            case "undo":
                return Undo(self.rules(before=row.position))
        return rule_from(row)


def is_from(source: Origin) -> ColumnElement[bool]:
    return (items.c.source_root == source.root) & (items.c.source_site == source.site)


def _as_logged(item: Item) -> Post:
    """To an engine, a post that is held is hidden. Its release is a later entry."""
    return item.post._replace(hidden=True) if item.held else item.post
