"""What a user can settle that their files leave open."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

DateStyle = Literal["day-first", "month-first", "year-first", "spreadsheet", "unix"]
PlainKind = Literal["view", "like", "dismiss"]


class Options(NamedTuple):
    columns: Mapping[str, str] = MappingProxyType({})
    """For a field, the name that the files give it. An empty name leaves the field unread."""
    dates: DateStyle | None = None
    kind: PlainKind = "view"
    """The kind of an event that has no kind, tags or rating."""
    categories: bool = False
    """Whether categories count as tags."""
    drafts: bool = False
    """Whether the posts are read only for their words. One that is stored needs a title to be listed by."""
