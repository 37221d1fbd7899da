"""The tags that MCTS expects the user to want next, and those that they gave or searched for."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, scores_of, sum_by_id, top_k
from core.feed.context import UserContext
from core.jit import Array, kernel
from core.models.markov.chain import interest
from core.models.markov.model import Budget, MarkovChain
from core.models.markov.satisfaction import tagged_with
from core.ranking.signal import Feature, Signal

_QUICK = Budget(history=300, tags=5, sample=10)


class Markov(Signal[UserContext]):
    FEATURES = (Feature("next_tags", 0.05, 0.06), Feature("own_tags", 0.05, 0.0), Feature("last_tags", 0.2, 0.0))

    def gather(self, reader: UserContext) -> None:
        site = reader.site
        self.chain = MarkovChain(site, reader.user, _QUICK)
        self.wanted = _wanted(self.chain.completed, *self.chain.baskets)
        leading = top_k(self.wanted, 3, site.tags.offered, 2)[0]
        self.candidate_ids = tagged_with(leading, site.counts.taggings.rows, 6)

    def measure(self, candidates: Array) -> Array:
        return _match(self.wanted, candidates, self.subject.site.counts.item_tags.rows)

    def reason(self, candidate: int, features: Array) -> str | None:
        site, (starts, tags) = self.subject.site, self.chain.baskets
        own = site.counts.item_tags[candidate]["id"].astype(np.int64)
        own, last = own[site.tags.offered[own]], self.chain.last[site.tags.offered[self.chain.last]]
        for source in last[:5, None]:
            steps = np.count_nonzero(tags[: -len(self.chain.last)] == source)
            went = scores_of(interest(starts, tags, source), own)[:, 0] * steps * (own != source)
            if went.max(initial=0) > max(1.5, steps / 4):
                return "you often go from {} to {}".format(*site.tags.spell(np.append(source, own[went.argmax()])))
        lately = scores_of(self.wanted, own)[:, 2]
        if lately.max(initial=0) > 0.1:
            return f"you showed interest in {site.tags.spell(own[[lately.argmax()]])[0]}"
        return None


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
            vote = len(expected) + n
            tags[vote], values[vote, 1], values[vote, 2] = own[n], 1 / baskets, 0.7 ** (baskets - 1 - basket)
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
