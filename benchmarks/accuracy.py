"""The accuracy of each method, and of its peers, on a real site's later history.

    python -m benchmarks.accuracy tags POSTS [--online] [--vectors MODEL]
    python -m benchmarks.accuracy young|stripped POSTS
    python -m benchmarks.accuracy items TAGGINGS
    python -m benchmarks.accuracy feed POSTS ANSWERS
    python -m benchmarks.accuracy last SEQUENCES
    python -m benchmarks.accuracy related|older|later POSTS
    python -m benchmarks.accuracy interests POSTS [ANSWERS]

`benchmarks.tasks` and `benchmarks.retagging` say how each is split. `--without` trains and scores the blend again with
some signals taken out of its pipeline, their candidates and their features; `--signals` does so for each in turn.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from statistics import mean
from typing import get_args

from app.training.word_vectors import give_vectors
from benchmarks import retagging, tasks
from benchmarks.baselines import similar
from benchmarks.measures import calibration_error
from benchmarks.report import print_table
from core.engine import Engine
from core.queries import ItemMethod, ItemQuery, RelatedQuery, TagMethod, TagQuery
from core.ranking.metrics import ndcg
from core.ranking.pipeline import Pipeline
from core.text.tags import fold
from core.training import train

_RELATED_PEERS = {
    "shared tags, then newest": similar.shared_tags,
    "More Like This (BM25)": similar.more_like_this,
    "TF-IDF cosine": similar.tf_idf,
}
_INTEREST_PEERS = {"cosine of words": similar.tf_idf, "cosine of words and tags": similar.tf_idf_and_tags}


def blend(engine: Engine, query: tasks.Query) -> dict[str, float]:
    """The names in the list, best first, with their scores."""
    if isinstance(query, TagQuery):
        return {fold(one.tag): one.score for one in engine.suggest(query)}
    found = engine.recommend(query) if isinstance(query, ItemQuery) else engine.related(query)
    return {one.id: one.score for one in found}


def others(engine: Engine, query: tasks.Query) -> dict[str, list[str]]:
    """The lists of the papers' methods, or of the peers."""
    if isinstance(query, RelatedQuery):
        asked, peers = [str(query.item)], _RELATED_PEERS
    elif isinstance(query, ItemQuery) and query.viewed:
        asked, peers = list(query.viewed), _INTEREST_PEERS
    else:
        methods = get_args(TagMethod if isinstance(query, TagQuery) else ItemMethod)
        return {method: list(blend(engine, query._replace(method=method))) for method in methods[1:]}
    return {name: similar.rank(scorer, engine, asked, query.n) for name, scorer in peers.items()}


def score(split: tasks.Split, ranked: Sequence[str], truth: Set[str], n: int) -> float:
    return ndcg(ranked, truth, n) if split.measure == "nDCG" else len(truth & set(ranked)) / n


def trained(split: tasks.Split, without: Sequence[str] = (), vectors: str | None = None) -> Engine:
    engine = Engine()
    signals = {signal.__name__: signal for signal in engine.pipelines[split.task].signals}
    for name in without:
        del signals[name]
    setattr(engine.pipelines, split.task, Pipeline(split.task, list(signals.values())))
    engine.apply((0, change) for change in split.past)
    if vectors:
        give_vectors(engine, vectors)
    train(engine, gate=False)
    return engine


def rows(split: tasks.Split, ablations: Sequence[Sequence[str]], vectors: str | None) -> Iterator[list[str]]:
    engine, scores, shown = trained(split, (), vectors), defaultdict(list), []
    for query, truth in split.cases(engine):
        ranked = blend(engine, query)
        shown += [(name, chance, name in truth) for name, chance in ranked.items()]
        for method, names in {"blend": list(ranked), **others(engine, query)}.items():
            scores[method].append(score(split, names, truth, query.n))
    yield ["cases", str(len(scores["blend"]))]
    yield from ([f"{split.measure}@{query.n}: {method}", f"{mean(some):.3f}"] for method, some in scores.items())
    listed, chances, right = zip(*shown, strict=True)
    if split.task == "tags":
        yield ["calibration error", f"{calibration_error(chances, right):.3f}"]
    else:
        yield ["catalogue listed", f"{len(set(listed)) / len(engine.models.site.catalogue[0]):.0%}"]
    for without in ablations:
        engine = trained(split, without, vectors)
        ablated = mean(score(split, list(blend(engine, query)), truth, query.n) for query, truth in split.cases(engine))
        yield [f"lost without {', '.join(without)}", f"{mean(scores['blend']) - ablated:+.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "task", choices=["tags", "items", "feed", "last", "related", "older", "later", "interests", "young", "stripped"]
    )
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--online", action="store_true", help="store each post once it has been asked about")
    parser.add_argument("--vectors", metavar="MODEL", help="as TAGLOOM_WORD_VECTORS")
    parser.add_argument("--signals", action="store_true", help="also take out each signal in turn")
    parser.add_argument("--without", action="append", default=[], metavar="SIGNAL,SIGNAL", help="repeatable")
    options = parser.parse_args()

    if options.task in ("young", "stripped"):
        print_table(["what", "value"], getattr(retagging, options.task)(*options.files))
        return
    split = getattr(tasks, options.task)(*options.files, **{"online": True} if options.online else {})
    each = [[signal.__name__] for signal in Engine().pipelines[split.task].signals] if options.signals else []
    print_table(["what", "value"], rows(split, each + [some.split(",") for some in options.without], options.vectors))


if __name__ == "__main__":
    main()
