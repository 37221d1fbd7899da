"""Fitting a ranker to past queries whose answers are known."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from core.jit import Array
from core.ranking.ranker import HIDDEN_UNITS, Ranker, probability

_BATCH = 32  # groups
_WIDTH = 64  # candidates kept of one group
_SHOWN = 8  # candidates of one group on which scores are calibrated
LISTWISE_WEIGHT = 0.7


class RankerConfig(NamedTuple):
    """Penalties are L2, on the distance from the starting weights, and are added to the loss summed over all groups."""

    fewest_groups: int = 15  # that have a relevant candidate; with fewer, the starting weights stay
    epochs: int = 12
    learning_rate: float = 0.01
    linear_penalty: float = 40.0
    hidden_penalty: float = 120_000.0  # divided by the number of groups, since a few hundred overfit the layer
    calibration_penalty: float = 30.0
    recency: float = 3.0  # in calibration, the last group weighs e to this power times the first
    seed: int = 0


class QueryGroup(NamedTuple):
    """The candidates of one past query."""

    features: Array  # (candidates, features) float32
    relevant: Array  # (candidates,) bool
    answers: int  # how many ids were relevant, whether or not they were candidates
    found: Array | slice = np.s_[:]  # the candidates that there would be without the optional signals


class Batch(NamedTuple):
    """Groups cut or padded to one width, all float32."""

    inputs: Array  # (groups, width, features)
    maxima: Array  # (groups, features)
    relevant: Array  # (groups, width)
    weights: Array  # (groups, width): how many candidates each stands for; 0 for padding


def fit(start: Ranker, groups: Sequence[QueryGroup], config: RankerConfig = RankerConfig()) -> Ranker:
    """Minimise the logistic loss, which calibrates, plus a softmax loss over each group, which orders.

    The groups come oldest first.
    """
    if sum(group.relevant.any() for group in groups) < config.fewest_groups:
        return start
    random = np.random.default_rng(config.seed)
    data = _sample(start, groups, random)

    # Descent works on standardised inputs. One that never varies becomes 0, and so keeps its starting weights.
    present = data.inputs[data.weights > 0]
    mean, deviation, mean_maximum = present.mean(axis=0), present.std(axis=0), data.maxima.mean(axis=0)
    varies = deviation > 1e-4
    deviation = np.where(varies, np.maximum(deviation, 0.25), 1)
    data = data._replace(
        inputs=(data.inputs - mean) / deviation * varies, maxima=(data.maxima - mean_maximum) / deviation * varies
    )
    anchor = _for_inputs(start, deviation, mean, mean_maximum)

    ranker, unused = deepcopy(anchor), anchor.output == 0  # a unit that is all zeros would have no gradient
    noise = random.normal(0, 0.5 / np.sqrt(len(mean)), (len(mean), HIDDEN_UNITS))
    ranker.hidden += noise * varies[:, None] * unused
    ranker.output += random.normal(0, 0.05, HIDDEN_UNITS) * unused
    _descend(ranker, anchor, data, config, random)
    _calibrate(ranker, data, config)
    return _for_inputs(ranker, 1 / deviation, -mean / deviation, -mean_maximum / deviation)


def gradients(ranker: Ranker, batch: Batch) -> dict[str, Array]:
    """The gradient of the batch's mean loss, by the name of the ranker's attribute."""
    inputs, maxima, relevant, weights = batch
    flat = inputs.reshape(-1, inputs.shape[-1])
    logits, units = ranker.forward(flat, maxima)
    logits = logits.reshape(weights.shape)
    relative = np.exp(logits - logits.max(axis=1, keepdims=True))
    wrong = weights * (1 - relevant) * relative
    all_wrong = wrong.sum(axis=1, keepdims=True) + 1e-30
    beaten = relevant * all_wrong / (all_wrong + relative)  # a relevant candidate competes with the others alone
    listwise = beaten.sum(axis=1, keepdims=True) * wrong / all_wrong - beaten
    error = weights * (probability(logits) - relevant) + LISTWISE_WEIGHT * listwise
    error /= len(inputs)
    back = (units > 0) * error.reshape(-1, 1)
    by_group = back.reshape(*weights.shape, HIDDEN_UNITS).sum(axis=1) * ranker.output
    return {
        "linear": error.ravel() @ flat,
        "intercept": error.sum(),
        "output": error.ravel() @ units,
        "hidden": flat.T @ back * ranker.output,
        "hidden_of_maxima": maxima.T @ by_group,
        "hidden_bias": by_group.sum(axis=0),
    }


def _for_inputs(ranker: Ranker, scale: Array, shift: Array, shift_of_maxima: Array) -> Ranker:
    """A ranker that gives for z what this one gives for the inputs scale · z + shift."""
    new = deepcopy(ranker)
    new.intercept = float(ranker.intercept + shift @ ranker.linear)
    new.hidden_bias += shift @ ranker.hidden + shift_of_maxima @ ranker.hidden_of_maxima
    new.linear *= scale
    new.hidden *= scale[:, None]
    new.hidden_of_maxima *= scale[:, None]
    return new


def _sample(ranker: Ranker, groups: Sequence[QueryGroup], random: np.random.Generator) -> Batch:
    """Of each group: the relevant candidates, the best scored of the others, and a weighted sample of the rest."""
    inputs = np.zeros((len(groups), _WIDTH, len(ranker.linear)), np.float32)
    maxima = np.zeros((len(groups), len(ranker.linear)), np.float32)
    relevant, weights = np.zeros((2, len(groups), _WIDTH), np.float32)
    for i, group in enumerate(groups):
        values, maxima[i] = ranker.inputs(group.features)
        order = np.argsort(-ranker.forward(values, maxima[i : i + 1])[0] - 1e3 * group.relevant)
        sure, rest = order[: _WIDTH // 2], order[_WIDTH // 2 :]
        sample = random.permutation(rest)[: _WIDTH // 2]
        kept = np.concatenate((sure, sample))
        inputs[i, : len(kept)], relevant[i, : len(kept)] = values[kept], group.relevant[kept]
        weights[i, : len(sure)], weights[i, len(sure) : len(kept)] = 1, len(rest) / max(1, len(sample))
    return Batch(inputs, maxima, relevant, weights)


def _descend(ranker: Ranker, anchor: Ranker, data: Batch, config: RankerConfig, random: np.random.Generator) -> None:
    """Adam, with a learning rate that falls linearly to 0. The penalties pull towards `anchor`."""
    size = len(data.inputs)
    penalties = dict.fromkeys(("hidden", "hidden_of_maxima", "output"), config.hidden_penalty / size)
    penalties["linear"] = config.linear_penalty
    first: dict[str, Array] = {}
    second: dict[str, Array] = {}
    steps = max(300, config.epochs * size // _BATCH)
    order = np.concatenate([random.permutation(size) for _ in range(steps * _BATCH // size + 1)])
    for step in range(1, steps + 1):
        chosen = order[(step - 1) * _BATCH : step * _BATCH]
        rate = config.learning_rate * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, slope in gradients(ranker, Batch._make(part[chosen] for part in data)).items():
            value = getattr(ranker, name)
            slope = slope + penalties.get(name, 0) / size * (value - getattr(anchor, name))
            first[name] = 0.9 * first.get(name, 0) + 0.1 * slope
            second[name] = 0.99 * second.get(name, 0) + 0.01 * slope**2
            setattr(ranker, name, value - rate * first[name] / (np.sqrt(second[name]) + 1e-8))


def _calibrate(ranker: Ranker, data: Batch, config: RankerConfig) -> None:
    """Platt scaling, by Newton's method: stretch and shift the logits to fit the candidates that would be shown."""
    logits = ranker.forward(data.inputs.reshape(data.weights.size, -1), data.maxima)[0].reshape(data.weights.shape)
    logits[data.weights == 0] = -np.inf
    shown = (data.weights > 0) & (logits >= np.sort(logits, axis=1)[:, [-_SHOWN]])
    inputs, start = np.column_stack((logits[shown], np.ones(shown.sum()))), np.array([1.0, 0.0])
    weights = data.weights[shown] * np.exp(config.recency * (np.nonzero(shown)[0] / len(logits) - 2 / 3))
    line = start.copy()
    for _ in range(8):
        chances = probability(inputs @ line)
        curvature = (inputs.T * (weights * chances * (1 - chances))) @ inputs + config.calibration_penalty * np.eye(2)
        slope = inputs.T @ (weights * (chances - data.relevant[shown])) + config.calibration_penalty * (line - start)
        line -= np.linalg.solve(curvature, slope)
    stretch, shift = max(0.1, line.item(0)), line.item(1)
    ranker.linear, ranker.output = ranker.linear * stretch, ranker.output * stretch
    ranker.intercept = ranker.intercept * stretch + shift
