"""Recommendations and related things, as a user meets them."""

import random

import pytest

from core.changes import Event, Post
from core.engine import Engine
from core.queries import ItemFilter, ItemQuery, RelatedQuery, UnknownError, fingerprint
from tests.core.sites import DAY, SUBJECTS, blog, engine_of, prose_about, tell

LATE = 400 * DAY
SUBJECT_OF = {post.id: post.tags[0] for post in blog() if isinstance(post, Post)}
METHODS = ["blend", "mcts", "tsm"]


def listed(engine, user, **query):
    conditions = ItemFilter(**{name: query.pop(name) for name in ItemFilter._fields if name in query})
    return [item.id for item in engine.recommend(ItemQuery(user, filter=conditions, **query))]


def share(engine, user, subject, **query):
    items = listed(engine, user, **query)
    return sum(SUBJECT_OF[item] == subject for item in items) / len(items)


def posts_about(subject):
    return [item for item, about in SUBJECT_OF.items() if about == subject]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_a_readers_subject(trained, method):
    for reader, subject in enumerate(SUBJECTS):
        assert share(trained, f"reader{reader}", subject, method=method) >= 0.8


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_site_has_an_empty_list(method):
    assert listed(Engine(), "anyone", method=method) == []


@pytest.mark.parametrize(
    "first", [Event("new", "like", posts_about("sailing")[0], at=LATE), Event("new", "search", None, ["sailing"], LATE)]
)
def test_a_new_users_first_event_changes_their_list(engine, first):
    before = share(engine, "new", "sailing")
    tell(engine, first)
    assert share(engine, "new", "sailing") >= max(0.6, before + 0.2)
    assert any(
        "because you" in reason for item in engine.recommend(ItemQuery("new", explain=True)) for reason in item.reasons
    )


def test_a_like_outweighs_a_view(engine):
    for user, liked, viewed in ("a", "sailing", "baking"), ("b", "baking", "sailing"):
        tell(
            engine,
            Event(user, "like", posts_about(liked)[0], at=LATE),
            Event(user, "view", posts_about(viewed)[0], at=LATE + 1),
        )
        assert share(engine, user, liked) > share(engine, user, viewed)


def test_dismissing_counts_against_similar_items(engine):
    tell(engine, *(Event("a", "like", posts_about(subject)[0], at=LATE) for subject in ("baking", "sailing")))
    before = share(engine, "a", "sailing")
    tell(engine, Event("a", "dismiss", posts_about("sailing")[1], at=LATE + 1))
    assert share(engine, "a", "sailing") < before / 2


def test_a_new_post_is_recommended_before_anyone_has_touched_it():
    engine = engine_of(*blog(fresh=True))
    tell(engine, Post("just in", "Keel", "mast keel wind", "zed", ["sailing"], LATE))
    assert "just in" in listed(engine, "reader5", n=3)
    assert "just in" in listed(engine, "stranger", n=3)


@pytest.mark.parametrize("method", METHODS)
def test_filters_and_pages_still_fill_the_list(trained, method):
    wanted = set(posts_about("sailing") + posts_about("cycling"))
    excluded, pages = sorted(wanted)[:5], []
    query = {"tags": ["Sailing", "cycling", "no such tag"], "exclude": excluded, "method": method, "n": 20}
    while page := listed(trained, "reader0", served=list(map(fingerprint, pages)), **query):
        assert len(page) == min(20, len(wanted) - 5 - len(pages))
        pages += page
        tell(trained, Event(f"other{len(pages)}", "like", page[0], at=LATE))
    assert sorted(pages) == sorted(wanted)[5:]
    assert listed(trained, "reader0", tags=["no such tag"], method=method) == []


def test_stamps_move_with_what_a_list_depends_on(engine):
    user, catalogue, taggings = engine.stamp("reader0")
    tell(engine, Event("reader1", "view", "p0", at=LATE))
    assert engine.stamp("reader0") == (user, catalogue, taggings)
    tell(engine, Event("reader1", "tag", "p0", ["rye"], at=LATE))
    assert engine.stamp("reader0") == (user, catalogue, taggings := engine.position)
    tell(engine, Event("reader0", "view", "p0", at=LATE))
    assert engine.stamp("reader0") == (engine.position, catalogue, taggings)
    tell(engine, Post("p1", hidden=True))
    assert engine.stamp("reader0")[1] == engine.position


def test_related_things(trained):
    item = posts_about("baking")[0]
    similar = trained.related(RelatedQuery(item, explain=True))
    assert [SUBJECT_OF[one.id] for one in similar if one.id != item] == ["baking"] * 10
    assert any("baking" in reason for reason in similar[0].reasons)
    bakers = {f"reader{i}" for i in range(0, 60, 6)}
    assert {one.id for one in trained.similar_users("reader0", 9)} == bakers - {"reader0"}
    assert {one.id for one in trained.audience(item, 10) if one.id.startswith("reader")} <= bakers
    assert len({one.id for one in trained.audience(item, 20)} & bakers) > len(bakers) / 2
    assert {one.tag for one in trained.similar_tags("BAKING", 10)} == {"flour", "oven", "dough"}
    for ask in (
        lambda id_, n: trained.related(RelatedQuery(id_, n)),
        trained.similar_users,
        trained.similar_tags,
        trained.audience,
    ):
        with pytest.raises(UnknownError, match="nothing"):
            ask("nothing", 5)


def test_topics_gather_a_subjects_words_and_tags(trained):
    topics = trained.topics(200)
    for subject, words in SUBJECTS.items():
        assert any(subject in topic.tags[:2] and set(topic.words[:3]) <= set(words.split()) for topic in topics)
    assert trained.topics(2, 1) == topics[1:3]


def test_dismissals_make_nothing_popular():
    engine = engine_of(*(Post(f"p{i}") for i in range(30)), Event("fan", "like", "p2", at=1))
    tell(engine, *(Event(f"u{i}", "dismiss", "p3", at=2) for i in range(30)))
    order = listed(engine, "stranger", n=30)
    assert order.index("p2") < order.index("p10") < order.index("p3")
    assert "popular" not in repr(engine.recommend(ItemQuery("stranger", 30, explain=True)))


def test_pages_repeat_nothing_when_two_ids_share_a_fingerprint():
    assert fingerprint("p104145") == fingerprint("p121448")
    assert listed(engine_of(Post("p104145"), Post("p121448"), Post("c")), "u", served=[fingerprint("p121448")]) == ["c"]


def test_a_series_does_not_fill_a_browsing_readers_list():
    rng = random.Random(0)
    issues = [
        Post(f"issue{i}", f"Dough weekly {i}", prose_about("baking", rng, 60), None, ["baking"], LATE + i)
        for i in range(9)
    ]
    found = engine_of(*blog(readers=0), *issues).recommend(ItemQuery("", 5, viewed=["issue8"]))
    assert 1 <= sum(item.id.startswith("issue") for item in found) <= 3
