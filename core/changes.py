"""What can happen on a site. An engine learns of the world through these records alone.

Times are Unix seconds. Tags are tidied spellings, none of them blank.
"""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Literal, NamedTuple

EventKind = Literal["tag", "untag", "view", "like", "dismiss", "search"]
Attributes = Mapping[str, str | Sequence[str]]


def key(name: str) -> int:
    """A signed 64-bit stand-in for an id: short enough to index, and safe to keep once the id is erased."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little", signed=True)


class Post(NamedTuple):
    """An item, created or replaced. It revives a deleted id."""

    id: str
    title: str = ""
    body: str = ""
    author: str | None = None
    tags: Sequence[str] = ()
    at: float = 0.0
    url: str | None = None
    hidden: bool = False
    language: str | None = None  # a BCP 47 tag
    attributes: Attributes = {}  # noqa: RUF012 (a tuple's default, which nothing changes)


class Event(NamedTuple):
    """Something that a user did. Only a search has no item.

    An `untag` takes back the user's earlier `tag` events on the item. A post's own tags change only with the post.
    """

    user: str
    kind: EventKind
    item: str | None
    tags: Sequence[str] = ()
    at: float = 0.0


class Deletion(NamedTuple):
    """An item goes, with every event on it so far. Later events publish nothing until it is posted again."""

    item_key: int


class Erasure(NamedTuple):
    """A user goes, with all their events so far. Each of their posts gets a `Deletion` of its own."""

    user_key: int


class Merge(NamedTuple):
    """From now on, and in all that came before, `tags` mean `into`."""

    tags: Sequence[str]
    into: str
    respell: bool = False  # `into` becomes its tag's spelling, where otherwise it only wins a tie
    blocked: bool | None = None  # whether the merged tag is blocked; with None, it stays as `into` is


class Block(NamedTuple):
    """Tags are withheld from suggestions, reasons and listings, or allowed again. A post keeps its own."""

    tags: Sequence[str]
    blocked: bool = True


Rule = Merge | Block


class Undo(NamedTuple):
    """A merge is taken back. All is as if these rules, oldest first, were the only ones so far."""

    rules: Sequence[Rule]


Change = Post | Event | Deletion | Erasure | Rule | Undo

Entry = tuple[int, Change]
"""A change after its position in the log. The changes of one transaction share a position."""
