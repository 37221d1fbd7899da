"""A rehearsal on the site's own history. It yields what the rankers learn from, and fair scores for every method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, dropwhile
from typing import Any

import numpy as np

from core.engine import Engine
from core.models.topics.cluster import Cluster
from core.queries import Task
from core.ranking.fitting import QueryGroup, fit
from core.ranking.ranker import Ranker
from core.training.holdout import Round, plan
from core.training.refitting import refit, refit_topics
from core.training.replay import Replay
from core.training.scoring import DEPTHS, blend_score, other_scores

Progress = Callable[[float], None]

_EFFORT = 0.3  # of the topic model that stands in during the backtest
_STEERED = 5  # one draft in so many is asked again with some of its tags chosen


@dataclass
class Record:
    """What one task's cases came to."""

    training_set: list[QueryGroup] = field(default_factory=list)
    test_set: list[QueryGroup] = field(default_factory=list)
    truths: list[int] = field(default_factory=list)  # by test_set case: how many answers were right
    others: list[dict[str, float]] = field(default_factory=list)  # likewise: the other methods' scores


class Backtest:
    """Leaves the engine's site as it found it, and its models fitted to a part of that."""

    def __init__(self, engine: Engine, topics: int | None, cluster: Cluster, progress: Progress) -> None:
        models, stages = engine.models, plan(engine.models.site)
        rounds = [round_ for stage in stages for round_ in stage]
        self.records = {task: Record() for task in DEPTHS}
        replay, total = Replay(models, rounds), sum(len(round_.queries) for round_ in rounds)
        if total:
            refit_topics(models, topics, cluster, _EFFORT, lambda done: progress(0.2 * done))
        done = 0
        for stage in stages:
            refit(models, cluster, {query.task for round_ in stage for query in round_.queries})
            for case in replay.play(stage):
                record, done = self.records[case.query.task], done + 1
                if case.query.is_test:
                    record.test_set.append(case.group)
                    record.truths.append(len(case.truth))
                    record.others.append(other_scores(case))
                else:
                    record.training_set.append(case.group)
                    if case.query.task != "items" and len(case.truth) > 1 and done % _STEERED == 0:
                        record.training_set.append(replay.steered(case))
                progress(0.2 + 0.7 * done / total)
        self.test_rounds = _from_first_test(rounds)
        self.blend_scores = {task: self._test_scores(task, Engine().ranker(task)) for task in DEPTHS}

    def ranker(self, task: Task) -> Ranker:
        """Fitted on every group, the test_set's too."""
        return fit(Engine().ranker(task), self.records[task].training_set + self.records[task].test_set)

    def report(self) -> dict[str, Any]:
        """For each task, how many cases the test_set had, and each method's mean nDCG on them."""
        report = {}
        for task, record in self.records.items():
            cases = [
                {"blend": blend, **others} for blend, others in zip(self.blend_scores[task], record.others, strict=True)
            ]
            means = {
                name: round(float(np.mean([case.get(name, 0) for case in cases])), 4) for name in chain(*cases[:1])
            }
            report[str(task)] = {"cases": len(cases), "ndcg": means}
        return report

    def _test_scores(self, task: Task, built_in: Ranker) -> list[float]:
        record = self.records[task]
        ranker = fit(built_in, record.training_set)
        return [blend_score(ranker, *case, DEPTHS[task]) for case in zip(record.test_set, record.truths, strict=True)]


def _from_first_test(rounds: list[Round]) -> list[Round]:
    return list(dropwhile(lambda round_: not any(query.is_test for query in round_.queries), rounds))
