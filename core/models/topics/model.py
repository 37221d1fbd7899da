"""TSM/Forc as it is served: it answers from its counts, and learns from each change."""

import numpy as np

from core.arrays.ragged import Ragged
from core.arrays.scores import top_positive
from core.arrays.state import State
from core.jit import Array, kernel
from core.models.topics.catalogue import BlockBounds, score
from core.models.topics.counts import ADD, ALPHA_VOTES, TAKE_BACK, TopicCounts
from core.models.topics.documents import Documents
from core.models.topics.folding import fold_in
from core.models.topics.particles import Particles
from core.models.topics.revision import revise
from core.models.topics.tokens import KINDS, TAG, TOKEN, USER
from core.models.topics.user_tags import UserTagCounts
from core.queries import MAX_TOPICS

UNTRAINED_TOPICS = 32


class TopicModel(State):
    """Words, tags, users and items are all numbers from 0. User 0 is nobody."""

    def __init__(self, count: int = UNTRAINED_TOPICS) -> None:
        if not 1 <= count <= MAX_TOPICS:
            raise ValueError(f"The number of topics must be from 1 to {MAX_TOPICS}, not {count}")
        self.tokens = Ragged(TOKEN)
        self.counts = TopicCounts(count)
        self.user_tags = UserTagCounts()
        self.peaks = BlockBounds(count)
        self.particles = Particles()
        self.thresholds: Array = np.zeros(0, np.float32)
        """μ_u, for the users that training saw."""
        self.pooled_threshold = 0.0

    @property
    def count(self) -> int:
        """K."""
        return self.counts.topics

    def update(self, documents: Documents, seed: int) -> None:
        """These items now consist of exactly these tokens: take back those that left, and filter those that came."""
        items = np.ascontiguousarray(documents.items, np.int64)
        if not len(items):
            return
        sizes, tokens, vocabularies = documents.tokens()
        self.counts.grow(int(items.max()) + 1, vocabularies)
        self.tokens.reserve(items, sizes)
        tables, start = self.counts.tables, 0
        for n, (item, size) in enumerate(zip(items.tolist(), sizes.tolist(), strict=True)):
            self.particles.release(item)
            changed = np.concatenate((self.particles.items, items[n : n + 1]))
            gone, new = revise(tables, self.tokens.rows, item, tokens[start : start + size])
            self.user_tags.record(gone, TAKE_BACK)
            if new:
                cast, replaced = self.particles.absorb(tables, self.tokens, item, new, _scramble(seed, item))
                self.user_tags.record(replaced, TAKE_BACK)
                self.user_tags.record(cast, ADD)
            self.peaks.cover(self.counts, changed)
            start += size

    def fold_in(self, words: Array, tags: Array, user: int) -> Array:
        """θ for a text that is not stored. Ids that have no counts are skipped."""
        words, tags = np.ascontiguousarray(words, np.int32), np.ascontiguousarray(tags, np.int32)
        return fold_in(self.counts.tables, words, tags, int(user))

    def mixture(self, item: int) -> Array:
        """θ for a stored item. It is even for an item with no tokens."""
        theta = np.full(self.count, ALPHA_VOTES, np.float32)
        if 0 <= item < len(self.counts.items):
            theta += self.counts.items[item, : self.count]
        return theta / theta.sum()

    def tag_probabilities(self, theta: Array, tags: Array) -> Array:
        """P(t|d) for these tags (eq. 3); 0 for unknown ones."""
        return self.counts.predict(TAG, theta, tags)

    def tag_scores(self, theta: Array, method: str, user: int = 0) -> Array:
        """Every tag's score by `tsm` (eq. 3), `tsm-personal` (eq. 4), `fusion-direct` or `fusion-cut` (eq. 11)."""
        tsm = self.counts.predict(TAG, theta)
        if method == "tsm":
            return tsm
        if method == "tsm-personal":
            return self.user_tags.mix(theta, np.array([user], np.int64), np.ones(1, np.float32), tsm)
        if method not in ("fusion-direct", "fusion-cut"):
            raise ValueError(f"Unknown method {method!r}")
        audience = self.audience(theta)
        users = self._passing(audience) if method == "fusion-cut" else np.arange(0)
        if not len(users):
            users = np.arange(1, len(audience))
        return self.user_tags.mix(theta, users, audience[users], tsm) if len(users) else tsm

    def audience(self, theta: Array) -> Array:
        """P(u|d) for every user (eq. 2)."""
        return self.counts.predict(USER, theta)

    def interest(self, user: int, items: Array) -> Array:
        """P(u|d) for these items (eq. 2); 0 if the user or the item has no tokens."""
        return score(self.counts.items, self.counts.likelihoods(USER, user), np.ascontiguousarray(items, np.int64))

    def lift(self, user: int, items: Array) -> Array:
        """The same, over P(u|d) for an item whose mixture is the whole site's."""
        psi = self.counts.likelihoods(USER, user)
        return score(self.counts.items, _over_mean(psi, self.counts.totals), items)

    def best_items(self, user: int, viewed: Array, allowed: Array, n: int) -> tuple[Array, Array]:
        """Of the items that the mask allows, those with the highest P(u|d), best first, and that score.

        The `viewed` items' mean mixture of topics is added to the user's P(u|k), and weighs as much.
        """
        psi = self.counts.likelihoods(USER, user)
        if len(viewed):
            psi = (psi + np.mean([self.mixture(item) for item in viewed.tolist()], axis=0) * (psi.sum() or 1)) / 2
        return self.peaks.best(self.counts, psi, allowed, n)

    def shares(self) -> Array:
        """Each topic's share of all tokens."""
        totals = self.counts.totals[:, : self.count].sum(axis=0)
        return totals / max(totals.sum(), 1)

    def top(self, kind: str, topic: int, n: int) -> Array:
        """A topic's commonest `words`, `tags` or `users`, best first."""
        return top_positive(np.ascontiguousarray(self.counts.of(KINDS.index(kind))[:, topic]), n)

    def _passing(self, audience: Array) -> Array:
        """The users with P(u|d) ≥ μ_u."""
        passing = audience >= self.pooled_threshold
        passing[: len(self.thresholds)] = audience[: len(self.thresholds)] >= self.thresholds
        passing[:1] = False
        return np.flatnonzero(passing)


@kernel
def _over_mean(psi: Array, totals: Array) -> Array:
    """Divide ψ, in place, by its mean over all tokens' topics."""
    product = tokens = 0.0
    for k in range(len(psi)):
        size = totals[0, k] + totals[1, k] + totals[2, k]
        product, tokens = product + psi[k] * size, tokens + size
    for k in range(len(psi) if product else 0):
        psi[k] *= tokens / product
    return psi


def _scramble(seed: int, item: int) -> int:
    """Neighbouring seeds must not start neighbouring streams."""
    mixed = (int(seed) * 0x9E3779B97F4A7C15 + item) % 2**64
    return (mixed ^ mixed >> 31) * 0xBF58476D1CE4E5B9 % 2**63
