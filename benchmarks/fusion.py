"""The TSM/Forc paper's claim: that Fusion-Cut and Fusion-Direct tag posts better than FolkRank and HOSVD.

    python -m benchmarks.fusion POSTS.jsonl[.xz] ...

The peers read no text, so they can tag only a post that has tags already. A random fifth of the posts with an author
and two tags or more therefore lose half their tags, and every method sees all that is left.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.schemas import parse_time
from benchmarks.baselines.folkrank import FolkRank
from benchmarks.baselines.folksonomy import Folksonomy
from benchmarks.baselines.hosvd import Hosvd
from benchmarks.contest import Entries, best_settings, trained_engine
from benchmarks.corpora import name_of, read_posts
from benchmarks.measures import accuracy
from benchmarks.report import print_table
from core.changes import Event, Post
from core.queries import TagMethod, TagQuery
from core.text.tags import fold

N = 5
METHODS: dict[str, TagMethod] = {"Fusion-Cut": "fusion-cut", "Fusion-Direct": "fusion-direct", "blend": "blend"}
KEPT = 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7


def hide_tags(path: Path, seed: int) -> tuple[list[Post], dict[str, set[str]]]:
    """The posts as the methods see them, and the tags that some have lost."""
    rng, posts, hidden = random.Random(seed), [], {}
    for post in read_posts(path):
        id, author, tags = post["id"], post.get("author"), list(dict.fromkeys(map(fold, post["tags"])))
        if author and len(tags) > 1 and rng.random() < 0.2:
            hidden[id] = set(rng.sample(tags, len(tags) // 2))
        left = [tag for tag in tags if tag not in hidden.get(id, ())]
        posts.append(Post(id, post["title"], post["body"], author, left, parse_time(post["created_at"])))
    return posts, hidden


def ours(posts: Sequence[Post], cases: Sequence[Post]) -> Entries:
    engine = trained_engine(posts)
    queries = [TagQuery(user=post.author, item=post.id, tags=post.tags, n=N) for post in cases]
    return {
        (name, ""): [[fold(each.tag) for each in engine.suggest(query._replace(method=method))] for query in queries]
        for name, method in METHODS.items()
    }


def peers(posts: Sequence[Post], cases: Sequence[Post]) -> Entries:
    data = Folksonomy([Event(post.author or f"author of {post.id}", "tag", post.id, post.tags) for post in posts])
    users, items = data.users.numbers(post.author for post in cases), data.items.numbers(post.id for post in cases)
    scores = {("FolkRank", "damping 0.7"): FolkRank(data).tag_scores(users, items)}
    for name, smoothed in ("HOSVD", False), ("HOSVD, smoothed", True):
        model = Hosvd(data, smoothed)
        scores |= {(name, f"{kept:.0%} of vectors kept"): model.tag_scores(users, items, kept) for kept in KEPT}
    scores["most used tags", ""] = np.zeros((len(cases), data.tags.size))
    return {entry: data.tags.best(found, N, [post.tags for post in cases]) for entry, found in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+", metavar="POSTS")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    for path in options.corpora:
        posts, hidden = hide_tags(path, options.seed)
        cases, truths = [post for post in posts if post.id in hidden], list(hidden.values())
        entries = best_settings(ours(posts, cases) | peers(posts, cases), truths, N)
        found = {entry: accuracy(rankings, truths, N) for entry, rankings in entries.items()}
        floor = found["FolkRank", "damping 0.7"].f1
        print(f"{name_of(path)}: {sum(map(len, truths)):,} tags hidden on {len(cases):,} of {len(posts):,} posts.\n")
        print_table(
            ["method", "setting", f"precision@{N}", f"recall@{N}", f"F1@{N}", "to FolkRank"],
            (
                [*entry, *(f"{x:.3f}" for x in (*each, each.f1)), f"{each.f1 / floor:.2f}×"]
                for entry, each in found.items()
            ),
        )


if __name__ == "__main__":
    main()
