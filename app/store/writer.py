"""One transaction's changes to the site. They all take the next position in the log."""

import time
from collections.abc import Container, Iterable, Sequence
from functools import cache
from secrets import randbits
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Table, bindparam, delete, exists, func, select, update

from app.schemas import EventIn, ItemIn, ItemPatch, Origin
from app.store.database import Database, Rows
from app.store.items import CLOCK_ALLOWANCE, Arrival, Item, Revision, patched, provenance, replaced, to_row
from app.store.keys import among_keys, these
from app.store.rules import Undone, fields_of, refuse_silent_blocks, rule_from, undone
from app.store.tables import commits, events, items, label, log, pack, refusals, site, unpack, users
from app.store.tag_history import Edit, Tagged, TagHistory, replay, to_json
from app.store.view import View, counted_time, is_from, is_rule
from core.changes import Block, Event, Merge, Post, Rule, key
from core.queries import UnknownError
from core.rules import bookmark_dates
from core.text.tags import fold
from core.vocabulary import Vocabulary

POST_ACTIVITY = 10  # a post tells a model about as much as this many events

HORIZON = 30 * 86400
"""An event further ahead of the clock than this is misdated. It counts as long ago, lest it stay the newest."""

_ADVANCE = update(site).values(
    position=site.c.position + 1,
    activity=site.c.activity + bindparam("weight"),
    mark=bindparam("new_mark"),
    next_held=select(func.min(items.c.created_at)).where(items.c.held).scalar_subquery(),
)
_KNOWN_ITEMS = select(items.c.key).where(among_keys(items.c.key))
_DATES = select(items.c.key, items.c.position, items.c.created_at).where(among_keys(items.c.key))
_KNOWN_USERS = select(users.c.key).where(among_keys(users.c.key))
_EVER_DELETED = select(log.c.key).where(log.c.kind == "deletion", among_keys(log.c.key))
_UPDATE_ITEM = update(items).where(items.c.key == bindparam("which"))
_TAGS = select(items.c.key, items.c.id, items.c.tags, items.c.tag_history).order_by(items.c.position, items.c.ordinal)
_DROP_ITEMS = delete(items).where(among_keys(items.c.key))


class Commit(NamedTuple):
    """The marks of the head before a transaction, and after it."""

    parent: int
    mark: int


class Writer:
    def __init__(self, database: Database, connection: Connection) -> None:
        self._database = database
        self._connection = connection
        self._view = View(connection)
        self._now = round(time.time(), 6)
        self._activity = 0

    @property
    def position(self) -> int:
        return self._view.head.position + 1

    def finish(self) -> Commit | None:
        """Move the head, if anything changed."""
        if not self._activity:
            return None
        commit = Commit(self._view.head.mark, randbits(63))
        self._connection.execute(_ADVANCE, {"weight": self._activity, "new_mark": commit.mark})
        self._insert(commits, [(self.position, commit.mark)])
        return commit

    def put_items(self, batch: Sequence[ItemIn]) -> list[Revision]:
        """As if they were posted one after another."""
        before = self._view.items_among(item.id for item in batch)
        after: dict[str, Item] = {}
        for item in batch:
            after[item.id] = replaced(after.get(item.id) or before.get(item.id), item, self._now)
        self._mention(item.author for item in batch)
        return self._revise([Revision(before.get(id), item) for id, item in after.items()])

    def patch_item(self, id: str, patch: ItemPatch) -> Item | None:
        if (old := self._view.item(id)) is None:
            return None
        new = patched(old, {name: getattr(patch, name) for name in patch.model_fields_set}, self._now)
        self._mention([patch.author])
        self._revise([Revision(old, new)])
        return new

    def import_items(self, batch: Sequence[Arrival]) -> list[Revision]:
        self._mention(arrival.item.author for arrival in batch)
        return self._revise(self._view.revisions(batch, self._now))

    def withdraw(self, ids: Iterable[str]) -> None:
        """Hide posts that their source no longer shows."""
        shown = (item for item in self._view.items_among(ids).values() if item.posted and not item.post.hidden)
        self._revise(
            [Revision(old, old._replace(post=old.post._replace(hidden=True), hidden_by="import")) for old in shown]
        )

    def move_source(self, old: Origin, new: Origin) -> None:
        self._connection.execute(update(items).where(is_from(old)).values(source_root=new.root, source_site=new.site))

    def release(self) -> None:
        """Enter in the log the posts whose time has come."""
        due = select(items.c.key).where(items.c.held, items.c.created_at <= self._now + CLOCK_ALLOWANCE)
        if keys := self._connection.scalars(due.order_by(items.c.created_at, items.c.key)).all():
            places = [{"which": which, "ordinal": ordinal} for ordinal, which in enumerate(keys)]
            self._connection.execute(_UPDATE_ITEM.values(held=False, position=self.position), places)
            self._activity += POST_ACTIVITY * len(keys)

    def add_events(self, batch: Sequence[EventIn | Event], settled: Container[str | None] = ()) -> int:
        """Returns how many were new. The `settled` posts have their final tags, which no `untag` here changes."""
        position, key_of, action_key, latest = self.position, cache(key), cache(_action_key), self._now + HORIZON
        # Events with no time are a microsecond apart, so that none is taken for a repeat of another.
        start = time.time_ns() // 1000
        rows, taggings = [], []
        for ordinal, event in enumerate(batch):
            user, kind, item, tags, at = event.user, event.kind, event.item, pack(event.tags), event.at
            if at is None:
                at = (start + ordinal) / 1e6
            item_key, misdated = None if item is None else key_of(item), at > latest
            digest = action_key(kind, tags) ^ (item_key or 0) ^ round(at * 1e6)
            rows.append((position, ordinal, key_of(user), digest, item_key, user, kind, item, tags, at, misdated))
            if kind == "tag":
                taggings.append((item, 0.0 if misdated else at))

        new = self._insert(events, rows)
        if new:
            self._activity += new
            self._mention(event.user for event in batch)
            self._bookmark(taggings)
            if any(event.kind == "untag" for event in batch):
                self._untag_own_posts(settled)
        return new

    def delete_item(self, id: str) -> bool:
        item_key = key(id)
        known = exists().where(items.c.key == item_key) | exists().where(events.c.item_key == item_key)
        if not self._connection.scalar(select(known)):
            return False
        self._delete_items([item_key])
        return True

    def tombstone(self, keys: Iterable[int]) -> int:
        unheard_of = sorted(self._missing(_EVER_DELETED, self._missing(_KNOWN_ITEMS, keys)))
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
        shared = select(items.c.key).where(touched, items.c.position.is_(None)).scalar_subquery()
        left = select(events.c.item_key, counted_time).where(events.c.item_key.in_(shared), events.c.kind == "tag")
        self._set_dates(bookmark_dates((each, at) for each, at in run(left.where(~theirs))))
        run(delete(events).where(theirs))
        self._log_removals("erasure", [user_key])
        return True

    def merge(self, merge: Merge, posts: int | None) -> int:
        """Returns its id."""
        if repeated := self._position_if_last(merge):
            return repeated
        refuse_silent_blocks(merge, self._view.vocabulary)
        self._log("merge", fields_of(merge) | {"posts": posts})
        return self.position

    def block(self, block: Block) -> bool:
        if is_new := not self._position_if_last(block):
            self.add_rule(block)
        return is_new

    def add_rule(self, rule: Rule) -> None:
        self._log(type(rule).__name__.lower(), fields_of(rule))

    def undo_merge(self, id: int) -> Undone:
        """The merge leaves the log. The entry that replaces it tells the engines that had followed it."""
        run, merges, before = self._connection.execute, self._view.merges(), self._view.vocabulary
        index = next((index for index, stored in enumerate(merges) if stored.id == id), None)
        if index is None:
            raise UnknownError(f"There is no merge {id}.")
        stored = merges.pop(index)
        run(delete(log).where(log.c.kind == "merge", log.c.key == id))
        self._log("undo", None)
        after = cache(lambda count: Vocabulary(each.merge for each in merges[:count]))
        for ordinal, row in enumerate(run(_TAGS.where(items.c.tag_history.is_not(None))).all()):
            self._retag(row, replay(TagHistory.from_json(row.tag_history), index, after), ordinal)
        return undone(stored, before, Vocabulary(self._view.rules()))

    def _position_if_last(self, rule: Rule) -> int | None:
        """What a rule does depends on those before it, so only a repeat of the very last can be dropped."""
        last = self._connection.execute(select(log).where(is_rule).order_by(log.c.position.desc()).limit(1)).first()
        return last.position if last and rule_from(last) == rule else None

    def _log(self, kind: str, fields: dict[str, Any] | None) -> None:
        entry = log.insert().values(kind=kind, key=self.position, position=self.position, rule=fields, at=self._now)
        self._connection.execute(entry)
        self._activity += POST_ACTIVITY

    def _revise(self, revisions: list[Revision]) -> list[Revision]:
        """What an engine must hear of takes the new position. The rest is corrected where it stands."""
        changed = [revision for revision in revisions if revision.changed]
        if stale := [key(old.post.id) for old, _ in changed if old]:
            self._connection.execute(_DROP_ITEMS, these(stale))
        self._insert(items, [to_row(new, self.position, ordinal) for ordinal, (_, new) in enumerate(changed)])
        self._activity += POST_ACTIVITY * len(changed)
        if corrected := [each.new for each in revisions if each.new != each.old and not each.changed]:
            self._connection.execute(
                _UPDATE_ITEM, [{"which": key(new.post.id), **provenance(new)} for new in corrected]
            )
        return revisions

    def _mention(self, mentions: Iterable[str | None]) -> None:
        ids = {key(id): id for id in set(mentions) if id is not None}
        self._insert(users, [(new, ids[new], label(ids[new])) for new in self._missing(_KNOWN_USERS, ids)])

    def _bookmark(self, taggings: Iterable[Any]) -> None:
        """Tagging publishes an id that was never posted, unless it was deleted."""
        posts = {key(id): Post(id, at=at) for id, at in bookmark_dates(taggings).items()}
        stored = {row.key: row for row in self._connection.execute(_DATES, these(posts))} if posts else {}
        dates = [(each, row.created_at) for each, row in stored.items() if row.position is None]
        dates = [*dates, *((each, posts[each].at) for each, _ in dates)]
        self._set_dates({each: at for each, at in bookmark_dates(dates).items() if at != stored[each].created_at})
        new = sorted(self._missing(_EVER_DELETED, posts.keys() - stored.keys()))
        self._insert(items, [to_row(Item(posts[each], posted=False)) for each in new])

    def _set_dates(self, dates: dict[int, float]) -> None:
        if dates:
            self._connection.execute(_UPDATE_ITEM, [{"which": each, "created_at": at} for each, at in dates.items()])

    def _untag_own_posts(self, settled: Container[str | None]) -> None:
        """A post's tags are its author's taggings, so the author's `untag` edits the post."""
        view = self._view
        untagged = view.own_untags(events.c.position == self.position)
        keys = these(key(id) for id in untagged if id not in settled)
        for ordinal, row in enumerate(self._connection.execute(_TAGS.where(among_keys(items.c.key)), keys).all()):
            tagged = Tagged(unpack(row.tags), TagHistory.from_json(row.tag_history) if row.tag_history else None)
            self._retag(row, tagged.edited(Edit(view.merge_count, untagged[row.id]), view.vocabulary), ordinal)

    def _retag(self, row: Any, tagged: Tagged, ordinal: int) -> None:
        """`row` is one of `_TAGS`. Only new tags take the new position."""
        values: dict[str, Any] = {"which": row.key, "tag_history": to_json(tagged.history)}
        if pack(tagged.tags) != row.tags:
            values |= {"tags": pack(tagged.tags), "position": self.position, "ordinal": ordinal}
        if "tags" in values or values["tag_history"] != row.tag_history:
            self._connection.execute(_UPDATE_ITEM, values)

    def _delete_items(self, keys: Sequence[int]) -> None:
        if keys:
            self._connection.execute(_DROP_ITEMS, these(keys))
            for table in events, refusals:
                self._connection.execute(delete(table).where(among_keys(table.c.item_key)), these(keys))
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

    def _missing(self, query: Select[Any], keys: Iterable[int]) -> set[int]:
        """Those of the keys that the query does not find."""
        missing = set(keys)
        return missing.difference(self._connection.scalars(query, these(missing)).all()) if missing else missing


def _action_key(kind: str, tags: str) -> int:
    """The same for the same tags in any order and spelling. No id has a NUL, so it is never an item's key."""
    return key(f"{kind}\0{pack(sorted(map(fold, unpack(tags))))}")
