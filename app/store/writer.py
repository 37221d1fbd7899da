"""One transaction's changes to the site. They all take the next position in the log."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from time import time
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, delete, exists, select, update

from app.schemas import EventIn, ItemIn, ItemPatch
from app.store.database import Database, Rows
from app.store.tables import events, items, label, log, pack, site, unpack, users
from app.store.view import View
from core.changes import Block, Merge, Post, key
from core.text.tags import fold

POST_ACTIVITY = 10  # a post tells a model about as much as this many events

_KEYS: Any = bindparam("keys", expanding=True)
_KEYS_PER_QUERY = 10_000
_POSITION = select(site.c.position)
_ADVANCE = update(site).values(position=site.c.position + 1, activity=site.c.activity + bindparam("weight"))
_STORED_ITEMS = select(items).where(items.c.key.in_(_KEYS))
_KNOWN_ITEMS = select(items.c.key).where(items.c.key.in_(_KEYS))
_EVER_DELETED = select(log.c.key).where(log.c.kind == "deletion", log.c.key.in_(_KEYS))
_DROP_ITEMS = delete(items).where(items.c.key.in_(_KEYS))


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

    def put_items(self, batch: Sequence[ItemIn]) -> tuple[list[Post], int]:
        """The items as they now stand, and how many of them are new or changed."""
        now = round(time(), 6)
        stored = {row.id: row for row in self._among(_STORED_ITEMS, {key(item.id) for item in batch})}
        before = {id: _post(row) for id, row in stored.items()}
        after: dict[str, Post] = {}
        for item in batch:
            old = after.get(item.id) or before.get(item.id) or Post(item.id, at=now)
            at = old.at if item.created_at is None else item.created_at
            hidden = old.hidden if item.hidden is None else item.hidden
            after[item.id] = Post(item.id, item.title, item.body, item.author, item.tags, at, item.url, hidden)

        changed = [post for id, post in after.items() if post != before.get(id) or stored[id].position is None]
        for keys in _portions(key(post.id) for post in changed if post.id in stored):
            self._connection.execute(_DROP_ITEMS, {"keys": keys})
        self._insert(items, [_item_row(post, self.position, ordinal) for ordinal, post in enumerate(changed)])
        self._mention({post.author: key(post.author) for post in changed if post.author is not None})
        self._activity += POST_ACTIVITY * len(changed)
        return list(after.values()), len(changed)

    def patch_item(self, id: str, patch: ItemPatch) -> Post | None:
        item = View(self._connection).item(id)
        if item is None:
            return None
        kept = {name: getattr(item.post, name) for name in ("id", "title", "body", "author", "tags", "url")}
        given = {name: getattr(patch, name) for name in patch.model_fields_set}
        return self.put_items([ItemIn.model_construct(**kept | given)])[0][0]

    def add_events(self, batch: Sequence[EventIn]) -> int:
        """Returns how many were new."""
        position, key_of, folded = self.position, cache(key), cache(fold)
        # Events with no time are a microsecond apart, so that none is taken for a repeat of another.
        start = time() - len(batch) * 1e-6
        rows, tagged = [], {}
        for ordinal, event in enumerate(batch):
            user, kind, item, tags, at = event.user, event.kind, event.item, event.tags, event.at
            if at is None:
                at = round(start + ordinal * 1e-6, 6)
            item_key = None if item is None else key_of(item)
            digest = key(f"{kind} {item_key} {at.hex()} {pack(sorted(map(folded, tags))) if tags else ''}")
            rows.append((position, ordinal, key_of(user), digest, item_key, user, kind, item, pack(tags), at))
            if kind == "tag" and item_key not in tagged:
                tagged[item_key] = (item, at)

        new = self._insert(events, rows)
        if new:
            self._activity += new
            self._mention({event.user: key_of(event.user) for event in batch})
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
        self._log("erasure", {user_key: None})
        return True

    def merge_tags(self, tags: Sequence[str], into: str) -> int:
        return self._log("merge", {key(pack([into, *sorted(map(fold, tags))])): Merge(list(tags), into)._asdict()})

    def block_tags(self, tags: Sequence[str], blocked: bool) -> int:
        return self._log("block", {key(fold(tag)): Block([tag], blocked)._asdict() for tag in tags})

    def _mention(self, keys: dict[str, int]) -> None:
        self._insert(users, [(user_key, id, label(id)) for id, user_key in keys.items()])

    def _bookmark(self, tagged: dict[Any, Any]) -> None:
        """Tagging publishes an id that was never posted, unless it was deleted."""
        posts = (Post(id, at=at) for id, at in map(tagged.__getitem__, self._unheard_of(tagged)))
        self._insert(items, [_item_row(post) for post in posts])

    def _unheard_of(self, keys: Iterable[int]) -> list[int]:
        unknown = set(keys)
        for query in (_KNOWN_ITEMS, _EVER_DELETED):
            unknown -= {row.key for row in self._among(query, unknown)}
        return sorted(unknown)

    def _untag_own_posts(self) -> None:
        """A post's tags are its author's taggings, so the author's `untag` edits the post."""
        run = self._connection.execute
        own = (items.c.key == events.c.item_key) & (items.c.author_key == events.c.user_key)
        untags = run(
            select(items.c.key, events.c.tags)
            .join_from(events, items, own)
            .where(events.c.position == self.position, events.c.kind == "untag", events.c.at >= items.c.created_at)
            .order_by(events.c.ordinal)
        ).all()
        synonyms = self._synonyms() if untags else {}
        for ordinal, (item_key, tags) in enumerate(untags):
            gone = {same for tag in map(fold, unpack(tags)) for same in synonyms.get(tag, [tag])}
            before = unpack(run(select(items.c.tags).where(items.c.key == item_key)).scalar_one())
            after = [tag for tag in before if fold(tag) not in gone]
            if after != before:
                edit = {"tags": pack(after), "position": self.position, "ordinal": ordinal}
                run(update(items).where(items.c.key == item_key).values(edit))

    def _synonyms(self) -> dict[str, set[str]]:
        """For each tag that a merge has touched, all that now mean the same."""
        groups: dict[str, set[str]] = {}
        for rule in self._connection.scalars(select(log.c.rule).where(log.c.kind == "merge")):
            group = {same for tag in map(fold, [*rule["tags"], rule["into"]]) for same in groups.get(tag, [tag])}
            groups.update(dict.fromkeys(group, group))
        return groups

    def _delete_items(self, item_keys: Iterable[int]) -> None:
        for keys in _portions(item_keys):
            self._connection.execute(_DROP_ITEMS, {"keys": keys})
            self._connection.execute(delete(events).where(events.c.item_key.in_(keys)))
            self._log("deletion", dict.fromkeys(keys))

    def _log(self, kind: str, rules: dict[int, Any]) -> int:
        """Log an entry under each key, in place of any before it. Returns how many say something new."""
        if not rules:
            return 0
        run, now = self._connection.execute, self._database.now(self._connection)
        replaced = run(delete(log).where(log.c.kind == kind, log.c.key.in_(rules)).returning(log)).all()
        # A repeat keeps the first one's time, so that repeating an erasure never puts off the retrain that is due.
        times = {row.key: row.at for row in replaced}
        entry = {"kind": kind, "position": self.position}
        run(log.insert(), [entry | {"key": k, "rule": rule, "at": times.get(k, now)} for k, rule in rules.items()])
        self._activity += POST_ACTIVITY * len(rules)
        return len(rules) - sum(row.rule == rules[row.key] for row in replaced)

    def _insert(self, table: Any, rows: Rows) -> int:
        return self._database.insert_new(self._connection, table, rows)

    def _among(self, query: Select[Any], keys: Iterable[int]) -> Iterator[Row[Any]]:
        for portion in _portions(keys):
            yield from self._connection.execute(query, {"keys": portion}).all()


def _portions(keys: Iterable[int]) -> list[list[int]]:
    """Keys in lists short enough to be a statement's parameters."""
    ordered = sorted(keys)
    return [ordered[start : start + _KEYS_PER_QUERY] for start in range(0, len(ordered), _KEYS_PER_QUERY)]


def _post(row: Row[Any]) -> Post:
    return Post(row.id, row.title, row.body, row.author, unpack(row.tags), row.created_at, row.url, row.hidden)


def _item_row(post: Post, position: int | None = None, ordinal: int | None = None) -> tuple[Any, ...]:
    id, title, body, author, tags, at, url, hidden = post
    author_key = None if author is None else key(author)
    return key(id), id, label(id), position, ordinal, author_key, author, title, pack(tags), at, url, hidden, body
