"""One transaction's changes to the site. They all take the next position in the log."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from time import time
from typing import Any

import orjson
from sqlalchemy import Connection, Row, Select, Table, bindparam, delete, exists, select, update

from app.schemas import EventIn, ItemIn, ItemPatch, Origin
from app.store.database import Database, Rows
from app.store.keys import among_keys, these
from app.store.rules import meaning_after, rules_so_far
from app.store.tables import events, items, label, log, pack, site, unpack, users
from app.store.view import Item, View, is_rule
from core.changes import Block, Event, Merge, Post, key
from core.text.tags import fold

Origins = Mapping[str, Origin | None]

POST_ACTIVITY = 10  # a post tells a model about as much as this many events

_POSITION = select(site.c.position)
_ADVANCE = update(site).values(position=site.c.position + 1, activity=site.c.activity + bindparam("weight"))
_KNOWN_ITEMS = select(items.c.key).where(among_keys(items.c.key))
_KNOWN_USERS = select(users.c.key).where(among_keys(users.c.key))
_EVER_DELETED = select(log.c.key).where(log.c.kind == "deletion", among_keys(log.c.key))
_DROP_ITEMS = delete(items).where(among_keys(items.c.key))
_OWN_UNTAGS = (
    select(items.c.key, items.c.tags, events.c.tags.label("untagged"))
    .join_from(events, items, (items.c.key == events.c.item_key) & (items.c.author_key == events.c.user_key))
    .where(events.c.kind == "untag", events.c.at >= items.c.created_at)
)


class Writer:
    def __init__(self, database: Database, connection: Connection) -> None:
        self._database = database
        self._connection = connection
        self._activity = 0

    @cached_property
    def position(self) -> int:
        return self._connection.execute(_POSITION).scalar_one() + 1

    def finish(self) -> int | None:
        """Move the head and return the new position, if anything changed."""
        if not self._activity:
            return None
        position = self.position
        self._connection.execute(_ADVANCE, {"weight": self._activity})
        return position

    def put_items(self, batch: Sequence[ItemIn], origins: Origins | None = None) -> tuple[list[Item], int]:
        """The items as they now stand, and how many of them are new or changed. An import gives their `origins`."""
        now = round(time(), 6)
        before = View(self._connection).items_among(item.id for item in batch)
        after: dict[str, Item] = {}
        for item in batch:
            old, _, origin = after.get(item.id) or before.get(item.id) or Item(Post(item.id, at=now))
            at = old.at if item.created_at is None else item.created_at
            hidden = old.hidden if item.hidden is None else item.hidden
            given = {"language", "attributes"} if origins is not None else item.model_fields_set
            language = item.language if "language" in given else old.language
            attributes = item.attributes if "attributes" in given else old.attributes
            post = Post(
                item.id, item.title, item.body, item.author, item.tags, at, item.url, hidden, language, attributes
            )
            after[item.id] = Item(post, True, origin if origins is None else origins.get(item.id))

        changed = [item for id, item in after.items() if item != before.get(id)]
        if replaced := [key(item.post.id) for item in changed if item.post.id in before]:
            self._connection.execute(_DROP_ITEMS, these(replaced))
        self._insert(items, [_item_row(item, self.position, ordinal) for ordinal, item in enumerate(changed)])
        self._mention({key(post.author): post.author for post, *_ in changed if post.author is not None})
        self._activity += POST_ACTIVITY * len(changed)
        return list(after.values()), len(changed)

    def without_untagged(self, batch: Sequence[ItemIn]) -> list[ItemIn]:
        """The items, less the tags that their authors have taken off the stored posts and not put back."""
        by_key = {key(item.id): item for item in batch}
        for untag in self._among(_OWN_UNTAGS.where(among_keys(items.c.key)), by_key):
            item, gone = by_key[untag.key], self._without(unpack(untag.untagged), unpack(untag.tags))
            by_key[untag.key] = item.model_copy(update={"tags": self._without(item.tags, gone)})
        return list(by_key.values())

    def patch_item(self, id: str, patch: ItemPatch) -> Item | None:
        item = View(self._connection).item(id)
        if item is None:
            return None
        kept = {name: getattr(item.post, name) for name in ("id", "title", "body", "author", "tags", "url")}
        given = {name: getattr(patch, name) for name in patch.model_fields_set}
        return self.put_items([ItemIn.model_construct(**kept | given)])[0][0]

    def add_events(self, batch: Sequence[EventIn | Event]) -> int:
        """Returns how many were new."""
        position, key_of, action_key = self.position, cache(key), cache(_action_key)
        # Events with no time are a microsecond apart, so that none is taken for a repeat of another.
        start = time() - len(batch) * 1e-6
        rows, tagged = [], {}
        for ordinal, event in enumerate(batch):
            user, kind, item, tags, at = event.user, event.kind, event.item, pack(event.tags), event.at
            if at is None:
                at = round(start + ordinal * 1e-6, 6)
            item_key = None if item is None else key_of(item)
            digest = action_key(kind, tags) ^ (item_key or 0) ^ round(at * 1e6)
            rows.append((position, ordinal, key_of(user), digest, item_key, user, kind, item, tags, at))
            if kind == "tag" and item_key not in tagged:
                tagged[item_key] = (item, at)

        new = self._insert(events, rows)
        if new:
            self._activity += new
            self._mention({key_of(user): user for user in {event.user for event in batch}})
            self._bookmark(tagged)
            if any(event.kind == "untag" for event in batch):
                self._untag_own_posts()
        return new

    def delete_item(self, id: str) -> bool:
        item_key = key(id)
        known = exists().where(items.c.key == item_key) | exists().where(events.c.item_key == item_key)
        if not self._connection.scalar(select(known)):
            return False
        self._delete_items([item_key])
        return True

    def tombstone(self, keys: Iterable[int]) -> int:
        unheard_of = self._unheard_of(keys)
        self._delete_items(unheard_of)
        return len(unheard_of)

    def erase_user(self, id: str) -> bool:
        run, user_key = self._connection.execute, key(id)
        if not run(delete(users).where(users.c.key == user_key)).rowcount:
            return False
        self._delete_items(run(select(items.c.key).where(items.c.author_key == user_key)).scalars().all())
        theirs = events.c.user_key == user_key
        tagged_by_others = exists().where(events.c.item_key == items.c.key, events.c.kind == "tag", ~theirs)
        touched = items.c.key.in_(select(events.c.item_key).where(theirs))
        run(delete(items).where(touched, items.c.position.is_(None), ~tagged_by_others))
        run(delete(events).where(theirs))
        self._log_removals("erasure", [user_key])
        return True

    def add_rule(self, rule: Merge | Block) -> bool:
        """What a rule does depends on those before it, so only a repeat of the very last is dropped."""
        run, kind, fields = self._connection.execute, type(rule).__name__.lower(), rule._asdict()
        if run(select(log.c.rule).where(is_rule).order_by(log.c.position.desc()).limit(1)).scalar() == fields:
            return False
        run(log.insert().values(kind=kind, key=self.position, position=self.position, rule=fields, at=time()))
        self._activity += POST_ACTIVITY
        return True

    def _mention(self, ids: dict[int, str]) -> None:
        self._insert(users, [(new, ids[new], label(ids[new])) for new in self._missing(_KNOWN_USERS, ids)])

    def _bookmark(self, tagged: dict[Any, Any]) -> None:
        """Tagging publishes an id that was never posted, unless it was deleted."""
        posts = (Post(id, at=at) for id, at in map(tagged.__getitem__, self._unheard_of(tagged)))
        self._insert(items, [_item_row(Item(post)) for post in posts])

    def _unheard_of(self, keys: Iterable[int]) -> list[int]:
        return sorted(self._missing(_EVER_DELETED, self._missing(_KNOWN_ITEMS, keys)))

    def _untag_own_posts(self) -> None:
        """A post's tags are its author's taggings, so the author's `untag` edits the post."""
        run = self._connection.execute
        untags = run(_OWN_UNTAGS.where(events.c.position == self.position).order_by(events.c.ordinal)).all()
        for ordinal, untag in enumerate(untags):
            before = unpack(run(select(items.c.tags).where(items.c.key == untag.key)).scalar_one())
            after = self._without(before, unpack(untag.untagged))
            if after != before:
                edit = {"tags": pack(after), "position": self.position, "ordinal": ordinal}
                run(update(items).where(items.c.key == untag.key).values(edit))

    def _without(self, tags: Sequence[str], others: Sequence[str]) -> list[str]:
        gone = set(map(self._meaning, others))
        return [tag for tag in tags if self._meaning(tag) not in gone]

    @cached_property
    def _meaning(self) -> Callable[[str], str]:
        return meaning_after(rules_so_far(self._connection))

    def _delete_items(self, keys: Sequence[int]) -> None:
        if keys:
            self._connection.execute(_DROP_ITEMS, these(keys))
            self._connection.execute(delete(events).where(among_keys(events.c.item_key)), these(keys))
            self._log_removals("deletion", keys)

    def _log_removals(self, kind: str, keys: Sequence[int]) -> None:
        """A repeat moves to the new position but keeps its time, so that it never puts off a retrain that is due."""
        run, now = self._connection.execute, self._database.now(self._connection)
        earlier = delete(log).where(log.c.kind == kind, among_keys(log.c.key)).returning(log.c.key, log.c.at)
        times = {row.key: row.at for row in run(earlier, these(keys))}
        run(log.insert().values(kind=kind, position=self.position), [{"key": k, "at": times.get(k, now)} for k in keys])
        self._activity += POST_ACTIVITY * len(keys)

    def _insert(self, table: Table, rows: Rows) -> int:
        return self._database.insert_new(self._connection, table, rows)

    def _among(self, query: Select[Any], keys: Iterable[int]) -> Sequence[Row[Any]]:
        return self._connection.execute(query, these(keys)).all()

    def _missing(self, query: Select[Any], keys: Iterable[int]) -> set[int]:
        """Those of the keys that the query does not find."""
        missing = set(keys)
        return missing.difference(self._connection.scalars(query, these(missing)).all()) if missing else missing


def _action_key(kind: str, tags: str) -> int:
    """The same for the same tags in any order and spelling. No id has a NUL, so it is never an item's key."""
    return key(f"{kind}\0{pack(sorted(map(fold, unpack(tags))))}")


def _item_row(item: Item, position: int | None = None, ordinal: int | None = None) -> tuple[Any, ...]:
    id, title, body, author, tags, at, url, hidden, language, attributes = item.post
    author_key = None if author is None else key(author)
    row = key(id), id, label(id), position, ordinal, author_key, author, title, pack(tags), at, url, hidden
    return *row, language, orjson.dumps(attributes).decode(), *(item.origin or [None] * 3), body
