"""What the stages of an import hand to each other."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from app.schemas import ItemIn, Origin
from app.store.items import Arrival
from app.store.refusals import Refusal
from core.changes import Block, Deletion, Event, Merge

Place = int | str | None
"""Where something is in its file: a line number, words such as "entry 3", or nothing for the file as a whole."""


class Table(NamedTuple):
    """Records that have the same fields, under the names and in the spellings of their file."""

    names: Sequence[str]
    rows: Sequence[Sequence[Any]]
    places: Sequence[Place]

    @classmethod
    def of(cls, fields: Mapping[str, Any], place: Place = None) -> Self:
        return cls(tuple(fields), [tuple(fields.values())], [place])


class Item(NamedTuple):
    item: ItemIn
    place: Place
    origin: Origin | None = None
    """None for one of many in a file, such as a feed's entry or a table's row."""
    restored: Arrival | None = None
    """What an export says of the item. Its file has not been read."""


class Folder(NamedTuple):
    """A folder has been read to its end, so a post that came from it before and was not met this time is gone."""

    origin: Origin
    """Its `path` is the folder that was named, or "" for the whole of the root."""


class Unpublished(NamedTuple):
    """Something that is left out because its source does not show it. If an import stored it before, it is hidden."""

    id: str


class Events(NamedTuple):
    events: Sequence[Event]


class Note(NamedTuple):
    """Something that was left out or filled in on purpose. The summary says how often."""

    text: str
    times: int = 1


class Problem(NamedTuple):
    """Something that could not be imported."""

    cause: str
    place: Place = None


Record = Item | Folder | Unpublished | Events | Merge | Block | Deletion | Refusal | Note | Problem


class BadFileError(Exception):
    """The rest of a file cannot be read."""

    def __init__(self, cause: str, place: Place = None) -> None:
        super().__init__(cause)
        self.problem = Problem(cause, place)


class UnknownFormatError(BadFileError):
    """A file holds neither items nor events. That is no fault in a file that merely lies in an imported folder."""


def cause_of(error: ValueError) -> str:
    """One line that names each bad field and what is wrong with it."""
    if not isinstance(error, ValidationError):
        return str(error)
    faults = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
    )
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults)
