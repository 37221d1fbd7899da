"""What an engine is asked, and what it answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from core.changes import key

TagMethod = Literal["blend", "tsm", "tsm-personal", "fusion-direct", "fusion-cut"]
ItemMethod = Literal["blend", "mcts", "tsm"]
Task = Literal["tags", "bookmarks", "items"]  # tags for a text; tags for an item with no text; items for a user

FINGERPRINT = 0xFFFFFFFF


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


class ItemQuery(NamedTuple):
    user: str
    n: int = 10
    tags: Sequence[str] = ()
    exclude: Sequence[str] = ()
    served: Sequence[int] = ()  # fingerprints of the items on earlier pages
    method: ItemMethod = "blend"
    explain: bool = False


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


class ScoredUser(NamedTuple):
    id: str
    score: float


class ScoredTag(NamedTuple):
    tag: str
    score: float


class TagCount(NamedTuple):
    tag: str
    uses: int


class Topic(NamedTuple):
    id: int
    share: float
    words: list[str]
    tags: list[str]
    users: list[str]
