"""A backtest on the site's own history. It yields what the rankers are fitted to, and fair scores for every method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, dropwhile
from typing import Any

import numpy as np

from core.engine import Engine
from core.models.topics.cluster import Cluster
from core.queries import Task
from core.ranking.fitting import QueryGroup, fit
from core.ranking.ranker import Ranker
from core.tagging.context import Draft
from core.training.holdout import plan
from core.training.pruning import pruned
from core.training.replay import DEPTHS, Replay
from core.training.scoring import other_scores, plain_measures, ranker_score

Progress = Callable[[float], None]

_EFFORT = 0.3  # of the topic model that stands in during the backtest
_STEERED = 5  # one draft in so many is asked again with some of its tags chosen


@dataclass
class Dataset:
    """One task's query groups, oldest first."""

    training: list[QueryGroup] = field(default_factory=list)
    test: list[QueryGroup] = field(default_factory=list)
    other_scores: list[dict[str, float]] = field(default_factory=list)  # by test query: the other methods' nDCG


class Backtest:
    """Leaves the engine's site as it found it, and its models fitted to a part of that."""

    def __init__(self, engine: Engine, topics: int | None, cluster: Cluster, progress: Progress) -> None:
        models, stages = engine.models, plan(engine.models.site)
        rounds = [round_ for stage in stages for round_ in stage]
        self._pipelines = engine.pipelines
        for task in DEPTHS:  # a pruned ranker would keep some signals from being tried
            engine.pipelines[task].ranker = engine.pipelines[task].default_ranker()
        self.datasets = {task: Dataset() for task in DEPTHS}
        replay, total = Replay(engine, rounds), sum(len(round_.queries) for round_ in rounds)
        if total:
            models.fit_topics(topics, cluster, _EFFORT, lambda done: progress(0.2 * done))
        done = 0
        for stage in stages:
            models.fit(cluster, {query.task for round_ in stage for query in round_.queries})
            for case in replay.play(stage):
                dataset, done = self.datasets[case.query.task], done + 1
                if case.query.is_test:
                    dataset.test.append(case.group)
                    dataset.other_scores.append(other_scores(case))
                else:
                    dataset.training.append(case.group)
                    if isinstance(case.context, Draft) and len(case.answers) > 1 and done % _STEERED == 0:
                        dataset.training.append(replay.steered(case))
                progress(0.2 + 0.7 * done / total)
        self.test_rounds = list(dropwhile(lambda round_: not any(one.is_test for one in round_.queries), rounds))

    @cached_property
    def blend_scores(self) -> dict[Task, list[float]]:
        """The nDCG on each test query of a ranker that was fitted to the training set."""
        return {
            task: [ranker_score(ranker, group, DEPTHS[task]) for group in self.datasets[task].test]
            for task, ranker in self._tested.items()
        }

    @cached_property
    def _tested(self) -> dict[Task, Ranker]:
        return {task: fit(self._pipelines[task].default_ranker(), self.datasets[task].training) for task in DEPTHS}

    def ranker(self, task: Task) -> Ranker:
        """Fitted to the training set and the test set together."""
        pipeline, groups = self._pipelines[task], self.datasets[task].training + self.datasets[task].test
        return pruned(pipeline, fit(pipeline.default_ranker(), groups), groups, DEPTHS[task])

    def report(self) -> dict[str, Any]:
        """For each task, the size of the test set, each method's mean nDCG on it, and the blend's plain measures."""
        report = {}
        for task, dataset in self.datasets.items():
            scores = zip(self.blend_scores[task], dataset.other_scores, strict=True)
            cases = [{"blend": blend, **others} for blend, others in scores]
            means = {
                name: round(float(np.mean([case.get(name, 0) for case in cases])), 4) for name in chain(*cases[:1])
            }
            report[str(task)] = {"cases": len(cases), "ndcg": means}
            if cases:
                report[task]["blend"] = plain_measures(self._tested[task], dataset.test, DEPTHS[task])
        return report
