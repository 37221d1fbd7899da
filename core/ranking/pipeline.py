"""context → retrievers → candidates → features → ranker → the top n, with reasons.

This is the only code that runs signals: serving, the backtest and the benchmarks all come through it.
"""

from collections.abc import Sequence
from itertools import accumulate, islice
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


class Ranking(NamedTuple):
    """The best first."""

    ids: Array
    scores: Array
    reasons: Sequence[Sequence[str]]


class Pipeline(State, Generic[ContextT]):
    """The signals of one task, and the ranker that weighs their features."""

    def __init__(self, task: Task, signals: Sequence[type[Signal[ContextT]]]) -> None:
        self._task, self._signals = task, tuple(signals)
        self._features = [feature for signal in signals for feature in signal.FEATURES]
        ends = accumulate(len(signal.FEATURES) for signal in signals)
        self._columns = [slice(end - len(signal.FEATURES), end) for signal, end in zip(signals, ends, strict=True)]
        self.ranker = self.default_ranker()

    @property
    def signals(self) -> Sequence[type[Signal[ContextT]]]:
        return self._signals

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self._features]

    def default_ranker(self) -> Ranker:
        return default_ranker(self._task, self._features)

    def candidates(self, context: ContextT, n: int) -> Candidates:
        """What is scored for a list of `n`."""
        signals = [signal(context) for signal in self._signals]
        ids = context.select((signal.retrieve() for signal in signals), n)
        features = np.zeros((len(ids), len(self._features)), np.float32)
        for signal, columns in zip(signals, self._columns, strict=True):
            if (values := signal.features(ids)) is not None:
                features[:, columns] = values
        return Candidates(ids, features, signals)

    def rank(self, context: ContextT, n: int, min_score: float = 0.0, explain: bool = False) -> Ranking:
        candidates = self.candidates(context, n)
        scores = context.rescore(candidates.ids, probability(self.ranker.score(candidates.features)), n)
        best = top(scores, n)
        best = best[scores[best].astype(float) >= min_score]
        reasons = self._reasons(candidates, best) if explain else [()] * len(best)
        return Ranking(candidates.ids[best], scores[best], reasons)

    def _reasons(self, candidates: Candidates, rows: Array) -> list[Sequence[str]]:
        """For each row, the reasons of the signals that raise its score, the one that raises it most first."""
        names, found = self.feature_names, list[Sequence[str]]()
        contributions = self.ranker.contributions(candidates.features, rows, self._columns)
        for row, gains in zip(rows.tolist(), contributions, strict=True):
            values = dict(zip(names, candidates.features[row].tolist(), strict=True))
            helpful = (candidates.signals[i] for i in np.argsort(-gains).tolist() if gains[i] >= _LEAST_CONTRIBUTION)
            reasons = (signal.reason(candidates.ids.item(row), values) for signal in helpful)
            found.append(list(islice(filter(None, reasons), _MOST_REASONS)))
        return found
