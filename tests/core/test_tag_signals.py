"""Each tag signal's kernels beside a slow, obvious account of the same features."""

import random
from collections import Counter
from copy import copy

import numpy as np
import pytest

from core.arrays.timelines import POSTING
from core.changes import Post
from core.models import classifier
from core.models.vectors import TagVectors, WordVectors
from core.site.similarity import search_words
from core.site.words import idf
from core.tagging import signals as tagging
from core.tagging.context import Draft
from core.tagging.recency import nearest_in_time
from core.tagging.signals.phrases import span_of
from core.text.words import Text
from tests.core.sites import engine_of, prose_about
from tests.core.twins import close, cosines_with, has_tag, measured, small_site, texts, unit


@pytest.fixture(scope="module")
def models():
    return small_site()


@pytest.fixture
def draft(models):
    site, text = models.site, Text("Oven dough", prose_about("baking", random.Random(2)))
    user, item = site.users.ids.number("reader1"), site.items.ids.number("p3")
    draft = Draft(models, text, user, item, site.tags.numbers(["a", "baking"]))
    draft.stored, draft.at = 0, np.inf  # as for a new post, which is what the twins describe
    return draft


def test_search(draft):
    site, shared = draft.site, Counter()
    for word, weight in zip(draft.words, draft.weights, strict=True):
        for _, _, item, value in site.words.postings[word].tolist():
            shared[item] += weight * idf(len(site.words.postings[word]), site.words.texts) * value
    found = search_words(site, draft.profile, site.items.visible, 5, 6000)
    assert found.tolist() == [item for item, _ in shared.most_common(5)]


def test_the_classifier_solves_each_tags_problem(models, draft):
    site, model = (
        models.site,
        classifier.TagClassifier.fit(models.site, classifier.ClassifierConfig(epochs=60, smallest_weight=0)),
    )
    inputs = np.column_stack((texts(site)[1:], np.full(site.items.size - 1, 0.5)))
    signs, costs = 2 * has_tag(site)[1:, model.tags] - 1, classifier._costs(site.items.born[1 : site.items.size])
    weights = np.zeros((inputs.shape[1], len(model.tags)))
    for _ in range(1500):  # gradient descent on the primal
        weights -= 0.02 * (
            weights - 2 * inputs.T @ (costs[:, None] * signs * np.maximum(0, 1 - signs * (inputs @ weights)))
        )
    expected = draft.weights @ weights[draft.words] + 0.5 * weights[-1]
    assert model.margins(draft.words, draft.weights) == pytest.approx(expected, abs=0.01)


def test_neighbours(draft):
    cosines = cosines_with(draft)
    nearest = [item for item in np.argsort(-cosines) if item != draft.item and cosines[item] > 0][:30]
    found, tags = measured(tagging.Neighbours, draft, draft.site.tags.size), has_tag(draft.site)[nearest]
    weights = cosines[nearest] ** 2
    recent = weights / (0.05 + 1 - (np.array(nearest) - 1) / 50)
    close(found["neighbours"], weights @ tags / (weights.sum() + 1e-3))
    close(found["recent_neighbours"], recent @ tags / (recent.sum() + 1e-3))
    close(found["closest_neighbours"], np.sqrt(weights**2 @ tags))
    close(found["neighbour_count"], tags.sum(axis=0))


def test_user_tags(draft):
    site, cosines = draft.site, cosines_with(draft)
    own = [
        (interaction, item)
        for _, interaction, item, _ in site.counts.history[draft.user].tolist()[::-1]
        if item != draft.item
    ]
    own = [
        (site.interactions.taggings[interaction]["tag"], cosines[item])
        for interaction, item in own
        if len(site.interactions.taggings[interaction])
    ]
    tags = np.array([np.bincount(some, minlength=site.tags.size) for some, _ in own])
    alike, age = np.array([cosine for _, cosine in own]), np.arange(len(own))
    found = measured(tagging.UserTags, draft, site.tags.size)
    close(found["own_recent"], 1 / (1 + age / 2) @ tags / ((1 / (1 + age / 2)).sum() + 0.5))
    close(found["own_last"], 0.5**age @ tags)
    close(found["own_alike"], alike**3 @ tags / ((alike**3).sum() + 0.01))
    close(found["own_closest"], alike**2 / (1 + age / 8) @ tags)
    close(found["own_count"], {tag: count for _, _, tag, count in site.counts.user_tags[draft.user].tolist()})


def test_item_tags_cooccurrence_and_popularity(draft):
    site, recent, together = draft.site, Counter(), Counter()
    for age, interaction in enumerate(site.counts.audience[draft.item]["order"][::-1]):
        recent.update(dict.fromkeys(site.interactions.taggings[interaction]["tag"].tolist(), 1 / (1 + age)))
    found = measured(tagging.ItemTags, draft, site.tags.size)
    close(found["item_tag_recent"], recent)
    close(found["item_tag_count"], {tag: count for _, _, tag, count in site.counts.item_tags[draft.item].tolist()})
    close(found["item_tag_share"], found["item_tag_count"] / (found["item_tag_count"].max() + 1))
    for interactions in (site.counts.taggings[tag]["order"] for tag in draft.chosen):
        for interaction in interactions:
            together.update(
                dict.fromkeys(site.interactions.taggings[interaction]["tag"].tolist(), 1 / (len(interactions) + 2) / 2)
            )
    close(measured(tagging.TagCooccurrence, draft, site.tags.size)["cooccurrence"], together)
    found, times = (
        measured(tagging.Popularity, draft, site.tags.size),
        [site.counts.taggings[t]["at"] for t in range(site.tags.size)],
    )
    close(found["share"], [len(some) / 60 for some in times])
    close(
        found["just_used"],
        [1 / (1 + (site.catalogue[0]["at"] >= some[-1]).sum()) if len(some) else 0 for some in times],
    )
    close(found["share_lately"], has_tag(site)[-20:].sum(axis=0) / 22)
    close(found["share_last"], 0.3 * 0.7 ** np.arange(20) @ has_tag(site)[:-21:-1])
    assert has_tag(site)[-20:, tagging.Popularity(draft).retrieve()[0]].sum() == has_tag(site)[-20:].sum(axis=0).max()


def test_mentions():
    posts = [
        Post("a", "Machine learning", "", tags=["machine learning", "learning"]),
        Post("b", "Machine learning", "", tags=["deep sea"]),
        Post("c", "Learning", "", tags=["it"]),
    ]
    models = engine_of(*posts).models
    draft = Draft(models, Text("Machine-learning", "Is it deep? I am learning about machines learning."), 0)
    found = measured(tagging.Mentions, draft, 5)  # no tag; machine learning; learning; deep sea; it
    close(found["mentions"], [0, 2, 3, 0, 0])
    close(found["in_title"], [0, 1, 1, 0, 0])
    close(found["whole_mentions"], [0, 2, 1, 0, 0])
    close(found["title_words"], [0, 1, 1, 0, 0])
    close(found["name_words"], [0, 1, 0, 1, 0])
    close(found["precedents"], [0, 2, 3, 0, 0])
    close(found["usually_named"], [0, 1 / 1.5, 1 / 1.5, 0, 0])
    close(found["capital_mentions"], [0, 1, 0, 0, 0])
    close(found["compound_mentions"], [0, 0, 1, 0, 0])
    share = models.site.words.postings[0]["value"][0]
    assert found["mention_rate"][1] == pytest.approx((share + 0.02) / (2 * share + 0.1))


def test_phrases():
    text = Text("Notes on Apache Kafka", "We run Apache Kafka, and Apache Kafka is a log. Logs are 42.")
    signal = tagging.Phrases(Draft(engine_of(Post("a", "x", tags=["note"])).models, text, 0))
    names = [feature.name for feature in signal.FEATURES]
    found = {
        text.quote(*span_of(c)): dict(zip(names, row, strict=True))
        for c, row in zip(*map(np.ndarray.tolist, signal.scores), strict=True)
    }
    assert set(found) == {"Apache", "Kafka", "Apache Kafka", "run", "run Apache", "run Apache Kafka", "log"}
    whole, part = found["Apache Kafka"], found["Kafka"]
    assert [whole[f"new_{name}"] for name in ("count", "in_title", "capitals", "words", "letters")] == [3, 1, 1, 1, 10]
    assert (whole["new_cohesion"], whole["new_freedom"], whole["new_alone"]) == pytest.approx((2 / 3, 1, 5 / 6))
    assert (part["new_cohesion"], part["new_freedom"]) == pytest.approx((0, 1 / 3))
    assert found["log"]["new_count"] == 2


def test_phrases_are_shared_with_untagged_posts_only():
    posts = Post("a", "Kafka", "Kafka logs"), Post("b", "", "Kafka brokers"), Post("c", "Kafka", tags=["news"])
    models, text = engine_of(*posts).models, Text("Kafka")
    values = tagging.Phrases(Draft(models, text, 0)).scores[1][0]
    found = dict(zip([feature.name for feature in tagging.Phrases.FEATURES], values, strict=True))
    assert found["new_shared"] == pytest.approx((models.site.words.postings[0]["value"][:2] ** 2).sum())
    assert (found["new_shared_titles"], found["site_untagged"]) == pytest.approx((1, 2 / 6))


@pytest.mark.parametrize("at", [-1, 0, 2.5, 7, 9, np.inf])
def test_nearest_in_time(at):
    postings = np.zeros(10, POSTING)
    postings["at"] = np.arange(10)
    later = np.count_nonzero(postings["at"] < at)
    expected = sorted(range(10), key=lambda i: later - i if i < later else i - later + 0.5)
    assert nearest_in_time(postings, float(at), 6).tolist() == expected[:6]


def test_vectors(draft):
    site, models = draft.site, copy(draft.models)
    words = WordVectors.wanted(site)
    raw = np.random.default_rng(0).normal(size=(len(words), 12))
    models.word_vectors = WordVectors.of(words, raw)
    models.tag_vectors = TagVectors.fit(site, models.word_vectors)
    table = np.zeros((site.words.index.size, 12))
    table[words] = raw - raw.mean(axis=0)
    items, labels = unit(texts(site)[1:] @ table), has_tag(site)[1:]
    text, centred = unit(draft.weights @ table[draft.words]), items - items.mean(axis=0)
    draft.models = models
    found = measured(tagging.VectorScores, draft, site.tags.size)
    weights = np.linalg.solve(centred.T @ centred + np.eye(12), centred.T @ labels)
    close(found["vector_ridge"], np.maximum(0, (text - items.mean(axis=0)) @ weights + labels.mean(axis=0)))
    close(found["vector_centroid"], np.maximum(0, unit(labels.T @ centred) @ unit(text - items.mean(axis=0))))
    oven, dough = (table[site.words.index.get(Text(word).key)] for word in ("oven", "dough"))
    assert found["vector_name"][site.tags.number("oven")] == pytest.approx(max(0, unit(oven) @ text), abs=1e-4)
    assert found["vector_name_title"][site.tags.number("oven")] == pytest.approx(unit(oven) @ unit(oven + dough), 1e-4)
