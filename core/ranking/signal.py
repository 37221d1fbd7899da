"""What a signal is, and how several become one table of features."""

from collections.abc import Sequence
from itertools import islice
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from core.arrays.scores import SparseScores, distinct, scores_of
from core.jit import Array

Subject = TypeVar("Subject")

NO_ONE = np.zeros(0, np.int64)


class Feature(NamedTuple):
    """A measure that is never negative, and is 0 where there is no evidence. The ranker sees log(1 + x / scale)."""

    name: str
    scale: float
    weight: float  # built in: it serves until the site has enough history of its own


class Signal(Generic[Subject]):
    """One kind of evidence about a subject: a draft to tag, or a reader to recommend to.

    Most signals set `votes` and `candidate_ids` in `gather`. One that can measure any candidate overrides `measure`.
    """

    FEATURES: ClassVar[tuple[Feature, ...]]
    candidate_ids: Array = NO_ONE
    votes: SparseScores | None = None

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.gather(subject)

    def gather(self, subject: Subject) -> None:
        """Look for evidence, before the candidates are known."""

    def measure(self, candidates: Array) -> Array | None:
        """A float32 row of features for each candidate, or None if there is nothing to say of any."""
        return None if self.votes is None else scores_of(self.votes, candidates)

    def reason(self, candidate: int, features: Array) -> str | None:
        """A short, true sentence in the candidate's favour, if there is one."""
        return None


class Evidence(NamedTuple):
    signals: Sequence[Signal]
    candidates: Array
    features: Array


class Panel(Generic[Subject]):
    """The signals of one blend."""

    def __init__(self, *signals: type[Signal[Subject]]) -> None:
        self.signals = signals
        self.features = [feature for signal in signals for feature in signal.FEATURES]
        ends = np.cumsum([len(signal.FEATURES) for signal in signals]).tolist()
        self.columns = [slice(end - len(signal.FEATURES), end) for signal, end in zip(signals, ends, strict=True)]

    def gather(self, subject: Subject) -> tuple[list[Signal[Subject]], Array]:
        """The signals, and everything that they nominate."""
        signals = [signal(subject) for signal in self.signals]
        return signals, distinct(np.concatenate([signal.candidate_ids for signal in signals]))

    def measure(self, signals: Sequence[Signal[Subject]], candidates: Array) -> Evidence:
        features = np.zeros((len(candidates), len(self.features)), np.float32)
        for signal, columns in zip(signals, self.columns, strict=True):
            if (measured := signal.measure(candidates)) is not None:
                features[:, columns] = measured
        return Evidence(signals, candidates, features)

    def reasons(self, evidence: Evidence, place: int, most: int = 3) -> list[str]:
        """Why the candidate at that place is offered, the weightiest reason first."""
        candidate, values = evidence.candidates.item(place), evidence.features[place]
        pull = [
            feature.weight * np.log1p(value / feature.scale)
            for feature, value in zip(self.features, values.tolist(), strict=True)
        ]
        heard = sorted(zip(evidence.signals, self.columns, strict=True), key=lambda pair: -sum(pull[pair[1]]))
        reasons = (signal.reason(candidate, values[columns]) for signal, columns in heard)
        return list(islice(filter(None, reasons), most))
