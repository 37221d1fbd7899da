"""The ranker: a logistic regression, corrected by one small hidden layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from core.arrays.simd import FLOAT, INT, LONG, Vectors, intrinsic
from core.arrays.state import State
from core.jit import Array, float_bits, float_of_bits, kernel, leaf
from core.ranking.signal import Feature

HIDDEN_UNITS = 48

_LN_2 = np.float32(np.log(2))
_SERIES = tuple(np.float32(2 / n) for n in (11, 9, 7, 5, 3, 1))  # of ln((1 + r) / (1 - r)) / r, in r²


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

    def inputs(self, features: Array) -> tuple[Array, Array]:
        """From one query's (candidates, features): the same as the layers see them, and their maxima, (1, features)."""
        return _inputs(features, self.inverse_scales)

    def score(self, features: Array) -> Array:
        """(candidates,) logits."""
        return self.forward(*self.inputs(features))[0]

    def contributions(self, features: Array, rows: Array, groups: Array) -> Array:
        """(rows, groups): how far each of those candidates' logits would fall if each group of features were 0.

        `groups` is (groups + 1,): the column at which each starts, followed by the end.
        """
        inputs, maxima = self.inputs(features)
        logits = self.forward(_variants(inputs, rows, groups), maxima)[0].reshape(len(rows), len(groups))
        return logits[:, -1:] - logits[:, :-1]

    def forward(self, inputs: Array, maxima: Array) -> tuple[Array, Array]:
        """The logits, (candidates,), and the hidden units' values, (candidates, HIDDEN_UNITS).

        `inputs` is (candidates, features) and `maxima` (queries, features), with as many candidates for each query.
        """
        layer = self.hidden, self.hidden_of_maxima, self.hidden_bias, self.output
        return _forward(inputs, maxima, self.linear, float(self.intercept), *layer)


def probability(logits: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-logits, 80)))


@leaf
def _log1p(value: np.float32) -> np.float32:
    """ln(1 + value) to within 1e-6, by a series that a processor sums for eight values at once."""
    one, bits = np.float32(1), float_bits(np.float32(1) + value)
    mantissa = float_of_bits(np.int32(bits & 0x7FFFFF | 0x3F800000))
    ratio = (mantissa - one) / (mantissa + one)
    series = np.float32(0)
    for term in _SERIES:
        series = series * ratio * ratio + term
    return np.float32(np.int32((bits >> 23) - 127)) * _LN_2 + ratio * series


@kernel
def _inputs(features: Array, inverse_scales: Array) -> tuple[Array, Array]:
    inputs, maxima = np.empty(features.shape, np.float32), np.zeros((1, features.shape[1]), np.float32)
    for i in range(len(features)):
        for feature in range(features.shape[1]):
            value = inputs[i, feature] = features[i, feature] * inverse_scales[feature]
            maxima[0, feature] = value if value > maxima[0, feature] else maxima[0, feature]
    for values in inputs.reshape(-1), maxima.reshape(-1):
        for i in range(len(values)):
            values[i] = _log1p(values[i])
    return inputs, maxima


@kernel
def _variants(inputs: Array, rows: Array, groups: Array) -> Array:
    """For each of the rows: its inputs without each group in turn, and then with all."""
    variants = np.empty((len(rows) * len(groups), inputs.shape[1]), np.float32)
    for i in range(len(variants)):
        row, group = rows[i // len(groups)], i % len(groups)
        for feature in range(inputs.shape[1]):
            variants[i, feature] = inputs[row, feature]
        for feature in range(groups[group], groups[min(group + 1, len(groups) - 1)]):
            variants[i, feature] = 0
    return variants


@kernel
def _forward(
    inputs: Array,
    maxima: Array,
    linear: Array,
    intercept: float,
    hidden: Array,
    hidden_of_maxima: Array,
    bias: Array,
    output: Array,
) -> tuple[Array, Array]:
    logits, units = np.empty(len(inputs), np.float32), np.empty((len(inputs), HIDDEN_UNITS), np.float32)
    offsets, width = np.empty(HIDDEN_UNITS, np.float32), len(inputs) // len(maxima)
    for query in range(len(maxima)):
        for k in range(len(bias)):
            offsets[k] = bias[k]
        for feature in range(len(linear)):
            for k in range(len(bias)):
                offsets[k] += maxima[query, feature] * hidden_of_maxima[feature, k]
        for i in range(query * width, (query + 1) * width):
            logits[i] = _logit(units, inputs, i, linear, hidden, offsets, output) + intercept
    return logits, units


@intrinsic
def _logit(typing: Any, units: Any, inputs: Any, i: Any, linear: Any, hidden: Any, offsets: Any, output: Any) -> Any:
    """Set `units[i]` to `max(0, inputs[i] @ hidden + offsets)`, and return `inputs[i] @ linear + units[i] @ output`.

    All are contiguous float32. The units' sums stay in registers.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        v = Vectors(context, builder, signature, arguments, 16)
        units, inputs, i, linear, hidden, offsets, output = v.arguments
        units, inputs = v.row(units, i, LONG(HIDDEN_UNITS)), v.row(inputs, i, linear.nitems)
        parts = [LONG(k) for k in range(0, HIDDEN_UNITS, v.lanes)]
        sums = [(k, cgutils.alloca_once_value(builder, v.load(offsets.data, k))) for k in parts]
        logit, corrections = cgutils.alloca_once_value(builder, FLOAT(0)), v.floats(None)
        with cgutils.for_range(builder, linear.nitems) as loop:
            value, weight = v.load(inputs, loop.index, FLOAT), v.load(linear.data, loop.index, FLOAT)
            builder.store(v.multiply_add(value, weight, builder.load(logit)), logit)
            row = v.row(hidden, loop.index, LONG(HIDDEN_UNITS))
            for k, total in sums:
                builder.store(v.multiply_add(v.splat(value), v.load(row, k), builder.load(total)), total)
        for k, total in sums:
            v.store(values := v.positive_part(builder.load(total)), units, k)
            corrections = v.multiply_add(values, v.load(output.data, k), corrections)
        return builder.fadd(builder.load(logit), builder.extract_element(v.prefix_sums(corrections), INT(v.lanes - 1)))

    return types.float32(units, inputs, types.int64, linear, hidden, offsets, output), emit
