"""Makes items and events of a table's raw values."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import repeat
from typing import Any, get_args

from pydantic import TypeAdapter

from app.importers import values
from app.importers.columns import Layout
from app.importers.dates import UNDATED, read_time
from app.importers.options import Options, PlainKind
from app.importers.records import Events, Item, Note, Record, Table, cause_of
from app.schemas import EventIn, Id, ItemIn
from core.changes import Event, EventKind

_LIKE_FROM, _DISMISS_UP_TO, _TOP_RATING = 4.0, 2.0, 5.0
_UNDATED_NOTE = "with no date, stored as older than all the rest"

_valid_id = TypeAdapter(Id).validator.validate_python
_remembered = lru_cache(maxsize=2**15, typed=True)


def convert(table: Table, layout: Layout, options: Options) -> list[Record]:
    """All of a table, or a `ValueError` that names a bad field."""
    if layout.events:
        return _events(table, layout, options)
    records: list[Record] = []
    for row, place in zip(table.rows, table.places, strict=True):
        item = _item({field: row[column] for field, column in layout.columns.items()}, options)
        records.append(Item(item, place))
        if item.created_at == UNDATED:
            records.append(Note(f"items {_UNDATED_NOTE}"))
    return records


def item_time(fields: Mapping[str, Any]) -> Any:
    """`published` is a flag on some sites and the date on others."""
    published = fields.get("published")
    return fields.get("created_at") or (None if values.word(published) in values.FLAGS else published)


def _item(fields: Mapping[str, Any], options: Options) -> ItemIn:
    tags = _tags(fields.get("tags"), fields.get("tag"))
    if options.categories:
        tags += _named("categories", values.tags, fields.get("categories"))
    title = values.text(fields.get("title"))
    content = {
        "title": title.strip() if isinstance(title, str) else title,
        "body": values.text(fields.get("body")),
        "author": values.name(fields.get("author")),
        "created_at": _named("created_at", partial(read_time, style=options.dates), item_time(fields)),
    }
    url, id = values.name(fields.get("url")), values.name(fields.get("id"))
    if id is None:
        id = url or blake2b(repr(list(content.values())).encode(), digest_size=16).hexdigest()
    return ItemIn(id=id, url=url, tags=tags, hidden=_hidden(fields, options), **content)


def _hidden(fields: Mapping[str, Any], options: Options) -> bool | None:
    """True if any field says so, and None if none speaks of it: an item that is stored then stays as it is."""
    verdicts = [_named(field, values.flag, fields.get(field)) for field in ("hidden", "draft", "private")]
    verdicts += [_named(field, values.hides, fields.get(field)) for field in ("status", "visibility")]
    if published := values.word(fields.get("published")):
        if published not in values.FLAGS:
            _named("published", partial(read_time, style=options.dates), fields["published"])
        verdicts.append(values.FLAGS.get(published) is False)
    if values.word(fields.get("password")):
        verdicts.append(True)
    return max((verdict for verdict in verdicts if verdict is not None), default=None)


def _events(table: Table, layout: Layout, options: Options) -> list[Record]:
    """Column by column, since a large file repeats a few users, items and tags many times."""
    columns = list(zip(*table.rows, strict=True))

    def column(field: str) -> Sequence[Any]:
        return columns[layout.columns[field]] if field in layout.columns else [None] * len(table.rows)

    users, items = _each(_user, column("user")), _each(_item_id, column("item"))
    described = map(column, ("kind", "rating", "tags", "tag"))
    actions = _each(_action, [options.kind] * len(items), list(map(bool, items)), *described)
    kinds, tags = zip(*actions, strict=True)
    times = _named("at", list, map(read_time, column("at"), repeat(options.dates)))
    records: list[Record] = [Events(list(map(Event._make, zip(users, kinds, items, tags, times, strict=True))))]
    if undated := times.count(UNDATED):
        records.append(Note(f"events {_UNDATED_NOTE}", undated))
    return records


@_remembered
def _user(value: Any) -> str:
    if (user := values.name(value)) is None:
        raise ValueError("user: an event needs a user")
    return _named("user", _valid_id, user)


@_remembered
def _item_id(value: Any) -> str | None:
    return None if (item := values.name(value)) is None else _named("item", _valid_id, item)


@_remembered
def _action(
    plain: PlainKind, has_item: bool, kind: Any, rating: Any, joined: Any, single: Any
) -> tuple[str, list[str]]:
    """An event's kind and tags, checked against each other."""
    tags = _tags(joined, single)
    if kind := values.word(kind):
        if kind not in get_args(EventKind):
            raise ValueError(f"kind: {kind!r} is not one of {', '.join(get_args(EventKind))}")
    elif any(map(values.word, tags)):
        kind = "tag"
    else:
        kind = _named("rating", _rated_kind, rating) if values.word(rating) else plain
    event = EventIn(user="-", kind=kind, item="-" if has_item else None, tags=tags, at=None)
    return event.kind, event.tags


def _rated_kind(rating: Any) -> EventKind:
    try:
        stars = float(values.word(rating).replace(",", "."))
    except ValueError:
        stars = -1
    if not 0 <= stars <= _TOP_RATING:
        raise ValueError(f"{rating!r} is not from 0 to 5 stars; to ignore ratings, pass --column rating=")
    return "like" if stars >= _LIKE_FROM else "dismiss" if stars <= _DISMISS_UP_TO else "view"


def _tags(joined: Any, single: Any) -> list[Any]:
    """A `tags` value may hold many in one string. A `tag` value is never split, whatever is in it."""
    return _named("tags", values.tags, joined) + ([] if single is None else values.tags([single]))


def _each(remembered: Any, *columns: Sequence[Any]) -> list[Any]:
    try:
        return list(map(remembered, *columns))
    except TypeError:  # JSON's lists and objects cannot be a cache's keys
        return list(map(remembered.__wrapped__, *columns))


def _named(field: str, function: Callable[[Any], Any], value: Any) -> Any:
    try:
        return function(value)
    except ValueError as error:
        raise ValueError(f"{field}: {cause_of(error)}") from None
