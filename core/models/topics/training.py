"""From documents to a served model."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from core.arrays.ragged import SPAN
from core.arrays.state import with_room
from core.jit import Array, kernel
from core.models.topics.chain import GibbsChain
from core.models.topics.cluster import Cluster, Threads
from core.models.topics.counts import ADD, tally_all
from core.models.topics.documents import Documents
from core.models.topics.model import TopicModel
from core.models.topics.sampler import Corpus, Shape
from core.models.topics.thresholds import fit_thresholds
from core.models.topics.tokens import ALPHA, PRIORS, TOPIC_BITS, VOTES, index_of, kind_of, tagger_of

THREADS = min(os.cpu_count() or 1, 8)
"""Each thread has a copy of the counts and merges all the others' moves, so more would gain little."""
SWEEPS = 180
FULL_SWEEP_TOKENS = 600_000
"""Larger corpora get fewer sweeps."""
BURN_IN = 0.6
SPARE_TOKENS = 0.125
_TAGGINGS_AT_ONCE = 2**21


def train(
    documents: Documents,
    *,
    topics: int | None = None,
    seed: int = 0,
    threads: int = THREADS,
    cluster: Cluster | None = None,
    effort: float = 1.0,
    progress: Callable[[float], None] = lambda done: None,
    observe: Callable[[GibbsChain], None] = lambda chain: None,
) -> TopicModel:
    """Sample on `cluster`, or else on threads, and build the model from the late samples. The items must be distinct.

    `effort` scales the number of sweeps. `progress` hears the share of them done; `observe` sees each sample kept.
    """
    model = TopicModel(default_topics(len(documents.items)) if topics is None else topics)
    sizes, tokens, vocabularies = documents.tokens(SPARE_TOKENS)
    bounds = np.concatenate(([0], np.cumsum(sizes)))
    if bounds[-1]:
        live = tokens[: bounds[-1]]
        shape = Shape(model.count, ALPHA, tuple(vocabularies.tolist()), PRIORS)
        corpus = Corpus(bounds, _rows(live, np.cumsum(vocabularies) - vocabularies))
        with Threads(threads) as local:
            for chain in _samples(GibbsChain(shape, corpus, cluster or local, seed), effort, progress):
                live["votes"] <<= TOPIC_BITS
                live["votes"] |= chain.topics
                observe(chain)
        del chain, corpus
        _build(model, np.asarray(documents.items, np.int64), bounds, tokens, vocabularies)
    progress(1.0)
    return model


def default_topics(documents: int) -> int:
    """The power of two nearest to three times the square root of the number of documents, from 8 to 128."""
    return 2 ** int(np.clip(round(np.log2(3 * max(documents, 1) ** 0.5)), 3, 7))


def _samples(chain: GibbsChain, effort: float, progress: Callable[[float], None]) -> Iterator[GibbsChain]:
    """The chain at `VOTES` evenly spaced sweeps after its burn-in."""
    planned = effort * SWEEPS * min(1, FULL_SWEEP_TOKENS / len(chain.corpus.rows)) ** 0.25
    gap = max(1, int(planned * (1 - BURN_IN) / (VOTES - 1)))
    sweeps = max(int(planned), VOTES * gap)
    for left in reversed(range(sweeps)):
        progress(chain.sweeps / sweeps)
        chain.sweep()
        if left % gap == 0 and left < VOTES * gap:
            yield chain


def _build(model: TopicModel, items: Array, bounds: Array, tokens: Array, vocabularies: Array) -> None:
    size = int(items.max()) + 1
    spans = with_room(np.zeros(0, SPAN), size)
    spans["start"][items] = bounds[:-1]
    spans["size"][items] = spans["room"][items] = np.diff(bounds)
    model.tokens.spans, model.tokens.pool, model.tokens.used = spans, tokens, int(bounds[-1])

    model.counts.grow(size, vocabularies)
    tally_all(model.counts.tables, model.tokens.rows)
    model.peaks.cover(model.counts, np.arange(size))
    model.thresholds, model.pooled_threshold = fit_thresholds(model.counts.tables, model.tokens.rows)

    taggings = np.flatnonzero(_have_taggers(tokens))
    taggings = taggings[np.argsort(tokens["key"][taggings])]  # in tag order, rows grow at their ends
    for start in range(0, len(taggings), _TAGGINGS_AT_ONCE):
        model.user_tags.record(tokens[taggings[start : start + _TAGGINGS_AT_ONCE]], ADD)
    model.user_tags.pack()


@kernel
def _rows(tokens: Array, firsts: Array) -> Array:
    rows = np.empty(len(tokens), np.uint32)
    for i in range(len(tokens)):
        rows[i] = firsts[kind_of(tokens[i].key)] + index_of(tokens[i].key)
    return rows


@kernel
def _have_taggers(tokens: Array) -> Array:
    found = np.empty(len(tokens), np.bool_)
    for i in range(len(tokens)):
        found[i] = tagger_of(tokens[i].key) != 0
    return found
