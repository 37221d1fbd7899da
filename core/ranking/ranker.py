"""The ranker: a logistic regression, corrected by one small hidden layer."""

from collections.abc import Sequence

import numpy as np

from core.arrays.state import State
from core.jit import Array, kernel
from core.ranking.signal import Feature

HIDDEN_UNITS = 48


class Ranker(State):
    """Turns candidates' features into logits. As it is made, only the features' priors count.

    The hidden layer also sees each feature's maximum over the query's candidates, so it can tell the best of a weak
    field from one of many strong candidates.
    """

    def __init__(self, features: Sequence[Feature], intercept: float = 0.0) -> None:
        self.inverse_scales: Array = np.array([1 / feature.scale for feature in features], np.float32)
        self.linear: Array = np.array([feature.prior for feature in features], np.float32)
        self.intercept = intercept
        self.hidden: Array = np.zeros((len(features), HIDDEN_UNITS), np.float32)
        self.hidden_of_maxima: Array = np.zeros((len(features), HIDDEN_UNITS), np.float32)
        self.hidden_bias: Array = np.zeros(HIDDEN_UNITS, np.float32)
        self.output: Array = np.zeros(HIDDEN_UNITS, np.float32)

    def inputs(self, features: Array) -> Array:
        return np.log1p(features * self.inverse_scales)

    def score(self, features: Array) -> Array:
        """(candidates,) logits, from one query's (candidates, features)."""
        inputs = self.inputs(features)
        return self.forward(inputs, column_maxima(inputs))[0]

    def contributions(self, features: Array, rows: Array, columns: Sequence[slice]) -> Array:
        """(rows, columns): how far each of those candidates' logits would fall if each group of features were 0."""
        inputs = self.inputs(features)
        variants = np.repeat(inputs[rows, None], len(columns) + 1, axis=1)
        for i, group in enumerate(columns, 1):
            variants[:, i, group] = 0
        logits = self.forward(variants, column_maxima(inputs))[0]
        return logits[:, :1] - logits[:, 1:]

    def forward(self, inputs: Array, maxima: Array) -> tuple[Array, Array]:
        """The logits and the hidden units' values. `inputs` is (..., features), and `maxima` broadcasts to it."""
        units = inputs @ self.hidden
        units += maxima @ self.hidden_of_maxima + self.hidden_bias
        np.maximum(units, 0, out=units)
        return inputs @ self.linear + units @ self.output + self.intercept, units


@kernel
def column_maxima(inputs: Array) -> Array:
    maxima = np.zeros(inputs.shape[1], np.float32)
    for i in range(len(inputs)):
        for feature in range(len(maxima)):
            maxima[feature] = max(maxima[feature], inputs[i, feature])
    return maxima


def probability(logits: Array) -> Array:
    return np.exp(-np.logaddexp(0, -logits))
