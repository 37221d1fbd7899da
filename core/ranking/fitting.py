"""Fitting a ranker to what really happened."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from core.jit import Array
from core.ranking.ranker import HIDDEN, Ranker, peaks_of, probability

FEWEST = 15
"""With fewer groups than this, the built-in weights stay."""

_WIDTH = 64  # candidates of one group that are looked at; the weakest are sampled
_SHOWN = 8
_BATCH = 32
_EPOCHS = 12
_RATE = 0.01
# Pulls are in units of one group's loss.
_LINEAR_PENALTY = 40.0  # towards the built-in weights
_HIDDEN_PENALTY = (
    120_000.0  # towards zero, shared among the groups: a few hundred would only make the layer overconfident
)
_CALIBRATION_PENALTY = 30.0
_LISTWISE = 0.7


class QueryGroup(NamedTuple):
    """The candidates of one past query, and which of them were right."""

    features: Array
    right: Array


def fit(built_in: Ranker, groups: Sequence[QueryGroup], seed: int = 0) -> Ranker:
    """Minimise the logistic loss, which calibrates, plus a softmax loss over each group, which orders."""
    if sum(group.right.any() for group in groups) < FEWEST:
        return built_in
    random = np.random.default_rng(seed)
    scaled, peaks, right, weights = _stack(built_in, groups, random)

    # Learning goes best on standard features; one that never varies keeps its built-in weight.
    present = scaled[weights > 0]
    mean, spread = present.mean(axis=0), present.std(axis=0)
    varies = spread > 1e-4
    spread = np.where(varies, np.maximum(spread, 0.25), 1)
    peak_mean = peaks.mean(axis=(0, 1))
    scaled, peaks = (scaled - mean) / spread * varies, (peaks - peak_mean) / spread * varies

    ranker = deepcopy(built_in)
    ranker.linear = built_in.linear * spread
    ranker.intercept = built_in.intercept + float(built_in.linear @ mean)
    ranker.inner = (random.normal(0, 0.5 / np.sqrt(len(mean)), (len(mean), HIDDEN)) * varies[:, None]).astype(
        np.float32
    )
    ranker.outer = random.normal(0, 0.05, HIDDEN).astype(np.float32)
    _descend(ranker, scaled, peaks, right, weights, random)
    _calibrate(ranker, scaled, peaks, right, weights)

    ranker.linear, ranker.inner, ranker.context = (
        ranker.linear / spread,
        ranker.inner / spread[:, None],
        ranker.context / spread[:, None],
    )
    ranker.offset = ranker.offset - mean @ ranker.inner - peak_mean @ ranker.context
    ranker.intercept = float(ranker.intercept - mean @ ranker.linear)
    return ranker


def _stack(ranker: Ranker, groups: Sequence[QueryGroup], random: np.random.Generator) -> tuple[Array, ...]:
    """Lessons at one width: the right candidates, the likeliest wrong ones, and a weighted sample of the rest."""
    scaled = np.zeros((len(groups), _WIDTH, len(ranker.gain)), np.float32)
    peaks = np.zeros((len(groups), 1, len(ranker.gain)), np.float32)
    right, weights = np.zeros((2, len(groups), _WIDTH), np.float32)
    for i, group in enumerate(groups):
        values = ranker.scaled(group.features)
        order = np.argsort(-(values @ ranker.linear) - 1e3 * group.right)
        sure, rest = order[: _WIDTH // 2], order[_WIDTH // 2 :]
        sample = random.permutation(rest)[: _WIDTH // 2]
        kept = np.concatenate((sure, sample))
        scaled[i, : len(kept)], right[i, : len(kept)] = values[kept], group.right[kept]
        weights[i, : len(sure)], weights[i, len(sure) : len(kept)] = 1, len(rest) / max(1, len(sample))
        peaks[i] = peaks_of(values)
    return scaled, peaks, right, weights


def _descend(
    ranker: Ranker, scaled: Array, peaks: Array, right: Array, weights: Array, random: np.random.Generator
) -> None:
    """Adam, with a rate that falls to nothing."""
    size = len(scaled)
    penalties = dict.fromkeys(("inner", "context", "outer"), _HIDDEN_PENALTY / size) | {"linear": _LINEAR_PENALTY}
    anchors = {"linear": ranker.linear.copy()}
    first: dict[str, Array] = {}
    second: dict[str, Array] = {}
    steps = max(300, _EPOCHS * size // _BATCH)
    batches = np.concatenate([random.permutation(size) for _ in range(steps * _BATCH // size + 1)])
    for step in range(1, steps + 1):
        batch = batches[(step - 1) * _BATCH : step * _BATCH]
        rate = _RATE * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, slope in gradients(ranker, scaled[batch], peaks[batch], right[batch], weights[batch]).items():
            value = getattr(ranker, name)
            slope = slope + penalties.get(name, 0) / size * (value - anchors.get(name, 0))
            first[name] = 0.9 * first.get(name, 0) + 0.1 * slope
            second[name] = 0.99 * second.get(name, 0) + 0.01 * slope**2
            setattr(ranker, name, value - rate * first[name] / (np.sqrt(second[name]) + 1e-8))


def _calibrate(ranker: Ranker, scaled: Array, peaks: Array, right: Array, weights: Array) -> None:
    """Stretch and shift the logits to fit the candidates that a user would be shown (Platt's method, by Newton's)."""
    logits = np.where(weights > 0, ranker.forward(scaled, peaks)[0], -np.inf)
    shown = (weights > 0) & (logits >= np.sort(logits, axis=1)[:, [-_SHOWN]])
    inputs, start = np.column_stack((logits[shown], np.ones(shown.sum()))), np.array([1.0, 0.0])
    sample_weights = weights[shown] * np.exp(
        3 * np.nonzero(shown)[0] / len(logits) - 2
    )  # habits drift; the last group is newest
    line = start.copy()
    for _ in range(8):
        chances = probability(inputs @ line)
        curvature = (inputs.T * (sample_weights * chances * (1 - chances))) @ inputs + _CALIBRATION_PENALTY * np.eye(2)
        slope = inputs.T @ (sample_weights * (chances - right[shown])) + _CALIBRATION_PENALTY * (line - start)
        line -= np.linalg.solve(curvature, slope)
    stretch, shift = max(0.1, line.item(0)), line.item(1)
    ranker.linear, ranker.outer = ranker.linear * stretch, ranker.outer * stretch
    ranker.intercept = ranker.intercept * stretch + shift


def gradients(ranker: Ranker, scaled: Array, peaks: Array, right: Array, weights: Array) -> dict[str, Array]:
    """Of the mean loss over a stack of groups."""
    logits, hidden = ranker.forward(scaled, peaks)
    relative = np.exp(logits - logits.max(axis=1, keepdims=True))
    wrong = weights * (1 - right) * relative
    all_wrong = wrong.sum(axis=1, keepdims=True) + 1e-30
    beaten = right * all_wrong / (all_wrong + relative)  # each right candidate competes with the wrong ones alone
    listwise = beaten.sum(axis=1, keepdims=True) * wrong / all_wrong - beaten
    error = weights * (probability(logits) - right) + _LISTWISE * listwise
    error /= len(scaled)
    back = error[..., None] * ranker.outer * (hidden > 0)
    flat, by_lesson = scaled.reshape(-1, scaled.shape[-1]), back.sum(axis=1)
    return {
        "linear": error.ravel() @ flat,
        "intercept": error.sum(),
        "outer": error.ravel() @ hidden.reshape(-1, HIDDEN),
        "inner": flat.T @ back.reshape(-1, HIDDEN),
        "context": peaks[:, 0].T @ by_lesson,
        "offset": by_lesson.sum(axis=0),
    }
