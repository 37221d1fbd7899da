"""The MCTS paper's claim: that it recommends items better than FPMC, FolkRank and tag-based collaborative filtering.

    python -m benchmarks.mcts TAGGINGS.csv[.xz] ... [--plot docs/mcts.png]

A file has a header, then rows of user, item, tag and Unix time. A random tenth of its pairs of user and item is held
out. A small file is split several times, and the results are pooled.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

import numpy as np

from benchmarks.baselines.counting import tag_based_filtering
from benchmarks.baselines.folkrank import FolkRank
from benchmarks.baselines.folksonomy import Folksonomy, together
from benchmarks.baselines.fpmc import Fpmc
from benchmarks.contest import Entries, best_settings, trained_engine
from benchmarks.corpora import name_of, read_taggings
from benchmarks.measures import Accuracy, accuracy
from benchmarks.report import print_table
from core.changes import Event
from core.jit import Array
from core.queries import ItemMethod, ItemQuery

Curves = dict[tuple[str, str], dict[int, Accuracy]]

N = 10
LENGTHS = 1, 2, 5, 10, 15, 20, 30, 40, 50
ENOUGH_HELD_OUT = 3000
METHODS: dict[str, ItemMethod] = {"MCTS": "mcts", "blend": "blend"}


def items_by_user(events: Sequence[Event]) -> dict[str, set[str]]:
    items = defaultdict(set)
    for event in events:
        items[event.user].add(str(event.item))
    return dict(items)


def ours(known: Sequence[Event], users: Sequence[str]) -> Entries:
    engine = trained_engine(known)
    return {
        (name, ""): [
            [item.id for item in engine.recommend(ItemQuery(user, max(LENGTHS), method=method))] for user in users
        ]
        for name, method in METHODS.items()
    }


def peers(data: Folksonomy, users: Array) -> Iterator[tuple[tuple[str, str], Array]]:
    for decay in 0.003, 0.01, 0.03, 0.1:
        yield ("FPMC", f"decay {decay}"), Fpmc(data, decay).item_scores(users)
    for damping in 0.7, 0.85, 0.95:
        yield ("FolkRank", f"damping {damping}"), FolkRank(data, damping).item_scores(users)
    for neighbours in 5, 20, 50, 150:
        yield ("tag-based CF", f"{neighbours} neighbours"), tag_based_filtering(data, users, neighbours)
    taggers = together(data.users, data.items).sign().sum(axis=0)
    yield ("most popular", ""), np.broadcast_to(taggers, (len(users), len(taggers)))


def contest(events: Sequence[Event], splits: int) -> Curves:
    """Users are asked about if they have taggings on both sides of the split."""
    entries: Entries = defaultdict(list)
    truths = []
    for seed in range(splits):
        held = set(random.Random(seed).sample(range(len(events)), len(events) // 10))
        known = [event for place, event in enumerate(events) if place not in held]
        seen, wanted = items_by_user(known), items_by_user([events[place] for place in held])
        data, users = Folksonomy(known), sorted(seen.keys() & wanted.keys())
        truths += [wanted[user] for user in users]
        for entry, rankings in ours(known, users).items():
            entries[entry] += rankings
        for entry, scores in peers(data, data.users.numbers(users)):
            entries[entry] += data.items.best(scores, max(LENGTHS), [seen[user] for user in users])
    best = best_settings(entries, truths, N)
    return {entry: {n: accuracy(rankings, truths, n) for n in LENGTHS} for entry, rankings in best.items()}


def rows(curves: Curves) -> Iterator[list[str]]:
    for entry, curve in curves.items():
        figures = *curve[N], curve[N].f1, curve[max(LENGTHS)].f1
        yield [*entry, *(f"{value:.4f}" for value in figures), f"{curve[N].f1 / curves['MCTS', ''][N].f1:.2f}×"]


def plot(results: dict[str, Curves], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.1 * len(results) + 0.4), layout="constrained")
    for row, (corpus, curves) in zip(figure.subplots(len(results), 3, squeeze=False), results.items(), strict=True):
        for axes, (label, measure) in zip(
            row, {"precision": "precision", "recall": "recall", "F": "f1"}.items(), strict=True
        ):
            for ((name, _), curve), marker in zip(curves.items(), "osD^vx", strict=True):
                values = [getattr(point, measure) for point in curve.values()]
                axes.plot(LENGTHS, values, "-" if name in METHODS else "--", marker=marker, markersize=4, label=name)
            axes.set(title=f"{corpus}: {label}", xlabel="N", ylim=(0, None))
            axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(curves), frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+", metavar="TAGGINGS")
    parser.add_argument("--splits", type=int, help=f"if left out, enough to hold out {ENOUGH_HELD_OUT:,} pairs")
    parser.add_argument("--plot", type=Path, help="where to draw precision, recall and F against N")
    options = parser.parse_args()

    results = {}
    for path in options.corpora:
        events = read_taggings(path)
        splits = options.splits or ceil(10 * ENOUGH_HELD_OUT / len(events))
        curves = results[name_of(path)] = contest(events, splits)
        print(f"{name_of(path)}: {len(events):,} pairs of user and item. Splits: {splits}.\n")
        header = [
            "method",
            "setting",
            f"precision@{N}",
            f"recall@{N}",
            f"F@{N}",
            f"F@{max(LENGTHS)}",
            f"F@{N} to MCTS's",
        ]
        print_table(header, rows(curves))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
