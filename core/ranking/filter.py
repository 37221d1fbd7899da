"""Which items a list may hold."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, id_table, position
from core.jit import Array, kernel, leaf, unsigned
from core.queries import FINGERPRINT, ItemFilter
from core.site.lookups import attribute_key, host_keys
from core.site.names import NONE
from core.site.similarity import search_tags, search_words
from core.site.site import Site
from core.text.links import address, host_of, page_key

FEW = 250
"""With no more items than this to choose from, all are scored: searching would cost more than it saves."""

_NEARLY_ALL = 0.99  # a filter that leaves this share of the items counts as none
_FILTERED_BREADTH = 2  # a filter takes away the obvious answers, so a search under one goes further
_SPARE = 40  # candidates beyond the length of the list
_ANY = ItemFilter()
_NAMESAKES = 20  # items with one path that are looked at


class Filter:
    """A mask over the items' numbers, so that a search can test an item in one step."""

    def __init__(self, site: Site, conditions: ItemFilter, breadth: int = 1) -> None:
        self.site = site
        self.allowed = site.items.visible.copy()
        self.breadth = breadth
        """How many times as many candidates as usual a retriever should find."""
        if conditions != _ANY:
            self._apply(conditions)
            if np.count_nonzero(self.allowed) < _NEARLY_ALL * len(site.catalogue[0]):
                self.breadth += _FILTERED_BREADTH

    def exclude(self, items: Array) -> None:
        _mark(self.allowed, items, False)

    def keep(self, items: Array) -> Array:
        return items[self.allowed[items]]

    def keep_languages(self, ranges: Sequence[str]) -> None:
        """By RFC 4647's basic filtering, in which `de` matches `de-AT`. An item with no language matches any."""
        items, starts = self.site.items, tuple(f"{one.lower()}-" for one in ranges)
        if "*" not in ranges and len(items.languages) > 1:
            tags = items.languages.strings.get_all(np.arange(len(items.languages)))
            self.allowed &= np.array([not tag or f"{tag.lower()}-".startswith(starts) for tag in tags]).take(
                items.language
            )

    def search_words(self, profile: SparseScores, n: int, budget: int) -> Array:
        return search_words(self.site, profile, self.allowed, self.breadth * n, int(self.breadth**0.5 * budget))

    def search_tags(self, profile: SparseScores, n: int, budget: int) -> Array:
        return search_tags(self.site, profile, self.allowed, self.breadth * n, int(self.breadth**0.5 * budget))

    def newest(self, n: int) -> Array:
        return first_allowed(self.site.catalogue[0]["id"][::-1], self.allowed, n)

    def at(self, url: str, home: str) -> Array:
        """The allowed items at a URL, the newest first, and then those at the same with or without `www.`.

        A relative URL, this one or an item's, is on the origin `home`.
        """
        page, host, home_host = address(url), host_of(url), host_of(home)
        if page is None or host is None:
            return NO_IDS
        items = first_allowed(self.site.lookups.addresses[page_key(page.page)][::-1], self.allowed, _NAMESAKES)
        hosts = [host_of(each) or home_host for each in self.site.items.urls.get_all(items)]
        asked = host or home_host or ""
        twin = asked.removeprefix("www.") if asked.startswith("www.") else f"www.{asked}"
        return items[[place for wanted in (asked, twin) for place, each in enumerate(hosts) if each == wanted]]

    def fill(self, items: Array, n: int) -> Array:
        """Distinct allowed `items`, and then the newest others, until there are `n` or no more are allowed."""
        return items if len(items) >= n else first_allowed(np.concatenate((items, self.newest(n))), self.allowed, n)

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        """As `Context.select`."""
        if np.count_nonzero(self.allowed) <= max(FEW, n + _SPARE):
            items = np.flatnonzero(self.allowed)[::-1]
            return items[np.argsort(-self.site.items.born[items], kind="stable")]  # of equal scores, the newest wins
        found = np.concatenate(list(retrieved))
        return self.fill(first_allowed(found, self.allowed, len(found)), n + _SPARE)

    def _apply(self, conditions: ItemFilter) -> None:
        site, items = self.site, self.site.items
        taggings, attributes = site.counts.taggings, site.lookups.attributes
        if conditions.tags:
            self._keep_only(taggings[tag]["id"] for tag in site.tags.numbers(conditions.tags).tolist())
        for tag in conditions.exclude_tags:
            self.exclude(taggings[site.tags.number(tag)]["id"])
        if conditions.authors:
            self._keep_only(map(self._written_by, conditions.authors))
        for author in conditions.exclude_authors:
            self.exclude(self._written_by(author))
        for name in dict(conditions.where):
            self._keep_only(attributes[attribute_key(*pair)] for pair in conditions.where if pair[0] == name)
        for pair in conditions.where_not:
            self.exclude(attributes[attribute_key(*pair)])
        if conditions.origins:
            self._keep_only(site.lookups.hosts[key] for url in ("/", *conditions.origins) for key in host_keys(url))
        if conditions.languages:
            self.keep_languages(conditions.languages)
        if conditions.since is not None:
            self.allowed &= items.born >= conditions.since
        if conditions.until is not None:
            self.allowed &= items.born <= conditions.until
        for item in conditions.exclude:
            self.allowed[items.ids.number(item)] = False
        if conditions.served:
            _exclude_fingerprints(self.allowed, items.ids.index.keys[: items.size], np.array(conditions.served))

    def _keep_only(self, alternatives: Iterable[Array]) -> None:
        among = np.zeros_like(self.allowed)
        for items in alternatives:
            _mark(among, items, True)
        self.allowed &= among

    def _written_by(self, author: str) -> Array:
        user = self.site.users.ids.number(author)
        items = self.site.counts.history[user]["id"]
        return items[(self.site.items.author[items] == user) & (items != NONE)]


@kernel
def first_allowed(items: Array, allowed: Array, n: int) -> Array:
    """The first `n` distinct `items` that the mask allows, as int64."""
    found, size = np.empty(min(n, len(items)) + 1, np.int64), 0
    for item in items:
        if size == n:
            break
        found[size] = item
        size += allowed[item]
        allowed[item] = False  # until the end, so that it is found once
    _mark(allowed, found[:size], True)
    return found[:size]


@leaf
def _mark(mask: Array, items: Array, value: bool) -> None:
    for i in range(len(items)):
        mask[unsigned(items[i])] = value


@kernel
def _exclude_fingerprints(allowed: Array, keys: Array, fingerprints: Array) -> None:
    table = id_table(fingerprints)
    for item in range(len(keys)):
        if allowed[item] and position(table, keys[item] & FINGERPRINT) >= 0:
            allowed[item] = False
