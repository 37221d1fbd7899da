"""The rankers that serve until a site has history of its own. `benchmarks.default_weights` writes the files."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from core.queries import Task
from core.ranking.ranker import Ranker
from core.ranking.signal import Feature


def default_ranker(task: Task, features: Sequence[Feature]) -> Ranker:
    """Weights go by features' names. A feature that the file lacks has its prior."""
    ranker, weights = Ranker(features), _weights(task)
    ranker.intercept = float(weights["intercept"])
    ranker.hidden_bias[:], ranker.output[:] = weights["hidden_bias"], weights["output"]
    for row, feature in enumerate(features):
        for part, value in weights["features"].get(feature.name, {}).items():
            getattr(ranker, part)[row] = value
    return ranker


@cache
def _weights(task: Task) -> dict[str, Any]:
    return json.loads(files(__name__).joinpath(f"{task}.json").read_text())
