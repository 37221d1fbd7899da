"""Which of a file's names stands for which field, and so whether it holds items or events."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from app.importers import visibility
from app.importers.visibility import plain

_ITEM_IDS = "itemid item postid movieid articleid questionid productid"
_USERS = "user userid username"
_TAGS = "tags taglist tagnames keywords labels genres"
_TIMES = "createdat date publishedat publishdate pubdate postdate datepublished created creationdate"
_MOMENTS = "timestamp time datetime at ts"

# Each field's names, best first, without case, spaces or punctuation.
_ITEM_FIELDS = {
    "id": f"id {_ITEM_IDS}",
    "title": "title posttitle headline subject name",
    "body": "body content postcontent text html markdown description summary",
    "author": f"author authors authorid authorname postauthor creator {_USERS} owneruserid",
    "tags": _TAGS,
    "tag": "tag",
    "categories": "categories category",
    "created_at": f"{_TIMES} {_MOMENTS}",
    "url": "url link permalink",
    "published": "published",
    "language": "language lang languagecode locale",
    "section": "section",
    "image": "image images featuredimage featureimage coverimage cover heroimage thumbnail",
    "summary": "summary excerpt",
    "attributes": "attributes",
}
_EVENT_FIELDS = {
    "user": f"{_USERS} reader visitor visitorid",
    "item": f"{_ITEM_IDS} post url",
    "kind": "kind event eventtype action type",
    "tags": _TAGS,
    "tag": "tag",
    "rating": "rating stars",
    "at": f"{_MOMENTS} {_TIMES}",
}
FIELDS = list(dict.fromkeys([*_ITEM_FIELDS, *visibility.FIELDS, *_EVENT_FIELDS]))

NEEDED = (
    "items need a title, a body, or an id and tags, and events need a user and an item; "
    "name other columns with --column, as in --column title=Heading"
)


class Layout(NamedTuple):
    events: bool
    columns: Mapping[str, int]
    """Where each field is among a record's values."""
    flags: Sequence[tuple[str, int]] = ()
    """The columns that say who may see an item, each with its field. Several may have the same one."""

    @property
    def used(self) -> set[int]:
        return {*self.columns.values(), *(column for _, column in self.flags)}


def item_fields(record: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a record that is known to be an item."""
    values = list(record.values())
    return {field: values[column] for field, column in _match(_ITEM_FIELDS, list(record), chosen).items()}


def layout_of(names: Sequence[str], chosen: Mapping[str, str]) -> Layout | None:
    """None if the names describe neither items nor events."""
    return _layout_of(tuple(names), tuple(chosen.items()))


def absent(names: Sequence[str], chosen: Mapping[str, str]) -> list[str]:
    """The names that the user chose and a file lacks."""
    return [name for name in chosen.values() if name and plain(name) not in map(plain, names)]


@lru_cache(maxsize=256)
def _layout_of(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Layout | None:
    item, event = (_match(fields, names, dict(chosen)) for fields in (_ITEM_FIELDS, _EVENT_FIELDS))
    has_text = "title" in item or "body" in item
    says_so = "rating" in event or any(field == "user" and name for field, name in chosen)
    if "user" in event and event.keys() & {"item", "kind"} and (says_so or not has_text):
        return Layout(True, event)
    if has_text or (item.keys() & {"id", "url"} and "tags" in item):
        flags = ((visibility.field_of(name, chosen, in_table=True), column) for column, name in enumerate(names))
        return Layout(False, item, [(field, column) for field, column in flags if field])
    return None


def _match(fields: Mapping[str, str], names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """A name that the user chose for a field comes first, and means nothing else."""
    positions = {plain(name): position for position, name in reversed(list(enumerate(names)))}
    taken = set(map(plain, chosen.values()))
    columns = {}
    for field, usual in fields.items():
        if chosen.get(field) != "":
            candidates = [plain(chosen.get(field, "")), *(name for name in usual.split() if name not in taken)]
            if found := next((name for name in candidates if name and name in positions), None):
                columns[field] = positions[found]
    return columns
