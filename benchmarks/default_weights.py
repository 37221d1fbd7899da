"""Fit one task's default ranker to public corpora, and write it to `core/ranking/defaults/`.

    python -m benchmarks.default_weights TASK CORPUS... [--dry-run]

A corpus is a file of posts, a file of taggings, or `POSTS+ANSWERS`. Only the part that `benchmarks.tasks` trains on is
read. Each corpus gives a few sets of queries, and each set weighs the same. For each it prints the nDCG of weights that
were fitted with the whole of its corpus left out.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import get_args

import numpy as np

from benchmarks import tasks
from benchmarks.corpora import name_of
from benchmarks.linking import linked
from benchmarks.report import print_table
from benchmarks.young import tag_sets
from core.changes import Change, Erasure, Event, Post, key
from core.engine import Engine
from core.models.topics.cluster import Threads
from core.queries import ItemQuery, Task
from core.ranking import defaults
from core.ranking.fitting import QueryGroup, RankerConfig, fit
from core.ranking.ranker import Ranker
from core.site.link_graph import targets_of
from core.text.tags import fold
from core.training import train
from core.training.backtest import Backtest
from core.training.replay import DEPTHS, query_group
from core.training.scoring import ranker_score

CONFIG = RankerConfig(linear_penalty=10.0, hidden_penalty=300_000.0, recency=0.0)
_CONFIGS = {  # the fewer distinct queries a task has, the more its hidden layer is held back
    "tags": CONFIG._replace(hidden_penalty=1e5, epochs=16),
    "related": CONFIG._replace(hidden_penalty=1e6),
}

_SET_SIZE = 600  # queries; a smaller set is repeated, up to three times
_YOUNG_POSTS, _SMALL_POSTS = 100, 400
_PARTS = ("linear", "hidden", "hidden_of_maxima")
_INTERCEPT = -7.0  # where fitting starts

Sets = Iterator[tuple[str, list[QueryGroup]]]


def sets_of(task: Task, files: Sequence[Path]) -> Sets:
    past: Sequence[Change]
    if ".csv" in files[0].suffixes:
        past = tasks.items(files[0]).past
    elif task == "related":
        past = tasks.related(files[0]).past
    else:
        past = tasks.feed(*files).past if len(files) > 1 else tasks.tags(files[0]).past
    yield "history", backtested(task, past)
    posts = [change for change in past if isinstance(change, Post)]
    if posts and task == "tags":
        yield from tag_sets(posts)
    if posts and task == "items":
        yield from sessions(posts, [change for change in past if isinstance(change, Event)])


def backtested(task: Task, changes: Sequence[Change]) -> list[QueryGroup]:
    with Threads(2) as threads:
        dataset = Backtest(tasks.engine_of(changes), None, threads, lambda _: None).datasets[task]
    return dataset.training + dataset.test


def sessions(posts: Sequence[Post], events: Sequence[Event]) -> Sets:
    """Made-up readers of the whole site, and of a small part of it before any training, with its tags and without."""
    posts = [one.post for one in linked(posts)]
    whole = tasks.engine_of([*posts, *events])
    train(whole, gate=False)
    yield "sessions", list(_read(whole, posts, ["view"] if events else ["view", "view", "like"]))
    small = posts[-_SMALL_POSTS:]
    untagged = tasks.engine_of([post._replace(tags=()) for post in small])
    both = zip(*(_read(engine, small, ["view", "like"]) for engine in (tasks.engine_of(small), untagged)), strict=True)
    yield "small site's sessions", [pair[n % 3 == 0] for n, pair in enumerate(both)]
    yield "small site's crowd", list(_crowd(posts[-_YOUNG_POSTS:]))
    yield "growing site's crowd", list(_followers(posts[-2 * _YOUNG_POSTS :]))


def _crowd(posts: Sequence[Post]) -> Iterator[QueryGroup]:
    """Every twenty readers find a site that nobody has read. They choose by a heavy-tailed appeal, or what is new."""
    rng, engine, now = random.Random(0), tasks.engine_of(posts), posts[-1].at + 1
    for _ in range(_SET_SIZE // 20):
        appeal = [rng.paretovariate(0.8) + 500 / (len(posts) - place + 1) ** 1.5 for place in range(len(posts))]
        for number, post in enumerate(rng.choices(posts, appeal, k=20)):
            context, item = engine.user_context(ItemQuery("")), engine.models.site.items.ids.number(post.id)
            yield query_group(engine.pipelines.items, context, np.array([item]))
            tasks.tell(engine, [Event(f"reader {number}", "like" if number % 2 else "view", post.id, at=now + number)])
        tasks.tell(engine, [Erasure(key(f"reader {number}")) for number in range(20)])


def _followers(posts: Sequence[Post]) -> Iterator[QueryGroup]:
    """A few readers come after each post is published. They choose by its appeal, which fades with each later post."""
    rng, engine, appeals = random.Random(0), Engine(), list[float]()
    for day, post in enumerate(posts):
        tasks.tell(engine, [post._replace(at=day)])
        appeals.append(rng.lognormvariate(0, 0.7))
        chances = [appeal / (day - place + 1) ** 1.5 for place, appeal in enumerate(appeals)]
        for number, chosen in enumerate(rng.choices(posts[: day + 1], chances, k=rng.randrange(8))):
            context, item = engine.user_context(ItemQuery("")), engine.models.site.items.ids.number(chosen.id)
            yield query_group(engine.pipelines.items, context, np.array([item]))
            reader, at = f"reader {day}.{number}", day + (number + 1) / 10
            tasks.tell(engine, [Event(reader, "like" if number % 2 else "view", chosen.id, at=at)])


def _read(engine: Engine, posts: Sequence[Post], kinds: Sequence[str]) -> Iterator[QueryGroup]:
    """Each reader comes to a few posts that share a tag or are linked, and then to one more, likelier a new one.

    One in five turns to the site's newest posts instead, and so does each who has read nothing.
    """
    site, rng, by_tag = engine.models.site, random.Random(0), defaultdict(list)
    for post in posts:
        for tag in set(map(fold, post.tags)):
            by_tag[tag].append(post.id)
    numbers = {post.id: site.items.ids.number(post.id) for post in posts}
    by_links = (site.items.ids.strings.get_all(np.union1d(targets_of(site.link_graph, n), n)) for n in numbers.values())
    tagged = [ids for ids in by_tag.values() if 5 <= len(ids) <= len(posts) / 6]
    joined = [ids for ids in by_links if 3 <= len(ids) <= 8]

    def newish(ids: Sequence[str], power: float) -> str:
        return rng.choices(ids[::-1], [(rank + 2) ** -power for rank in range(len(ids))])[0]

    for reader in map("reader {}".format, range(_SET_SIZE)):
        subject = rng.choice(joined if joined and (not tagged or rng.random() < 0.15) else tagged)
        read = rng.sample(subject, min(len(subject) - 1, rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5])))
        stays = read and rng.random() < 0.8
        following = newish([id_ for id_ in (subject if stays else numbers) if id_ not in read], 0.5 if stays else 1.5)
        kind, now = rng.choice(kinds), posts[-1].at + 1
        tasks.tell(engine, [Event(reader, kind, id_, at=now + n) for n, id_ in enumerate(read)])  # type: ignore[arg-type]
        yield query_group(
            engine.pipelines.items, engine.user_context(ItemQuery(reader)), np.array([numbers[following]])
        )
        tasks.tell(engine, [Erasure(key(reader))])


def fitted(task: Task, sets: Sequence[Sequence[QueryGroup]]) -> Ranker:
    rng = random.Random(0)
    groups = [group for some in sets for group in rng.sample(list(some) * 3, min(3 * len(some), _SET_SIZE))]
    rng.shuffle(groups)
    features = [feature for signal in Engine().pipelines[task].signals for feature in signal.FEATURES]
    return fit(Ranker(features, _INTERCEPT), groups, _CONFIGS.get(task, CONFIG))


def left_out(task: Task, corpora: Mapping[str, Mapping[str, Sequence[QueryGroup]]]) -> Iterator[list[str]]:
    for name, own in corpora.items():
        ranker = fitted(task, [some for other, sets in corpora.items() if other != name for some in sets.values()])
        for kind, groups in own.items():
            yield [
                name,
                kind,
                str(len(groups)),
                f"{mean(ranker_score(ranker, one, DEPTHS[task]) for one in groups):.3f}",
            ]


def write(task: Task, ranker: Ranker) -> None:
    """A line to a feature, with three significant digits."""

    def short(values: object) -> str:
        return json.dumps(
            np.vectorize(lambda value: float(f"{round(value, 4):.3g}") + 0.0)(values).tolist(), separators=(",", ":")
        )

    def fitted_parts(row: int) -> Sequence[str]:
        """None for a feature that no query showed, so that its prior stands."""
        return _PARTS if ranker.hidden[row].any() else ()

    rows = [
        f'"{name}": {{'
        + ", ".join(f'"{part}": {short(getattr(ranker, part)[row])}' for part in fitted_parts(row))
        + "}"
        for row, name in enumerate(Engine().pipelines[task].feature_names)
    ]
    head = "".join(f'"{part}": {short(getattr(ranker, part))},\n' for part in ("intercept", "hidden_bias", "output"))
    text = "{\n" + head + '"features": {\n' + ",\n".join(rows) + "\n}\n}\n"
    Path(defaults.__file__).with_name(f"{task}.json").write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=get_args(Task))
    parser.add_argument("corpora", nargs="+", type=lambda text: [Path(part) for part in text.split("+")])
    parser.add_argument("--dry-run", action="store_true", help="write nothing")
    options = parser.parse_args()

    corpora = {
        name_of(files[0]): {kind: groups for kind, groups in sets_of(options.task, files) if groups}
        for files in options.corpora
    }
    print_table(["left out", "queries", "cases", "nDCG"], left_out(options.task, corpora))
    if not options.dry_run:
        write(options.task, fitted(options.task, [some for sets in corpora.values() for some in sets.values()]))


if __name__ == "__main__":
    main()
