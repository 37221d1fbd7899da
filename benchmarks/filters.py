"""What a filter costs, and how much of the exact top ten a search under it finds.

    python -m benchmarks.filters [--posts 100000] [--corpus POSTS [ANSWERS]]

The site is made up, unless a corpus is given. The exact list is the one that scoring every qualifying item gives.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any, cast
from unittest.mock import patch

import numpy as np

from benchmarks import tasks
from benchmarks.report import print_table
from benchmarks.sites import Site
from core.changes import Change, Event, EventKind, Post
from core.queries import ItemFilter, ItemQuery, RelatedQuery
from core.training import train

_TIMED, _COMPARED = 200, 30  # queries
_SHARES = (0.001, 0.005, 0.05, 0.5)


def made_up(posts: int) -> list[Change]:
    site = Site(posts)
    return [
        *(
            Post(one["id"], one["title"], one["body"], one["author"], one["tags"], one["created_at"])
            for one in site.posts(60)
        ),
        *(
            Event(user, cast(EventKind, kind), item or None, tag.split(), at)
            for user, kind, item, tag, at in site.events(3 * posts)
        ),
    ]


def rows(changes: Sequence[Change]) -> Iterator[list[str]]:
    rng = Random(0)

    def with_samples(post: Post) -> Post:
        draw = rng.random()
        return post._replace(attributes={"sample": [str(share) for share in _SHARES if draw < share]})

    engine = tasks.engine_of([with_samples(one) if isinstance(one, Post) else one for one in changes])
    train(engine, gate=False)
    posts = [one for one in changes if isinstance(one, Post)]
    users = [one.user for one in changes if isinstance(one, Event)] or [str(post.author) for post in posts]
    commonest = engine.tags("", 1)[0].tag
    filters = {
        "none": ItemFilter(),
        **{f"an attribute of {share:.1%}": ItemFilter(where=[("sample", str(share))]) for share in _SHARES},
        "the commonest tag": ItemFilter(tags=[commonest]),
        "not that tag": ItemFilter(exclude_tags=[commonest]),
        "the older half": ItemFilter(until=posts[len(posts) // 2].at),
    }
    asked = [(rng.choice(users), rng.choice(posts).id) for _ in range(_TIMED)]
    unfiltered: list[float] = []
    for name, wanted in filters.items():
        found = [
            measure(engine.recommend, [ItemQuery(user, filter=wanted) for user, _ in asked]),
            measure(engine.related, [RelatedQuery(item, filter=wanted) for _, item in asked]),
        ]
        unfiltered = unfiltered or [seconds for seconds, _ in found]
        cells = (
            (f"{seconds / base:.2f}×", f"{shared:.1f}")
            for (seconds, shared), base in zip(found, unfiltered, strict=True)
        )
        yield [name, *(cell for pair in cells for cell in pair)]


def measure(ask: Callable[[Any], Sequence[Any]], queries: Sequence[Any]) -> tuple[float, float]:
    """The median time of a query, and the mean number of ten that it shares with the exact list."""
    times, lists = [], []
    for query in queries:
        start = time.thread_time()
        lists.append({one.id for one in ask(query)})
        times.append(time.thread_time() - start)
    with patch("core.ranking.filter.FEW", np.inf):
        exact = [{one.id for one in ask(query)} for query in queries[:_COMPARED]]
    return median(times), mean(10 - len(best - found) for best, found in zip(exact, lists, strict=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--corpus", type=Path, nargs="+")
    options = parser.parse_args()
    changes = tasks.interests(*options.corpus).past if options.corpus else made_up(options.posts)
    print_table(
        ["filter", "recommendations: cost", "of the exact ten", "related: cost", "of the exact ten"], rows(changes)
    )


if __name__ == "__main__":
    main()
