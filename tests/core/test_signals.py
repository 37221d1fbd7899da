"""Each signal's kernels beside a slow, obvious account of the same features."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from core.changes import Event, Post
from core.feed import signals as feed
from core.feed.context import UserContext
from core.feed.signals.user_knn import nearest_users
from core.models import classifier
from core.models.factors import ItemFactors
from core.queries import ItemQuery
from core.site.similarity import search, tag_cosines, tag_profile, text_cosines, text_profile
from core.site.words import idf
from core.tagging import signals as tagging
from core.tagging.context import Draft
from core.tagging.signals.phrases import quote
from core.text.words import Text
from tests.core.sites import DAY, blog, engine_of, prose_about


@pytest.fixture(scope="module")
def models():
    rng = random.Random(1)
    taggings = [
        Event(f"reader{i % 5}", "tag", f"p{rng.randrange(9)}", rng.sample("abcde", 2), (200 + i) * DAY)
        for i in range(20)
    ]
    return engine_of(*blog(50, 12, 6), *taggings).models


@pytest.fixture
def draft(models):
    site, text = models.site, Text("Oven dough", prose_about("baking", random.Random(2)))
    return Draft(
        models, text, site.users.ids.number("reader1"), site.items.ids.number("p3"), site.tags.numbers(["a", "baking"])
    )


@pytest.fixture
def reader(models):
    return UserContext(models, models.site.users.ids.number("reader1"))


def unit(matrix):
    return matrix / (np.linalg.norm(matrix, axis=-1, keepdims=True) + 1e-12)


def vectors(bags, lists, rows, columns, total):
    matrix = np.zeros((rows, columns))
    for row in range(rows):
        for id_, value in zip(bags[row]["id"].tolist(), bags[row]["value"], strict=True):
            matrix[row, id_] = value * idf(len(lists[id_]), total)
    return unit(matrix)


def texts(site):
    return vectors(site.words.bags, site.words.postings, site.items.size, site.words.index.size, site.words.texts)


def has_tag(site):
    return np.array(
        [np.bincount(site.counts.item_tags[i]["id"], minlength=site.tags.size) for i in range(site.items.size)]
    )


def cosines_with(draft):
    return texts(draft.site)[:, draft.words] @ draft.weights


def measured(signal, context, size):
    values = signal(context).features(np.arange(size))
    return {feature.name: values[:, column] for column, feature in enumerate(signal.FEATURES)}


def close(found, expected):
    if isinstance(expected, dict):
        expected = [expected.get(i, 0) for i in range(len(found))]
    assert np.any(expected)
    np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-3)


def test_idf_is_near_its_logarithm():
    for items in 0, 1, 7, 500, 1000:
        assert idf(items, 1000) == pytest.approx(np.log(1002 / (items + 1)) + 0.5, abs=0.07)


def test_a_bag_weighs_counts_and_titles():
    site = engine_of(Post("a", "Ovens", "the oven, a loaf, two loaves, loaf")).models.site
    assert site.words.bags[1]["value"].tolist() == pytest.approx([1 + np.log(4), 0.99, 1 + np.log(2), 1, 1])


def test_cosines(models, reader):
    site, counts = models.site, models.site.counts
    everything = np.arange(site.items.size)
    by_tags = vectors(counts.item_tags, counts.taggings, site.items.size, site.tags.size, counts.tagged // 2)
    for matrix, profile, similarity in (texts(site), text_profile, text_cosines), (by_tags, tag_profile, tag_cosines):
        expected = matrix @ unit(reader.weights.T @ matrix[reader.items]).T
        close(similarity(site, profile(site, reader.items, reader.weights), everything), expected)


def test_search(draft):
    site, shared = draft.site, Counter()
    for word, weight in zip(draft.words, draft.weights, strict=True):
        for _, _, item, value in site.words.postings[word].tolist():
            shared[item] += weight * value
    found, _ = search(draft.profile, site.words.postings.rows, site.items.visible, 5, 6000)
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
    nearest = [item for item in np.argsort(-cosines)[:30] if item != draft.item and cosines[item] > 0]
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
    share = models.site.words.postings[0]["value"][0]
    assert found["mention_rate"][1] == pytest.approx((share + 0.02) / (2 * share + 0.1))


def test_phrases():
    text = Text("Notes on Apache Kafka", "We run Apache Kafka, and Apache Kafka is a log. Logs are 42.")
    signal = tagging.Phrases(Draft(engine_of(Post("a", "x", tags=["note"])).models, text, 0))
    names = [feature.name for feature in signal.FEATURES]
    found = {
        quote(text, c): dict(zip(names, row, strict=True))
        for c, row in zip(*map(np.ndarray.tolist, signal.scores), strict=True)
    }
    assert set(found) == {"Apache", "Kafka", "Apache Kafka", "run", "run Apache", "run Apache Kafka", "log"}
    whole, part = found["Apache Kafka"], found["Kafka"]
    assert [whole[f"new_{name}"] for name in ("count", "in_title", "capitals", "words", "letters")] == [3, 1, 1, 1, 10]
    assert (whole["new_cohesion"], whole["new_freedom"], whole["new_alone"]) == pytest.approx((2 / 3, 1, 5 / 6))
    assert (part["new_cohesion"], part["new_freedom"]) == pytest.approx((0, 1 / 3))
    assert found["log"]["new_count"] == 2


def test_a_reader_recalls_the_newest_first(reader):
    history = reader.history[::-1]
    assert reader.items.tolist() == history["id"].tolist()
    close(reader.weights[:, 1], history["value"] / (1 + np.arange(len(history)) / 3) ** 1.5)


def test_transitions(reader):
    counts, nearby, follows = reader.site.counts, Counter(), Counter()
    authors = set(reader.site.items.author.tolist())
    for item, weight in zip(reader.items.tolist(), reader.weights[:, 1], strict=True):
        others = counts.audience[item]["id"].tolist()
        for theirs in (
            counts.history[user]["id"].tolist() for user in others if user != reader.user and user not in authors
        ):
            for steps, other in enumerate(theirs, -theirs.index(item)):
                if 0 < abs(steps) <= 5:
                    nearby[other] += (value := weight / (len(others) + 3) * 3 / (2 + abs(steps)))
                    follows[other] += value * (steps > 0)
    found = measured(feed.ItemTransitions, reader, reader.site.items.size)
    close(found["nearby"], nearby)
    close(found["follows"], follows)


def test_user_knn(reader):
    counts, shared, total, votes = reader.site.counts, defaultdict(float), 0, Counter()
    for item, (whole, faded) in zip(reader.items.tolist(), reader.weights, strict=True):
        total += (weight := (faded + 0.15 * whole) / len(counts.audience[item]) ** 0.25)
        for user in set(counts.audience[item]["id"].tolist()) - {reader.user}:
            shared[user] += weight
    similarity = {user: weight / total / len(counts.history[user]) ** 0.35 for user, weight in shared.items()}
    users, alike, _ = nearest_users(reader, 99)
    assert dict(zip(users.tolist(), alike.tolist(), strict=True)) == pytest.approx(similarity, rel=1e-4)
    for user, value in similarity.items():
        votes.update(dict.fromkeys(counts.history[user]["id"].tolist(), value**2 / (alike**2).sum()))
    close(measured(feed.UserKnn, reader, reader.site.items.size)["user_knn"], votes)


def test_factors(reader):
    site, model = reader.site, ItemFactors.fit(reader.site)
    rows = model.vectors[model.places]
    user_vectors = unit(reader.weights.T @ rows[reader.items])
    close(model.user_vectors(reader.items, reader.weights), user_vectors)
    nearest = model.nearest(user_vectors[0].astype(np.float32), site.items.visible, 5)
    assert rows[nearest] @ user_vectors[0] == pytest.approx(np.sort(rows @ user_vectors[0])[::-1][:5], abs=0.01)
    found = model.affinity(user_vectors.astype(np.float32), np.arange(site.items.size))
    close(found[:, ::2], np.maximum(0, rows @ user_vectors.T))
    close(found[:, 1::2], np.maximum(0, unit(rows) @ user_vectors.T))


def test_markov(reader):
    site, signal = reader.site, feed.Markov(reader)
    starts, tags = signal.chain.baskets
    baskets = np.array([np.bincount(some, minlength=site.tags.size) for some in np.split(tags, starts[1:-1])])
    given = np.zeros((site.items.size, site.tags.size))
    for item, row in enumerate(given):
        row[site.counts.item_tags[item]["id"]] = site.counts.item_tags[item]["value"]
    given /= given.sum(axis=1, keepdims=True) + 1
    found = measured(feed.Markov, reader, site.items.size)
    close(found["own_tags"], given @ baskets.mean(axis=0))
    close(found["last_tags"], given @ (0.7 ** np.arange(len(baskets)) @ baskets[::-1]))


def test_activity(reader):
    site, items = reader.site, np.arange(1, reader.site.items.size)
    found = dict(zip([f.name for f in feed.Activity.FEATURES], feed.Activity(reader).features(items).T, strict=True))
    recent = site.counts.recent[0]
    close(found["newest"], 1 / (51 - items))
    close(found["just_posted"], [1 / (1 + (recent["at"] > site.items.born[item]).sum()) for item in items])
    for window in 20, 200:
        close(found[f"last_{window}"], [(recent["id"][-window:] == item).sum() for item in items])


def test_items_of_one_moment_fade_alike():
    events = [Event("u", "tag", item, ["x"], at) for item, at in [("a", 1), ("b", 2), ("c", 2)]]
    fading = (1 + np.arange(3) / 3) ** -1.5
    close(
        engine_of(*events).user_context(ItemQuery("u")).weights[:, 1], [fading[:2].mean(), fading[:2].mean(), fading[2]]
    )
