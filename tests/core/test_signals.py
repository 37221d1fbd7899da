"""Each signal's kernels beside a slow, obvious account of the same features."""

from collections import Counter, defaultdict

import numpy as np
import pytest

from core.changes import Event, Post
from core.feed import signals as feed
from core.feed.context import UserContext
from core.feed.signals.user_knn import nearest_users
from core.models.factors import ItemFactors
from core.queries import ItemQuery
from core.site.similarity import tag_cosines, tag_profile, text_cosines, text_profile
from core.site.words import idf
from tests.core.sites import engine_of
from tests.core.twins import close, measured, small_site, texts, unit, vectors


@pytest.fixture(scope="module")
def models():
    return small_site()


@pytest.fixture
def reader(models):
    return UserContext(models, models.site.users.ids.number("reader1"))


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
