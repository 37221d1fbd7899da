"""Tag queries from young sites, made of stretches of a corpus, for `benchmarks.default_weights`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from benchmarks import tasks
from core.changes import Post
from core.engine import Engine
from core.queries import TagQuery
from core.ranking.fitting import QueryGroup
from core.text.tags import fold
from core.training.replay import query_group

_POSTS, _SITES = 100, 6
_SKIPPED = 25  # posts, so that no stretch is one of those that `benchmarks.accuracy young` scores
_UNTAGGED_SIZES = 15, 30, 60, 100


def tag_sets(posts: Sequence[Post]) -> Iterator[tuple[str, list[QueryGroup]]]:
    """A handful of corpora show few ways of tagging, so each also gives sites that are altered at random."""
    rng = Random(0)
    yield "young", [group for some in _stretches(posts, _SITES) for group in _growing(some)]
    yield "young, altered", [group for some in _stretches(posts, _SITES + 1) for group in _growing(_altered(some, rng))]
    sites = zip(_stretches(posts, len(_UNTAGGED_SIZES)), _UNTAGGED_SIZES, strict=True)
    yield "untagged", [group for some, size in sites for group in _untagged(_shared_only(some)[:size])]


def _stretches(posts: Sequence[Post], count: int) -> list[Sequence[Post]]:
    return [posts[start : start + _POSTS] for start in np.linspace(_SKIPPED, len(posts) - _POSTS, count, dtype=int)]


def _altered(posts: Sequence[Post], rng: Random) -> list[Post]:
    """With one author or none, without the commonest tags or the rarest, or with shorter bodies."""
    uses = Counter(fold(tag) for post in posts for tag in post.tags)
    kept = {tag for tag, count in uses.most_common()[rng.choice([0, 1, 3]) :] if count > 1 or rng.random() < 0.6}
    author, length = rng.choice(["one", "one", None]), rng.choice([300, 1500, None])
    return [
        post._replace(author=author, body=post.body[:length], tags=[tag for tag in post.tags if fold(tag) in kept])
        for post in posts
    ]


def _shared_only(posts: Sequence[Post]) -> list[Post]:
    """A site that has no tags yet needs a vocabulary, so a tag that only one post would have is no right answer."""
    uses = Counter(fold(tag) for post in posts for tag in post.tags)
    return [post._replace(tags=[tag for tag in post.tags if uses[fold(tag)] > 1]) for post in posts]


def _growing(posts: Sequence[Post]) -> Iterator[QueryGroup]:
    """Each post is asked about and then stored, with no training."""
    engine = Engine()
    for post in posts:
        if post.tags:
            yield _group(engine, TagQuery(post.title, post.body, post.author), post)
        tasks.tell(engine, [post])


def _untagged(posts: Sequence[Post]) -> Iterator[QueryGroup]:
    """All are stored without their tags, and then asked about."""
    engine = tasks.engine_of([post._replace(tags=()) for post in posts])
    return (_group(engine, TagQuery(user=post.author, item=post.id), post) for post in posts if post.tags)


def _group(engine: Engine, query: TagQuery, post: Post) -> QueryGroup:
    tags = engine.models.site.tags
    tags.add(post.tags)  # it numbers them, and offers none
    return query_group(engine.pipelines.tags, engine.draft(query), tags.numbers(post.tags))
