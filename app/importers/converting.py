"""Makes items and events of a table's raw values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import repeat
from typing import Any, get_args

from pydantic import TypeAdapter

from app.importers import paywalls, values, visibility
from app.importers.columns import Layout, layout_of
from app.importers.dates import UNDATED, AmbiguousDateError, read_time
from app.importers.options import Options, PlainKind
from app.importers.records import Events, Item, Note, Place, Record, Table, Unpublished, cause_of
from app.schemas import MAX_ATTRIBUTE_VALUE, MAX_ATTRIBUTE_VALUES, EventIn, Id, ItemIn, Origin
from core.changes import Event, EventKind

TAKEN_AS_PUBLIC = "items taken as public, since their source does not say who may see them"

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
        fields = {field: row[column] for field, column in layout.columns.items()}
        if "body" in fields and layout.columns["body"] == layout.columns.get("summary"):
            del fields["summary"]
        verdicts = [_hides(table.names[at], field, row[at]) for field, at in layout.flags]
        # If no column speaks of it, an item that is stored stays as it is.
        hidden = max((verdict for verdict in verdicts if verdict is not None), default=None)
        if isinstance(body := fields.get("body"), str) and (public := paywalls.public_part(body)) != body:
            fields |= {"id": _item(fields, hidden, options).id, "body": public}
            records.append(Note("items stored without the parts that only members see"))
        records += item_records(fields, hidden, options, place)
    if not layout.flags:
        records.append(Note(TAKEN_AS_PUBLIC, len(table.rows)))
    return records


def _hides(name: str, field: str, value: Any) -> bool | None:
    try:
        return visibility.hides(field, value)
    except ValueError as error:
        raise ValueError(f"{name}: {error}; to leave it unread, pass --column {field}=") from None


def item_records(
    fields: Mapping[str, Any], hidden: bool | None, options: Options, place: Place = None, origin: Origin | None = None
) -> list[Record]:
    """An item, and what there is to say of it. A `ValueError` names a bad field."""
    item = Item(_item(fields, hidden, options), place, origin)
    return [item, Note(f"items {_UNDATED_NOTE}")] if item.item.created_at == UNDATED else [item]


def retractions(part: Table | Record, options: Options) -> Iterator[Unpublished]:
    """The ids of the items that a table would give, when it must give none."""
    if isinstance(part, Item):
        yield Unpublished(part.item.id)
    elif isinstance(part, Table) and (layout := layout_of(part.names, options.columns)) and not layout.events:
        for row in part.rows:
            with suppress(ValueError, AmbiguousDateError):
                yield Unpublished(_item({field: row[at] for field, at in layout.columns.items()}, None, options).id)


def item_time(fields: Mapping[str, Any]) -> Any:
    """`published` is a flag on some sites and the date on others."""
    published = fields.get("published")
    return fields.get("created_at") or (None if values.word(published) in values.FLAGS else published)


def _item(fields: Mapping[str, Any], hidden: bool | None, options: Options) -> ItemIn:
    tags = _tags(fields.get("tags"), fields.get("tag"))
    if options.categories:
        tags += _named("categories", values.tags, fields.get("categories"))
    title = values.prose(fields.get("title"))
    content = {
        "title": title.strip() if isinstance(title, str) else title,
        "body": values.prose(fields.get("body")),
        "author": values.name(fields.get("author")),
        "created_at": _named("created_at", partial(read_time, style=options.dates), item_time(fields)),
    }
    url, id = values.name(fields.get("url")), values.name(fields.get("id"))
    if id is None:
        id = url or blake2b(repr(list(content.values())).encode(), digest_size=16).hexdigest()
    language, attributes = values.language(fields.get("language")), _attributes(fields)
    return ItemIn(id=id, url=url, tags=tags, hidden=hidden, language=language, attributes=attributes, **content)


def _attributes(fields: Mapping[str, Any]) -> dict[str, Any]:
    """They only describe an item, so one that is misshapen is dropped, and one too long is cut."""

    if fields.keys().isdisjoint(("categories", "section", "image", "summary", "attributes")):
        return {}

    def cut(value: Any) -> str:
        value = values.prose(value)
        return value.strip()[:MAX_ATTRIBUTE_VALUE] if isinstance(value, str) else ""

    try:
        categories = dict.fromkeys(filter(None, map(cut, values.tags(fields.get("categories")))))
    except ValueError:
        categories = {}
    image = values.address(fields.get("image"))
    found = {
        "category": list(categories)[:MAX_ATTRIBUTE_VALUES],
        "section": cut(fields.get("section")),
        "image": image if cut(image) == image else None,
        "summary": cut(fields.get("summary")),
    }
    own = fields.get("attributes")  # as the API's batches have them
    return {name: value for name, value in found.items() if value} | (own if isinstance(own, dict) else {})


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
