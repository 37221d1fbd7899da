"""Retraining and evaluation. Both start with the same backtest on held-out history."""

from typing import Any, Literal, NamedTuple

from core.engine import Engine
from core.models.topics.cluster import Cluster, Threads
from core.models.topics.selection import choose_topics
from core.models.topics.training import THREADS
from core.training.backtest import Backtest, Progress
from core.training.gate import rejection_reason
from core.training.refitting import refit, refit_topics, visible_documents
from core.training.scoring import DEPTHS


class Outcome(NamedTuple):
    scores: dict[str, Any]
    rejection_reason: str | None  # why the gate refuses the model


def train(
    engine: Engine,
    *,
    topics: int | Literal["auto"] | None = None,
    incumbent: Engine | None = None,
    cluster: Cluster | None = None,
    progress: Progress = lambda done: None,
) -> Outcome:
    """Fit, in place, every model of an engine that holds a whole site.

    `incumbent` is the serving model, caught up with the same changes; it is of no use afterwards.
    """
    models, site, scores = engine.models, engine.models.site, {}
    with Threads(THREADS) as threads:
        workers = cluster or threads
        if topics == "auto":
            choice = choose_topics(visible_documents(models), cluster=workers)
            topics, scores["topics"] = choice.topics, [backtest._asdict() for backtest in choice.trials]
        backtest = Backtest(engine, topics, workers, lambda done: progress(0.6 * done))
        refit_topics(models, topics, workers, 1.0, lambda done: progress(0.6 + 0.3 * done))
        refit(models, workers, DEPTHS)
    engine.tagger.texts, engine.tagger.bookmarks = backtest.ranker("tags"), backtest.ranker("bookmarks")
    engine.recommender.ranker = backtest.ranker("items")
    engine.trained_interactions = site.interactions.size
    site.pack()
    refusal = (
        None if incumbent is None else rejection_reason(site, backtest.test_rounds, backtest.blend_scores, incumbent)
    )
    progress(1.0)
    return Outcome(backtest.report() | scores, refusal)


def evaluate(engine: Engine, progress: Progress = lambda done: None) -> dict[str, Any]:
    """Each method's accuracy on the site's held-out history, beside plain baselines."""
    with Threads(THREADS) as threads:
        report = Backtest(engine, None, threads, progress).report()
    progress(1.0)
    return report
