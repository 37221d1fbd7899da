import numpy as np
import pytest

from core.models.topics.selection import choose_topics, log_harmonic_mean, tag_accuracy
from core.models.topics.training import default_topics, train
from tests.core.topics.corpora import Post, batch, ids, planted, random_post


def test_a_trained_model_ties_words_to_tags_and_users():
    done = []
    model = train(batch(planted(300)), topics=10, effort=0.3, progress=done.append)
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, 1)
    for theme in range(5):
        theta = model.fold_in(ids(*range(20 * theme, 20 * theme + 10)), ids(), 0)
        assert model.audience(theta).argmax() == theme + 1
        for method in ("tsm", "fusion-direct", "fusion-cut"):
            assert model.tag_scores(theta, method, 0).argmax() == theme


def test_larger_sites_get_more_topics():
    counts = [default_topics(documents) for documents in (0, 30, 500, 5000, 10**7)]
    assert counts == sorted(counts)
    assert counts[0] < counts[2] < counts[3] == counts[4]


def test_a_batch_can_be_cut_and_walked():
    random = np.random.default_rng(0)
    posts = [random_post(random) for _ in range(9)]
    part = batch(posts).between(2, 7)
    assert all(map(np.array_equal, part, batch(dict(enumerate(posts[2:7], 2)))))
    walked = [[column.tolist() for column in item] for item in part.each()]
    assert walked == [[post.words, [tag for tag, _ in post.taggings], post.users] for post in posts[2:7]]


def test_enough_topics_are_chosen_to_tell_the_themes_apart():
    choice = choose_topics(batch(planted(300, themes=8)), candidates=[16, 2], effort=0.2)
    few, many = choice.trials
    assert (few.topics, many.topics, choice.topics) == (2, 16, 16)
    assert many.accuracy > 0.95 > few.accuracy
    assert few.harmonic_mean < many.harmonic_mean < 0


@pytest.mark.parametrize("posts", [[], planted(3), [Post([1, 2])] * 50])
def test_with_nothing_to_hold_out_the_default_is_chosen(posts):
    assert choose_topics(batch(posts)) == (default_topics(len(posts)), ())


def test_bookmarks_are_judged_by_the_half_of_their_tags_not_shown():
    pairs = [Post([], [(2 * (n % 8), 0), (2 * (n % 8) + 1, 0)] * 4) for n in range(160)]
    model = train(batch(pairs), topics=32, effort=0.3)
    assert tag_accuracy(model, batch(pairs[:8])) > 0.9
    assert tag_accuracy(model, batch([Post([], [(0, 0), (99, 0)])])) == 0


def test_the_harmonic_mean_survives_tiny_probabilities():
    values = np.array([0.2, 0.5, 0.01])
    assert log_harmonic_mean(np.log(values) - 1e6) + 1e6 == pytest.approx(np.log(3 / (1 / values).sum()))
