"""The accuracy of each method on a real site's later history, and what each of the blend's signals adds.

    python -m benchmarks.accuracy tags POSTS.jsonl[.xz] [--online]
    python -m benchmarks.accuracy items TAGGINGS.csv[.xz]
    python -m benchmarks.accuracy feed POSTS.jsonl[.xz] ANSWERS.csv[.xz]

`benchmarks.tasks` says how each is split. A signal's sample_weights is the nDCG that is lost when its features are blanked and
the ranker is fitted anew; its candidates stay.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from statistics import mean
from typing import get_args

import numpy as np

from benchmarks import tasks
from benchmarks.measures import calibration_error, ndcg
from benchmarks.report import print_table
from core.engine import Engine
from core.feed import recommender
from core.models.topics.cluster import Threads
from core.queries import ItemMethod, ItemQuery, TagMethod, TagQuery, Task
from core.ranking.fitting import QueryGroup, fit
from core.tagging import tagger
from core.text.tags import fold
from core.training import train
from core.training.backtest import Backtest
from core.training.scoring import DEPTHS, blend_score

_SEEDS = 3  # rankers whose scores are averaged


def ranking(engine: Engine, query: TagQuery | ItemQuery) -> dict[str, float]:
    if isinstance(query, TagQuery):
        return {fold(one.tag): one.score for one in engine.suggest(query)}
    return {one.id: one.score for one in engine.recommend(query)}


def group(engine: Engine, query: TagQuery | ItemQuery, truth: Set[str]) -> QueryGroup:
    if isinstance(query, TagQuery):
        _, candidates, features = tagger.gather(draft := engine.draft(query))
        names = [fold(name) for name in tagger.names(draft, candidates)]
    else:
        _, candidates, features = recommender.gather(recommender.Filter(engine.reader(query.user), query), query.n)
        names = engine.models.site.items.ids.strings.get_all(candidates)
    return QueryGroup(features, np.array([name in truth for name in names], bool))


def worths(
    task: Task, training_set: Sequence[QueryGroup], test_set: Sequence[tuple[QueryGroup, int]]
) -> Iterator[list[str]]:
    panel = tagger.PANEL if task == "tags" else recommender.PANEL

    def score(blanked: slice) -> float:
        kept = np.ones(len(panel.features), np.float32)
        kept[blanked] = 0
        groups = [QueryGroup(features * kept, right) for features, right in training_set]
        return mean(
            blend_score(ranker, QueryGroup(features * kept, right), truths, DEPTHS[task])
            for ranker in (fit(Engine().ranker(task), groups, seed) for seed in range(_SEEDS))
            for (features, right), truths in test_set
        )

    whole = score(slice(0))
    for signal, columns in zip(panel.signals, panel.columns, strict=True):
        yield [f"signal: {signal.__name__}", f"{whole - score(columns):+.3f}"]


def rows(task: Task, split: tasks.Split, signals: bool) -> Iterator[list[str]]:
    engine = Engine()
    engine.apply((0, change) for change in split.past)
    if signals:
        with Threads(2) as threads:
            record = Backtest(engine, None, threads, lambda _: None).records[task]
    train(engine)
    scores, shown, test_set = defaultdict(list), [], []
    for query, truth in split.cases(engine):
        for method in get_args(TagMethod if task == "tags" else ItemMethod):
            ranked = ranking(engine, query._replace(method=method))
            scores[method].append(ndcg(list(ranked), truth, query.n))
            if method == "blend":
                shown += [(name, score, name in truth) for name, score in ranked.items()]
        if signals:
            test_set.append((group(engine, query, truth), len(truth)))
    yield from ([f"nDCG@{DEPTHS[task]}: {method}", f"{mean(some):.3f}"] for method, some in scores.items())
    names, chances, right = zip(*shown, strict=True)
    if task == "tags":
        yield ["calibration error", f"{calibration_error(chances, right):.3f}"]
    else:
        yield ["catalogue recommended", f"{len(set(names)) / len(engine.models.site.catalogue[0]):.0%}"]
    if signals:
        yield from worths(task, record.training_set + record.test_set, test_set)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["tags", "items", "feed"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--online", action="store_true", help="store each post once it has been asked about")
    parser.add_argument("--signals", action="store_true", help="also measure what each signal adds")
    options = parser.parse_args()

    if options.task == "tags":
        found = rows("tags", tasks.tags(options.files[0], options.online), options.signals)
    else:
        found = rows("items", getattr(tasks, options.task)(*options.files), options.signals)
    print_table(["what", "value"], found)


if __name__ == "__main__":
    main()
