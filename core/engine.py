"""The engine's face: changes go in, in log order, and rankings come out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Self, get_args
from zlib import crc32

import numpy as np

from core.arrays.scores import distinct
from core.arrays.state import State, layout_of
from core.changes import Entry, Merge
from core.feed import signals as feed_signals
from core.feed import users
from core.feed.context import UserContext
from core.feed.recommend import recommend
from core.jit import Array
from core.models.all import Models
from core.models.topic_summaries import summarise_topics
from core.models.topics.model import UNTRAINED_TOPICS
from core.queries import (
    Details,
    ItemFilter,
    ItemQuery,
    MergePreview,
    Recommendation,
    RelatedQuery,
    ScoredTag,
    ScoredUser,
    Suggestion,
    TagCount,
    TagQuery,
    TagState,
    Task,
    Topic,
    UnknownError,
)
from core.ranking import listing
from core.ranking.filter import Filter
from core.ranking.pipeline import Pipeline
from core.related import signals as related_signals
from core.related.context import Content, ItemContext
from core.site import merging
from core.site.drafts import read_draft
from core.site.items import DELETED, HIDDEN, POSTED
from core.site.lookups import attribute_key
from core.site.names import NONE
from core.tagging import signals as tag_signals
from core.tagging.context import Draft
from core.tagging.similar import similar_tags
from core.tagging.suggest import Completion, suggest
from core.text.links import links
from core.text.markup import prose
from core.text.tags import fold
from core.text.words import library_versions

_MEANING = 7  # raise it when an array, a token or a feature comes to mean something else under the same name
_UPDATED_AT_ONCE = 4
_TAGS_AT_ONCE = 5_000


class LayoutError(KeyError):
    """A snapshot's arrays are not those of this release."""


class Pipelines(State):
    """One for each task. Tags have two, since what decides them differs where an item has no text."""

    def __init__(self) -> None:
        self.tags = Pipeline("tags", tag_signals.FOR_TEXTS)
        self.bookmarks = Pipeline("bookmarks", tag_signals.FOR_BOOKMARKS)
        self.items = Pipeline("items", feed_signals.SIGNALS)
        self.related = Pipeline("related", related_signals.SIGNALS)

    def __getitem__(self, task: Task) -> Pipeline[Any]:
        return getattr(self, task)


class Engine(State):
    """A snapshot plus the log since. One thread at a time may use it."""

    def __init__(self, topics: int = UNTRAINED_TOPICS) -> None:
        self.models = Models(topics)
        self.pipelines = Pipelines()
        self.position = 0
        self.mark = 0  # of the log at `position`: it tells this log from one that was restored
        self.trained_interactions = 0  # interactions numbered from here on came after its training

    def restore(self, arrays: Mapping[str, Array], prefix: str = "") -> Self:
        """Adopt a snapshot. Kernels check no bounds, so it is refused unless each array has the layout expected."""
        found = layout_of(arrays)
        topics = arrays.get("models.topics.counts.topics", np.array([UNTRAINED_TOPICS])).item()
        expected = layout_of(Engine(topics).to_arrays())
        if wrong := sorted(name for name in found | expected if found.get(name) != expected.get(name)):
            raise LayoutError(f"{wrong[0]} is {found.get(wrong[0])}, where {expected.get(wrong[0])} is expected")
        return super().restore(arrays, prefix)

    def apply(self, entries: Iterable[Entry]) -> None:
        """Visibility and counts follow at once; the topic model follows with `update`."""
        for _ in self.applying(entries):
            pass

    def applying(self, entries: Iterable[Entry]) -> Iterator[None]:
        """As `apply`, but it pauses within a change that reaches very far. Queries are safe in a pause."""
        return self.models.site.applying(entries)

    @property
    def backlog(self) -> int:
        return len(self.models.site.touched)

    def update(self) -> None:
        """Work off a few milliseconds of the backlog."""
        self.models.update(_UPDATED_AT_ONCE, self.position)

    def stamp(self, user: str | None) -> tuple[int, int, int]:
        """The log positions of the user's last event, of the last change to a post or a rule, and of the last tagging.

        A list is good while all stand. After a tagging alone, it is good if it is full and its items still `meet` its
        filter, though their details may have changed.
        """
        site = self.models.site
        return site.users.changed.item(site.users.ids.number(user)) if user else 0, site.changed, site.retagged

    def meet(self, items: Sequence[str], conditions: ItemFilter) -> bool:
        """Whether all are visible and meet the conditions."""
        site = self.models.site
        return all(map(Filter(site, conditions).allowed.item, map(site.items.ids.number, items)))

    def suggest(self, query: TagQuery) -> list[Suggestion]:
        draft = self.draft(query)
        return suggest(self.pipelines["tags" if draft.has_text else "bookmarks"], draft, query)

    def recommend(self, query: ItemQuery) -> list[Recommendation]:
        return listing.describe(self.models.site, recommend(self.pipelines.items, self.user_context(query), query))

    def related(self, query: RelatedQuery) -> list[Recommendation]:
        ranking = self.pipelines.related.rank(self.item_context(query), query.n, query.min_score, query.explain)
        return listing.describe(self.models.site, ranking)

    def details(self, item: str) -> Details:
        return listing.details(self.models.site, self._visible(item))

    def items_at(self, urls: Sequence[str], conditions: ItemFilter) -> list[list[str]]:
        """For each URL, the items there that meet the conditions, the best match first."""
        site, home = self.models.site, next(iter(conditions.origins), "")
        allowed = Filter(site, conditions)
        return [site.items.ids.strings.get_all(allowed.at(url, home)) for url in urls]

    def count(self, conditions: ItemFilter) -> int:
        """How many visible items meet them."""
        return int(np.count_nonzero(Filter(self.models.site, conditions).allowed))

    def has_post(self, item: str) -> bool:
        """Whether it has been posted, hidden or not, and not deleted since."""
        items = self.models.site.items
        return items.state.item(items.ids.number(item)) in (POSTED, HIDDEN)

    def unknown_attribute(self, conditions: ItemFilter) -> str | None:
        """The first that they name and that no item has, hidden or not. It is most likely mistyped."""
        site = self.models.site
        attributes = site.lookups.attributes
        for name, _ in (*conditions.where, *conditions.where_not):
            if not len(attributes[wanted := attribute_key(name)]):
                _, hidden = attributes.keys.gather(np.flatnonzero(site.items.state == HIDDEN))
                if wanted not in hidden:
                    return name
        return None

    def draft(self, query: TagQuery) -> Draft:
        site = self.models.site
        item = site.items.ids.number(query.item)
        if site.items.state[item] == DELETED:
            item = NONE
        if query.title or query.body or query.item is None:
            title, body, quotable = query.title, prose(query.body), True
        elif site.items.visible[item] or site.items.state[item] == HIDDEN:
            title, body = site.items.titles.get(item), site.items.bodies.get(item)
            quotable = site.items.visible.item(item)
        else:
            raise UnknownError(f"There is no item {query.item!r}.")
        text = read_draft(site, title, body, query.language or (site.items.declared_language(item) if item else None))
        facts = self.models, text, site.users.ids.number(query.user), item, site.tags.numbers(query.tags), quotable
        if not query.prefix.strip():
            return Draft(*facts)
        completion = Completion(*facts)
        completion.prefix = query.prefix
        return completion

    def user_context(self, query: ItemQuery) -> UserContext:
        user = self.models.site.users.ids.number(query.user)
        return UserContext(self.models, user, query.filter, self._viewed(query.viewed))

    def item_context(self, query: RelatedQuery) -> ItemContext:
        site = self.models.site
        if query.item is None:
            keys = np.array([link.key for link in links(query.body, None)], np.int64)
            text = read_draft(site, query.title, prose(query.body))
            item, content = NONE, Content.of_text(site, text, site.tags.numbers(query.tags), keys)
        else:
            item = self._visible(query.item)
            content = Content.of_item(site, item)
        return ItemContext(self.models, item, content, query.filter, self._viewed(query.viewed))

    def similar_users(self, user: str, n: int) -> list[ScoredUser]:
        ids = self.models.site.users.ids
        if not ids[number := ids.number(user)]:
            raise UnknownError(f"There is no user {user!r}.")
        return users.similar_users(self.models, number, n)

    def similar_tags(self, tag: str, n: int) -> list[ScoredTag]:
        site = self.models.site
        if not site.tags.offered[number := site.tags.number(tag)]:
            raise UnknownError(f"There is no tag {tag!r}.")
        return similar_tags(site, number, n)

    def audience(self, item: str, n: int) -> list[ScoredUser]:
        return users.audience(self.models, self._visible(item), n)

    def topics(self, n: int, offset: int = 0) -> list[Topic]:
        return summarise_topics(self.models, n, offset)

    def tags(self, prefix: str, n: int, offset: int = 0, part: str = "") -> list[TagCount]:
        """The most used first. `part` may be anywhere in the name."""
        tags = self.models.site.tags
        return tags.counted(tags.starting_with(prefix, part)[offset : offset + n])

    def every_tag(self) -> Iterator[list[TagCount]]:
        """The most used first, in pieces that each take a few milliseconds."""
        tags = self.models.site.tags
        ranked = tags.starting_with("")
        return (tags.counted(ranked[start:][:_TAGS_AT_ONCE]) for start in range(0, len(ranked), _TAGS_AT_ONCE))

    def look_up(self, tag: str) -> TagState:
        return merging.look_up(self.models.site, tag)

    def preview(self, merge: Merge) -> MergePreview:
        return merging.preview(self.models.site, merge)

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
        """Everyone's tags on a bookmark, the most given first."""
        site = self.models.site
        return site.tags_given(site.items.ids.number(item))

    def bookmarks_tagged(self, tags: Sequence[str]) -> set[int]:
        """The keys of the bookmarks that have any of the tags."""
        site = self.models.site
        items = site.counts.taggings.gather(site.tags.numbers(tags))[1]["id"]
        return set(site.items.ids.index.keys[items[site.items.own_event[items] == 0]].tolist())

    def _viewed(self, ids: Sequence[str]) -> Array:
        """The visible ones, each in the place of its latest view."""
        items = self.models.site.items
        numbers = np.array([items.ids.number(item) for item in reversed(ids)], np.int64)
        return distinct(numbers[items.visible[numbers]])[::-1].copy() if ids else numbers

    def _visible(self, item: str) -> int:
        items = self.models.site.items
        if not items.visible[number := items.ids.number(item)]:
            raise UnknownError(f"There is no visible item {item!r}.")
        return number


@cache
def snapshot_format() -> int:
    """Names the layout of `Engine.to_arrays`. A snapshot in another format is of no use, and is trained anew."""
    engine = Engine()
    features = [engine.pipelines[task].feature_names for task in get_args(Task)]
    layout = sorted(layout_of(engine.to_arrays()).items())
    return crc32(repr((_MEANING, library_versions(), features, layout)).encode()) >> 1
