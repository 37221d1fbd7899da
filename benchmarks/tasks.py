"""Ways to split a real site's history into what an engine learns and what it is then asked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from datetime import datetime
from math import ceil
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple
from zlib import crc32

from benchmarks.corpora import Json, read_posts, read_rows, read_sequences, read_taggings, split_posts
from benchmarks.linking import linked
from core.changes import Change, Event, Post
from core.engine import Engine
from core.queries import ItemQuery, RelatedQuery, TagQuery, Task
from core.text.tags import fold, tidy

Query = TagQuery | ItemQuery | RelatedQuery
Case = tuple[Query, Set[str]]


class Split(NamedTuple):
    task: Task
    past: Sequence[Change]
    cases: Callable[[Engine], Iterator[Case]]  # it may tell the engine more between cases
    measure: Literal["nDCG", "precision"] = "nDCG"


def tags(posts: Path, online: bool = False) -> Split:
    """The newest fifth of the posts. If `online`, each is stored once it has been asked about."""
    past, future = ([post_of(post) for post in part] for part in split_posts(posts))

    def cases(engine: Engine) -> Iterator[Case]:
        for post in future:
            yield TagQuery(post.title, post.body, post.author), set(map(fold, post.tags))
            if online:
                tell(engine, [post])

    return Split("tags", past, cases)


def items(taggings: Path) -> Split:
    """Of each user with five items or more, the latest fifth, five at most."""
    events, histories = read_taggings(taggings), defaultdict(list)
    for event in events:
        histories[event.user].append(str(event.item))
    held = {user: set(own[-min(5, ceil(len(own) / 5)) :]) for user, own in histories.items() if len(own) >= 5}
    past = [event for event in events if event.item not in held.get(event.user, ())]
    return Split("items", past, lambda _: ((ItemQuery(user), truth) for user, truth in held.items()))


def feed(posts: Path, answers: Path) -> Split:
    """The days of the newest fifth of the posts, in turn: each day's posts are stored, then its answers foretold."""
    past, future = ([post_of(post) for post in part] for part in split_posts(posts))
    likes = _likes(answers)
    earlier = [like for like in likes if like.at < future[0].at]
    days: dict[float, tuple[list[Post], list[Event]]] = defaultdict(lambda: ([], []))
    for post in future:
        days[post.at][0].append(post)
    for like in likes[len(earlier) :]:
        days[like.at][1].append(like)

    def cases(engine: Engine) -> Iterator[Case]:
        seen = {(post.author, post.id) for post in past + future} | {(like.user, str(like.item)) for like in earlier}
        for _, (published, answered) in sorted(days.items()):
            tell(engine, published)
            pairs = [(like.user, str(like.item)) for like in answered]
            yield from ((ItemQuery(user), {item}) for user, item in pairs if (user, item) not in seen)
            tell(engine, answered)
            seen.update(pairs)

    return Split("items", [*past, *earlier], cases)


def last(sequences: Path) -> Split:
    """Each user's last item, for every third user. The file has only their order, so times are made up."""
    histories = read_sequences(sequences)
    likes = [
        Event(user, "like", item, at=1.4e9 + 3e7 * (step + crc32(user.encode()) / 2**32) / len(own))
        for user, own in histories.items()
        for step, item in enumerate(own[:-1], 1)
    ]
    catalogue = [Post(item, at=1.4e9) for item in sorted({str(like.item) for like in likes})]
    asked = [(ItemQuery(user), {own[-1]}) for user, own in histories.items()][::3]
    return Split("items", [*catalogue, *sorted(likes, key=lambda like: like.at)], lambda _: iter(asked))


def related(posts: Path) -> Split:
    """Each post of the newer half is stored without its links to earlier posts, which its list should then hold."""
    every = linked([post_of(post) for post in read_posts(posts)])

    def cases(engine: Engine) -> Iterator[Case]:
        for one in every[len(every) // 2 :]:
            if one.targets:
                tell(engine, [one.without_links(one.targets)])
                yield RelatedQuery(one.post.id, n=5), set(one.targets.values())
            tell(engine, [one.post])

    return Split("related", [one.post for one in every[: len(every) // 2]], cases)


def older(posts: Path) -> Split:
    """The whole site is stored, less the links to and from every fourth post, whose list should hold their other ends.

    A round-up, which links to more than five posts, is no answer.
    """
    every, answers = linked([post_of(post) for post in read_posts(posts)]), defaultdict(set)
    asked = range(0, len(every), 4)
    for own_place, one in enumerate(every):
        for place, target in one.targets.items():
            if own_place in asked:
                answers[one.post.id].add(target)
            if place in asked and len(one.targets) <= 5:
                answers[target].add(one.post.id)
    past = [one.without_links(one.targets if place in asked else asked) for place, one in enumerate(every)]
    return Split("related", past, lambda _: ((RelatedQuery(id_, n=5), truth) for id_, truth in answers.items()))


def later(posts: Path) -> Split:
    """As `older`, with only the later posts as answers."""
    split, places = older(posts), {post["id"]: place for place, post in enumerate(read_posts(posts))}

    def cases(engine: Engine) -> Iterator[Case]:
        for query, truth in split.cases(engine):
            assert isinstance(query, RelatedQuery)
            if answers := {answer for answer in truth if places[answer] > places[query.item]}:
                yield query, answers

    return split._replace(cases=cases)


def interests(posts: Path, answers: Path | None = None) -> Split:
    """For each tag on 0.5% to 10% of the posts, a stranger has viewed its newest three, and another any three."""
    every, tagged = [post_of(post) for post in read_posts(posts)], defaultdict(list)
    for post in every:
        for tag in set(map(fold, post.tags)):
            tagged[tag].append(post.id)
    cases = [
        (ItemQuery("", n=5, viewed=viewed), set(ids))
        for tag, ids in sorted(tagged.items())
        if max(10, len(every) / 200) <= len(ids) <= len(every) / 10
        for viewed in (ids[-3:], Random(tag).sample(ids, 3))
    ]
    return Split("items", [*every, *(_likes(answers) if answers else ())], lambda _: iter(cases), "precision")


def engine_of(changes: Sequence[Change]) -> Engine:
    engine = Engine()
    engine.apply((0, change) for change in changes)
    return engine


def _likes(answers: Path) -> list[Event]:
    return [Event(user, "like", item, at=_time(at)) for user, item, at in read_rows(answers)]


def post_of(post: Json) -> Post:
    given = [tidy(tag) for tag in post["tags"] if tidy(tag)]
    return Post(post["id"], post["title"], post["body"], post.get("author"), given, _time(post["created_at"]))


def _time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def tell(engine: Engine, changes: Sequence[Change]) -> None:
    engine.position += 1
    engine.apply((engine.position, change) for change in changes)
    while engine.backlog:
        engine.update()
