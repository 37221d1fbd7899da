"""The parts that a pipeline is made of: a context, and signals with their features."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, Generic, NamedTuple, TypeVar

from core.arrays.scores import NO_IDS, SparseScores, scores_of
from core.jit import Array

Values = Mapping[str, float]
"""One candidate's features, by name."""
Columns = Callable[[str], Array]
"""From a feature's name, its value for each candidate."""


class Feature(NamedTuple):
    """A value that is never negative, and is 0 where there is no evidence. The ranker sees log(1 + x / scale)."""

    name: str
    scale: float
    prior: float = 0.0  # its weight before any fitting, which stays if no training data shows the feature


class Context:
    """What a ranking is asked about, and what it may hold."""

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        """The distinct candidates to score: those retrieved that qualify, and at least `n` if so many qualify.

        `retrieved` is lazy, so a context that takes every id that qualifies spares the signals their searches.
        """
        raise NotImplementedError

    def rescore(self, candidates: Array, scores: Array, n: int, feature: Columns) -> Array:
        """The candidates' final scores, given the ranker's. A negative one rules its candidate out."""
        return scores


ContextT = TypeVar("ContextT", bound=Context)


class Signal(Generic[ContextT]):
    """One kind of evidence: a retriever of candidates, an extractor of features, or both. It lives for one query.

    A signal whose evidence is a few ids with a row of features each only has to set `scores` in `prepare`.
    """

    FEATURES: ClassVar[tuple[Feature, ...]]
    OPTIONAL: ClassVar[bool] = False  # a backtest can tell its whole worth, so a site may do without it
    scores: SparseScores | None = None

    def __init__(self, context: ContextT) -> None:
        self.context = context
        self.prepare(context)

    def prepare(self, context: ContextT) -> None:
        """Do the work that `retrieve` and `features` share."""

    def retrieve(self) -> Array:
        """Ids that are worth scoring, as int64. A search passes over what the context's filter rules out."""
        return NO_IDS

    def features(self, candidates: Array) -> Array | None:
        """(candidates, FEATURES) float32, or None if all would be 0."""
        return None if self.scores is None else scores_of(self.scores, candidates)

    def reason(self, candidate: int, values: Values) -> str | None:
        """A short, true sentence in the candidate's favour, if there is one."""
        return None
