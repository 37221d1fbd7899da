"""What the site's links say: those of the post itself, those of similar posts, and those to the candidate."""

import numpy as np

from core.arrays.ragged import row
from core.arrays.scores import NO_IDS, SparseScores, id_table, position, sum_by_id, top_ids
from core.arrays.timelines import around
from core.jit import Array, float_bits, kernel, leaf
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.calendar import Calendar, place_of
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
        site, own = context.site, (context.content.links, context.item, not context.held_out.links)
        self.graph, self.degrees = site.link_graph, site.post_memo.table("degrees", site.items.size, 2, dtype=np.int32)
        self.targets, self.scores = _scores(self.graph, self.degrees, *own, context.nearest, context.others, context.at)

    def retrieve(self) -> Array:
        assert self.scores is not None
        if not len(self.scores[0]):
            return NO_IDS
        allowed = self.context.filter.allowed
        return np.concatenate([top_ids(self.scores, 15, allowed, column) for column in range(USUAL_LAG)])

    def features(self, candidates: Array) -> Array | None:
        context = self.context
        if (found := super().features(candidates)) is not None:
            here = context.site.calendar, context.item, context.at, context.place
            _fill(found, candidates, self.graph, self.degrees, context.nearest, context.others, *here)
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["linked"]:
            return "linked from this post" if candidate in self.targets.tolist() else "links to this post"
        if values["linked_from_similar"] >= 0.1:
            return "linked from a similar post"
        return "links to the same pages" if values["shared_links"] >= 0.5 else None


@kernel
def _neighbours(nearest: tuple[Array, Array]) -> tuple[Array, Array]:
    """The most similar items, and their weights, which add up to 1."""
    items, cosines = nearest[0][:_NEIGHBOURS], nearest[1]
    weights, total = np.empty(len(items), np.float32), 1e-6
    for i in range(len(items)):
        total += cosines[i] * cosines[i]
    for i in range(len(items)):
        weights[i] = cosines[i] * cosines[i] / total
    return items, weights


@kernel
def _count_links(graph: Graph, degrees: Array, items: Array) -> None:
    """Fill in the items' rows of a memo: how many links lead out of each, plus one, and how many lead in."""
    for item in items:
        if not degrees[item, 0]:
            degrees[item, 0], degrees[item, 1] = len(targets_of(graph, item)) + 1, len(sources_of(graph, item, np.inf))


@leaf
def _add(entries: SparseScores, size: int, item: int, column: int, value: float) -> int:
    """Write an entry, if there is room. Returns the number of entries."""
    items, values = entries
    if size == len(items):
        return size
    items[size] = item
    for other in range(values.shape[1]):
        values[size, other] = value if other == column else 0
    return size + 1


@kernel
def _scores(
    graph: Graph,
    degrees: Array,
    keys: Array,
    own: int,
    linked_to: bool,
    nearest: tuple[Array, Array],
    others: Array,
    at: float,
) -> tuple[Array, SparseScores]:
    """The items that the post links to, and the first four features.

    A link counts for less the more links its post has, as a round-up's do.
    """
    entries = np.empty(_MOST_ENTRIES, np.int64), np.empty((_MOST_ENTRIES, OUT_LINKS + 1), np.float32)
    own_targets, size, (similar, weights) = targets(graph, keys), 0, _neighbours(nearest)
    for target in own_targets:
        size = _add(entries, size, target, LINKED, 1 / len(own_targets))
    for source in sources_of(graph, own if linked_to else NONE, at):
        size = _add(entries, size, source, LINKED, 1 / max(1, len(targets_of(graph, source))))
    _count_links(graph, degrees, similar)
    for i, item in enumerate(similar):
        if degrees[item, 0] > 1 or degrees[item, 1]:
            for target in targets_of(graph, item):
                size = _add(entries, size, target, FROM_SIMILAR, np.float64(weights[i]))
            for source in sources_of(graph, item, at):
                size = _add(entries, size, source, TO_SIMILAR, np.float64(weights[i]))
    for key in keys:
        sharers = postings_of(graph[1], key)
        if len(sharers) < graph[2]:
            count, near = 0, around(sharers, at, _SHARERS)
            for sharer in near:
                count += others[sharer.id]
            for sharer in near:
                weight = 1 / max(count, len(sharers) - _SHARERS, 1) / np.sqrt(len(row(graph[1][0], sharer.id))) * 3
                size = _add(entries, size, sharer.id, SHARED, weight)
    return own_targets, sum_by_id(entries[0][:size], entries[1][:size])


@kernel
def _fill(
    found: Array,
    items: Array,
    graph: Graph,
    degrees: Array,
    nearest: tuple[Array, Array],
    others: Array,
    calendar: Calendar,
    own: int,
    at: float,
    here: int,
) -> None:
    """The last four features.

    The usual lag is how often similar posts link to the post that is as far before them as the candidate is before this
    one: a newsletter links to the last few posts, and a tutorial to posts of any age. Lags are binned by powers of two.
    A link in counts as less near the further its source is from here. No link to or from this post counts.
    """
    (similar, weights), density = _neighbours(nearest), np.zeros(32, np.float32)
    for i, item in enumerate(similar):
        if degrees[item, 0] > 1:
            for target in targets_of(graph, item):
                lag = place_of(calendar, item) - place_of(calendar, target)
                if lag > 0:
                    density[_bin(lag)] += weights[i] / (1 << _bin(lag))
    _count_links(graph, degrees, items)
    own_sources = id_table(sources_of(graph, own, at))
    for i, item in enumerate(items):
        lag = here - place_of(calendar, item)
        if lag > 0:
            found[i, USUAL_LAG] = density[_bin(lag)]
        found[i, OUT_LINKS] = degrees[item, 0] - 1 - (position(own_sources, item) >= 0)
        if degrees[item, 1]:
            for source in sources_of(graph, item, at):
                if others[source]:
                    found[i, IN_LINKS] += 1
                    found[i, NEAR_IN_LINKS] += 1 / (1 + abs(here - place_of(calendar, source)) / 10)


@leaf
def _bin(lag: int) -> int:
    """⌊log₂ lag⌋."""
    return (float_bits(np.float32(lag)) >> 23) - 127
