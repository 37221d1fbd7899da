"""Related items, as a reader meets them; and their kernels beside slow, obvious twins."""

import random
from collections import Counter

import numpy as np
import pytest

from core.changes import Event, Post
from core.queries import ItemFilter, RelatedQuery
from core.related import signals
from core.site.copies import resemblance, sketch
from core.site.words import idf
from core.text.tokens import HASH_SHIFT
from core.text.words import Text
from core.training import evaluate, train
from core.training.replay import without_links
from tests.core.sites import DAY, SUBJECTS, blog, engine_of, prose_about, tell
from tests.core.twins import close, measured, texts

LATE = 400 * DAY


def related(engine, item=None, n=5, **query):
    conditions = ItemFilter(**{name: query.pop(name) for name in ItemFilter._fields if name in query})
    return [one.id for one in engine.related(RelatedQuery(item, n, conditions, **query))]


def reasons(engine, item, **query):
    return {one.id: one.reasons for one in engine.related(RelatedQuery(item, 200, explain=True, **query))}


def linking_blog(target_of, posts=150):
    """Each post links to the earlier one that `target_of` picks, under that one's title."""
    found = blog(posts, 0)
    for i, post in enumerate(found):
        target = target_of(i) if i >= 10 else None
        link = "" if target is None else f" [{found[target].title}](/{target}/)"
        found[i] = post._replace(body=post.body + link, url=f"https://example.org/{i}/")
    return found


def test_an_old_post_is_offered_earlier_and_later_posts_on_its_subject():
    posts = blog(readers=0)
    engine, places = engine_of(*posts), []
    for place in range(100, 140):
        found = [int(id_[1:]) for id_ in related(engine, f"p{place}")]
        assert {posts[other].tags[0] for other in found} == {posts[place].tags[0]}
        places += [other > place for other in found]
    assert 0.3 < np.mean(places) < 0.7


def test_the_ranker_learns_what_the_sites_links_go_by():
    engine = engine_of(*linking_blog(lambda i: i - 7))  # the author's previous post, whatever it is about
    train(engine)
    tell(engine, Post("new", "Keel", "mast keel wind", "author3", ["sailing"], LATE))
    assert related(engine, "new", 1) == ["p143"]


def test_a_backtest_sees_neither_a_link_nor_its_text():
    rng = random.Random(0)
    posts = [post._replace(title=f"name{i}x name{i}y") for i, post in enumerate(blog(200, 0))]
    for i in range(100, 200):
        target = rng.randrange(100)
        posts[i] = posts[i]._replace(body=f"{posts[i].body} [{posts[target].title}](/{target}/)")
    scores = evaluate(engine_of(*(post._replace(url=f"/{i}/") for i, post in enumerate(posts))))["related"]
    assert scores["cases"] > 20
    assert max(scores["ndcg"].values()) < 0.2


def test_links_either_way_make_posts_related():
    engine = engine_of(*linking_blog(lambda i: 3 if i == 90 else None))
    assert "linked from this post" in reasons(engine, "p90")["p3"]
    assert "links to this post" in reasons(engine, "p3")["p90"]


def test_readers_paths_relate_items_that_have_no_text():
    rng = random.Random(0)
    engine = engine_of(*(Post(f"film{i}", at=0) for i in range(60)))
    for user in range(300):
        firsts = rng.sample(range(30), 3)
        path = [film for first in firsts for film in (first, first + 30)]
        tell(engine, *(Event(f"u{user}", "view", f"film{film}", at=user * 9 + n + 1) for n, film in enumerate(path)))
    for _ in "untrained", "trained":
        assert np.mean([related(engine, f"film{i}", 1) == [f"film{i + 30}"] for i in range(30)]) > 0.9
        assert any("readers went on to it" in reason for reason in reasons(engine, "film0")["film30"])
        train(engine)


def test_one_authors_posts_have_no_readers_in_common():
    engine = engine_of(*blog(readers=0))
    assert "reader" not in repr(reasons(engine, "p100"))


def test_a_post_that_shares_only_an_author_comes_after_those_on_the_subject():
    rng = random.Random(0)
    own = [Post(f"own{i}", "", prose_about("cycling", rng), "zed", ["cycling"], LATE + i) for i in range(5)]
    engine = engine_of(*blog(readers=0), *own, Post("new", "", prose_about("baking", rng), "zed", [], LATE + 9))
    assert not set(related(engine, "new", 10)) & {post.id for post in own}


def test_a_list_keeps_to_the_posts_language_and_leaves_out_translations():
    posts = [
        Post("rye/index.en", "Rye", "sourdough", language="en-GB", url="/rye/"),
        Post("rye/index.de", "Roggen", "sourdough Teig", language="de"),
        Post("7", "Seigle", "sourdough pâte", language="fr", url="/fr/rye/"),
        Post("wheat", "Wheat", "sourdough", language="en"),
        Post("weizen", "Weizen", "sourdough", language="de"),
        Post("unsaid", "Spelt", "sourdough"),
    ]
    engine = engine_of(*posts)
    assert set(related(engine, "rye/index.en")) == {"wheat", "unsaid"}
    assert set(related(engine, "rye/index.en", languages=["*"])) == {"wheat", "unsaid", "weizen"}
    assert set(related(engine, "rye/index.en", languages=["de"])) == {"weizen", "unsaid"}
    assert len(related(engine, "unsaid")) == 5


def test_where_no_post_gives_its_language_another_comes_last():
    english = "This is the way that we have always done it, and it is not what they would have had with the "
    german = "Das ist die Art, wie wir es immer gemacht haben, und es ist nicht das, was sie mit dem "
    bodies = {
        "a": english + "Linux kernel scheduler",
        "b": german + "Linux kernel scheduler",
        "c": "Their " + english[20:] + "oven",
    }
    engine = engine_of(*(Post(id_, "", body) for id_, body in bodies.items()))
    assert related(engine, "a") == ["c", "b"]
    assert related(engine, "a", languages=["*"]) == ["b", "c"]


def test_near_copies_are_left_out_of_a_posts_list_but_found_for_a_draft():
    text = prose_about("baking", random.Random(0), 200)
    copies = [Post(f"copy{i}", f"Rye, again {i}", f"{text} First published elsewhere.", at=LATE) for i in range(320)]
    engine = engine_of(*blog(readers=0), Post("rye", "Rye", text), *copies)
    found = related(engine, "rye", 10)
    assert len(found) == 10
    assert not any(id_.startswith("copy") for id_ in found)
    assert related(engine, title="Rye", body=text, n=1)[0][:3] in ("rye", "cop")


def test_a_newsletter_gives_way_to_related_posts_but_not_to_unrelated_ones():
    rng = random.Random(0)
    issues = [
        Post(f"issue{i}", f"Dough weekly {i}", prose_about("baking", rng, 60), None, ["baking"], LATE + i)
        for i in range(9)
    ]
    engine = engine_of(*blog(readers=0), *issues)
    assert 1 <= sum(id_.startswith("issue") for id_ in related(engine, "issue8")) <= 3
    others = [
        Post(f"p{i}", "", " ".join(rng.choices(SUBJECTS["sailing"].split(), k=20)), at=LATE + i) for i in range(9)
    ]
    assert all(id_.startswith("issue") for id_ in related(engine_of(*issues, *others), "issue8", 8))


def test_what_the_reader_has_viewed_steers_the_list():
    posts = blog(readers=0)
    both = Post("both", "", f"{SUBJECTS['baking']} {SUBJECTS['sailing']}", None, ["baking", "sailing"], 120 * DAY)
    engine = engine_of(*posts, both)
    for subject in "baking", "sailing":
        on_it = [post.id for post in posts if post.tags[0] == subject]
        found = related(engine, "both", viewed=on_it[:3])
        assert len(set(found) & set(on_it[3:])) >= 4


@pytest.mark.parametrize("kept", [0, 60, 240, 300])
def test_sketches_estimate_the_jaccard_index(kept):
    words = [f"w{i}x" for i in range(600)]
    one, other = words[:300], words[:kept] + words[300 + kept :]
    runs = [set(zip(some, some[1:], some[2:], strict=False)) for some in (one, other)]
    found, _ = resemblance(*(sketch(Text(" ".join(some)).tokens) for some in (one, other)))
    assert found == pytest.approx(len(runs[0] & runs[1]) / len(runs[0] | runs[1]), abs=0.15)


@pytest.fixture(scope="module")
def linked():
    """An engine, the context of its item 31, and by item number the item that each links to."""
    rng = random.Random(1)
    targets = {i: rng.randrange(max(0, i - 20), i) for i in range(10, 60)} | {40: 30}
    likes = [Event(f"u{i % 6}", "like", f"p{rng.randrange(25, 35)}", at=LATE + i) for i in range(40)]
    engine = engine_of(*linking_blog(targets.get, 60), *likes)
    return engine, engine.item_context(RelatedQuery("p30")), {i + 1: target + 1 for i, target in targets.items()}


def test_words_and_titles(linked):
    _, context, _ = linked
    site, vectors = context.site, texts(context.site)
    close(measured(signals.SharedWords, context, 61)["cosine"], vectors @ vectors[31])

    def title(item):
        words = [site.words.index.get(key) for key in Text(site.items.titles.get(item)).tokens[:-1] >> HASH_SHIFT]
        return {n: (word, idf(len(site.words.postings[word]), 60)) for n, word in enumerate(words)}

    found, own = measured(signals.Titles, context, 61), title(31)
    for item in range(1, 61):
        words, weights = map(np.array, zip(*title(item).values(), strict=True))
        own_words, own_weights = zip(*own.values(), strict=True)
        shared = (weights**2) @ np.isin(words, own_words) / np.linalg.norm(weights) / np.linalg.norm(own_weights)
        expected = min(1, shared), (weights**2) @ (vectors[31, words] > 0) / (weights @ weights)
        assert (found["title_cosine"][item], found["title_covered"][item]) == pytest.approx(expected, abs=1e-4)
        assert found["title_in_text"][item] == pytest.approx(
            weights @ vectors[31, words] / np.linalg.norm(weights), abs=1e-4
        )


def test_publication(linked):
    found, gaps = measured(signals.Publication, linked[1], 61), np.arange(61) - 31
    close(found["closeness"][1:], 1 / np.maximum(1, abs(gaps[1:])))
    close(found["later"], gaps > 0)
    close(found["author_closeness"][1:], (gaps[1:] % 7 == 0) / np.maximum(1, abs(gaps[1:]) // 7))


def test_links(linked):
    engine, context, targets = linked
    items, cosines = (some[:10] for some in context.nearest)
    weights = dict(zip(items.tolist(), cosines**2 / (cosines**2).sum(), strict=True))
    from_similar, lags, near = Counter(), Counter(), Counter()
    for source, target in targets.items():
        from_similar[target] += weights.get(source, 0)
        lags[(source - target).bit_length()] += weights.get(source, 0)
        near[target] += (source != 31) / (1 + abs(source - 31) / 10)
    found = measured(signals.Links, context, 61)
    close(found["linked"], {targets[31]: 1} | {source: 1 for source in targets if targets[source] == 31})
    close(found["linked_from_similar"], from_similar)
    close(found["links_to_similar"], {source: weights.get(target, 0) for source, target in targets.items()})
    close(found["usual_lag"][1:31], [lags[lag.bit_length()] / 2 ** (lag.bit_length() - 1) for lag in range(30, 0, -1)])
    close(found["in_links"], Counter(target for source, target in targets.items() if source != 31))
    close(found["near_in_links"], near)
    close(found["out_links"], {source: target != 31 for source, target in targets.items()})
    assert not measured(signals.Links, without_links(engine.models, 31, hindsight=True), 61)["linked"].any()


def test_readers(linked):
    _, context, _ = linked
    counts, authors = context.site.counts, set(context.site.items.author.tolist())
    paths = [counts.history[user]["id"].tolist() for user in set(counts.audience[31]["id"].tolist()) - authors]
    found = measured(signals.Readers, context, 61)
    close(found["shared_readers"], Counter(item for path in paths for item in path))
    close(found["next_readers"], Counter(item for path in paths for item in path[path.index(31) + 1 :][:5]))
