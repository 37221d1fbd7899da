"""context → retrievers → candidates → features → ranker → the top n, with reasons.

This is the only code that runs signals: serving, the backtest and the benchmarks all come through it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, tee
from typing import Generic, NamedTuple

import numpy as np

from core.arrays.scores import top
from core.arrays.state import State
from core.jit import Array
from core.queries import Task
from core.ranking.defaults import default_ranker
from core.ranking.ranker import Ranker, probability
from core.ranking.signal import ContextT, Signal

_MOST_REASONS = 3
_LEAST_CONTRIBUTION = 0.05  # in logits, for a signal to give a reason


class Candidates(NamedTuple):
    ids: Array  # (candidates,) int64
    features: Array  # (candidates, features) float32
    signals: Sequence[Signal]
    retrieved: Iterator[Array]  # by each of them


class Ranking(NamedTuple):
    """The best first."""

    ids: Array
    scores: list[float]
    reasons: Sequence[Sequence[str]]


class Pipeline(State, Generic[ContextT]):
    """The signals of one task, and the ranker that weighs their features."""

    def __init__(self, task: Task, signals: Sequence[type[Signal[ContextT]]]) -> None:
        self._task, self._signals = task, tuple(signals)
        self._features = [feature for signal in signals for feature in signal.FEATURES]
        self._places = {feature.name: place for place, feature in enumerate(self._features)}
        self._starts = np.cumsum([0, *(len(signal.FEATURES) for signal in signals)])
        self._columns = [np.s_[:, start:end] for start, end in pairwise(self._starts.tolist())]
        self._used: tuple[Ranker | None, Sequence[type[Signal[ContextT]]]] = None, ()
        self.ranker = self.default_ranker()

    @property
    def signals(self) -> Sequence[type[Signal[ContextT]]]:
        return self._signals

    @property
    def feature_names(self) -> list[str]:
        return list(self._places)

    def default_ranker(self) -> Ranker:
        return default_ranker(self._task, self._features)

    @property
    def optional_features(self) -> Array:
        """(features,) bool."""
        return np.array([signal.OPTIONAL for signal in self._signals for _ in signal.FEATURES])

    def candidates(self, context: ContextT, n: int) -> Candidates:
        """What is scored for a list of `n`."""
        signals = [signal(context) for signal in self._used_signals()]
        retrieved, kept = tee(signal.retrieve() for signal in signals)
        ids = context.select(retrieved, n)
        features = np.zeros((len(ids), len(self._features)), np.float32)
        for signal, columns in zip(signals, self._columns, strict=True):
            if (values := signal.features(ids)) is not None:
                features[columns] = values
        return Candidates(ids, features, signals, kept)

    def rank(self, context: ContextT, n: int, min_score: float = 0.0, explain: bool = False) -> Ranking:
        candidates = ids, features, _, _ = self.candidates(context, n)

        def feature(name: str) -> Array:
            return features[:, self._places[name]] if name in self._places else np.zeros(len(ids), np.float32)

        scores = context.rescore(ids, probability(self.ranker.score(features)), n, feature)
        best = top(scores, n)
        ranked = [score for score in scores[best].tolist() if score >= min_score]
        best = best[: len(ranked)]
        return Ranking(ids[best], ranked, self._reasons(candidates, best) if explain else [()] * len(best))

    def _used_signals(self) -> Sequence[type[Signal[ContextT]]]:
        """An optional signal that the ranker has no weights for is replaced by one that does nothing."""
        if self._used[0] is not self.ranker:
            weighed = (self.ranker.linear != 0) | self.ranker.hidden.any(axis=1)
            unused = not weighed[self.optional_features].any()
            self._used = self.ranker, [Signal if unused and signal.OPTIONAL else signal for signal in self._signals]
        return self._used[1]

    def _reasons(self, candidates: Candidates, rows: Array) -> list[Sequence[str]]:
        """For each row, the reasons of the signals that raise its score, the one that raises it most first."""
        ids, features, signals, _ = candidates
        contributions, found = self.ranker.contributions(features, rows, self._starts), list[Sequence[str]]()
        columns = ids[rows], features[rows], contributions, (-contributions).argsort()
        for candidate, row, gains, order in zip(*(column.tolist() for column in columns), strict=True):
            values, reasons = dict(zip(self._places, row, strict=True)), list[str]()
            for i in order:
                if gains[i] < _LEAST_CONTRIBUTION or len(reasons) == _MOST_REASONS:
                    break
                if reason := signals[i].reason(candidate, values):
                    reasons.append(reason)
            found.append(reasons)
        return found
