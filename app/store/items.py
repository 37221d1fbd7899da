"""An item as it is stored, and what a write makes of it."""

from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import Row

from app.schemas import ItemIn, Origin
from app.store.tables import label, pack, unpack
from app.store.tag_history import TagHistory, to_json
from core.changes import Post, key

CLOCK_ALLOWANCE = 300
"""A post is held while its time is more than so many seconds ahead."""

Channel = Literal["api", "import"]


class Item(NamedTuple):
    post: Post
    posted: bool = True
    """False for a bookmark, which has only an id and the time of its first tag."""
    held: bool = False
    origin: Origin | None = None
    written_by: Channel | None = None
    """Where its text came from. None if it was stored before that was recorded."""
    hidden_by: Channel | None = None
    """None if it is not hidden, or was hidden before that was recorded."""
    tag_history: TagHistory | None = None

    @property
    def public(self) -> bool:
        return not (self.post.hidden or self.held)


class Arrival(NamedTuple):
    """An item from a file. An export also says how it first came, and who hid it."""

    item: ItemIn
    origin: Origin | None = None
    written_by: Channel | None = "import"
    hidden_by: Channel | None = "import"
    tag_history: TagHistory | None = None


class Revision(NamedTuple):
    old: Item | None
    new: Item

    @property
    def changed(self) -> bool:
        """In more than the record of where it came from."""
        old, new = self
        return old is None or (old.post, old.posted, old.held) != (new.post, new.posted, new.held)


def patched(old: Item, fields: dict[str, Any], now: float) -> Item:
    """With the fields that a request gave. A null `hidden` or `created_at` is as good as none."""
    changes = {name: value for name, value in fields.items() if name in Post._fields}
    at, hidden = fields.get("created_at"), fields.get("hidden")
    changes |= {"at": old.post.at if at is None else at, "hidden": old.post.hidden if hidden is None else hidden}
    post = old.post._replace(**changes)
    hidden_by: Channel | None = old.hidden_by if hidden is None else "api" if hidden else None
    tag_history = None if "tags" in fields else old.tag_history
    return Item(post, True, post.at > now + CLOCK_ALLOWANCE, old.origin, old.written_by, hidden_by, tag_history)


def replaced(old: Item | None, item: ItemIn, now: float) -> Item:
    """After `POST /v1/items`. With other text, it no longer comes from its file."""
    left_out = {"language", "attributes"} - item.model_fields_set
    fields = {name: value for name, value in vars(item).items() if name not in left_out}
    new = patched(old or Item(Post(item.id, at=now)), fields, now)
    if old and old.posted and (old.post.title, old.post.body) == (item.title, item.body):
        return new
    return new._replace(origin=None, written_by="api")


def imported(old: Item | None, arrival: Arrival, now: float) -> Item:
    """After an import, which may show only what an import hid."""
    item, origin, written_by, hidden_by, tag_history = arrival
    old = old or Item(Post(item.id, at=now))
    new = patched(old, vars(item), now)._replace(origin=origin, written_by=written_by, tag_history=tag_history)
    if not old.post.hidden:
        return new._replace(hidden_by=hidden_by if item.hidden else None)
    if old.hidden_by != "api" and item.hidden:
        return new._replace(hidden_by=hidden_by or old.hidden_by)
    if item.hidden is None and origin is None:  # a table's row that does not say
        return new
    # With no record of who hid it, the owner may have. But imports used to hide a file that was dated ahead.
    hidden = old.hidden_by != "import" and not (old.hidden_by is None and origin and (old.held or new.held))
    return new._replace(post=new.post._replace(hidden=hidden), hidden_by="api" if hidden else None)


def from_row(row: Row[*tuple[Any, ...]], body: str = "") -> Item:
    tags, attributes = unpack(row.tags), orjson.loads(row.attributes)
    post = Post(
        row.id, row.title, body, row.author, tags, row.created_at, row.url, row.hidden, row.language, attributes
    )
    origin = Origin(row.source_root, row.source_path, row.source_site) if row.source_root else None
    tag_history = TagHistory.from_json(row.tag_history) if row.tag_history else None
    return Item(post, row.position is not None, row.held, origin, row.written_by, row.hidden_by, tag_history)


def to_row(item: Item, position: int | None = None, ordinal: int | None = None) -> tuple[Any, ...]:
    id, title, body, author, tags, at, url, hidden, language, attributes = item.post
    author_key = None if author is None else key(author)
    *source, tag_history = provenance(item).values()
    return (
        *(key(id), id, label(id), position, ordinal, author_key, author, title, pack(tags), at, url, hidden),
        *(item.held, language, orjson.dumps(attributes).decode(), *source, body, tag_history),
    )


def provenance(item: Item) -> dict[str, str | None]:
    """The columns that the engine never sees."""
    root, path, site = item.origin or (None, None, None)
    source = {"source_root": root, "source_path": path, "source_site": site}
    return source | {
        "written_by": item.written_by,
        "hidden_by": item.hidden_by,
        "tag_history": to_json(item.tag_history),
    }
