"""The six steps, put together."""

import numpy as np

from core.arrays.scores import SparseScores, sum_by_id, top, top_ids, top_k
from core.jit import Array
from core.models.markov.chain import Baskets, baskets, complete, frequencies, interest
from core.models.markov.satisfaction import fill_up, satisfaction, tagged_with
from core.site.site import Site

LEADING_TAGS = 10  # T
INTEREST_SHARE = 0.3  # of p(i|u); the rest is the user's own tag frequencies

# A site within these gets the paper's exact figures; a larger one, its newest data's.
_HISTORY = 20_000  # tags in the user's baskets
_TAGS = 50  # that are completed, and that the user is taken to like
_SAMPLE = 400  # taggings of each tag


class MarkovChain:
    """The Markov chain over tags of one user, given their `history` of postings, oldest first."""

    def __init__(self, site: Site, history: Array) -> None:
        self.site = site
        counts, interactions = site.counts, site.interactions
        self.baskets: Baskets = baskets(
            history, interactions.kind, interactions.taggings.rows, counts.item_tags.rows, _HISTORY
        )
        starts, tags = self.baskets
        wanted = interest(starts, tags, tags[starts[max(0, len(starts) - 2)] :])
        self.interest: SparseScores = wanted if len(wanted[0]) else frequencies(tags)
        self.completed: SparseScores = complete(
            self.interest, counts.taggings.rows, counts.item_tags.rows, site.tags.square, _TAGS, _SAMPLE
        )

    def rank(self, n: int, allowed: Array) -> tuple[Array, Array]:
        """Up to `n` of the items that the mask allows, best first, and their scores."""
        site, counts = self.site, self.site.counts
        leading = top_ids(self.completed, LEADING_TAGS, site.tags.offered, 0)
        items = tagged_with(leading, counts.taggings.rows, allowed, _SAMPLE)
        who = site.interactions.user, counts.user_tags.rows
        scores = satisfaction(items, self._liking(), counts.item_tags.rows, counts.taggings.rows, *who, _SAMPLE)
        best = top(scores, n)
        items, scores = items[best], scores[best]
        if 0 < len(items) < n:
            tags = np.unique(counts.item_tags.gather(items)[1]["id"]).astype(np.int64)
            others = np.setdiff1d(tagged_with(tags, counts.taggings.rows, allowed, _SAMPLE), items)
            filled = fill_up(others, items, scores, counts.item_tags.rows)
            best = top(filled, n - len(items))
            below = filled[best] * min(1, scores[-1] / (filled.max(initial=0) + 1e-9))  # they fill up; they do not lead
            items, scores = np.concatenate((items, others[best])), np.concatenate((scores, below))
        return items, scores

    def _liking(self) -> SparseScores:
        """p(i|u)."""
        (used, shares), (wanted, weights) = frequencies(self.baskets[1]), self.completed
        mixed = np.concatenate(((1 - INTEREST_SHARE) * shares, INTEREST_SHARE * weights / (weights.sum() + 1e-9)))
        return top_k(sum_by_id(np.concatenate((used, wanted)), mixed), _TAGS, self.site.tags.offered)
