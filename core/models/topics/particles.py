"""The particle filter of Canini, Shi and Griffiths (2009), over a window of the latest tokens.

A particle is one topic for each token in the window; everything older is in the shared counts. Between updates the
window's tokens are there too, voting as the particles' weighted mean, so no reader needs to know about particles.
"""

from typing import NamedTuple

import numpy as np

from core.arrays.ragged import Ragged, Rows
from core.arrays.state import State
from core.jit import Array, kernel
from core.models.topics.counts import ADD, ALPHA_VOTES, PRIOR_VOTES, TAKE_BACK, Tables, prior_mass, tally
from core.models.topics.draw import advance, pick_lane, pick_topic, uniform, weigh
from core.models.topics.tokens import TOKEN, TOPIC_BITS, VOTES, index_of, kind_of

PARTICLES = 8
WINDOW = 128
MIN_EFFECTIVE_SHARE = 0.5
REJUVENATED = 12
"""Tokens redrawn after each resampling."""

FREE = -1
UNCAST = -1
"""The votes of a token that has only just arrived."""


class Window(NamedTuple):
    """`Particles` as kernels take them."""

    items: Array
    places: Array
    keys: Array
    topics: Array
    weights: Array


class Particles(State):
    def __init__(self) -> None:
        self.items: Array = np.full(WINDOW, FREE, np.int64)
        self.places: Array = np.zeros(WINDOW, np.int64)
        """Where in its item's row each token is."""
        self.keys: Array = np.zeros(WINDOW, np.int64)
        self.topics: Array = np.zeros((WINDOW, PARTICLES), np.uint16)
        self.weights: Array = np.full(PARTICLES, 1 / PARTICLES)
        self.arrived = 0

    def release(self, item: int) -> None:
        """Leave an item's tokens with the votes that they have, so that its row can be rewritten."""
        self.items[self.items == item] = FREE

    def absorb(self, tables: Tables, tokens: Ragged, item: int, new: int, seed: int) -> tuple[Array, Array]:
        """Filter the item's last `new` tokens. Returns the tokens whose votes were cast, and those they replace."""
        window = Window(self.items, self.places, self.keys, self.topics, self.weights)
        changes = _absorb(tables, tokens.rows, window, item, new, self.arrived, seed)
        self.arrived += new
        return changes


@kernel
def _absorb(
    tables: Tables, tokens: Rows, window: Window, item: int, new: int, arrived: int, random: int
) -> tuple[Array, Array]:
    spans, pool = tokens
    items, places, keys, topics, weights = window
    for slot in range(WINDOW):
        if items[slot] != FREE:
            tally(tables, items[slot], keys[slot], pool[spans[items[slot]].start + places[slot]].votes, TAKE_BACK)

    words = np.empty((PARTICLES, tables.totals.shape[1]), np.int32)
    scratch = np.empty((3, PARTICLES, tables.totals.shape[1]), np.float32)
    likelihoods = np.empty(PARTICLES)
    cast, replaced = np.empty(WINDOW + new, TOKEN), np.empty(WINDOW + new, TOKEN)
    n_cast = n_replaced = 0
    # Each new token takes the oldest one's slot. One more lap puts the window's votes back in the counts.
    for step in range(new + WINDOW):
        slot = (arrived + step) % WINDOW
        if items[slot] != FREE:
            token = pool[spans[items[slot]].start + places[slot]]
            votes = _elect(topics, weights, slot)
            if votes != token.votes:
                replaced[n_replaced] = token
                n_replaced += token.votes != UNCAST
                token.votes = votes
                cast[n_cast] = token
                n_cast += 1
            tally(tables, items[slot], token.key, votes, ADD)
        if step >= new:
            continue

        items[slot], places[slot] = item, spans[item].size - new + step
        keys[slot] = pool[spans[item].start + places[slot]].key
        random = _redraw(tables, window, slot, words, scratch, likelihoods, random)
        if _reweigh(weights, likelihoods) < MIN_EFFECTIVE_SHARE * PARTICLES:
            random = advance(random)
            _resample(topics, weights, uniform(random))
            for _ in range(REJUVENATED):
                random = advance(random)
                earlier = int(uniform(random) * WINDOW)
                if items[earlier] != FREE:
                    random = _redraw(tables, window, earlier, words, scratch, likelihoods, random)
    return cast[:n_cast], replaced[:n_replaced]


@kernel
def _redraw(
    tables: Tables, window: Window, slot: int, n_vk: Array, scratch: Array, likelihoods: Array, random: int
) -> int:
    """Draw one token's topic in each particle, from the shared counts plus that particle's other tokens.

    `likelihoods` gets the token's predictive probabilities, times n_d + Kα, which is the same in every particle.
    """
    items, _, keys, z, _ = window
    d, m, v = items[slot], kind_of(keys[slot]), index_of(keys[slot])
    shared, mass = tables.kinds[m], np.float32(prior_mass(m, tables.sizes[m]))
    n_dk, n_mk, sums = scratch[0], scratch[1], scratch[2]
    width = n_vk.shape[1]
    for k in range(width):
        sums[0, k] = np.float32(tables.items[d, k]) + np.float32(ALPHA_VOTES) if k < tables.topics else np.float32(0)
        sums[1, k] = np.float32(tables.totals[m, k]) + mass
    for p in range(PARTICLES):
        for k in range(width):
            n_vk[p, k], n_dk[p, k], n_mk[p, k] = shared[v, k], sums[0, k], sums[1, k]
    for other in range(WINDOW):
        if other == slot or items[other] == FREE:
            continue
        if items[other] == d:
            for p in range(PARTICLES):
                n_dk[p, z[other, p]] += np.float32(VOTES)
        if kind_of(keys[other]) == m:
            for p in range(PARTICLES):
                n_mk[p, z[other, p]] += np.float32(VOTES)
            if index_of(keys[other]) == v:
                for p in range(PARTICLES):
                    n_vk[p, z[other, p]] += VOTES
    for p in range(PARTICLES):
        for k in range(width):
            n_mk[p, k] = np.float32(1) / n_mk[p, k]
    for p in range(PARTICLES):
        weigh(sums, n_dk, p, n_vk, p, p, PRIOR_VOTES[m], n_mk, p)
        random = advance(random)
        lane, likelihoods[p] = pick_lane(sums, p, uniform(random))
        z[slot, p] = min(pick_topic(sums, p, lane), tables.topics - 1)
    return random


@kernel
def _reweigh(weights: Array, likelihoods: Array) -> float:
    """Returns the effective sample size, 1 / Σ w²."""
    total = squares = 0.0
    for p in range(PARTICLES):
        total += weights[p] * likelihoods[p]
    for p in range(PARTICLES):
        weights[p] *= likelihoods[p] / total
        squares += weights[p] * weights[p]
    return 1 / squares


@kernel
def _quantile(weights: Array, fraction: float) -> int:
    for p in range(PARTICLES - 1):
        fraction -= weights[p]
        if fraction < 0:
            return p
    return PARTICLES - 1


@kernel
def _resample(topics: Array, weights: Array, offset: np.float32) -> None:
    """Systematic resampling: each particle leaves its weight's share of the copies, give or take one."""
    parents, before = np.empty(PARTICLES, np.int64), np.empty(PARTICLES, np.int64)
    for p in range(PARTICLES):
        parents[p] = _quantile(weights, (p + np.float64(offset)) / PARTICLES)
    for slot in range(WINDOW):
        for p in range(PARTICLES):
            before[p] = topics[slot, p]
        for p in range(PARTICLES):
            topics[slot, p] = before[parents[p]]
    for p in range(PARTICLES):
        weights[p] = 1 / PARTICLES


@kernel
def _elect(topics: Array, weights: Array, slot: int) -> int:
    """The particles' weighted mean, rounded to whole votes. Each slot rounds differently, so that errors cancel."""
    offset = slot * 0.6180339887498949 % 1.0
    votes = 0
    for n in range(VOTES):
        votes = votes << TOPIC_BITS | topics[slot, _quantile(weights, (n + offset) / VOTES)]
    return votes
