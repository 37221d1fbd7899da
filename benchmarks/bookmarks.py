"""Tags for an item with no text, beside FolkRank and a mix of the user's and the item's most used tags.

    python -m benchmarks.bookmarks TAGGINGS.csv[.xz]

The file has a header, then rows of user, item, tag and Unix time. Each user's latest tagging is held out, and each
method is told only the user and the item.
"""

import argparse
from collections.abc import Iterator, Sequence, Set
from itertools import product
from math import inf
from pathlib import Path
from statistics import mean

from benchmarks.baselines.counting import most_used_mix
from benchmarks.baselines.folkrank import FolkRank
from benchmarks.baselines.folksonomy import Folksonomy
from benchmarks.contest import Entries, best_settings, trained_engine
from benchmarks.corpora import read_taggings
from benchmarks.measures import accuracy
from benchmarks.report import print_table
from core.changes import Event
from core.jit import Array
from core.queries import TagQuery
from core.text.tags import fold

N = 5
NORMS = {"sum": 1, "length": 2, "maximum": inf}


def ours(past: Sequence[Event], cases: Sequence[Event]) -> Entries:
    """An item that nobody else has tagged is unknown, so the question is then about the user alone."""
    engine, known = trained_engine(past), {event.item for event in past}
    queries = (TagQuery(user=case.user, item=case.item if case.item in known else None, n=N) for case in cases)
    return {("blend", ""): [[fold(each.tag) for each in engine.suggest(query)] for query in queries]}


def peers(data: Folksonomy, cases: Sequence[Event]) -> Iterator[tuple[tuple[str, str], Array]]:
    users, items = data.users.numbers(case.user for case in cases), data.items.numbers(case.item for case in cases)
    yield ("FolkRank", "damping 0.7"), FolkRank(data).tag_scores(users, items)
    for damping, share in product((0.1, 0.4, 0.7), (0.3, 0.5, 0.7)):
        setting = f"damping {damping}, {share:.0%} to the user"
        yield ("FolkRank, tuned", setting), FolkRank(data, damping, share).tag_scores(users, items)
    for (scale, norm), share in product(NORMS.items(), (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)):
        scores = most_used_mix(data, users, items, share, norm)
        if share == 0.5:
            yield ("even mix", f"scaled by {scale}"), scores
        yield ("mix, tuned", f"scaled by {scale}, {share:.0%} to the user"), scores


def rows(entries: Entries, truths: Sequence[Set[str]]) -> Iterator[list[str]]:
    leader = accuracy(entries["blend", ""], truths, N).f1
    for entry, rankings in entries.items():
        pooled = accuracy(rankings, truths, N)
        by_user = mean(accuracy([ranking], [truth], N).f1 for ranking, truth in zip(rankings, truths, strict=True))
        yield [*entry, *(f"{value:.3f}" for value in (*pooled, pooled.f1, by_user)), f"{leader / pooled.f1 - 1:+.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("taggings", type=Path)
    options = parser.parse_args()

    events = read_taggings(options.taggings)
    latest = {event.user: event for event in events}
    past, cases = [event for event in events if event is not latest[event.user]], list(latest.values())
    data, truths = Folksonomy(past), [set(case.tags) for case in cases]
    entries = ours(past, cases) | {entry: data.tags.best(scores, N) for entry, scores in peers(data, cases)}
    print(f"{len(cases):,} taggings held out, and {len(past):,} left.\n")
    header = ["method", "setting", f"precision@{N}", f"recall@{N}", f"F1@{N}", "mean of users' F1", "the blend's lead"]
    print_table(header, rows(best_settings(entries, truths, N), truths))


if __name__ == "__main__":
    main()
