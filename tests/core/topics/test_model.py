import numpy as np
import pytest
from scipy import stats

from core.models.topics.documents import MAX_TOKENS, TAG_REPEATS
from core.models.topics.folding import PASSES
from core.models.topics.model import TopicModel
from core.models.topics.thresholds import MIN_DOCUMENTS
from core.models.topics.tokens import ALPHA, KINDS, TAG, USER, WORD
from core.models.topics.training import train
from tests.core.topics.corpora import Post, Recount, assert_consistent, batch, ids, planted, random_post

METHODS = ("tsm", "tsm-personal", "fusion-direct", "fusion-cut")


@pytest.fixture(scope="module")
def posts():
    random = np.random.default_rng(0)
    return [random_post(random, users=60) for _ in range(150)] + [Post([1, 2], [], [60])]


@pytest.fixture(scope="module")
def model(posts):
    return train(batch(posts), topics=19, effort=0.1)


@pytest.fixture(scope="module")
def slow(model):
    return Recount(model)


def test_training_counts_every_token(model, posts):
    assert_consistent(model, dict(enumerate(posts)))


@pytest.mark.parametrize("item", [0, 1, 2, 150])
def test_scores_follow_the_equations(model, slow, item):
    theta = model.mixture(item)
    assert np.allclose(theta, slow.theta(item))
    tsm, audience = slow.distribution(TAG) @ theta, slow.distribution(USER) @ theta
    assert np.allclose(model.tag_scores(theta, "tsm", 3), tsm)
    assert np.allclose(model.tag_probabilities(theta, ids(5, 99, -1, 0)), [tsm[5], 0, 0, tsm[0]])
    assert np.allclose(model.audience(theta), audience)

    personal = np.array([slow.personal(theta, user) for user in range(len(audience))])
    for user in (0, 3, 60):
        assert np.allclose(model.tag_scores(theta, "tsm-personal", user), personal[user], atol=1e-6)
    assert np.allclose(model.tag_scores(theta, "tsm-personal", 10_000), tsm)
    assert np.allclose(model.tag_scores(theta, "fusion-direct", 0), audience @ personal, atol=1e-6)
    passing = audience >= model.thresholds
    assert 0 < passing.sum() < 60
    assert np.allclose(model.tag_scores(theta, "fusion-cut", 0), (audience * passing) @ personal, atol=1e-6)


def test_fusion_cut_is_direct_when_no_user_passes(model, monkeypatch):
    monkeypatch.setattr(model, "thresholds", np.ones_like(model.thresholds))
    theta = model.mixture(0)
    assert np.array_equal(model.tag_scores(theta, "fusion-cut", 0), model.tag_scores(theta, "fusion-direct", 0))


def test_fusion_over_budget_stays_close():
    random = np.random.default_rng(0)
    posts = [post._replace(taggings=[(post.taggings[0][0], n)], users=[n]) for n, post in enumerate(planted(3000), 1)]
    model = train(batch(posts), topics=8, effort=0.1)
    theta = random.dirichlet(np.ones(8)).astype(np.float32)
    users, tsm = np.arange(1, 3001), model.tag_scores(theta, "tsm")
    exact, sampled = (model.user_tags.mix(theta, users, model.audience(theta)[1:], tsm, n) for n in (10**9, 500))
    assert not np.array_equal(exact, sampled)
    assert np.abs(sampled - exact).sum() < 0.1


def test_thresholds_are_the_fifth_percentile_of_a_fitted_beta(model, slow, posts):
    def percentile(values):
        mean, size = np.mean(values), np.mean(values) * (1 - np.mean(values)) / np.var(values) - 1
        return stats.beta.ppf(0.05, mean * size, (1 - mean) * size)

    psi = slow.distribution(USER)
    own = [[psi[user] @ slow.theta(d) for d, post in enumerate(posts) if user in post.users] for user in range(61)]
    pooled = percentile(np.concatenate(own))
    assert model.pooled_threshold == pytest.approx(pooled)
    assert np.allclose(model.thresholds, [percentile(one) if len(one) >= MIN_DOCUMENTS else pooled for one in own])


@pytest.mark.parametrize(("words", "tags", "user"), [([3, 4, 4, 9], [2], 60), ([], [1, 2], 0), ([], [], 0)])
def test_folding_in_is_cvb0(model, slow, words, tags, user):
    tokens = [(WORD, word, 1) for word in words] + [(TAG, tag, TAG_REPEATS if words else 1) for tag in tags]
    tokens += [(USER, user, 1)] if user else []
    gamma, copies = np.zeros((len(tokens), model.count)), np.array([copies for *_, copies in tokens])
    for _ in range(PASSES):
        for i, (kind, index, _) in enumerate(tokens):
            weights = (copies @ gamma - gamma[i] + ALPHA) * slow.distribution(kind)[index]
            gamma[i] = weights / weights.sum()
    theta = copies @ gamma + ALPHA
    assert np.allclose(model.fold_in(ids(*words), ids(*tags), user), theta / theta.sum(), atol=1e-5)


def test_folding_in_skips_what_is_unknown(model):
    assert np.array_equal(model.fold_in(ids(3, 31, -1, 10**6), ids(9, 500), 777), model.fold_in(ids(3), ids(), 0))


def test_interest_is_the_users_probability(model, slow, posts):
    psi = slow.distribution(USER)[60]
    expected = [psi @ slow.theta(item) if any(post) else 0 for item, post in enumerate(posts)]
    assert np.allclose(model.interest(60, np.arange(-1, 1000)), [0, *expected] + [0] * (1000 - len(posts)))
    mean = model.counts.likelihoods(USER, 60) @ model.shares()
    assert np.allclose(model.lift(60, np.arange(len(posts))), expected / mean)
    assert not model.interest(0, np.arange(9)).any()
    assert not model.interest(777, np.arange(9)).any()


@pytest.mark.parametrize("n", [0, 1, 7, 5000])
def test_pruning_finds_the_best_items(n):
    random = np.random.default_rng(n)
    model = train(batch([random_post(random, users=40) for _ in range(1500)]), topics=19, effort=0.05)
    model.update(batch({int(item): random_post(random, users=40) for item in random.integers(2000, size=80)}), 1)
    for user in range(42):
        scores = model.interest(user, np.arange(2000)) * (allowed := random.random(2000) < (user + 1) / 30)
        best = [item for item in np.argsort(-scores, kind="stable")[:n] if scores[item]]
        items, found = model.best_items(user, ids(), allowed, n)
        assert items.tolist() == best
        assert np.array_equal(found, scores[best])


def test_topics_are_described_by_their_counts(model, slow):
    totals = sum(table.sum(axis=0) for table in slow.n_vk)
    assert np.allclose(model.shares(), totals / totals.sum())
    for kind, table in zip(KINDS, slow.n_vk, strict=True):
        column = table[:, 4]
        assert np.allclose(column[model.top(kind, 4, 5)], np.sort(column[column > 0])[::-1][:5])


@pytest.mark.parametrize(
    "posts",
    [[], [Post()], [Post([0, 1])], [Post([], [(0, 0)])], [Post([], [(2, 1)], [1])] * 4, [Post([], [], [3])]],
    ids=["no items", "an empty item", "only words", "only a tag", "one user's bookmarks", "only a user"],
)
def test_degenerate_sites_train_and_answer(posts):
    model = train(batch(posts))
    assert_consistent(model, dict(enumerate(posts)))
    theta = model.fold_in(ids(0), ids(0), 1)
    assert theta.sum() == pytest.approx(1)
    assert np.isfinite(model.thresholds).all()
    for method in METHODS:
        scores = model.tag_scores(theta, method, 1)
        assert scores.sum() == pytest.approx(int(any(post.taggings for post in posts)), abs=1e-5)
    assert len(model.best_items(1, ids(), np.ones(9, bool), 3)[0]) == min(3, sum(1 in post.users for post in posts))


def test_an_outsize_item_is_cut_to_fit_its_counts():
    many = range(1, 3 * MAX_TOKENS)
    model = train(batch([Post([0] * len(many), [(0, 0)] * len(many), list(many))]), topics=1, effort=0)
    assert len(model.tokens[0]) == 3 * MAX_TOKENS
    assert model.counts.items[0, 0] == model.counts.totals.sum()


def test_bad_arguments_are_named(model):
    with pytest.raises(ValueError, match="number of topics"):
        TopicModel(5000)
    with pytest.raises(ValueError, match="Unknown method"):
        model.tag_scores(model.mixture(0), "best", 0)
