"""All that is stored about a user, a page at a time. No transaction stays open while a client reads a page."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, select

from app.schemas import MAX_TITLE
from app.store.items import Item
from app.store.keys import among_keys, these
from app.store.tables import events, items, unpack, users
from app.store.view import View
from core.changes import Event, key

_PAGE_CHARACTERS = 2**21
_POST_LENGTH = func.length(items.c.body) + func.length(items.c.tags) + func.length(items.c.attributes)
_EVENTS = (
    select(*events.c["digest", "kind", "item_id", "tags", "at"], items.c.title, items.c.hidden | items.c.held)
    .outerjoin(items, items.c.key == events.c.item_key)
    .where(events.c.user_key == bindparam("user"), among_keys(events.c.digest))
)

Page = Sequence[int]


class Profile(NamedTuple):
    """The keys of a user's posts and the digests of their events, newest first."""

    posts: list[Page]
    events: list[Page]


class PastEvent(NamedTuple):
    event: Event
    title: str | None
    hidden: bool
    """Whether the item is hidden or held."""


def find_profile(view: View, user: str, n: int | None = None) -> Profile | None:
    """With `n`, only so many posts and so many events."""
    if not view.connection.execute(select(users.c.key).where(users.c.key == key(user))).first():
        return None
    posts = select(items.c.key, _POST_LENGTH).where(items.c.author_key == key(user))
    posts = posts.order_by(items.c.created_at.desc(), items.c.key)
    history = select(events.c.digest, func.length(events.c.tags)).where(events.c.user_key == key(user))
    history = history.order_by(events.c.at.desc(), events.c.position.desc(), events.c.ordinal.desc())
    return Profile(_pages(view.stream(posts.limit(n))), _pages(view.stream(history.limit(n))))


def read_posts(view: View, user: str, page: Page) -> list[Item]:
    """Those that are still the user's."""
    found = {key(item.post.id): item for item in view.items_under(page) if item.post.author == user}
    return [found[each] for each in page if each in found]


def read_events(view: View, user: str, page: Page) -> list[PastEvent]:
    """Those that are still there."""
    rows: Any = view.connection.execute(_EVENTS, {"user": key(user), **these(page)})
    found = {
        digest: PastEvent(Event(user, kind, item, unpack(tags), at), title or None, bool(hidden))
        for digest, kind, item, tags, at, title, hidden in rows
    }
    return [found[each] for each in page if each in found]


def _pages(sized: Iterable[tuple[int, int]]) -> list[Page]:
    """Cuts keys, each with the length of its text, into pages. Every row is also allowed room for a title."""
    pages: list[Any] = []
    room = 0
    for row_key, characters in sized:
        if room <= 0:
            pages.append(array("q"))
            room = _PAGE_CHARACTERS
        pages[-1].append(row_key)
        room -= characters + MAX_TITLE
    return pages
