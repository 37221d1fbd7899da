"""The lines that `tagloom export` writes. They are read as strictly as the API reads, so nothing is respelt."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from app.export import MARK
from app.importers.records import Events, Item, Place, Problem, Record, cause_of
from app.schemas import EventIn, Id, Input, ItemIn, Origin, Tag, Time, Url
from app.store.items import Arrival, Channel
from app.store.refusals import Refusal
from core.changes import Block, Deletion, Event, Merge


class _Source(Input):
    root: Annotated[Url, Field(min_length=1)]
    path: Url
    site: Url = ""


class _Item(ItemIn):
    id: Id
    source: _Source | None = None
    written_by: Channel | None = None
    hidden_by: Channel | None = None


class _Event(EventIn):
    at: Time


class _Merge(Input):
    tags: list[Tag]
    into: Tag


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
                return Item(item, place, restored=Arrival(item, origin, item.written_by, item.hidden_by))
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
