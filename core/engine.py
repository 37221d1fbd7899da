"""The engine's face: changes go in, in log order, and rankings come out."""

from collections.abc import Iterable, Sequence
from typing import get_args
from zlib import crc32

import numpy as np

from core import related
from core.arrays.state import State
from core.changes import Block, Deletion, Entry, Event, Post, key
from core.feed.context import UserContext
from core.feed.recommender import Recommender
from core.feed.signals import PANEL as FEED_PANEL
from core.models.all import Models
from core.queries import (
    ItemMethod,
    ItemQuery,
    Recommendation,
    ScoredTag,
    ScoredUser,
    Suggestion,
    TagCount,
    TagMethod,
    TagQuery,
    Task,
    Topic,
    UnknownError,
)
from core.ranking.ranker import Ranker
from core.site.items import DELETED, HIDDEN, read
from core.site.names import NONE
from core.tagging.draft import Draft
from core.tagging.signals import PANEL as TAG_PANEL
from core.tagging.tagger import Tagger
from core.text.markup import prose
from core.text.tags import fold

_MEANING = 3  # raise it when an array, a token or a feature comes to mean something else under the same name
_UPDATED_AT_ONCE = 4


class Engine(State):
    """A snapshot plus the log since. One thread at a time may use it."""

    def __init__(self) -> None:
        self.models = Models()
        self.tagger = Tagger()
        self.recommender = Recommender()
        self.position = 0
        self.trained_interactions = 0  # interactions numbered from here on came after its training

    def apply(self, entries: Iterable[Entry]) -> None:
        """Visibility and counts follow at once; the topic model follows with `update`."""
        self.models.site.apply(entries)

    @property
    def backlog(self) -> int:
        return len(self.models.site.touched)

    def update(self) -> None:
        """Work off a few milliseconds of the backlog."""
        self.models.update(_UPDATED_AT_ONCE, self.position)

    def ranker(self, task: Task) -> Ranker:
        return {"tags": self.tagger.texts, "bookmarks": self.tagger.bookmarks, "items": self.recommender.ranker}[task]

    def stamp(self, user: str) -> tuple[int, int]:
        """The log positions of the user's last change and the catalogue's: a list is good while both stand."""
        site = self.models.site
        return site.users.changed.item(site.users.ids.number(user)), site.changed

    def suggest(self, query: TagQuery) -> list[Suggestion]:
        return self.tagger.suggest(self.draft(query), query)

    def recommend(self, query: ItemQuery) -> list[Recommendation]:
        return self.recommender.recommend(self.reader(query.user), query)

    def reader(self, user: str) -> UserContext:
        return UserContext(self.models, self.models.site.users.ids.number(user))

    def draft(self, query: TagQuery) -> Draft:
        site = self.models.site
        item = site.items.ids.number(query.item)
        if site.items.state[item] == DELETED:
            item = NONE
        if query.title or query.body or query.item is None:
            text, quotable = read(query.title, prose(query.body)), True
        elif site.items.visible[item] or site.items.state[item] == HIDDEN:
            text, quotable = site.items.text(item), site.items.visible.item(item)
        else:
            raise UnknownError(f"There is no item {query.item!r}.")
        chosen = site.tags.numbers(query.tags)
        return Draft(self.models, text, site.users.ids.number(query.user), item, chosen, quotable)

    def similar_items(self, item: str, n: int) -> list[Recommendation]:
        return related.similar_items(self.models, self._visible(item), n)

    def similar_users(self, user: str, n: int) -> list[ScoredUser]:
        ids = self.models.site.users.ids
        if not ids[number := ids.number(user)]:
            raise UnknownError(f"There is no user {user!r}.")
        return related.similar_users(self.models, number, n)

    def similar_tags(self, tag: str, n: int) -> list[ScoredTag]:
        site = self.models.site
        if not site.tags.offered[number := site.tags.number(tag)]:
            raise UnknownError(f"There is no tag {tag!r}.")
        return related.similar_tags(site, number, n)

    def audience(self, item: str, n: int) -> list[ScoredUser]:
        return related.audience(self.models, self._visible(item), n)

    def topics(self, n: int, offset: int = 0) -> list[Topic]:
        return related.topics(self.models, n, offset)

    def tags(self, prefix: str, n: int, offset: int = 0) -> list[TagCount]:
        """The most used first."""
        tags = self.models.site.tags
        page = tags.starting_with(prefix)[offset : offset + n]
        return list(map(TagCount, tags.spell(page), tags.uses[page].tolist()))

    def blocked_tags(self) -> list[str]:
        tags = self.models.site.tags
        return sorted(tags.spell(np.flatnonzero(tags.blocked & (tags.into == np.arange(len(tags.into))))))

    def spell(self, spellings: Sequence[str]) -> list[str]:
        """Tags as the site knows them: merged, each once, and spelt the commonest way. Unknown ones stay as given."""
        tags = self.models.site.tags
        spelt: dict[int | str, str] = {}
        numbers = np.array([tags.number(spelling) for spelling in spellings], np.int64)
        for given, number, usual in zip(spellings, numbers.tolist(), tags.spell(numbers), strict=True):
            known = number != NONE and (tags.uses[number] or fold(usual) != fold(given))
            spelt.setdefault(number or fold(given), usual if known else given)
        return list(spelt.values())

    def tags_of(self, item: str) -> list[str]:
        """Everyone's tags on a visible item, the most given first."""
        site = self.models.site
        postings = site.counts.item_tags[site.items.ids.number(item)]
        tags = postings["id"][np.argsort(-postings["value"], kind="stable")].astype(np.int64)
        return site.tags.spell(tags[site.tags.offered[tags]])

    def _visible(self, item: str) -> int:
        items = self.models.site.items
        if not items.visible[number := items.ids.number(item)]:
            raise UnknownError(f"There is no visible item {item!r}.")
        return number


FORMAT = crc32(repr((_MEANING, TAG_PANEL.features, FEED_PANEL.features)).encode()) >> 1
"""Names the layout of `Engine.to_arrays`. A snapshot in another format is of no use, and is trained anew."""


def warm_up() -> None:
    """Compile the kernels that serving needs, or load them from the cache, by using each once."""
    engine = Engine()
    posts = [Post(f"p{i}", "Warm up", f"kernel number{i}", f"u{i % 2}", ["warm", f"t{i}"], i) for i in range(5)]
    events = [Event("u0", "like", "p1", at=9), Event("u0", "dismiss", "p3", at=9), Event("u2", "tag", "b", ["t1"], 9)]
    engine.apply(enumerate([*posts, *events, Deletion(key("p4")), Block(["t3"])]))
    while engine.backlog:
        engine.update()
    for tag_method in get_args(TagMethod):
        engine.suggest(TagQuery("Warm up", "kernel", "u0", tags=["t0"], prefix="w", method=tag_method, explain=True))
    engine.suggest(TagQuery(user="u0", item="b"))
    for item_method in get_args(ItemMethod):
        engine.recommend(ItemQuery("u0", method=item_method, explain=True))
    engine.recommend(ItemQuery("u2", tags=["warm"], exclude=["p0"], served=[0]))
    engine.similar_items("p0", 1), engine.similar_users("u0", 1), engine.audience("p0", 1), engine.topics(1)
