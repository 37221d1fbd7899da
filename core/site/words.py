"""Items as bags of words, and the way back from a word to its items."""

from collections.abc import Sequence

import numpy as np

from core.arrays.index import Index, Lookup, find
from core.arrays.ragged import Ragged, Rows
from core.arrays.state import State
from core.arrays.timelines import Timelines
from core.jit import Array, kernel
from core.ranking.votes import tally, top
from core.text.words import HASH_SHIFT, PAUSE, STOP, Text

WEIGHTED = np.dtype([("id", np.int32), ("value", np.float32)])

BAG_SIZE = 256  # a long text keeps its most frequent words
TITLE_WEIGHT = 3.0


class Words(State):
    """A bag weighs a word as 1 + ln(count). A word's rarity is applied when the bag is read, so it is always current."""

    def __init__(self) -> None:
        self.index = Index()
        self.bags = Ragged(WEIGHTED)  # by item
        self.postings = Timelines()  # by word: its visible items, with its share of their bags
        self.texts = 0  # visible items that have words

    def store(self, items: Array, texts: Sequence[Text]) -> None:
        """Replace the bags of items that are not counted."""
        keys, weights = zip(*[_weigh(text.tokens, text.title_size) for text in texts], strict=True)
        sizes = np.array([len(bag) for bag in keys])
        bags = np.empty(sizes.sum(), WEIGHTED)
        bags["id"], bags["value"] = self.index.add(np.concatenate(keys)), np.concatenate(weights)
        self.bags.put(items, sizes, bags)

    def count(self, items: Array, born: Array, sign: int) -> None:
        """Enter items in the postings, or with a `sign` of -1 take them out."""
        sizes, bags = self.bags.gather(items)
        owners = np.repeat(np.arange(len(items)), sizes)
        lengths = np.sqrt(np.bincount(owners, bags["value"] ** 2))
        self.postings.add(bags["id"], items[owners], sign * bags["value"] / lengths[owners], born[owners])
        self.texts += sign * int(np.count_nonzero(sizes))

    def vector(self, text: Text) -> tuple[Array, Array]:
        """The text's words that some visible item has, and their TF-IDF weights, of length 1."""
        return _vector(*_weigh(text.tokens, text.title_size), self.index.lookup, self.postings.rows, self.texts)

    def stored_vector(self, item: int) -> tuple[Array, Array]:
        bag = self.bags[item]
        keys = self.index.keys[bag["id"]]
        return _vector(keys, bag["value"].copy(), self.index.lookup, self.postings.rows, self.texts)


@kernel
def spread(postings: Rows, word: int) -> int:
    """How many visible items have the word."""
    return postings[0][word].size if 0 <= word < len(postings[0]) else 0


@kernel
def rarity(items: int, texts: int) -> float:
    """The inverse document frequency of a word that so many items have."""
    return np.log(np.float32((texts + 2) / (items + 1))) + np.float32(0.5)


@kernel
def _weigh(tokens: Array, title_size: int) -> tuple[Array, Array]:
    keys, counts = np.empty(len(tokens), np.int64), np.empty((len(tokens), 1), np.float32)
    n = 0
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE):
            keys[n], counts[n, 0] = token >> HASH_SHIFT, TITLE_WEIGHT if i < title_size else 1.0
            n += 1
    keys, counts = tally(keys[:n], counts[:n])
    kept = top(counts.reshape(-1), BAG_SIZE)
    bag, weights = np.empty(len(kept), np.int64), np.empty(len(kept), np.float32)
    for i, word in enumerate(kept):
        bag[i], weights[i] = keys[word], 1 + np.log(counts[word, 0])
    return bag, weights


@kernel
def _vector(keys: Array, weights: Array, index: Lookup, postings: Rows, texts: int) -> tuple[Array, Array]:
    words, values = np.empty(len(keys), np.int64), np.empty(len(keys), np.float32)
    n, square = 0, 0.0
    for i, key in enumerate(keys):
        word = find(index, key, -1)
        if items := spread(postings, word):
            words[n], values[n] = word, weights[i] * rarity(items, texts)
            square += values[n] ** 2
            n += 1
    for i in range(n):
        values[i] /= np.sqrt(square)
    return words[:n], values[:n]
