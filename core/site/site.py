"""Applying changes to what is known of a site."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from core.arrays.scores import NO_IDS, distinct
from core.arrays.state import State, Table
from core.arrays.timelines import Timelines
from core.changes import Block, Deletion, Entry, Erasure, Event, Merge, Post, Rule, Undo
from core.jit import Array
from core.rules import bookmark_dates
from core.site.calendar import Calendar
from core.site.counts import Counts
from core.site.interactions import KINDS, POST, TAG, UNTAG, VIEW, VOID, Interactions, Summary
from core.site.items import DELETED, HIDDEN, LONGEST_TITLE, MENTIONED, POSTED, Items
from core.site.link_graph import Graph
from core.site.lookups import Lookups, NewKeys
from core.site.memo import Memo
from core.site.names import NONE, Names
from core.site.tag_names import NameIndex
from core.site.tags import Tags
from core.site.words import Words
from core.text.languages import LANGUAGES
from core.text.words import spelling

_EVENTS_AT_ONCE, _POSTS_AT_ONCE = 50_000, 2_000
_FREE_NAMES, _NAMES_PER_TEXT = 1000, 100
_SPELLERS = 200  # a word's newest postings, among which one lends its spelling
_RECOUNTED_AT_ONCE = 20_000  # interactions and their taggings


class Users(Table):
    COLUMNS: ClassVar = {"changed": np.int64}
    changed: Array  # the log position of their last event

    def __init__(self) -> None:
        super().__init__()
        self.ids = Names()
        self.grow(1)


class Site(State):
    """Facts are stored first; `settle` then brings the counts in line with them."""

    def __init__(self) -> None:
        self.items = Items()
        self.users = Users()
        self.tags = Tags()
        self.words = Words()
        self.lookups = Lookups()
        self.interactions = Interactions()
        self.counts = Counts()
        self.catalogue = Timelines()  # one row: the visible items, by birth
        self.changed = 0  # the log position of the last change to a post or a rule
        self.retagged = 0  # and that of the last event that changed an item's tags, or published a bookmark
        self._touched: dict[int, None] = {}
        self._post_memo, self._tag_memo = Memo(), Memo()
        self._stale: list[Array] = []  # interactions that wait to be recounted, a step's worth in each

    @property
    def touched(self) -> dict[int, None]:
        """Items whose words, tags or taggers changed. The topic model takes them out as it catches up."""
        return self._touched

    @property
    def post_memo(self) -> Memo:
        """For what follows from the visible items, their texts, dates and links."""
        return self._post_memo

    @property
    def tag_memo(self) -> Memo:
        """For what follows from their tags as well."""
        return self._tag_memo

    @property
    def calendar(self) -> Calendar:
        return self.catalogue[0], self.items.born, self._post_memo.table("places", self.items.size, dtype=np.int32)

    @property
    def link_graph(self) -> Graph:
        """A link that a tenth of the posts have, and at least 30, belongs to their template."""
        return self.lookups.addresses.arrays, self.lookups.links.arrays, max(30, len(self.catalogue[0]) // 10)

    def applying(self, entries: Iterable[Entry]) -> Iterator[None]:
        """Apply changes, and pause between the steps of one that reaches many interactions."""
        posts: dict[str, Post] = {}
        events: list[Event] = []
        position = 0
        for position, change in entries:
            if isinstance(change, Event):
                events.append(change)
            elif isinstance(change, Post):
                posts[change.id] = change
            else:
                yield from self._write(posts, events, position)
                yield from self._rule(change)
                self.changed = position
            if len(events) >= _EVENTS_AT_ONCE or len(posts) >= _POSTS_AT_ONCE:
                yield from self._write(posts, events, position)
        yield from self._write(posts, events, position)

    def settle(self, interactions: Array, items: Array = NO_IDS) -> None:
        """Recount interactions and items whose facts changed."""
        self._recount(interactions, items)
        for _ in self._recount_stale():
            pass

    def _recount_stale(self) -> Iterator[None]:
        while self._stale:
            self._recount(self._stale.pop())
            yield

    def _mark_stale(self, interactions: Array) -> None:
        if len(interactions := np.unique(interactions)):
            steps = np.cumsum(1 + self.interactions.taggings.sizes(interactions)) // _RECOUNTED_AT_ONCE
            self._stale += np.split(interactions, np.flatnonzero(np.diff(steps)) + 1)

    def _recount(self, interactions: Array, items: Array = NO_IDS) -> bool:
        """Returns whether any item came into view or left it, or has other tags. Its other interactions go stale."""
        interactions = np.unique(interactions)
        summary = self.interactions.summarise(interactions, self.tags)
        owners = self.interactions.item[interactions]
        np.add.at(
            self.items.taggers,
            owners,
            summary.ever_tagged.astype(np.int32) - self.interactions.ever_tagged[interactions],
        )
        self.interactions.ever_tagged[interactions] = summary.ever_tagged
        items = np.concatenate((items, owners))
        flipped = np.unique(items[self.items.due(items) != self.items.visible[items]])
        if len(flipped):
            leaving = self.items.visible[flipped]
            self._list(flipped[leaving], -1)
            self._list(flipped[~leaving], 1)
            self._mark_stale(np.setdiff1d(self.interactions.of_item.members(flipped), interactions))
        retagged = self.counts.replace(
            interactions, self._as_counted(interactions, summary), self.interactions, self.tags
        )
        if retagged:
            self._tag_memo.clear()
        self._touched |= dict.fromkeys(self.interactions.item[interactions[summary.kind != VIEW]].tolist())
        return bool(len(flipped) or retagged)

    def tags_on(self, item: int) -> list[str]:
        """A post's own tags, in its order; for a bookmark, those given."""
        if not (own_event := self.items.own_event[item]):
            return self.tags_given(item)
        spellings = self.interactions.events.spellings[own_event]
        return self.tags.spell(distinct(self.tags.into[self.tags.spellings.tag[spellings]].astype(np.int64)))

    def tags_given(self, item: int) -> list[str]:
        """Everyone's tags on a visible item, the most given first. None is blocked."""
        given = self.counts.item_tags[item]
        tags = given["id"][np.argsort(-given["value"], kind="stable")].astype(np.int64)
        return self.tags.spell(tags[self.tags.offered[tags]])

    def tag_names(self, language: str) -> NameIndex:
        """The tags' names, stemmed for a text in that language.

        A few texts are not worth stemming very many names for. They get those of the site's commonest language, which
        match wherever the two stemmers agree.
        """
        if self.tags.size > _FREE_NAMES + _NAMES_PER_TEXT * self.words.texts_in.item(LANGUAGES.index(language)):
            language = self.words.usual_languages()[0]
        return self.tags.name_index(language)

    def spell_word(self, word: int) -> str:
        """Words are kept as hashes, so a visible item lends its spelling. Some such item must have the word."""
        words, postings = self.words, self.words.postings[word][-_SPELLERS:]
        item = postings["id"].item(postings["value"].argmax())
        text = self.items.titles.get(item)[:LONGEST_TITLE], self.items.bodies.get(item), LANGUAGES[words.language[item]]
        return spelling(*text, words.runs[item][words.bags[item]["id"] == word].item(), words.index.keys.item(word))

    def pack(self) -> None:
        """Drop the waste of a bulk load, before a snapshot."""
        counts = self.counts
        for rows in (counts.history, counts.audience, counts.taggings, counts.item_tags, counts.user_tags):
            rows.pack(slack=0.125)
        self.words.postings.pack(slack=0.125)

    def _write(self, posts: dict[str, Post], events: list[Event], position: int) -> Iterator[None]:
        """Apply and empty a run of posts and events, among which order is of no account."""
        if not posts and not events:
            return
        own = [Event(post.author, "tag", post.id, post.tags, post.at) for post in posts.values()]  # type: ignore[arg-type]
        authors, kinds, ids, tags, times = zip(*own, *events, strict=True)
        users, items = self.users.ids.add(authors), self.items.ids.add(ids)
        self.users.grow(len(self.users.ids))
        self.items.grow(len(self.items.ids))
        self.users.changed[users] = position
        codes = [POST] * len(own) + [KINDS[kind] for kind in kinds[len(own) :]]
        spellings = self.tags.use([tag for some in tags for tag in some])
        at = np.array(times, float)
        numbers = self.interactions.record(users, items, codes, at, [len(some) for some in tags], spellings)
        interactions, posted = self.interactions.events.interaction[numbers], items[: len(own)]
        if posts:
            interactions = np.concatenate(
                (interactions, self._replace(posted, list(posts.values()), numbers[: len(own)]))
            )
        tagged = np.equal(codes, TAG) & (self.items.state[items] == MENTIONED)
        if tagged.any():
            self._date_bookmarks(items[tagged], at[tagged])
        if self._recount(interactions, posted):
            self.retagged = position
        if posts:
            self.changed = position
        for language in self.words.usual_languages():  # new names are indexed now, so that no query waits for many
            self.tag_names(language)
        posts.clear()
        events.clear()
        yield from self._recount_stale()

    def _replace(self, items: Array, posts: Sequence[Post], own_events: Array) -> Array:
        """Put posts in place of what the items were. Returns the interactions that must be recounted for it."""
        table, events = self.items, self.interactions.events
        born = events.at[own_events]
        texts, reworded = table.describe(items, posts)
        keys = NewKeys(posts)
        shown = items[
            table.visible[items] & (reworded | self.lookups.differ(items, keys) | (born != table.born[items]))
        ]
        self._list(shown, -1)
        self.words.store(items, texts)
        self.lookups.store(items, keys)
        former = table.own_event[items]
        events.kind[former] = VOID
        table.own_event[items] = own_events
        table.author[items] = self.interactions.user[events.interaction[own_events]]
        table.state[items] = [HIDDEN if post.hidden else POSTED for post in posts]
        table.born[items] = born
        self._list(shown, 1)
        return events.interaction[former[former != 0]]

    def _rule(self, change: Deletion | Erasure | Rule | Undo) -> Iterator[None]:
        match change:
            case Deletion(item_key):
                item = self.items.ids.forget(item_key)
                self.items.grow(len(self.items.ids))
                self._replace(item, [Post("")], np.zeros(1, np.int64))
                self.items.state[item] = DELETED
                yield from self._void(self.interactions.of_item.members(item))
                self._recount(NO_IDS, item)
            case Erasure(user_key):
                user = self.users.ids.forget(user_key)
                self.users.grow(len(self.users.ids))
                theirs = self.interactions.of_user.members(user)
                tagged = self.interactions.item[theirs[self.interactions.ever_tagged[theirs]]]
                yield from self._void(theirs)
                yield from self._redate_bookmarks(tagged)
            case Merge() | Block():
                self._remap(self.tags.follow(change))
            case Undo(rules):
                self._remap(self.tags.follow_only(rules))
        yield from self._recount_stale()

    def _remap(self, tags: Array) -> None:
        """Mark all that may count differently, now that some of what meant these tags means others."""
        if len(tags):
            _, taggings = self.counts.taggings.gather(tags)
            events, searches = self.interactions.events, self.interactions.of_item.members(np.array([NONE]))
            self._mark_stale(np.concatenate((taggings["order"], searches, events.interaction[events.kind == UNTAG])))

    def _void(self, interactions: Array) -> Iterator[None]:
        self.interactions.void(interactions)
        self._mark_stale(interactions)
        return self._recount_stale()

    def _list(self, items: Array, sign: int) -> None:
        """Bring items into view, or with a `sign` of -1 take them out of it."""
        if len(items):
            born = self.items.born[items]
            self.items.visible[items] = sign > 0
            self.catalogue.add(np.zeros_like(items), items, np.full(len(items), sign), born)
            self.words.count(items, born, sign)
            self.lookups.count(items, born, sign)
            self._touched |= dict.fromkeys(items.tolist())
            self._post_memo.clear()
            self._tag_memo.clear()

    def _date_bookmarks(self, items: Array, times: Array) -> None:
        """Take in new taggings of items that were never posted."""
        dated = items[self.items.taggers[items] > 0]
        self._set_dates(np.concatenate((items, dated)), np.concatenate((times, self.items.born[dated])))

    def _redate_bookmarks(self, items: Array) -> Iterator[None]:
        """Date anew those that are bookmarks, after they have lost taggings."""
        events = self.interactions.events
        items = items[(self.items.state[items] == MENTIONED) & (self.items.taggers[items] > 0)]
        for start in range(0, len(items), _POSTS_AT_ONCE):
            found = events.of_interaction.members(self.interactions.of_item.members(items[start:][:_POSTS_AT_ONCE]))
            taggings = found[events.kind[found] == TAG]
            self._set_dates(self.interactions.item[events.interaction[taggings]], events.at[taggings])
            yield

    def _set_dates(self, tagged: Array, times: Array) -> None:
        dates = bookmark_dates(zip(tagged.tolist(), times.tolist(), strict=True))
        items, born = np.fromiter(dates, np.int64), np.fromiter(dates.values(), float)
        moved = items[self.items.visible[items] & (born != self.items.born[items])]
        self._list(moved, -1)
        self.items.born[items] = born
        self._list(moved, 1)

    def _as_counted(self, interactions: Array, summary: Summary) -> Summary:
        items = self.interactions.item[interactions]
        shown = self.items.visible[items] | (items == NONE)
        kind, at, ever_tagged, counts, taggings = summary
        return Summary(kind * shown, at, ever_tagged, counts * shown, taggings[np.repeat(shown, counts)])
