import numpy as np
import pytest

from core.models.topics import particles
from core.models.topics.draw import padded
from core.models.topics.model import TopicModel
from core.models.topics.particles import FREE, PARTICLES, WINDOW, Window
from core.models.topics.tokens import ALPHA, PRIORS, USER, VOTES, WORD, make_key
from core.models.topics.training import train
from tests.core.topics.corpora import Post, Recount, assert_consistent, batch, ids, planted, random_post, unpack


def state(model):
    return {name: array.tobytes() for name, array in model.to_arrays().items()}


@pytest.mark.parametrize("trained", [0, 12])
@pytest.mark.parametrize("seed", range(3))
def test_counts_follow_any_run_of_edits(trained, seed):
    random = np.random.default_rng(seed)
    posts = {2 * item: random_post(random) for item in range(trained)}
    model = train(batch(posts), topics=5, effort=0.05) if trained else TopicModel()
    for step in range(25):
        changes = {}
        for item in random.integers(30, size=random.integers(4)).tolist():
            old, new = posts.get(item, Post()), random_post(random, 30 + step, 8 + step, 6 + step)
            changes[item] = [new, Post(), old, old._replace(taggings=old.taggings[1:] + new.taggings)][step % 4]
        model.update(batch(changes), step)
        posts |= changes
        assert_consistent(model, posts)
    model.update(batch(dict.fromkeys(posts, Post())), 99)
    assert_consistent(model, {})
    assert not model.counts.totals.any()


def test_tokens_that_stay_keep_their_votes():
    posts = planted(20)
    model = train(batch(posts), effort=0.1)
    before = unpack(model.tokens[3])
    model.update(batch({3: posts[3]._replace(words=[500, *posts[3].words[::-1]])}), 1)
    assert unpack(model.tokens[3])[:-1] == before


def test_a_restored_model_learns_as_the_original_does():
    posts = planted(40)
    model = train(batch(posts[:20]), effort=0.1)
    model.update(batch({20: posts[20]}), 1)
    twin, other = (
        TopicModel().restore({name: array.copy() for name, array in model.to_arrays().items()}) for _ in "ab"
    )
    for one, seed in ((model, 2), (twin, 2), (other, 3)):
        one.update(batch(dict(enumerate(posts[21:], 21))), seed)
    assert state(model) == state(twin) != state(other)


def test_a_particle_draws_from_the_shared_counts_and_its_own():
    random = np.random.default_rng(0)
    model = train(batch([random_post(random) for _ in range(20)]), topics=3, effort=0.1)
    slow = Recount(model)
    kinds, indices = random.integers(3, size=WINDOW), random.integers(1, 4, size=WINDOW)
    keys = np.array([make_key(kind, index, 0) for kind, index in zip(kinds, indices, strict=True)])
    items, z = random.integers(FREE, 3, size=WINDOW), random.integers(3, size=(WINDOW, PARTICLES), dtype=np.uint16)
    items[0], kind = 1, kinds[0]

    expected = []
    for p in range(PARTICLES):
        n_dk, n_vk = slow.n_dk[1].copy(), slow.n_vk[kind].copy()
        for slot in np.flatnonzero(items != FREE)[1:]:
            n_dk[z[slot, p]] += items[slot] == 1
            n_vk[indices[slot], z[slot, p]] += kinds[slot] == kind
        smoothed = n_vk + PRIORS[kind]
        expected.append((n_dk + ALPHA) * smoothed[indices[0]] / smoothed[int(kind == USER) :].sum(axis=0))
    totals = np.sum(expected, axis=1)

    window, likelihoods = Window(items, items, keys, z, np.ones(PARTICLES)), np.zeros(PARTICLES)
    scratch = np.empty((PARTICLES, padded(3)), np.int32), np.empty((3, PARTICLES, padded(3)), np.float32)
    drawn, seed = np.zeros((PARTICLES, 3)), 1
    for _ in range(4000):
        seed = particles._redraw(model.counts.tables, window, 0, *scratch, likelihoods, seed)
        drawn[np.arange(PARTICLES), z[0]] += 1 / 4000
    assert np.allclose(likelihoods / VOTES, totals, rtol=1e-5)
    assert np.allclose(drawn, expected / totals[:, None], atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_weighing_resampling_and_voting_follow_the_weights(seed):
    random = np.random.default_rng(seed)
    weights, likelihoods = random.dirichlet(np.ones(PARTICLES)), random.random(PARTICLES)
    expected = weights * likelihoods / (weights @ likelihoods)
    assert particles._reweigh(weights, likelihoods) == pytest.approx(1 / (expected**2).sum())
    assert np.allclose(weights, expected)

    topics = np.tile(np.arange(PARTICLES, dtype=np.uint16), (WINDOW, 1))
    elected = unpack(np.array([(0, particles._elect(topics, weights, slot)) for slot in range(WINDOW)]))
    votes = np.bincount(np.concatenate([votes for _, votes in elected]), minlength=PARTICLES)
    assert np.allclose(votes / votes.sum(), expected, atol=0.01)

    particles._resample(topics, weights, np.float32(random.random()))
    assert (topics == topics[0]).all()
    assert (np.abs(np.bincount(topics[0], minlength=PARTICLES) - expected * PARTICLES) < 1).all()
    assert np.allclose(weights, 1 / PARTICLES)


def accuracy(model, posts):
    thetas = [model.fold_in(ids(*post.words), ids(), 0) for post in posts]
    best = [model.tag_scores(theta, "tsm").argmax() for theta in thetas]
    return np.mean([tag == post.taggings[0][0] for tag, post in zip(best, posts, strict=True)])


def test_an_untrained_model_learns():
    model = TopicModel()
    model.update(batch(planted(100)), 0)
    assert accuracy(model, planted(50, seed=1)) > 0.9


def test_the_filter_learns_a_theme_that_training_never_saw():
    old, new, test = planted(200, 4), planted(100, 5, seed=1, first_theme=4), planted(50, 5, seed=2, first_theme=4)

    def perplexity(model):
        model.counts.grow(0, np.array([100, 0, 0]))
        thetas = [model.fold_in(ids(*post.words[::2]), ids(), 0) for post in test]
        found = [model.counts.predict(WORD, t, ids(*post.words[1::2])) for t, post in zip(thetas, test, strict=True)]
        return np.exp(-np.log(found).mean())

    model = train(batch(old), topics=16, effort=0.3)
    frozen, retrained = perplexity(model), perplexity(train(batch(old + new), topics=16, effort=0.3))
    model.update(batch(dict(enumerate(new, len(old)))), 0)
    assert np.log(frozen / perplexity(model)) > 0.8 * np.log(frozen / retrained) > 0
    assert accuracy(model, test) > 0.9
