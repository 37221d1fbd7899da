"""What the site's links say: those of the post itself, those of similar posts, and those to the candidate."""

import numpy as np

from core.arrays.ragged import row
from core.arrays.scores import SparseScores, score_buffer, sum_by_id, top_k
from core.arrays.timelines import around, place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.inverted import postings_of
from core.site.link_graph import Graph, sources_of, targets, targets_of
from core.site.names import NONE

_NEIGHBOURS = 10
_SHARERS = 20  # of one link
_MOST_ENTRIES = 4000

LINKED, FROM_SIMILAR, TO_SIMILAR, SHARED, USUAL_LAG, IN_LINKS, NEAR_IN_LINKS, OUT_LINKS = range(8)


class Links(Signal[ItemContext]):
    FEATURES = (
        Feature("linked", 0.1, prior=1.0),  # a backtest hides the links that it asks about, and cannot weigh this
        Feature("linked_from_similar", 0.05),
        Feature("links_to_similar", 0.05),
        Feature("shared_links", 0.2),
        Feature("usual_lag", 0.02),
        Feature("in_links", 1),
        Feature("near_in_links", 0.2),
        Feature("out_links", 2),
    )

    def prepare(self, context: ItemContext) -> None:
        site, (items, cosines) = context.site, context.nearest
        self.graph = site.link_graph
        self.similar, squares = items[:_NEIGHBOURS], cosines[:_NEIGHBOURS] ** 2
        self.weights = squares / (squares.sum() + np.float32(1e-6))
        self.targets = targets(self.graph, context.content.links)
        self.sources = sources_of(self.graph, NONE if context.held_out.links else context.item, context.at)
        own = context.content.links, self.targets, self.sources
        self.scores = _scores(self.graph, *own, self.similar, self.weights, context.others, context.at)

    def retrieve(self) -> Array:
        assert self.scores is not None
        allowed = self.context.filter.allowed
        return np.concatenate([top_k(self.scores, 15, allowed, column)[0] for column in range(USUAL_LAG)])

    def features(self, candidates: Array) -> Array | None:
        context, site = self.context, self.context.site
        if (found := super().features(candidates)) is not None:
            dates = site.items.born, site.catalogue[0], context.place
            _usual_lags(found, candidates, self.graph, self.similar, self.weights, *dates)
            _degrees(found, candidates, self.graph, context.others, context.at, *dates)
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        if candidate in self.targets:
            return "linked from this post"
        if candidate in self.sources:
            return "links to this post"
        if values["linked_from_similar"] >= 0.1:
            return "linked from a similar post"
        return "links to the same pages" if values["shared_links"] >= 0.5 else None


@kernel
def _scores(
    graph: Graph,
    keys: Array,
    own_targets: Array,
    sources: Array,
    similar: Array,
    weights: Array,
    others: Array,
    at: float,
) -> SparseScores:
    """The first four features. A link counts for less the more links its post has, as a round-up's do."""
    entries = [(target, LINKED, 1 / len(own_targets)) for target in own_targets]
    for source in sources:
        entries.append((source, LINKED, 1 / max(1, len(targets_of(graph, source)))))
    for i, item in enumerate(similar):
        for target in targets_of(graph, item):
            entries.append((target, FROM_SIMILAR, np.float64(weights[i])))
        for source in sources_of(graph, item, at):
            entries.append((source, TO_SIMILAR, np.float64(weights[i])))
    for key in keys:
        sharers = postings_of(graph[1], key)
        if len(entries) < _MOST_ENTRIES and len(sharers) < graph[2]:
            count = 0
            for sharer in around(sharers, at, _SHARERS):
                count += others[sharer.id]
            for sharer in around(sharers, at, _SHARERS):
                weight = 1 / max(count, len(sharers) - _SHARERS, 1) / np.sqrt(len(row(graph[1][0], sharer.id))) * 3
                entries.append((np.int64(sharer.id), SHARED, weight))
    items, values = score_buffer(len(entries), OUT_LINKS + 1)
    for i, (item, column, value) in enumerate(entries):
        items[i], values[i, column] = item, value
    return sum_by_id(items, values)


@kernel
def _usual_lags(
    found: Array, items: Array, graph: Graph, similar: Array, weights: Array, born: Array, catalogue: Array, here: int
) -> None:
    """How often similar posts link to the post that is as far before them as the candidate is before this one.

    A newsletter links to the last few posts, and a tutorial to posts of any age. Lags are binned by powers of two.
    """
    density = np.zeros(32, np.float32)
    for i, item in enumerate(similar):
        own_place = place(catalogue, born[item], item)
        for target in targets_of(graph, item):
            lag = own_place - place(catalogue, born[target], target)
            if lag > 0:
                density[int(np.log2(lag))] += weights[i] / 2 ** int(np.log2(lag))
    for i, item in enumerate(items):
        lag = here - place(catalogue, born[item], item)
        if lag > 0:
            found[i, USUAL_LAG] = density[int(np.log2(lag))]


@kernel
def _degrees(
    found: Array, items: Array, graph: Graph, others: Array, at: float, born: Array, catalogue: Array, here: int
) -> None:
    """The candidate's links from other posts; the same, counting less the further from here; and its links to them."""
    for i, item in enumerate(items):
        for target in targets_of(graph, item):
            found[i, OUT_LINKS] += others[target]
        for source in sources_of(graph, item, at):
            if others[source]:
                found[i, IN_LINKS] += 1
                found[i, NEAR_IN_LINKS] += 1 / (1 + abs(here - place(catalogue, born[source], source)) / 10)
