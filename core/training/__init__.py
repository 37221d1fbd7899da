"""Retraining and evaluation. Both start with the same backtest on held-out history."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

from core.engine import Engine
from core.models.topics.cluster import Cluster, Threads
from core.models.topics.selection import choose_topics
from core.models.topics.training import THREADS
from core.training.backtest import Backtest, Progress
from core.training.gate import Comparison, compare, final_fault
from core.training.replay import DEPTHS


class Outcome(NamedTuple):
    scores: dict[str, Any]
    comparison: Comparison
    rejection_reason: str | None  # why the gate refuses the model


def train(
    engine: Engine,
    *,
    topics: int | Literal["auto"] | None = None,
    incumbent: Engine | None = None,
    gate: bool = True,
    cluster: Cluster | None = None,
    progress: Progress = lambda done: None,
) -> Outcome:
    """Fit, in place, every model of an engine that holds a whole site.

    `incumbent` is the serving model, caught up with the same changes; it is of no use afterwards. Without the `gate`,
    nothing is rejected.
    """
    models, site, scores = engine.models, engine.models.site, {}
    models.spill()  # since packing copies
    site.pack()
    with Threads(THREADS) as threads, ThreadPoolExecutor(2, "rankers") as fitters:
        workers = cluster or threads
        if topics == "auto":
            choice = choose_topics(models.visible_documents(), cluster=workers)
            topics, scores["topics"] = choice.topics, [tried._asdict() for tried in choice.trials]
        backtest = Backtest(engine, topics, workers, lambda done: progress(0.6 * done))
        report, rankers = fitters.submit(backtest.report), fitters.map(backtest.ranker, DEPTHS)  # they read no model
        models.fit_topics(topics, workers, 1.0, lambda done: progress(0.6 + 0.3 * done))
        models.fit(workers, DEPTHS)
    for task, ranker in zip(DEPTHS, rankers, strict=True):
        engine.pipelines[task].ranker = ranker
    engine.trained_interactions = site.interactions.size
    fault = final_fault(engine, backtest) if gate else None
    comparison, worse = Comparison("not compared", "There is no serving model to compare it with.", {}), None
    if incumbent is not None:
        models.spill()
        comparison, worse = compare(site, backtest.test_rounds, backtest.blend_scores, incumbent)
    progress(1.0)
    return Outcome(report.result() | scores, comparison, (worse or fault) if gate else None)


def evaluate(engine: Engine, progress: Progress = lambda done: None) -> dict[str, Any]:
    """Each method's accuracy on the site's held-out history, beside plain baselines."""
    with Threads(THREADS) as threads:
        report = Backtest(engine, None, threads, progress).report()
    progress(1.0)
    return report
