"""What an engine is asked, and what it answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from core.changes import Attributes, key

TagMethod = Literal["blend", "tsm", "tsm-personal", "fusion-direct", "fusion-cut"]
ItemMethod = Literal["blend", "mcts", "tsm"]
Task = Literal["tags", "bookmarks", "items", "related"]
"""Tags for a text; tags for an item with no text; items for a user; items for an item."""

FINGERPRINT = 0xFFFFFFFF
MAX_TOPICS = 1_024


class UnknownError(LookupError):
    """A query is about an item, user or tag that the engine cannot serve. The message names it."""


def fingerprint(item: str) -> int:
    """32 bits of an item's key: how a page cursor remembers what it has served."""
    return key(item) & FINGERPRINT


class TagQuery(NamedTuple):
    title: str = ""
    body: str = ""
    user: str | None = None
    item: str | None = None
    tags: Sequence[str] = ()
    prefix: str = ""
    n: int = 5
    min_score: float = 0.0
    method: TagMethod = "blend"
    explain: bool = False
    language: str | None = None  # a BCP 47 tag


class ItemFilter(NamedTuple):
    """What every item of a list must satisfy. A field's values are alternatives, and an empty field asks nothing."""

    tags: Sequence[str] = ()
    exclude_tags: Sequence[str] = ()
    authors: Sequence[str] = ()
    exclude_authors: Sequence[str] = ()
    languages: Sequence[str] = ()  # "*" is any
    since: float | None = None
    until: float | None = None
    where: Sequence[tuple[str, str]] = ()  # attributes' names and values: each name must have one of its values
    where_not: Sequence[tuple[str, str]] = ()
    exclude: Sequence[str] = ()  # ids
    served: Sequence[int] = ()  # fingerprints of the items on earlier pages
    origins: Sequence[str] = ()  # the item's URL is on one, under either scheme; a relative URL is on the first


class ItemQuery(NamedTuple):
    user: str
    n: int = 10
    filter: ItemFilter = ItemFilter()
    viewed: Sequence[str] = ()  # ids, the latest last
    min_score: float = 0.0
    method: ItemMethod = "blend"
    explain: bool = False


class RelatedQuery(NamedTuple):
    """About a stored item, or with no `item` about a draft."""

    item: str | None = None
    n: int = 10
    filter: ItemFilter = ItemFilter()
    viewed: Sequence[str] = ()
    min_score: float = 0.0
    explain: bool = False
    title: str = ""
    body: str = ""
    tags: Sequence[str] = ()


class Suggestion(NamedTuple):
    tag: str
    score: float
    new: bool
    reasons: Sequence[str]


class Recommendation(NamedTuple):
    id: str
    title: str
    url: str | None
    score: float
    reasons: Sequence[str]


class Details(NamedTuple):
    author: str | None
    at: float
    tags: Sequence[str]
    language: str | None
    attributes: Attributes


class ScoredUser(NamedTuple):
    id: str
    score: float


class ScoredTag(NamedTuple):
    tag: str
    score: float


class TagCount(NamedTuple):
    tag: str
    uses: int


class TagState(NamedTuple):
    """`count` and `blocked` are those of the tag that it means."""

    tag: str
    count: int  # type: ignore[assignment]  # it hides the tuple's method
    known: bool
    blocked: bool
    merged_into: str | None


class MergePreview(NamedTuple):
    posts: int  # visible items whose tags it changes
    sources: list[TagState]
    target: TagState  # as it is now
    result: TagState  # as it will be
    hides: list[str]  # tags that come to be blocked
    unblocks: list[str]


class Topic(NamedTuple):
    id: int
    share: float
    words: list[str]
    tags: list[str]
    users: list[str]
