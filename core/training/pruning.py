"""Doing without a pipeline's optional signals, on a site whose history shows that they add nothing."""

from collections.abc import Sequence

import numpy as np

from core.ranking.fitting import QueryGroup, fit
from core.ranking.pipeline import Pipeline
from core.ranking.ranker import Ranker
from core.training.scoring import ranker_score

_FEWEST_GROUPS = 1000  # in which the optional signals had something to say
_MOST_ROWS = 2_500_000  # candidates: more, as a very large site has, would take too much memory to copy
_TOLERANCE, _STANDARD_ERRORS = 0.02, 2  # the share of nDCG that may be lost; a backtest is too small to rule out less


def pruned(pipeline: Pipeline, ranker: Ranker, groups: Sequence[QueryGroup], depth: int) -> Ranker:
    """A ranker with no weights for the optional signals, if it is surely about as good as this one. Or else this one.

    Both are scored on the groups that they were fitted to, which favours the one with more features.
    """
    optional, rows = pipeline.optional_features, sum(len(group.relevant) for group in groups)
    if rows > _MOST_ROWS or sum(group.features[:, optional].any() for group in groups) < _FEWEST_GROUPS:
        return ranker
    fewer = [
        QueryGroup(features[found] * ~optional, relevant[found], answers)
        for features, relevant, answers, found in groups
    ]
    other = fit(pipeline.default_ranker(), fewer)
    other.linear[optional] = other.hidden[optional] = other.hidden_of_maxima[optional] = 0
    scores = np.array([ranker_score(ranker, group, depth) for group in groups])
    losses = scores - [ranker_score(other, group, depth) for group in fewer]
    worst = losses.mean() + _STANDARD_ERRORS * losses.std() / np.sqrt(len(losses))
    return other if worst < _TOLERANCE * scores.mean() else ranker
