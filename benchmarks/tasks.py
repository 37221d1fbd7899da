"""Ways to split a real site's history into what an engine learns and what it is then asked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from datetime import datetime
from math import ceil
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import Json, read_rows, read_taggings, split_posts
from core.changes import Change, Event, Post
from core.engine import Engine
from core.queries import ItemQuery, TagQuery
from core.text.tags import fold, tidy

Case = tuple[TagQuery | ItemQuery, Set[str]]


class Split(NamedTuple):
    past: Sequence[Change]
    cases: Callable[[Engine], Iterator[Case]]  # it may tell the engine more between cases


def tags(posts: Path, online: bool = False) -> Split:
    """The newest fifth of the posts. If `online`, each is stored once it has been asked about."""
    past, future = ([_post(post) for post in part] for part in split_posts(posts))

    def cases(engine: Engine) -> Iterator[Case]:
        for post in future:
            yield TagQuery(post.title, post.body, post.author), set(map(fold, post.tags))
            if online:
                _tell(engine, [post])

    return Split(past, cases)


def items(taggings: Path) -> Split:
    """Of each user with five items or more, the latest fifth, five at most."""
    events, histories = read_taggings(taggings), defaultdict(list)
    for event in events:
        histories[event.user].append(str(event.item))
    held = {user: set(own[-min(5, ceil(len(own) / 5)) :]) for user, own in histories.items() if len(own) >= 5}
    past = [event for event in events if event.item not in held.get(event.user, ())]
    return Split(past, lambda _: ((ItemQuery(user), truth) for user, truth in held.items()))


def feed(posts: Path, answers: Path) -> Split:
    """The days of the newest fifth of the posts, in turn: each day's posts are stored, then its answers foretold."""
    past, future = ([_post(post) for post in part] for part in split_posts(posts))
    likes = [Event(user, "like", item, at=_time(at)) for user, item, at in read_rows(answers)]
    earlier = [like for like in likes if like.at < future[0].at]
    days: dict[float, tuple[list[Post], list[Event]]] = defaultdict(lambda: ([], []))
    for post in future:
        days[post.at][0].append(post)
    for like in likes[len(earlier) :]:
        days[like.at][1].append(like)

    def cases(engine: Engine) -> Iterator[Case]:
        seen = {(post.author, post.id) for post in past + future} | {(like.user, str(like.item)) for like in earlier}
        for _, (published, answered) in sorted(days.items()):
            _tell(engine, published)
            pairs = [(like.user, str(like.item)) for like in answered]
            yield from ((ItemQuery(user), {item}) for user, item in pairs if (user, item) not in seen)
            _tell(engine, answered)
            seen.update(pairs)

    return Split([*past, *earlier], cases)


def _post(post: Json) -> Post:
    given = [tidy(tag) for tag in post["tags"] if tidy(tag)]
    return Post(post["id"], post["title"], post["body"], post.get("author"), given, _time(post["created_at"]))


def _time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _tell(engine: Engine, changes: Sequence[Change]) -> None:
    engine.position += 1
    engine.apply((engine.position, change) for change in changes)
    while engine.backlog:
        engine.update()
