"""Small corpora, and slow, obvious versions of what the kernels compute."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from core.models.topics.documents import REPEATED_TAGGINGS, TAG_REPEATS, Documents
from core.models.topics.tokens import ALPHA, PRIORS, TAG, TOPIC_BITS, USER, VOTES, WORD


class Post(NamedTuple):
    words: list = []  # noqa: RUF012
    taggings: list = []  # noqa: RUF012
    users: list = []  # noqa: RUF012


def ids(*values):
    return np.array(values, np.int32)


def batch(posts):
    """From a list of posts, or a dict of them by item."""
    posts = posts if isinstance(posts, dict) else dict(enumerate(posts))
    rows = list(posts.values())
    return Documents(
        np.array(list(posts), np.int64),
        ids(*[len(post.words) for post in rows]),
        ids(*[word for post in rows for word in post.words]),
        ids(*[len(post.taggings) for post in rows]),
        ids(*[tag for post in rows for tag, _ in post.taggings]),
        ids(*[user for post in rows for _, user in post.taggings]),
        ids(*[len(post.users) for post in rows]),
        ids(*[user for post in rows for user in post.users]),
    )


def random_post(random, words=30, tags=8, users=6):
    """Any part may be empty, and taggers include nobody."""
    taggings = [(int(random.integers(tags)), int(random.integers(users))) for _ in range(random.integers(5))]
    text = random.integers(words, size=random.choice([0, 3, 20])).tolist()
    return Post(text, taggings, sorted({user for _, user in taggings} - {0}))


def planted(count, themes=5, length=30, seed=0, first_theme=0):
    """Posts on one theme each, a tenth of whose words stray. Theme `t` has words 20t to 20t + 19, tag t, user t + 1."""
    random = np.random.default_rng(seed)
    posts = []
    for theme in random.integers(first_theme, themes, size=count).tolist():
        sources = np.where(random.random(length) < 0.1, random.integers(first_theme, themes, size=length), theme)
        posts.append(
            Post((20 * sources + random.integers(20, size=length)).tolist(), [(theme, theme + 1)], [theme + 1])
        )
    return posts


def expected_tokens(post):
    """(kind, index, tagger), with repeats."""
    tokens = Counter((WORD, word, 0) for word in post.words) + Counter((USER, user, 0) for user in post.users)
    for n, (tag, tagger) in enumerate(post.taggings):
        tokens[TAG, tag, tagger] += TAG_REPEATS if post.words and n < REPEATED_TAGGINGS else 1
    return tokens


def unpack(tokens):
    """((kind, index, tagger), topics) for each token."""
    return [
        ((key % 4, key >> 33, key % 2**33 // 4), [(votes >> TOPIC_BITS * n) % 2**TOPIC_BITS for n in range(VOTES)])
        for key, votes in tokens.tolist()
    ]


class Recount:
    """A model's counts, in tokens, and its distributions, from nothing but the votes of the tokens that it holds."""

    def __init__(self, model):
        topics, (_, tags, users) = model.count, model.counts.sizes
        self.n_vk = [np.zeros((size, topics)) for size in model.counts.sizes]
        self.n_dk = np.zeros((len(model.counts.items), topics))
        self.n_ukt = np.zeros((max(users, len(model.user_tags.spans)), topics, tags))
        for item in range(len(self.n_dk)):
            for (kind, index, tagger), votes in unpack(model.tokens[item]):
                for topic in votes:
                    self.n_vk[kind][index, topic] += 1 / VOTES
                    self.n_dk[item, topic] += 1 / VOTES
                    if tagger:
                        self.n_ukt[tagger, topic, index] += 1 / VOTES

    def distribution(self, kind):
        smoothed = self.n_vk[kind] + PRIORS[kind]
        smoothed[: kind == USER] = 0
        return smoothed / smoothed.sum(axis=0)

    def theta(self, item):
        return (self.n_dk[item] + ALPHA) / (self.n_dk[item] + ALPHA).sum()

    def personal(self, theta, user):
        if user >= len(self.n_ukt) or not self.n_ukt[user].any():
            return self.distribution(TAG) @ theta
        smoothed = self.n_ukt[user] + PRIORS[TAG]
        return theta @ (smoothed / smoothed.sum(axis=1, keepdims=True))


def assert_consistent(model, posts):
    """The model holds exactly these posts (a dict by item), and every count agrees with its tokens."""
    counts, slow = model.counts, Recount(model)
    for item in range(len(counts.items)):
        assert Counter(token for token, _ in unpack(model.tokens[item])) == expected_tokens(posts.get(item, Post()))
    assert np.allclose(counts.items[:, : model.count], slow.n_dk * VOTES)
    for kind in (WORD, TAG, USER):
        assert np.allclose(counts.of(kind)[:, : model.count], slow.n_vk[kind] * VOTES)
        assert np.array_equal(counts.totals[kind], counts.of(kind).sum(axis=0))
    for user, n_kt in enumerate(slow.n_ukt):
        cells = [(t << TOPIC_BITS | k, round(n_kt[k, t] * VOTES)) for t, k in np.argwhere(n_kt.T).tolist()]
        assert model.user_tags[user].tolist() == cells
