"""Suggestions, as a user meets them."""

import random

import pytest

from core.changes import Block, Deletion, Erasure, Event, Merge, Post, key
from core.engine import Engine
from core.queries import TagQuery, UnknownError
from core.training import train
from tests.core.sites import DAY, SUBJECTS, blog, engine_of, prose_about, tell

BEES = "The hive swarmed, so the queen and her drones left the honeycomb for a hollow oak."
LATE = 400 * DAY


def tags(engine, **query):
    return [one.tag for one in engine.suggest(TagQuery(**query))]


@pytest.mark.parametrize("method", ["blend", "tsm", "tsm-personal", "fusion-direct", "fusion-cut"])
def test_every_method_finds_the_subject(trained, method):
    rng = random.Random(5)
    for subject in SUBJECTS:
        assert subject in tags(trained, body=prose_about(subject, rng), user="author1", method=method, n=3)


def test_an_empty_site_offers_key_phrases():
    query = TagQuery(
        "Tuning Apache Kafka", "We run Apache Kafka in production. Apache Kafka keeps a log.", explain=True
    )
    best = Engine().suggest(query)[0]
    assert (best.tag, best.new, best.reasons) == ("Apache Kafka", True, ["in the title"])
    assert best.score > 0.05
    assert Engine().suggest(TagQuery()) == []


@pytest.mark.parametrize(
    ("tag", "draft"),
    [
        ("数据可视化", "用R做数据可视化"),
        ("ภาษาไทย", "ฉันเรียนภาษาไทยทุกวัน"),
        ("книга", "Новые книги"),
        ("ラーメン", "東京でラーメンを食べる"),
        ("C#", "Why C#, not C++?"),
    ],
)
def test_a_named_tag_is_found_in_any_script(tag, draft):
    engine = engine_of(Post("a", "one", tags=[tag]), Post("b", "two", tags=["other"]), Post("c", "three", tags=["C"]))
    best, runner_up, _ = (one for one in engine.suggest(TagQuery(draft, n=50)) if not one.new)
    assert best.tag == tag
    assert best.score > 3 * runner_up.score


def test_an_existing_tag_beats_its_near_duplicates():
    found = tags(engine_of(Post("a", "x", tags=["start-up"])), title="Startups", body="Startups and more startups")
    assert found == ["start-up"]


@pytest.mark.parametrize(
    "undo",
    [
        [Post("bees", "A swarm", BEES, "bea", ["apiculture"], LATE, hidden=True)],
        [Post("bees", "Other", "words", "bea", ["baking"], LATE)],
        [Deletion(key("bees"))],
        [Deletion(key("bees")), Erasure(key("bea"))],
        [Block(["Apiculture"])],
    ],
    ids=["hide", "edit", "delete", "erase", "block"],
)
def test_one_post_teaches_a_tag_at_once_and_can_be_taken_back(engine, undo):
    draft = {"title": "My hive", "body": "The queen is back on the honeycomb with the drones."}
    tell(engine, Post("bees", "A swarm", BEES, "bea", ["apiculture"], LATE))
    assert "apiculture" in tags(engine, **draft, n=3)
    tell(engine, *undo)
    for method in "blend", "tsm", "fusion-cut":
        assert "apiculture" not in tags(engine, **draft, user="bea", n=200, method=method)
    assert tags(engine, prefix="api") == []


def test_a_hidden_items_words_reach_nothing(engine):
    tell(engine, Post("draft", "Zanzibar Zanzibar", "zanzibar oven dough " * 50, "ann", ["zanzibar"], LATE))
    tell(
        engine, Post("draft", "Zanzibar Zanzibar", "zanzibar oven dough " * 50, "ann", ["zanzibar"], LATE, hidden=True)
    )
    suggested = engine.suggest(TagQuery(item="draft", n=200, explain=True))
    assert "baking" in [one.tag for one in suggested[:5]]
    assert "zanzibar" not in repr((suggested, engine.topics(200), engine.tags("", 200))).lower()


def test_an_authors_own_tags_count():
    engine, rng = engine_of(*blog()), random.Random(0)
    tell(
        engine, *(Post(f"d{i}", "", prose_about("baking", rng), "di", ["baking", "diary"], LATE + i) for i in range(4))
    )
    draft = prose_about("sailing", rng)
    own, other = (
        {s.tag: s for s in engine.suggest(TagQuery(body=draft, user=user, n=200, explain=True))}
        for user in ("di", "zed")
    )
    assert own["diary"].score > 2 * other["diary"].score
    assert "you use it often" in own["diary"].reasons


def test_a_bookmark_gets_the_crowds_tags_and_the_users(engine):
    tell(engine, *(Event(f"u{i}", "tag", "film", ["noir"], LATE) for i in range(4)))
    tell(engine, *(Event("me", "tag", f"other{i}", ["to watch"], LATE) for i in range(4)))
    assert set(tags(engine, user="me", item="film", n=2)) == {"noir", "to watch"}
    tell(engine, *(Event(f"u{i}", "untag", "film", ["noir"], LATE + 1) for i in range(4)))
    assert "noir" not in tags(engine, user="me", item="film", n=200)
    with pytest.raises(UnknownError, match="nowhere"):
        tags(engine, item="nowhere")


def test_chosen_tags_steer_and_are_not_repeated(engine):
    steered = engine.suggest(TagQuery(tags=["ASTRONOMY"], n=3, explain=True))
    assert {one.tag for one in steered} == {"telescope", "planet", "orbit"}
    assert "goes with astronomy" in steered[0].reasons
    assert "Zeppelin" not in tags(engine, title="Zeppelin", tags=["zeppelin"], n=200)


def test_a_prefix_completes_in_context(engine):
    rng = random.Random(0)
    assert tags(engine, body=prose_about("sailing", rng), prefix="S")[0] == "sailing"
    found = tags(engine, body=prose_about("gardening", rng), prefix="s", n=50)
    assert found[0] in ("soil", "seed")
    assert all(tag.lower().startswith("s") for tag in found)


def test_it_can_say_nothing(engine):
    assert tags(engine, body="Quarterly invoices arrived late.", min_score=0.5) == []
    assert "baking" in tags(engine, title="Baking", body=prose_about("baking", random.Random(0)), min_score=0.5)


def test_a_merge_takes_effect_at_once(engine):
    tell(engine, Merge(["baking"], "Bread"))
    for method in "blend", "tsm":
        found = tags(engine, title="Baking", body=prose_about("baking", random.Random(0)), method=method, n=8)
        assert "Bread" in found
        assert "baking" not in map(str.lower, found)


def test_a_tiny_site_puts_the_tag_that_the_title_names_first():
    engine = engine_of(*(Post(tag, "Notes", "Some thoughts", tags=[tag]) for tag in ["Python", "Rust", "Java", "Ruby"]))
    assert (
        tags(engine, title="Python packaging", body="Python wheels are handy for shipping Python code.")[0] == "Python"
    )


def test_a_blocked_tag_is_in_no_phrase_or_reason():
    engine = engine_of(Post("a", "x", tags=["slur", "news"]), Merge(["alias"], "slur"), Block(["slur"]))
    found = engine.suggest(TagQuery("Cheap slur deals", "cheap slurs", tags=["alias"], n=50, explain=True))
    assert {one.tag for one in found} == {"cheap", "deals", "news"}
    assert "slur" not in repr((found, engine.tags_of("a")))


def test_no_phrase_is_too_long_to_be_a_tag():
    assert tags(Engine(), title="Key", body="ab12" * 150) == ["Key"]


def scores(engine, **query):
    return {one.tag: one.score for one in engine.suggest(TagQuery(**query, n=200)) if not one.new}


def test_posts_with_no_tags_are_no_evidence_against_a_tag():
    rng, draft = random.Random(0), {"title": "Baking", "body": prose_about("baking", random.Random(1))}
    untagged = [Post(f"u{i}", "Baking", prose_about("baking", rng), at=i * DAY + 1) for i in range(60)]
    assert (
        scores(engine_of(*blog(60, 0), *untagged), **draft)["baking"]
        > 0.9 * scores(engine_of(*blog(60, 0)), **draft)["baking"]
    )


def test_a_stored_post_does_not_count_against_the_tag_that_it_lacks():
    posts = blog(40, 0)
    post = posts[-1]._replace(tags=["misc"], body=f"{posts[-1].body} {BEES}")
    stored, absent = engine_of(*posts[:-1], post), engine_of(*posts[:-1])
    found = []
    for engine in stored, absent:
        train(engine, gate=False)
        engine.pipelines.tags.ranker = Engine().pipelines.tags.ranker
        found.append(scores(engine, title=post.title, body=post.body, item=post.id, tags=["misc"])[posts[-1].tags[0]])
    assert found[0] > found[1] - 0.05


def test_an_untagged_site_is_offered_the_words_that_its_posts_share():
    rng = random.Random(0)
    posts = [Post(f"p{i}", "", prose_about(subject, rng)) for i, subject in enumerate(list(SUBJECTS)[1:] * 4)]
    posts += [
        Post(f"s{i}", title, at=i) for i, title in enumerate(["Kayak repairs", "Storing kayaks", "Kayaks, Orkney"])
    ]
    engine = engine_of(*posts)
    assert len({tags(engine, item=f"s{i}")[0] for i in range(3)}) == 1


@pytest.mark.parametrize("title", ["Introducing Kafka", "Announcing the new Kafka", "Einführung in das Kafka"])
def test_filler_is_not_proposed(title):
    assert tags(Engine(), title=title, body=f"{title}.") == ["Kafka"]


def test_filler_stays_in_a_name_that_the_text_repeats():
    assert "New York" in tags(Engine(), title="New York", body="We flew to New York, and New York was cold.")


def test_a_new_tag_is_hyphenated_where_the_sites_are():
    draft = {"title": "Venture capital", "body": "On venture capital, and why venture capital is dear."}
    assert "venture-capital" in tags(engine_of(Post("a", "x", tags=["co-founder", "business-plan"])), **draft)
    assert "venture capital" in tags(engine_of(Post("a", "x", tags=["co-founder", "business plan"])), **draft)


def test_topics_are_named_by_what_sets_them_apart():
    noise = " 1 2 r x $\\alpha + \\beta$ \\frac"
    engine = engine_of(*(post._replace(body=post.body + noise, tags=["blog", *post.tags]) for post in blog(100, 0)))
    train(engine, topics=len(SUBJECTS), gate=False)
    for topic in engine.topics(len(SUBJECTS)):
        assert topic.tags[0] != "blog"
        assert not {"1", "2", "r", "x", "alpha", "frac"} & set(topic.words)
