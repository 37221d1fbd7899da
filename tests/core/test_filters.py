"""Filters are exact, lists are full, and a search under a filter finds what scoring every item would."""

import random

import numpy as np
import pytest

from core.changes import Event, Merge, Post
from core.queries import ItemFilter, ItemQuery, RelatedQuery
from core.ranking import filter as filter_module
from tests.core.sites import DAY, SUBJECTS, blog, engine_of, prose_about, tell

METHODS = ["blend", "mcts", "tsm"]
COLOURS, LANGUAGES = ["red", "green", "a:b"], [None, "en", "de", "de-AT"]


def dressed(post, rng):
    attributes = {"colour": rng.choice(COLOURS), "size": rng.sample("SML", rng.randrange(3))}
    return post._replace(language=rng.choice(LANGUAGES), attributes=attributes if rng.random() < 0.8 else {})


@pytest.fixture(scope="module")
def site():
    rng = random.Random(0)
    changes = [dressed(one, rng) if isinstance(one, Post) else one for one in blog(900, 30)]
    return engine_of(*changes), [one for one in changes if isinstance(one, Post)]


def any_filter(rng):
    pairs = [("colour", colour) for colour in COLOURS] + [("size", size) for size in "SML"] + [("nothing", "x")]
    choices = {
        "tags": rng.sample([*SUBJECTS, "unheard of"], 3),
        "exclude_tags": rng.sample([*SUBJECTS, "oven"], 1),
        "authors": rng.sample([f"author{i}" for i in range(8)] + ["reader1"], 4),
        "exclude_authors": [f"author{rng.randrange(8)}"],
        "languages": rng.sample(["en", "de", "DE-at", "fr", "*"], rng.randint(1, 2)),
        "since": rng.randrange(500) * DAY,
        "until": rng.randrange(400, 900) * DAY,
        "where": rng.sample(pairs, 3),
        "where_not": rng.sample(pairs, 1),
        "exclude": [f"p{rng.randrange(1000)}" for _ in range(200)],
    }
    return ItemFilter(**dict(rng.sample(list(choices.items()), rng.randint(1, 5))))


def qualifies(post, wanted):
    has = {(name, one) for name, some in post.attributes.items() for one in ([some] if name == "colour" else some)}
    language = f"{post.language}-".lower()
    return (
        (not wanted.tags or set(post.tags) & set(wanted.tags))
        and not set(post.tags) & set(wanted.exclude_tags)
        and post.author in (wanted.authors or [post.author])
        and post.author not in wanted.exclude_authors
        and any(
            one == "*" or not post.language or language.startswith(f"{one.lower()}-") for one in wanted.languages or "*"
        )
        and (wanted.since or 0) <= post.at <= (wanted.until or np.inf)
        and all(has & {pair for pair in wanted.where if pair[0] == name} for name, _ in wanted.where)
        and not has & set(wanted.where_not)
        and post.id not in wanted.exclude
    )


def ids(found):
    return [one.id for one in found]


@pytest.mark.parametrize("seed", range(40))
def test_a_filter_is_exact_and_the_list_is_full(site, seed):
    (engine, posts), rng = site, random.Random(seed)
    wanted, n = any_filter(rng), rng.choice([5, 200])
    expected = {post.id for post in posts if qualifies(post, wanted)}
    lists = [ids(engine.recommend(ItemQuery("stranger", n, wanted, ["p1"], method=method))) for method in METHODS]
    lists.append(ids(engine.related(RelatedQuery(None, n, wanted, ["p1"], body="oven keel"))))
    for found in lists:
        assert set(found) <= expected - {"p1"}
        assert len(set(found)) == len(found) == min(n, len(expected - {"p1"}))


def test_a_search_finds_what_scoring_every_item_would(site, monkeypatch):
    engine, rng = site[0], random.Random(1)
    filters = [ItemFilter(), ItemFilter(until=450 * DAY), ItemFilter(where=[("colour", "red"), ("colour", "green")])]
    users = [ItemQuery(f"reader{rng.randrange(30)}", filter=one) for one in filters * 8]
    items = [RelatedQuery(f"p{rng.randrange(900)}", filter=one._replace(languages="*")) for one in filters * 8]
    for ask, queries in (engine.recommend, users), (engine.related, items):
        searched = [set(ids(ask(query))) for query in queries]
        with monkeypatch.context() as patch:
            patch.setattr(filter_module, "FEW", 10**6)
            assert (
                np.mean([len(some & set(ids(ask(query)))) for some, query in zip(searched, queries, strict=True)]) >= 9
            )


@pytest.mark.parametrize("method", METHODS)
def test_a_filter_finds_the_one_post_on_the_readers_subject(method):
    rng = random.Random(0)
    about = [("baking", "de")] + [("baking", "en")] * 400 + [("cycling", "de")] * 400
    posts = [Post(f"p{i}", "", prose_about(s, rng), None, [s, tag], i * DAY) for i, (s, tag) in enumerate(about)]
    engine = engine_of(*posts, *(Event("ann", "like", f"p{i}", at=900 * DAY + i) for i in range(100, 105)))
    assert "p0" in ids(engine.recommend(ItemQuery("ann", 3, ItemFilter(tags=["de"]), method=method)))


def test_a_filter_follows_edits_and_merges():
    engine = engine_of(Post("a", tags=["x"], attributes={"k": "1"}), Post("b", author="bo", tags=["y"]))
    tell(engine, Post("a", tags=["x"], attributes={"k": ["2", "2"]}, author="bo"), Post("b"), Merge(["x"], "z"))
    for wanted in ItemFilter(where=[("k", "2")]), ItemFilter(authors=["bo"]), ItemFilter(tags=["Z"]):
        assert ids(engine.recommend(ItemQuery("u", filter=wanted))) == ["a"]
    assert engine.recommend(ItemQuery("u", filter=ItemFilter(where=[("k", "1")]))) == []


@pytest.mark.parametrize("method", METHODS)
def test_min_score_cuts_the_list(trained, method):
    whole = trained.recommend(ItemQuery("reader0", 200, method=method))
    bar = whole[20].score
    cut = trained.recommend(ItemQuery("reader0", 200, min_score=bar, method=method))
    assert cut == [one for one in whole if one.score >= bar] != whole


@pytest.mark.parametrize("user", ["stranger", "reader0"])
@pytest.mark.parametrize("method", METHODS)
def test_viewed_items_steer_a_list_and_are_not_stored(engine, method, user):
    sailing = [post.id for post in blog() if isinstance(post, Post) and post.tags[0] == "sailing"]
    tell(engine, Post("draft", "Oven", "flour oven", None, ["baking"], hidden=True))
    before = ids(engine.recommend(ItemQuery(user, method=method)))
    found = ids(engine.recommend(ItemQuery(user, viewed=[*sailing[:8], "draft", "unheard of"], method=method)))
    assert not set(found) & set(sailing[:8])
    assert ids(engine.recommend(ItemQuery(user, method=method))) == before
    if user == "stranger":
        assert len(set(found) & set(sailing)) >= 7


def test_viewed_items_count_as_stored_views_would(engine):
    viewed = ["p3", "p10", "p17"]
    steered = ids(engine.recommend(ItemQuery("stranger", viewed=["p17", *viewed])))
    tell(engine, *(Event("new", "view", item, at=400 * DAY + n) for n, item in enumerate(viewed)))
    assert len(set(steered) & set(ids(engine.recommend(ItemQuery("new"))))) >= 9
