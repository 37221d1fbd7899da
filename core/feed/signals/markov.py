"""The tags that MCTS expects the user to want next, and those that they gave or searched for."""

from collections import Counter
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, scores_of, sum_by_id, top_k
from core.feed.context import UserContext
from core.jit import Array, kernel
from core.models.markov.model import Budget, MarkovChain
from core.models.markov.satisfaction import tagged_with
from core.ranking.signal import Feature, Signal, Values

_QUICK = Budget(history=300, tags=5, sample=10)
_LAST = 2  # the column of `last_tags`
_OFTEN = 3  # times


class Markov(Signal[UserContext]):
    FEATURES = (Feature("next_tags", 0.05), Feature("own_tags", 0.05), Feature("last_tags", 0.2))

    def prepare(self, context: UserContext) -> None:
        self.chain = MarkovChain(context.site, context.history, _QUICK)
        self.wanted = _wanted(self.chain.completed, *self.chain.baskets)

    def retrieve(self) -> Array:
        site = self.context.site
        leading = top_k(self.wanted, 3, site.tags.offered, _LAST)[0]
        return tagged_with(leading, site.counts.taggings.rows, self.context.filter.allowed, 8)

    def features(self, candidates: Array) -> Array:
        return _match(self.wanted, candidates, self.context.site.counts.item_tags.rows)

    def reason(self, candidate: int, values: Values) -> str | None:
        tags = self.context.site.tags
        own = self.context.site.counts.item_tags[candidate]["id"].astype(np.int64)
        own = own[tags.offered[own]]
        for source, target in self._habits:
            if target in own:
                return "you often go from {} to {}".format(*tags.spell(np.array([source, target])))
        lately = scores_of(self.wanted, own)[:, _LAST] / np.sqrt(tags.uses[own])  # the rarer tag says more
        return f"you showed interest in {tags.spell(own[[lately.argmax()]])[0]}" if lately.any() else None

    @cached_property
    def _habits(self) -> list[tuple[int, int]]:
        """From a tag of the last basket, the moves to another tag that the user has made often, the commonest first."""
        starts, tags = self.chain.baskets
        offered = self.context.site.tags.offered
        baskets = [set(some[offered[some]].tolist()) for some in np.split(tags, starts[1:-1])]
        steps = [(before & baskets[-1], after - before) for before, after in pairwise(baskets)]
        chances = Counter(source for sources, _ in steps for source in sources)
        moves = Counter(move for sources, targets in steps for move in product(sources, targets))
        return [move for move, count in moves.most_common() if count >= max(_OFTEN, chances[move[0]] / 3)]


@kernel
def _wanted(completed: SparseScores, starts: Array, own: Array) -> SparseScores:
    """By tag: I′ against its highest value, the share of the baskets that have it, and the same of the last few."""
    expected, weights = completed
    tags, values = score_buffer(len(expected) + len(own), 3)
    highest = 1e-9
    for i in range(len(expected)):
        highest = max(highest, weights[i, 0])
    for i, tag in enumerate(expected):
        tags[i], values[i, 0] = tag, weights[i, 0] / highest
    baskets = len(starts) - 1
    for basket in range(baskets):
        for n in range(starts[basket], starts[basket + 1]):
            entry = len(expected) + n
            tags[entry], values[entry, 1], values[entry, 2] = own[n], 1 / baskets, 0.7 ** (baskets - 1 - basket)
    return sum_by_id(tags, values)


@kernel
def _match(wanted: SparseScores, items: Array, item_tags: Rows) -> Array:
    """The mean of each column over the item's taggings."""
    tags, values = wanted
    table = id_table(tags)
    found = np.zeros((len(items), 3), np.float32)
    for i, item in enumerate(items):
        total = 1.0
        for posting in row(item_tags, item):
            total += posting.value
            tag = position(table, posting.id)
            if tag >= 0:
                for column in range(3):
                    found[i, column] += values[tag, column] * posting.value
        for column in range(3):
            found[i, column] /= total
    return found
