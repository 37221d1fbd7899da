"""Recommending items."""

from collections.abc import Sequence

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import distinct, id_table, position, top, top_positive
from core.arrays.state import State
from core.feed.context import UserContext
from core.feed.signals import PANEL
from core.jit import Array, kernel
from core.models.markov.model import MarkovChain
from core.models.markov.satisfaction import tagged_with
from core.queries import FINGERPRINT, ItemMethod, ItemQuery, Recommendation, fingerprint
from core.ranking.ranker import Ranker, probability
from core.ranking.signal import NO_ONE, Evidence
from core.site.site import Site

_FITS = {"mcts": "fits the tags that you turn to", "tsm": "fits your topics"}


class Filter:
    """The items that may be recommended to a reader: visible, unseen, not excluded, and with one of the wanted tags."""

    def __init__(self, reader: UserContext, query: ItemQuery) -> None:
        self.reader, self.site = reader, reader.site
        self.tags = self.site.tags.numbers(query.tags) if query.tags else None
        self.excluded = np.array([*query.served, *map(fingerprint, query.exclude)], np.int64)

    def keep(self, items: Array) -> Array:
        items = self.reader.unseen(items)
        if len(self.excluded):
            items = items[~np.isin(self.site.items.ids.index.keys[items] & FINGERPRINT, self.excluded)]
        if self.tags is not None:
            items = _with_any(items, self.tags, self.site.counts.item_tags.rows)
        return items

    def top_up(self, items: Array, n: int) -> Array:
        """`items`, then the newest others, until there are `n` or the item_filter is empty."""
        counts, depth = self.site.counts, n
        while len(items) < n:
            depth *= 4
            if self.tags is None:
                more, most = self.site.catalogue[0]["id"][::-1][:depth], len(self.site.catalogue[0])
            else:
                more, most = tagged_with(self.tags, counts.taggings.rows, depth), counts.taggings.sizes(self.tags).sum()
            items = distinct(np.concatenate((items, self.keep(more.astype(np.int64)))))[:n]
            if depth >= most:
                break
        return items


class Recommender(State):
    def __init__(self) -> None:
        self.ranker = Ranker(PANEL.features, intercept=-8.7)

    def recommend(self, reader: UserContext, query: ItemQuery) -> list[Recommendation]:
        item_filter, n = Filter(reader, query), query.n
        if query.method == "blend":
            evidence = gather(item_filter, n)
            logits = self.ranker.logits(evidence.features)
            best = top(logits, n)
            reasons = [PANEL.reasons(evidence, place) if query.explain else () for place in best.tolist()]
            return describe(reader.site, evidence.candidates[best], probability(logits[best]), reasons)
        items, scores = by_method(item_filter, query.method, n)
        why = [_FITS[query.method] if score else "among the newest that are left" for score in scores.tolist()]
        return describe(reader.site, items, scores, [(reason,) * query.explain for reason in why])


def by_method(item_filter: Filter, method: ItemMethod, n: int) -> tuple[Array, Array]:
    """The best items by one of the papers' methods and their scores, filled up with the newest, which score 0."""
    ranked, scores = (
        MarkovChain(item_filter.site, item_filter.reader.user).rank(n, item_filter.keep)
        if method == "mcts"
        else _by_topics(item_filter, n)
    )
    items = item_filter.top_up(ranked, n)
    return items, np.concatenate((scores, np.zeros(len(items) - len(ranked))))


def gather(item_filter: Filter, n: int) -> Evidence:
    signals, candidate_ids = PANEL.gather(item_filter.reader)
    return PANEL.measure(signals, item_filter.top_up(item_filter.keep(candidate_ids), n + 40))


def describe(site: Site, items: Array, scores: Array, reasons: Sequence[Sequence[str]]) -> list[Recommendation]:
    table = site.items
    strings = table.ids.strings.get_all(items), table.titles.get_all(items), table.urls.get_all(items)
    return [
        Recommendation(id_, title, url or None, score, why)
        for id_, title, url, score, why in zip(*strings, scores.tolist(), reasons, strict=True)
    ]


def _by_topics(item_filter: Filter, n: int) -> tuple[Array, Array]:
    """By P(u|d) (eq. 2)."""
    reader, topics = item_filter.reader, item_filter.reader.models.topics
    if item_filter.tags is None:
        passed_over = min(len(reader.history), 2000) + len(item_filter.excluded)
        items = item_filter.keep(topics.best_items(reader.user, n + passed_over)[0].astype(np.int64))
    else:
        items = item_filter.top_up(NO_ONE, 5000)
    scores = topics.interest(reader.user, items)
    best = top_positive(scores, n)
    return items[best], scores[best]


@kernel
def _with_any(items: Array, tags: Array, item_tags: Rows) -> Array:
    table = id_table(tags)
    kept, size = np.empty(len(items), np.int64), 0
    for item in items:
        for posting in row(item_tags, item):
            if position(table, posting.id) >= 0:
                kept[size] = item
                size += 1
                break
    return kept[:size]
