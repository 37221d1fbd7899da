"""What the slow, obvious twins of the signals share."""

import random

import numpy as np

from core.changes import Event
from core.site.words import idf
from tests.core.sites import DAY, blog, engine_of


def small_site():
    rng = random.Random(1)
    taggings = [
        Event(f"reader{i % 5}", "tag", f"p{rng.randrange(9)}", rng.sample("abcde", 2), (200 + i) * DAY)
        for i in range(20)
    ]
    return engine_of(*blog(50, 12, 6), *taggings).models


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
