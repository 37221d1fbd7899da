"""Using each kernel that serving needs once, so that it is compiled, or loaded from the cache, before any request."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from core.changes import Block, Deletion, Event, Post, key
from core.engine import Engine
from core.queries import ItemFilter, ItemMethod, ItemQuery, RelatedQuery, TagMethod, TagQuery


def warm_up(backwards: bool = False) -> None:
    """A second process that goes `backwards` compiles first what this one would come to last."""
    engine, steps = Engine(), [_learn_topics, _suggest, *_by_papers(), _recommend, _relate]
    if backwards:
        engine.related(RelatedQuery(title="Warm")), engine.recommend(ItemQuery("u0"))
        steps.reverse()
    _write(engine)
    for step in steps:
        step(engine)


def _write(engine: Engine) -> None:
    posts = [
        Post(f"p{i}", "Warm up", f"[kernel](/{i - 1}) number{i}", f"u{i % 2}", ["warm", f"t{i}"], i, f"/{i}")
        for i in range(5)
    ]
    events = [Event("u0", "like", "p1", at=9), Event("u0", "dismiss", "p3", at=9), Event("u2", "tag", "b", ["t1"], 9)]
    engine.apply(enumerate([*posts, Post("untagged", "Warm"), *events, Deletion(key("p4")), Block(["t3"])]))


def _learn_topics(engine: Engine) -> None:
    while engine.backlog:
        engine.update()


def _suggest(engine: Engine) -> None:
    engine.suggest(TagQuery("Warm up", "kernel", "u0", tags=["t0"], prefix="w", explain=True))
    engine.suggest(TagQuery(user="u0", item="b"))


def _by_papers() -> Iterator[Callable[[Engine], object]]:
    for tag_method in get_args(TagMethod)[1:]:
        yield partial(Engine.suggest, query=TagQuery("Warm up", "kernel", "u0", method=tag_method))
    yield lambda engine: (engine.audience("p0", 1), engine.topics(1), engine.tags("w", 1))
    for item_method in get_args(ItemMethod)[1:]:
        yield partial(Engine.recommend, query=ItemQuery("u0", method=item_method))


def _recommend(engine: Engine) -> None:
    engine.recommend(ItemQuery("u0", explain=True)), engine.similar_users("u0", 1)
    user = engine.user_context(ItemQuery("u0", filter=ItemFilter(tags=["warm"], served=[0]), viewed=["p2"]))
    for signal in engine.pipelines.items.signals:  # on so small a site, a request would search for nothing
        signal(user).retrieve()


def _relate(engine: Engine) -> None:
    engine.related(RelatedQuery("p1", viewed=["p2"], explain=True)), engine.related(RelatedQuery(title="Warm"))
    item = engine.item_context(RelatedQuery("p1", viewed=["p2"]))
    for signal in engine.pipelines.related.signals:
        signal(item).retrieve()
    engine.items_at(["/1"], ItemFilter(origins=["https://example.org"]))
    engine.unknown_attribute(ItemFilter(where=[("image", "")]))
