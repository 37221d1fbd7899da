"""What the benchmarks of accuracy share: Tagloom's entry, and a fair go for its peers."""

from collections.abc import Iterable, Mapping, Sequence, Set

from benchmarks.measures import accuracy
from core.changes import Change
from core.engine import Engine
from core.training import train

Rankings = list[list[str]]
Entries = dict[tuple[str, str], Rankings]
"""Each case's ranking, by method and setting."""


def trained_engine(changes: Iterable[Change]) -> Engine:
    """With the defaults, as a retrain leaves it."""
    engine = Engine()
    engine.apply(enumerate(changes))
    train(engine)
    return engine


def best_settings(entries: Mapping[tuple[str, str], Rankings], truths: Sequence[Set[str]], n: int) -> Entries:
    """Each method at the setting with the best F1 on the test cases themselves. That flatters those that have many."""
    best: dict[str, tuple[str, str]] = {}
    scores = {entry: accuracy(rankings, truths, n).f1 for entry, rankings in entries.items()}
    for entry, score in scores.items():
        if score > scores[best.setdefault(entry[0], entry)]:
            best[entry[0]] = entry
    return {entry: entries[entry] for entry in best.values()}
