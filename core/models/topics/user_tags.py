"""n_kut: which tags each user gives under each topic."""

import numpy as np

from core.arrays.ragged import GrowingRows, Rows
from core.jit import Array, kernel
from core.models.topics.counts import prior_mass
from core.models.topics.tokens import TAG, TOPIC_BITS, VOTES, index_of, kind_of, tagger_of, vote
from core.queries import MAX_TOPICS

ENTRY = np.dtype([("cell", np.int64), ("votes", np.int32)])
"""A cell is a tag and a topic."""

BUDGET = 200_000
"""About the most entries that one sum over users reads."""


class UserTagCounts(GrowingRows):
    """A row to each user, sorted by cell."""

    def __init__(self) -> None:
        super().__init__(ENTRY)

    def record(self, tokens: Array, sign: int) -> None:
        """Count the votes of those tokens that are somebody's tags, or take them back."""
        while len(tokens):
            tokens, taggers = _record(self.rows, tokens, sign)
            if len(tokens):
                users, waiting = np.unique(taggers, return_counts=True)
                self.reserve(users, self.sizes(users) + waiting + VOTES)

    def mix(self, theta: Array, users: Array, weights: Array, tsm: Array, budget: int = BUDGET) -> Array:
        """Σ_u weight_u · P(t|d,u) (eqs. 4, 11). For a user with no tags, P(t|d,u) is `tsm`.

        The sum is exact if the users' entries fit the budget. If not, light users are sampled, systematically and in
        proportion to their weight per entry, and stand in for those passed over.
        """
        return _mix(self.rows, np.ascontiguousarray(theta, np.float32), users, weights, tsm, budget)


@kernel
def _record(rows: Rows, tokens: Array, sign: int) -> tuple[Array, Array]:
    """Returns the tokens whose rows lacked room, and their taggers."""
    spans, pool = rows
    waiting, taggers = np.empty_like(tokens), np.empty(len(tokens), np.int64)
    n_waiting = 0
    for token in tokens:
        user = tagger_of(token.key)
        if kind_of(token.key) != TAG or user == 0:
            continue
        if user >= len(spans) or (sign > 0 and spans[user].size + VOTES > spans[user].room):
            waiting[n_waiting], taggers[n_waiting] = token, user
            n_waiting += 1
            continue
        span = spans[user]
        for n in range(VOTES):
            cell = index_of(token.key) << TOPIC_BITS | vote(token.votes, n)
            at, end = span.start, span.start + span.size
            high = end
            while at < high:
                middle = (at + high) // 2
                at, high = (middle + 1, high) if pool[middle].cell < cell else (at, middle)
            if at == end or pool[at].cell != cell:
                for i in range(end, at, -1):
                    pool[i] = pool[i - 1]
                pool[at].cell, pool[at].votes = cell, 0
                span.size += 1
            pool[at].votes += sign
            if pool[at].votes == 0:
                for i in range(at, end - 1):
                    pool[i] = pool[i + 1]
                span.size -= 1
    return waiting[:n_waiting], taggers[:n_waiting]


@kernel
def _mix(rows: Rows, theta: Array, users: Array, weights: Array, tsm: Array, budget: int) -> Array:
    """Each user costs only their entries: the part of the sum that γ gives is the same for every tag."""
    spans, pool = rows
    mass = prior_mass(TAG, len(tsm))
    entries, tagging, silent, theta_sum = 0, 0.0, 0.0, 0.0
    for i in range(len(users)):
        if users[i] < len(spans) and spans[users[i]].size:
            entries += spans[users[i]].size
            tagging += weights[i]
        else:
            silent += weights[i]
    for k in range(len(theta)):
        theta_sum += theta[k]

    scores, n_ku = np.zeros(len(tsm)), np.zeros(MAX_TOPICS)
    carry, counted, explained = 0.5, 0.0, 0.0
    for i in range(len(users)):
        if users[i] >= len(spans) or spans[users[i]].size == 0 or weights[i] == 0:
            continue
        start, size = spans[users[i]].start, spans[users[i]].size
        chance = 1.0 if entries <= budget else min(1.0, budget * weights[i] / (tagging * size))
        if chance < 1:
            carry += chance
            if carry < 1:
                continue
            carry -= 1
        weight = weights[i] / chance
        counted += weight
        for j in range(start, start + size):
            n_ku[pool[j].cell & MAX_TOPICS - 1] += pool[j].votes
        for j in range(start, start + size):
            k = pool[j].cell & MAX_TOPICS - 1
            part = weight * theta[k] * pool[j].votes / (n_ku[k] + mass)
            scores[pool[j].cell >> TOPIC_BITS] += part
            explained += part
        for j in range(start, start + size):
            n_ku[pool[j].cell & MAX_TOPICS - 1] = 0

    # P(t|d,u) sums to Σθ over the tags, so what the entries leave is γ's.
    floor = max(counted * theta_sum - explained, 0.0) / max(len(tsm), 1)
    mixed = np.empty(len(tsm), np.float32)
    for t in range(len(tsm)):
        mixed[t] = scores[t] + floor + silent * tsm[t]
    return mixed
