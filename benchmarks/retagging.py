"""Tags where there is little to learn from: on a new site, on an untagged one, and for posts that lost their tags."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks import tasks
from benchmarks.corpora import read_posts
from benchmarks.measures import calibration_error
from core.changes import Post
from core.engine import Engine
from core.queries import TagQuery
from core.ranking.metrics import ndcg
from core.text.tags import fold
from core.training import train

Rows = Iterator[list[str]]

_YOUNG, _UNTAGGED, _STRIPPED = 100, 30, 200  # posts
_SURE = 0.5


def young(path: Path) -> Rows:
    """A site's first 100 posts, from up to five places: each is asked about and then stored, with no training."""
    posts, scores, popular, shown, proposed = _posts(path), [], [], [], []
    for start in range(0, len(posts) - _YOUNG + 1, max(50, (len(posts) - _YOUNG) // 4)):
        engine, uses = Engine(), Counter[str]()
        for post in posts[start : start + _YOUNG]:
            found, truth = _suggest(engine, TagQuery(post.title, post.body, post.author)), set(map(fold, post.tags))
            scores.append(ndcg(list(found), truth, 5))
            popular.append(ndcg([tag for tag, _ in uses.most_common(5)], truth, 5))
            shown += [(score, tag in truth) for tag, score in found.items()]
            tasks.tell(engine, [post])
            uses.update(map(fold, post.tags))
        proposed.append(_proposed(posts[start : start + _UNTAGGED]))
    yield ["nDCG@5: blend", f"{mean(scores):.3f}"]
    yield ["nDCG@5: most used so far", f"{mean(popular):.3f}"]
    yield ["calibration error", f"{calibration_error(*zip(*shown, strict=True)):.3f}"]
    counts = [count for site in proposed for count in site.values()]
    yield [f"of the tags for {_UNTAGGED} untagged posts, those for one only", f"{counts.count(1)} of {len(counts)}"]


def stripped(path: Path) -> Rows:
    """200 posts lose one tag, or all. How many come back at 0.5 or more, with the posts stored and not?"""
    posts, rng = _posts(path), Random(0)
    uses = Counter(fold(tag) for post in posts for tag in post.tags)
    shared = {post.id: [tag for tag in post.tags if uses[fold(tag)] > 1] for post in posts}
    chosen = rng.sample([post for post in posts if len(post.tags) > 1 and shared[post.id]], _STRIPPED)
    one = {post.id: [rng.choice(shared[post.id])] for post in chosen}
    absent = _trained([post for post in posts if post.id not in one])
    for name, lost in ("one tag", one), ("all tags", {post.id: post.tags for post in chosen}):
        kept = {post.id: post._replace(tags=[t for t in post.tags if t not in lost.get(post.id, ())]) for post in posts}
        stored = _trained(list(kept.values()))
        for state, engine in ("stored", stored), ("never stored", absent):
            sure = []
            for post in (kept[id_] for id_ in lost):
                query = TagQuery(post.title, post.body, post.author, post.id, post.tags, n=20, min_score=_SURE)
                sure += [tag in map(fold, lost[post.id]) for tag in _suggest(engine, query)]
            total = sum(map(len, lost.values()))
            yield [f"{name} lost, {state}", f"{sum(sure)} of {total} back, and {len(sure) - sum(sure)} others"]


def _suggest(engine: Engine, query: TagQuery) -> dict[str, float]:
    return {fold(one.tag): one.score for one in engine.suggest(query)}


def _proposed(posts: Sequence[Post]) -> Counter[str]:
    engine = Engine()
    tasks.tell(engine, [post._replace(tags=()) for post in posts])
    return Counter(tag for post in posts for tag in _suggest(engine, TagQuery(item=post.id)))


def _trained(posts: Sequence[Post]) -> Engine:
    engine = tasks.engine_of(posts)
    train(engine, gate=False)
    return engine


def _posts(path: Path) -> list[Post]:
    return [tasks.post_of(post) for post in read_posts(path)]
