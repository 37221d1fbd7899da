import numpy as np
import pytest

from core.engine import Engine
from core.queries import ItemQuery
from core.ranking.fitting import QueryGroup, fit
from core.training import train
from core.training.pruning import pruned

PIPELINE = Engine().pipelines.items
NAMES = PIPELINE.feature_names


def groups(count, telling, found=True):
    """One feature tells the answer. The optional signals' others are noise."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        features = (rng.random((20, len(NAMES))) * PIPELINE.optional_features * 0.01).astype(np.float32)
        relevant = np.arange(20) == rng.integers(20)
        features[relevant, NAMES.index(telling)] = 9
        yield QueryGroup(features, relevant, 1, found | ~relevant)


@pytest.mark.parametrize(
    ("count", "telling", "found", "is_pruned"),
    [
        (1000, "last_200", True, True),
        (1000, "follows", True, False),
        (1000, "last_200", False, False),  # only the optional signals retrieve the answer
        (500, "last_200", True, False),
    ],
)
def test_optional_signals_go_only_where_much_history_shows_that_they_add_nothing(count, telling, found, is_pruned):
    some = list(groups(count, telling, found))
    ranker = pruned(PIPELINE, fit(PIPELINE.default_ranker(), some), some, 10)
    assert ranker.linear[PIPELINE.optional_features].any() != is_pruned


def test_a_signal_with_no_weights_is_not_run_until_the_next_retrain(trained):
    def optional_signals_run(engine):
        features = engine.pipelines.items.candidates(engine.user_context(ItemQuery("reader1")), 10).features
        return features[:, PIPELINE.optional_features].any()

    arrays = trained.to_arrays()
    assert optional_signals_run(trained)
    for part in "linear", "hidden":
        arrays[f"pipelines.items.ranker.{part}"][PIPELINE.optional_features] = 0
    restored = Engine().restore(arrays)
    assert not optional_signals_run(restored)
    train(restored)
    assert optional_signals_run(restored)
