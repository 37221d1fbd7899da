"""Choosing the number of topics."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from core.arrays.scores import top_positive
from core.jit import Array
from core.models.topics.cluster import Threads
from core.models.topics.documents import Documents
from core.models.topics.model import TopicModel
from core.models.topics.training import THREADS, default_topics, train
from core.ranking.metrics import ndcg

MAX_DOCUMENTS = 20_000
MAX_HELD_OUT = 2_000
HELD_OUT = 0.2
DEPTH = 5


class Candidate(NamedTuple):
    topics: int
    accuracy: float
    """nDCG@5 of `tsm` on the held-out items' tags, averaged over the chains."""
    harmonic_mean: float
    """The log of the harmonic mean of P(u, w, t | z) over all chains' samples: the paper's measure, and unstable."""


class Choice(NamedTuple):
    topics: int
    trials: tuple[Candidate, ...]
    """Empty if there were too few tagged items to try anything; `topics` is then the default."""


def choose_topics(
    documents: Documents,
    *,
    candidates: Sequence[int] | None = None,
    chains: int = 2,
    seed: int = 0,
    threads: int = THREADS,
    cluster: Executor | None = None,
    effort: float = 0.5,
    progress: Callable[[float], None] = lambda done: None,
) -> Choice:
    """Train on the earlier of the latest documents, and take the K that best predicts the tags of the rest.

    The documents come oldest first. By default K is tried from a quarter of its usual value to twice that value.
    """
    total, usual = len(documents.items), default_topics(len(documents.items))
    first = max(total - MAX_DOCUMENTS, 0)
    cut = total - min(int((total - first) * HELD_OUT), MAX_HELD_OUT)
    if not (documents.tag_counts[first:cut].any() and documents.tag_counts[cut:].any()):
        return Choice(usual, ())
    latest = _renumbered(documents.between(first, total))
    seen, held_out = latest.between(0, cut - first), latest.between(cut - first, total - first)
    candidates = sorted(candidates or (usual // 4, usual // 2, usual, usual * 2))

    trials: list[Candidate] = []
    with Threads(threads) as local:
        running = [
            [(cluster or local).submit(_try, seen, held_out, topics, seed + n, effort) for n in range(chains)]
            for topics in candidates
        ]
        for topics, futures in zip(candidates, running, strict=True):
            accuracies, samples = zip(*[future.result() for future in futures], strict=True)
            trials.append(Candidate(topics, float(np.mean(accuracies)), log_harmonic_mean(np.concatenate(samples))))
            progress(len(trials) / len(candidates))
    return Choice(max(trials, key=lambda trial: trial.accuracy).topics, tuple(trials))


def tag_accuracy(model: TopicModel, documents: Documents) -> float:
    """Mean nDCG@5 of `tsm`, given each item's words and first user. An item with no words shows half its tags."""
    gains = []
    for words, tags, users in documents.each():
        distinct = np.array(list(dict.fromkeys(tags.tolist())), np.int32)
        shown, hidden = np.split(distinct, [0 if len(words) else len(distinct) // 2])
        if len(hidden):
            scores = model.tag_scores(model.fold_in(words, shown, users[0] if len(users) else 0), "tsm")
            scores[shown[shown < len(scores)]] = 0
            gains.append(ndcg(top_positive(scores, DEPTH), hidden, DEPTH))
    return float(np.mean(gains))


def log_harmonic_mean(logs: Array) -> float:
    return float(np.log(len(logs)) - np.logaddexp.reduce(-logs))


def _try(seen: Documents, held_out: Documents, topics: int, seed: int, effort: float) -> tuple[float, list[float]]:
    """One chain's accuracy, and the log-likelihoods of its samples."""
    samples: list[float] = []
    model = train(
        seen,
        topics=topics,
        seed=seed,
        threads=1,
        effort=effort,
        observe=lambda chain: samples.append(chain.log_likelihood()),
    )
    return tag_accuracy(model, held_out), samples


def _renumbered(documents: Documents) -> Documents:
    """With no gaps in any numbering, so that a part of a large site makes a small model."""
    people = np.unique(np.concatenate(([0], documents.taggers, documents.users)))
    return documents._replace(
        items=np.arange(len(documents.items)),
        words=np.unique(documents.words, return_inverse=True)[1],
        tags=np.unique(documents.tags, return_inverse=True)[1],
        taggers=np.searchsorted(people, documents.taggers),
        users=np.searchsorted(people, documents.users),
    )
