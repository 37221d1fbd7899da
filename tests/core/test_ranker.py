import numpy as np
import pytest

from core.ranking import fitting
from core.ranking.fitting import QueryGroup, fit, gradients
from core.ranking.ranker import Ranker, probability
from core.ranking.signal import Feature

START = Ranker([Feature("useful", 1, 0.0), Feature("noise", 1, 1.0), Feature("unseen", 1, -2.0)], intercept=-2.0)


def groups(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        features = (rng.exponential(2, (100, 3)) * [1, 1, 0]).astype(np.float32)
        yield QueryGroup(features, rng.random(100) < probability(4 * np.log1p(features[:, 0]) - 9), 1)


@pytest.fixture(scope="module")
def fitted():
    return fit(START, list(groups(800, 0)))


def test_it_finds_the_useful_feature_and_is_calibrated(fitted):
    chances, right, best = [], [], []
    for group in groups(500, 1):
        logits = fitted.score(group.features)
        shown = np.argsort(-logits)[:5]
        chances += probability(logits[shown]).tolist()
        right += group.relevant[shown].tolist()
        best.append(group.features[:, 0].argmax() in shown[:2])
    assert np.mean(best) > 0.9
    errors = np.bincount((np.array(chances) * 10).astype(int), np.subtract(chances, right))
    assert np.abs(errors).sum() / len(chances) < 0.04


def test_a_feature_that_the_site_never_showed_still_counts(fitted):
    without, with_it = fitted.score(np.array([[3, 1, 0], [3, 1, 5]], np.float32))
    assert with_it < without - 2


def test_a_few_groups_leave_the_starting_weights():
    assert fit(START, list(groups(10, 0))) is START


def obvious_logits(ranker, inputs, maxima):
    units = np.maximum(0, inputs @ ranker.hidden + maxima @ ranker.hidden_of_maxima + ranker.hidden_bias)
    return inputs @ ranker.linear + units @ ranker.output + ranker.intercept


@pytest.mark.parametrize("width", [1, 4, 7, 30])
def test_scores_are_those_of_the_two_layers(width):
    rng = np.random.default_rng(width)
    ranker = Ranker([Feature(str(n), scale) for n, scale in enumerate(10 ** rng.uniform(-3, 1, width))], -3)
    for part in ranker.linear, ranker.hidden, ranker.hidden_of_maxima, ranker.hidden_bias, ranker.output:
        part[:] = rng.normal(0, 0.2, part.shape)
    features = (10 ** rng.uniform(-6, 4, (50, width)) * (rng.random((50, width)) < 0.4)).astype(np.float32)
    inputs = np.log1p(features * ranker.inverse_scales.astype(float))
    assert ranker.inputs(features)[0] == pytest.approx(inputs, abs=5e-6)
    assert not ranker.inputs(features)[0][features == 0].any()
    assert ranker.score(features) == pytest.approx(obvious_logits(ranker, inputs, inputs.max(axis=0)), abs=1e-3)
    assert not len(ranker.score(features[:0]))


def test_gradients_are_those_of_the_loss(fitted):
    rng = np.random.default_rng(0)
    scaled, peaks = rng.random((4, 6, 3), np.float32), rng.random((4, 3), np.float32)
    right = (rng.random((4, 6)) < 0.3).astype(float)
    weights = np.where(right, 1, rng.integers(1, 4, (4, 6)))

    def loss(ranker):
        logits = obvious_logits(ranker, scaled.astype(float), peaks[:, None].astype(float))
        wrong = (weights * (1 - right) * np.exp(logits)).sum(axis=1, keepdims=True)
        pointwise = weights * (np.logaddexp(0, logits) - right * logits)
        return (pointwise + fitting.LISTWISE_WEIGHT * right * np.log1p(wrong / np.exp(logits))).sum() / 4

    for name, slope in gradients(fitted, fitting.Batch(scaled, peaks, right, weights)).items():
        moved, step = Ranker([], 0).restore(fitted.to_arrays()), rng.normal(size=np.shape(slope)) * 1e-7
        setattr(moved, name, getattr(fitted, name) + step)
        assert loss(moved) - loss(fitted) == pytest.approx((slope * step).sum(), rel=0.01), name


def test_refitting_starts_from_the_hidden_layer_that_it_is_given(fitted):
    features = next(groups(1, 2)).features
    again = fit(fitted, list(groups(40, 3)), fitting.RankerConfig(learning_rate=0, calibration_penalty=1e12))
    assert fitted.output.any()
    assert again.score(features) == pytest.approx(fitted.score(features), abs=1e-3)


def test_a_contribution_is_what_a_candidate_would_lose_without_those_features(fitted):
    features = np.array([[9, 9, 9], [3, 1, 2], [0, 1, 2], [3, 0, 0]], np.float32)
    logits = fitted.score(features)
    (found,) = fitted.contributions(features, np.array([1]), np.array([0, 1, 3]))
    assert found == pytest.approx(logits[1] - logits[2:], abs=1e-4)
