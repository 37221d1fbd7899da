"""Refusing a model that is clearly worse than the one that serves."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.engine import Engine
from core.jit import Array
from core.queries import Task
from core.site.interactions import interaction_between
from core.site.site import Site
from core.training.holdout import HeldOutQuery, Round
from core.training.replay import Replay
from core.training.scoring import DEPTHS, blend_score

_FEWEST_CASES = 20
_TOLERANCE = 0.1  # of the serving model's score
_STANDARD_ERRORS = 2.5


def rejection_reason(
    site: Site, rounds: Sequence[Round], scores: Mapping[Task, Sequence[float]], incumbent: Engine
) -> str | None:
    """Why the new model, which got `scores` on the test_set in `rounds`, should not replace `incumbent`; or None.

    Only cases that came after the incumbent's training count, so neither model has seen their answers.
    """
    rounds = [_translated(round_, site, incumbent.models.site) for round_ in rounds]
    pairs: dict[Task, list[tuple[float, float]]] = {task: [] for task in scores}
    new_scores = {task: iter(some) for task, some in scores.items()}
    for query, _, truth, group in Replay(incumbent.models, rounds).play(rounds):
        new = next(new_scores[query.task])
        if query.interactions.min() >= incumbent.trained_interactions:
            pairs[query.task].append(
                (new, blend_score(incumbent.ranker(query.task), group, len(truth), DEPTHS[query.task]))
            )
    for task, some in pairs.items():
        if len(some) >= _FEWEST_CASES and is_clearly_worse(*np.transpose(some)):
            new, old = np.mean(some, axis=0)
            return f"On {len(some)} recent cases of {task} it scores nDCG {new:.3f}, and the serving model {old:.3f}."
    return None


def is_clearly_worse(new: Array, old: Array) -> bool:
    loss = old - new
    return bool(loss.mean() > max(_TOLERANCE * old.mean(), _STANDARD_ERRORS * loss.std() / np.sqrt(len(loss))))


def _translated(round_: Round, site: Site, other: Site) -> Round:
    """The round's test_set, in the numbers of another engine that knows the same facts."""

    def same(interactions: Array) -> Array:
        users = map(other.users.ids.index.get, site.users.ids.index.keys[site.interactions.user[interactions]].tolist())
        items = map(other.items.ids.index.get, site.items.ids.index.keys[site.interactions.item[interactions]].tolist())
        return np.array(
            [interaction_between(other.interactions.index.lookup, *pair) for pair in zip(users, items, strict=True)],
            np.int64,
        )

    queries = [HeldOutQuery(query.task, same(query.interactions)) for query in round_.queries if query.is_test]
    return Round(queries, same(round_.posts), same(round_.reactions))
