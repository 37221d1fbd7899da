"""The model's counts of votes, and the distributions that they estimate."""

from typing import Any, NamedTuple

import numpy as np

from core.arrays.ragged import Rows
from core.arrays.state import State, with_room, zeros
from core.jit import Array, kernel, threaded
from core.models.topics.draw import padded
from core.models.topics.tokens import ALPHA, KINDS, PRIORS, TAG, USER, VOTES, WORD, index_of, kind_of, vote

ALPHA_VOTES = ALPHA * VOTES
PRIOR_VOTES = tuple(prior * VOTES for prior in PRIORS)

ADD: Any = np.int64(1)
TAKE_BACK: Any = np.int64(-1)
"""Not plain numbers, for each of which numba would compile `tally` anew."""


class Tables(NamedTuple):
    """`TopicCounts` as kernels take them."""

    kinds: tuple[Array, Array, Array]
    totals: Array
    items: Array
    sizes: Array
    topics: int


class TopicCounts(State):
    def __init__(self, topics: int) -> None:
        self.topics = topics
        width = padded(topics)
        self.words: Array = zeros((0, width), np.int32)
        self.tags: Array = zeros((0, width), np.int32)
        self.users: Array = zeros((0, width), np.int32)
        self.totals: Array = zeros((3, width), np.int64)
        self.items: Array = zeros((0, width), np.uint16)
        self.sizes: Array = np.zeros(3, np.int64)
        """One more than the highest word, tag and user seen."""

    @property
    def tables(self) -> Tables:
        return Tables((self.words, self.tags, self.users), self.totals, self.items, self.sizes, self.topics)

    def of(self, kind: int) -> Array:
        return (self.words, self.tags, self.users)[kind][: self.sizes[kind]]

    def grow(self, items: int, vocabularies: Array) -> None:
        self.items = with_room(self.items, items)
        for kind, size in enumerate(vocabularies.tolist()):
            if size > self.sizes[kind]:
                self.sizes[kind] = size
                setattr(self, KINDS[kind], with_room(getattr(self, KINDS[kind]), size))

    def predict(self, kind: int, theta: Array, ids: Array | None = None) -> Array:
        """Σ_k θ_k P(v|k) for these words, tags or users, or for all (eqs. 2, 3). An id past the last gets 0."""
        ids = np.arange(self.sizes[kind]) if ids is None else np.ascontiguousarray(ids, np.int64)
        return _predict(self.of(kind), self.totals, kind, np.ascontiguousarray(theta, np.float32), ids)

    def likelihoods(self, kind: int, index: int) -> Array:
        """P(v|k) for each topic: a column of φ, ρ or ψ. All 0 for an id that has no counts."""
        return _likelihoods(self.of(kind), self.totals, kind, int(index), self.topics)


@kernel
def prior_mass(kind: int, size: int) -> float:
    """V_m · η_m, in votes. User 0 is not one of the vocabulary."""
    return max(size - (kind == USER), 1) * PRIOR_VOTES[kind]


@kernel
def tally(tables: Tables, item: int, key: int, votes: int, sign: int) -> None:
    """Add a token's votes to the counts, or take them back."""
    kind, index = kind_of(key), index_of(key)
    words, tags, users = tables.kinds  # choosing one by index would count references to all, at six times the cost
    for n in range(VOTES):
        topic = vote(votes, n)
        if kind == WORD:
            words[index, topic] += sign
        elif kind == TAG:
            tags[index, topic] += sign
        else:
            users[index, topic] += sign
        tables.totals[kind, topic] += sign
        tables.items[item, topic] += sign


@threaded
def tally_all(tables: Tables, tokens: Rows) -> None:
    spans, pool = tokens
    for item in range(len(spans)):
        for i in range(spans[item].start, spans[item].start + spans[item].size):
            tally(tables, item, pool[i].key, pool[i].votes, ADD)


@kernel
def _predict(n_vk: Array, n_mk: Array, m: int, theta: Array, ids: Array) -> Array:
    scaled = np.zeros(n_vk.shape[1], np.float32)
    floor = np.float32(0)
    for k in range(min(len(theta), len(scaled))):
        scaled[k] = theta[k] / (n_mk[m, k] + prior_mass(m, len(n_vk)))
        floor += scaled[k] * np.float32(PRIOR_VOTES[m])
    scores = np.zeros(len(ids), np.float32)
    for i in range(len(ids)):
        v = ids[i]
        if (m == USER) <= v < len(n_vk):
            total = floor
            for k in range(len(scaled)):
                total += scaled[k] * np.float32(n_vk[v, k])
            scores[i] = total
    return scores


@kernel
def _likelihoods(n_vk: Array, n_mk: Array, m: int, v: int, topics: int) -> Array:
    likelihoods = np.zeros(topics, np.float32)
    seen = 0
    for k in range(topics if 0 <= v < len(n_vk) else 0):
        seen += n_vk[v, k]
    for k in range(topics if seen else 0):
        likelihoods[k] = (n_vk[v, k] + PRIOR_VOTES[m]) / (n_mk[m, k] + prior_mass(m, len(n_vk)))
    return likelihoods
