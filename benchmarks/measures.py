"""How rankings are scored against what really happened."""

from collections.abc import Sequence, Set
from typing import NamedTuple


class Accuracy(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def accuracy(rankings: Sequence[Sequence[str]], truths: Sequence[Set[str]], n: int) -> Accuracy:
    """Of the top `n`, with hits pooled over all cases. A place that a ranking leaves empty is a miss."""
    hits = sum(len(truth & set(ranking[:n])) for ranking, truth in zip(rankings, truths, strict=True))
    return Accuracy(hits / (n * len(truths)), hits / sum(map(len, truths)))


def calibration_error(chances: Sequence[float], right: Sequence[bool]) -> float:
    """The expected gap between a stated chance and how often it comes true, in ten bins of equal width."""
    gaps = [0.0] * 11
    for chance, came_true in zip(chances, right, strict=True):
        gaps[int(10 * chance)] += chance - came_true
    return sum(map(abs, gaps)) / len(chances)
