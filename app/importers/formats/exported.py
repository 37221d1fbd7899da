"""The lines that `tagloom export` writes. They are read as strictly as the API reads, so nothing is respelt."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from app.export import MARK
from app.importers.records import Events, Item, Place, Problem, Record, cause_of
from app.schemas import EventIn, Id, Input, ItemIn, Origin, Tag, Tags, Time, Url
from app.store.items import Arrival, Channel
from app.store.refusals import Refusal
from app.store.tag_history import Edit, TagHistory
from core.changes import Block, Deletion, Event, Merge


class _Source(Input):
    root: Annotated[Url, Field(min_length=1)]
    path: Url
    site: Url = ""


class _Edit(Input):
    merges: Annotated[int, Field(ge=1, lt=2**31)]
    untagged: list[Tag]
    imported: Tags | None = None


class _TagHistory(Input):
    first: Tags
    edits: Annotated[list[_Edit], Field(min_length=1)]


class _Item(ItemIn):
    id: Id
    source: _Source | None = None
    written_by: Channel | None = None
    hidden_by: Channel | None = None
    tag_history: _TagHistory | None = None


class _Event(EventIn):
    at: Time


class _Merge(Input):
    tags: list[Tag]
    into: Tag
    respell: StrictBool = False
    blocked: StrictBool | None = None


class _Block(Input):
    tags: list[Tag]
    blocked: StrictBool = True


class _Refusal(Input):
    item: Id
    tags: list[Tag]


class _Deletion(Input):
    key: Annotated[int, Field(ge=-(2**63), lt=2**63)]


def read(fields: dict[str, Any], place: Place) -> Record:
    try:
        match fields.pop(MARK):
            case "item":
                item = _Item(**fields)
                origin = Origin(**dict(item.source)) if item.source else None
                given = item.tag_history
                history = TagHistory(given.first, [Edit(**dict(edit)) for edit in given.edits]) if given else None
                return Item(item, place, restored=Arrival(item, origin, item.written_by, item.hidden_by, history))
            case "event":
                event = _Event(**fields)
                return Events([Event(event.user, event.kind, event.item, event.tags, event.at)])
            case "merge":
                return Merge(**dict(_Merge(**fields)))
            case "block":
                return Block(**dict(_Block(**fields)))
            case "deletion":
                return Deletion(_Deletion(**fields).key)
            case "refusal":
                return Refusal(**dict(_Refusal(**fields)))
            case other:
                return Problem(f"{MARK}: {other!r} is not item, event, merge, block, deletion or refusal", place)
    except ValueError as error:
        return Problem(cause_of(error), place)
