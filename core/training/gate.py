"""The quality gate: a new model must work as it will be served, and not be clearly worse than the incumbent."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import Any, Literal, NamedTuple

import numpy as np

from core.engine import Engine
from core.jit import Array
from core.queries import Task
from core.site.interactions import interaction_between
from core.site.site import Site
from core.training.backtest import Backtest
from core.training.holdout import HeldOutQuery, Round
from core.training.replay import DEPTHS, Replay
from core.training.scoring import ranker_score

Verdict = Literal["better", "same", "worse", "not compared"]
Scores = Mapping[Task, Sequence[float]]
"""The backtest's nDCG on each test query, in order."""

_PLAIN = ("most used", "most popular", "newest first")
_FEWEST_CASES = 20
_TOLERANCE = 0.1  # of the score that is compared with
_TO_REJECT, _TO_DIFFER = 2.5, 2.0  # standard errors


class Comparison(NamedTuple):
    verdict: Verdict
    reason: str
    tasks: dict[str, dict[str, Any]]
    """For each task that had enough cases: `cases`, the `new` and the `old` model's nDCG, and its own `verdict`."""


def compare(site: Site, rounds: Sequence[Round], scores: Scores, incumbent: Engine) -> tuple[Comparison, str | None]:
    """How the model that got `scores` on the test queries stands to the incumbent; and why to reject it, if so.

    Only cases that came after the incumbent's training count, so neither model has seen their answers.
    """
    rounds = [_translated(round_, site, incumbent.models.site) for round_ in rounds]
    pairs: dict[Task, list[tuple[float, float]]] = {task: [] for task in scores}
    for query, new, old in _paired(Replay(incumbent, rounds), incumbent, rounds, scores):
        if query.interactions.min() >= incumbent.trained_interactions:
            pairs[query.task].append((new, old))

    tasks, sentences, rejection_reason = {}, [], None
    for task, some in pairs.items():
        if len(some) >= _FEWEST_CASES:
            news, olds = np.transpose(some)
            means = {"new": round(float(news.mean()), 4), "old": round(float(olds.mean()), 4)}
            tasks[str(task)] = {"cases": len(some), **means, "verdict": _verdict(news, olds)}
            sentences.append(
                f"On {len(some)} recent cases of {task} it scores nDCG {news.mean():.3f}, "
                f"and the serving model {olds.mean():.3f}."
            )
            if is_clearly_worse(news, olds):
                rejection_reason = sentences[-1]
    if not tasks:
        most = max(map(len, pairs.values()))
        reason = f"A comparison needs {_FEWEST_CASES} test cases newer than the serving model, and there are {most}."
        return Comparison("not compared", reason, {}), None
    verdicts = {one["verdict"] for one in tasks.values()}
    verdict: Verdict = "worse" if "worse" in verdicts else "better" if "better" in verdicts else "same"
    return Comparison(verdict, " ".join(sentences), tasks), rejection_reason


def final_fault(engine: Engine, backtest: Backtest) -> str | None:
    """What is wrong with the finished model, if anything.

    Its rankers are held to the backtest's scores. The whole of it is then run on the test queries, and held only to
    half of a plain baseline's: its other models have now seen the answers, which can move a score either way.
    """
    rounds = [one._replace(queries=[query for query in one.queries if query.is_test]) for one in backtest.test_rounds]
    replayed = list(_paired(Replay(engine, rounds, learns=False), engine, rounds, backtest.blend_scores))
    for task, dataset in backtest.datasets.items():
        ranker = engine.pipelines[task].ranker
        if not all(np.isfinite(array).all() for array in ranker.to_arrays().values()):
            return f"The finished model's weights for {task} are not finite."
        if len(dataset.test) >= _FEWEST_CASES:
            refitted = [ranker_score(ranker, group, DEPTHS[task]) for group in dataset.test]
            whole = [score for query, _, score in replayed if query.task == task]
            floor = max(([one.get(name, 0) / 2 for one in dataset.other_scores] for name in _PLAIN), key=sum)
            for final, bar in (refitted, backtest.blend_scores[task]), (whole, floor):
                if is_clearly_worse(np.array(final), np.array(bar)):
                    return f"On {task}, the finished model scores nDCG {mean(final):.3f}, where {mean(bar):.3f} is due."
    return None


def is_clearly_worse(new: Array, old: Array) -> bool:
    """Both are scores on the same cases."""
    return bool((old - new).mean() > max(_TOLERANCE * old.mean(), _TO_REJECT * _standard_error(old - new)))


def _verdict(new: Array, old: Array) -> Verdict:
    gain = new - old
    if abs(gain.mean()) <= _TO_DIFFER * _standard_error(gain):
        return "same"
    return "better" if gain.mean() > 0 else "worse"


def _standard_error(values: Array) -> float:
    return values.std() / np.sqrt(len(values))


def _paired(
    replay: Replay, engine: Engine, rounds: Sequence[Round], scores: Scores
) -> Iterator[tuple[HeldOutQuery, float, float]]:
    """Each query, with its score among `scores` and the engine's."""
    given = {task: iter(some) for task, some in scores.items()}
    for query, _, _, group in replay.play(rounds):
        yield (
            query,
            next(given[query.task]),
            ranker_score(engine.pipelines[query.task].ranker, group, DEPTHS[query.task]),
        )


def _translated(round_: Round, site: Site, other: Site) -> Round:
    """The round with its test queries alone, in the numbers of another engine that knows the same facts."""

    def same(numbers: Array) -> Array:
        users = map(other.users.ids.index.get, site.users.ids.index.keys[site.interactions.user[numbers]].tolist())
        items = map(other.items.ids.index.get, site.items.ids.index.keys[site.interactions.item[numbers]].tolist())
        lookup = other.interactions.index.lookup
        return np.array([interaction_between(lookup, *pair) for pair in zip(users, items, strict=True)], np.int64)

    queries = [query._replace(interactions=same(query.interactions)) for query in round_.queries if query.is_test]
    return Round(queries, same(round_.posts), same(round_.reactions))
