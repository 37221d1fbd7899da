"""The ranker: a logistic regression, corrected by one small hidden layer."""

from collections.abc import Sequence

import numpy as np

from core.arrays.state import State
from core.jit import Array, kernel
from core.ranking.signal import Feature

HIDDEN = 48


class Ranker(State):
    """Turns candidates' features into logits. Until it is fitted, only the features' built-in weights count.

    The hidden layer also sees each feature's highest value among the candidates, so it can tell "the best of a weak
    field" from "one of many strong ones".
    """

    def __init__(self, features: Sequence[Feature], intercept: float) -> None:
        size = len(features)
        self.gain: Array = np.array([1 / feature.scale for feature in features], np.float32)
        self.linear: Array = np.array([feature.weight for feature in features], np.float32)
        self.intercept = intercept
        self.inner: Array = np.zeros((size, HIDDEN), np.float32)
        self.context: Array = np.zeros((size, HIDDEN), np.float32)
        self.offset: Array = np.zeros(HIDDEN, np.float32)
        self.outer: Array = np.zeros(HIDDEN, np.float32)

    def scaled(self, features: Array) -> Array:
        return np.log1p(features * self.gain)

    def logits(self, features: Array) -> Array:
        scaled = self.scaled(features)
        return self.forward(scaled, peaks_of(scaled))[0]

    def forward(self, scaled: Array, peaks: Array) -> tuple[Array, Array]:
        """The logits and the hidden layer, for one query's candidates or a stack of queries."""
        hidden = scaled @ self.inner
        hidden += peaks @ self.context + self.offset
        np.maximum(hidden, 0, out=hidden)
        return scaled @ self.linear + hidden @ self.outer + self.intercept, hidden


@kernel
def peaks_of(scaled: Array) -> Array:
    """Each feature's highest value."""
    peaks = np.zeros(scaled.shape[1], np.float32)
    for i in range(len(scaled)):
        for feature in range(len(peaks)):
            peaks[feature] = max(peaks[feature], scaled[i, feature])
    return peaks


def probability(logits: Array) -> Array:
    return np.exp(-np.logaddexp(0, -logits))
