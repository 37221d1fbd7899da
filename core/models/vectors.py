"""Pretrained word vectors for the site's vocabulary, and what is learned from them about its tags."""

from typing import NamedTuple

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import top_positive
from core.arrays.state import State
from core.jit import Array, kernel
from core.models.classifier import labelled_texts
from core.site.site import Site
from core.site.words import document_frequency, idf, normalise

DIMENSIONS = 256


class VectorsConfig(NamedTuple):
    most_words: int = 40_000
    most_tags: int = 4096
    most_texts: int = 50_000  # the newest
    penalty: float = 1.0  # of the ridge regression


class WordVectors(State):
    """Empty unless the trainer is given vectors. A word that the site first uses after that has none."""

    def __init__(self) -> None:
        self.rows: Array = np.zeros(0, np.int32)  # by word: its row of `table`. Row 0 is zeros.
        self.table: Array = np.zeros((1, DIMENSIONS), np.float32)

    def __bool__(self) -> bool:
        return len(self.table) > 1

    @staticmethod
    def wanted(site: Site, config: VectorsConfig = VectorsConfig()) -> Array:
        """The words worth a vector: the commonest, without the second entries of titles' words."""
        words = site.words
        _, bags = words.bags.gather(site.catalogue[0]["id"][-config.most_texts :])
        return top_positive(np.bincount(bags["id"][bags["value"] >= 1], minlength=1), config.most_words)

    @classmethod
    def of(cls, words: Array, vectors: Array) -> "WordVectors":
        """`vectors` is (words, any width). They are centred, and cut to their first principal components."""
        model = cls()
        if len(words):
            centred = vectors - vectors.mean(axis=0)
            axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
            model.table = np.zeros((len(words) + 1, DIMENSIONS), np.float32)
            model.table[1:, : axes.shape[1]] = centred @ axes
            model.rows = np.zeros(words.max() + 1, np.int32)
            model.rows[words] = np.arange(1, len(words) + 1)
        return model


class TagVectors(State):
    """Two vectors for each tag: the weights of a ridge regression from a text's vector, and its texts' centroid."""

    def __init__(self) -> None:
        self.tags: Array = np.zeros(0, np.int64)  # the most used first
        self.rows: Array = np.zeros(0, np.int32)  # by tag: its position in `tags`, plus one
        self.mean: Array = np.zeros(DIMENSIONS, np.float32)  # of the texts' vectors, which are centred on it
        self.weights: Array = np.zeros((0, DIMENSIONS), np.float32)
        self.biases: Array = np.zeros(0, np.float32)
        self.centroids: Array = np.zeros((0, DIMENSIONS), np.float32)  # of length 1

    @classmethod
    def fit(cls, site: Site, vectors: WordVectors, config: VectorsConfig = VectorsConfig()) -> "TagVectors":
        model, words, items = cls(), site.words, labelled_texts(site)[-config.most_texts :]
        if not vectors or not len(items):
            return model
        from scipy.sparse import csr_array

        texts = _texts(items, words.bags.rows, words.postings.rows, words.texts, vectors.rows, vectors.table)
        model.mean = texts.mean(axis=0)
        texts -= model.mean
        model.tags = top_positive(site.tags.uses[: site.tags.size], config.most_tags)
        model.rows = np.zeros(site.tags.size, np.int32)
        model.rows[model.tags] = np.arange(1, len(model.tags) + 1)
        sizes, given = site.counts.item_tags.gather(items)
        entries = np.ones(len(given), np.float32), (model.rows[given["id"]], np.repeat(np.arange(len(items)), sizes))
        labels = csr_array(entries, (len(model.tags) + 1, len(items)))[1:]
        sums = labels @ texts
        gram = texts.T @ texts + config.penalty * np.eye(DIMENSIONS, dtype=np.float32)
        model.weights = np.ascontiguousarray(np.linalg.solve(gram, sums.T).T)
        model.biases = labels.sum(axis=1) / np.float32(len(items))
        model.centroids = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-6))
        return model


@kernel
def embed(words: Array, weights: Array, rows: Array, table: Array) -> Array:
    """(DIMENSIONS,): the weighted sum of the words' vectors, at length 1. A negative word is passed over."""
    total = np.zeros(DIMENSIONS, np.float32)
    for i, word in enumerate(words):
        if 0 <= word < len(rows) and rows[word]:
            vector, weight = table[rows[word]], weights[i]
            for k in range(DIMENSIONS):
                total[k] += weight * vector[k]
    normalise(total)
    return total


@kernel
def _texts(items: Array, bags: Rows, postings: Rows, texts: int, rows: Array, table: Array) -> Array:
    """(items, DIMENSIONS): each item's vector, under TF-IDF weights."""
    found = np.empty((len(items), DIMENSIONS), np.float32)
    for i, item in enumerate(items):
        words = np.array([np.int64(word.id) for word in row(bags, item)])
        weights = np.array([word.value * idf(document_frequency(postings, word.id), texts) for word in row(bags, item)])
        vector = embed(words, weights, rows, table)
        for k in range(DIMENSIONS):
            found[i, k] = vector[k]
    return found
