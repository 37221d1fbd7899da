"""One linear model for each tag, on TF-IDF."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from core.arrays.ragged import Ragged, Rows, prefetch_rows, row
from core.arrays.sparse import WEIGHTED, largest_by_row
from core.arrays.state import State
from core.jit import Array, kernel, threaded, unsigned
from core.site.site import Site
from core.site.words import document_frequency, idf, normalise

_BLOCK = 64  # tags that are fitted together, one to a vector lane
_BIAS = 0.5
_OWN_SHARE = np.float32(0.7)  # `benchmarks.accuracy stripped` shows its effect


class ClassifierConfig(NamedTuple):
    most_tags: int = 4096
    most_texts: int = 10_000  # for one block: on a larger site, each tag's newest examples and a sample of the rest
    examples: int = 100
    epochs: int = 4
    smallest_weight: float = 0.01  # those nearer to zero are dropped
    most_weights: int = 3_000_000
    most_per_word: int = 192


class _Problem(NamedTuple):
    """The texts of one block as a sparse matrix, and a sign for each of them under each tag."""

    starts: Array
    words: Array
    values: Array
    signs: Array
    vocabulary: int
    costs: Array  # of getting each text wrong
    budget: int  # weights to keep


class TagClassifier(State):
    def __init__(self) -> None:
        self.tags: Array = np.zeros(0, np.int64)
        self.biases: Array = np.zeros(0, np.float32)
        self.weights = Ragged(WEIGHTED)  # by word: places in `tags`
        self.costs: Array = np.zeros(0, np.float32)  # by item: its cost, if every tag's model was fitted to it

    def margins(self, words: Array, values: Array) -> Array:
        """For each of `tags`: about 1 for a text that has it and -1 for one that has not."""
        return _margins(words, values, self.weights.rows, self.biases)

    def left_out(self, margins: Array, item: int, given: Array) -> Array:
        """About the margins that a stored text would have had if it had not been a negative example.

        An example's dual variable is 2 · cost · its hinge loss, and lowers its own margin by that times its square.
        The other examples make up for part of this, so less is given back. `given` are the tags that it has.
        """
        cost = self.costs[item] if item < len(self.costs) else np.float32(0)
        return margins + _OWN_SHARE * 2 * cost * np.maximum(0, 1 + margins) * ~np.isin(self.tags, given)

    @classmethod
    def fit(
        cls, site: Site, config: ClassifierConfig = ClassifierConfig(), map_: Callable[..., Iterable] = map
    ) -> "TagClassifier":
        """`map_` is a `map` that may run elsewhere."""
        model, uses = cls(), site.tags.uses[: site.tags.size]
        items = labelled_texts(site)
        tags = np.argsort(-uses, kind="stable")[: min(config.most_tags, np.count_nonzero(uses > 1))]
        if len(items) and len(tags):
            solved = list(map_(partial(_solve, config), _problems(site, items, tags, config)))
            words, places, weights, biases = (np.concatenate(part) for part in zip(*solved, strict=True))
            places += np.repeat(np.arange(len(solved)) * _BLOCK, [len(block[0]) for block in solved])
            model.tags, model.biases = tags, biases[: len(tags)]
            real = places < len(tags)  # the last block has lanes to spare
            model.weights = largest_by_row(words[real], places[real], weights[real], config.most_per_word)
            if len(items) <= config.most_texts:  # among more, one text has little say
                model.costs = np.zeros(site.items.size, np.float32)
                model.costs[items] = _costs(site.items.born[items])
        return model


def labelled_texts(site: Site) -> Array:
    """The visible items that have words and tags, oldest first. One with no tags is no example of their absence."""
    items = site.catalogue[0]["id"].astype(np.int64)
    return items[(site.words.bags.sizes(items) > 0) & (site.counts.item_tags.sizes(items) > 0)]


def _problems(site: Site, items: Array, tags: Array, config: ClassifierConfig) -> Iterator[_Problem]:
    words, random = site.words, np.random.default_rng(0)
    texts, matrix, budget = items[:0], None, config.most_weights * _BLOCK // max(len(tags), _BLOCK)
    for block in np.split(tags, range(_BLOCK, len(tags), _BLOCK)):
        if len(items) > config.most_texts:
            examples = np.concatenate([site.counts.taggings[tag]["id"][-config.examples :] for tag in block])
            others = items[-10 * config.most_texts :][
                random.integers(-min(len(items), 10 * config.most_texts), 0, config.most_texts // 2)
            ]
            texts, matrix = np.union1d(examples[words.bags.sizes(examples) > 0], others), None
        elif matrix is None:
            texts = items
        matrix = matrix or _matrix(texts.astype(np.int64), words.bags.rows, words.postings.rows, words.texts)
        counts, postings = site.counts.item_tags.gather(texts)
        lanes = np.full(site.tags.size, _BLOCK)
        lanes[block] = np.arange(len(block))
        signs = np.full((len(texts), _BLOCK + 1), -1, np.int8)
        signs[np.repeat(np.arange(len(texts)), counts), lanes[postings["id"]]] = 1
        yield _Problem(*matrix, signs, words.index.size, _costs(site.items.born[texts]), budget)


def _costs(born: Array) -> Array:
    """The more texts, the less each one counts; and as tags drift, the newest counts e times as much as the oldest."""
    lateness = np.searchsorted(np.sort(born), born) / len(born)
    return min(1.0, (400 / len(born)) ** 0.45) * np.exp(lateness - 0.5)


def _solve(config: ClassifierConfig, problem: _Problem) -> tuple[Array, Array, Array, Array]:
    """The word, lane and value of each weight that matters, and the lanes' biases."""
    random = np.random.default_rng(0)
    visits = np.concatenate([random.permutation(len(problem.signs)) for _ in range(config.epochs)])
    weights, biases = _coordinate_descent(*problem[:-1], visits)
    kept = np.flatnonzero(np.abs(weights) > config.smallest_weight)
    if len(kept) > problem.budget:
        kept = kept[np.argpartition(-np.abs(weights.ravel()[kept]), problem.budget)[: problem.budget]]
    words, lanes = np.divmod(kept, _BLOCK)
    return words, lanes, weights[words, lanes], biases * np.float32(_BIAS)


@threaded
def _matrix(items: Array, bags: Rows, postings: Rows, texts: int) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(items) + 1, np.int64)
    for i, item in enumerate(items):
        starts[i + 1] = starts[i] + len(row(bags, item))
    words, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for i, item in enumerate(items):
        for n, word in enumerate(row(bags, item), starts[i]):
            words[n], values[n] = word.id, word.value * idf(document_frequency(postings, word.id), texts)
        normalise(values[starts[i] : starts[i + 1]])
    return starts, words, values


@threaded
def _coordinate_descent(
    starts: Array, words: Array, values: Array, signs: Array, vocabulary: int, costs: Array, visits: Array
) -> tuple[Array, Array]:
    """The dual of the L2-loss SVM, by Hsieh et al. (2008), for a block of tags at once. Texts have length 1."""
    w, b = np.zeros((vocabulary, _BLOCK), np.float32), np.zeros(_BLOCK, np.float32)
    alpha, step = np.zeros((len(signs), _BLOCK), np.float32), np.empty(_BLOCK, np.float32)
    bias = np.float32(_BIAS)
    for i in visits:
        ridge = np.float32(0.5 / costs[i])
        curvature = np.float32(1) + bias * bias + ridge
        for k in range(_BLOCK):
            step[k] = b[k] * bias
        for n in range(starts[i], starts[i + 1]):
            word, value = w[words[n]], values[n]
            for k in range(_BLOCK):
                step[k] += word[k] * value
        for k in range(_BLOCK):
            y = np.float32(signs[i, k])
            change = max(-alpha[i, k], (np.float32(1) - y * step[k] - ridge * alpha[i, k]) / curvature)
            alpha[i, k] += change
            step[k] = change * y
            b[k] += step[k] * bias
        for n in range(starts[i], starts[i + 1]):
            word, value = w[words[n]], values[n]
            for k in range(_BLOCK):
                word[k] += step[k] * value
    return w, b


@kernel
def _margins(words: Array, values: Array, weights: Rows, biases: Array) -> Array:
    prefetch_rows(weights, words)
    margins = biases.copy()
    for i, word in enumerate(words):
        own, value = row(weights, word), values[i]
        for n in range(len(own)):
            margins[unsigned(own[n].id)] += own[n].value * value
    return margins
