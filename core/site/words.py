"""Items as bags of words, and the way back from a word to its items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays.index import Index, Lookup, find, find_all
from core.arrays.ragged import Ragged, Rows, row
from core.arrays.scores import NO_IDS, distinct, id_table, position, score_buffer, sum_by_id, top
from core.arrays.sparse import WEIGHTED
from core.arrays.state import State, with_room
from core.arrays.timelines import Timelines, newest, place
from core.jit import Array, float_bits, kernel, leaf
from core.site.names import NONE
from core.text.languages import ENGLISH, LANGUAGES
from core.text.tokens import CAPITAL, HASH_SHIFT, PAUSE, STOP
from core.text.words import Text

BAG_SIZE = 256  # a long text keeps its most frequent words
TITLE_WEIGHT = 3.0
IN_TITLE = 0x5BD1E9955BD1E995
"""A word of the title is in the bag twice: once as itself, and once under its key XOR this, which only titles have."""
_ECHO = 0.99  # the weight of that second entry; the topic model takes only those of 1 or more
_TOPIC_TOKENS = 300
_USUAL = 0.05  # the share of the texts from which a language is one of the site's

Vocabulary = tuple[Lookup, Rows, int, Array]
"""As kernels take it: the index, the postings, the number of texts, and the words of an item that is not to count."""


class TextVector(NamedTuple):
    """A text against the site's vocabulary. Both sets of TF-IDF weights have length 1."""

    keys: Array  # of all its words
    key_weights: Array
    words: Array  # those that some visible item has
    weights: Array
    bag: Array  # those with their counts, as a stored item has them


class Words(State):
    """A bag weighs a word as 1 + ln(count). Its idf is applied when the bag is read, and so is always current."""

    def __init__(self) -> None:
        self.index = Index()
        self.bags = Ragged(WEIGHTED)  # by item
        self.postings = Timelines()  # by word: its visible items, with its share of their bags
        self.runs = Ragged(np.uint16)  # beside `bags`: a run of the text that spells each word
        self.language: Array = np.zeros(0, np.int8)  # by item: where its language stands in `LANGUAGES`
        self.texts = 0  # visible items that have words
        self.texts_in: Array = np.zeros(len(LANGUAGES), np.int64)  # those, by language

    def usual_languages(self) -> list[str]:
        """The commonest first. A site with no texts has English."""
        usual = np.flatnonzero(self.texts_in > _USUAL * self.texts)
        return [LANGUAGES[number] for number in usual[np.argsort(-self.texts_in[usual], kind="stable")]] or [ENGLISH]

    def vocabulary(self, without: int = NONE) -> Vocabulary:
        own = self.bags[without]["id"].astype(np.int64) if without else NO_IDS
        return self.index.lookup, self.postings.rows, self.texts - (len(own) > 0), own

    def store(self, items: Array, texts: Sequence[Text]) -> None:
        """Replace the bags of items that are not counted."""
        keys, weights = zip(*[_weigh(text.tokens, text.title_size) for text in texts], strict=True)
        sizes = np.array([len(bag) for bag in keys])
        bags = np.empty(sizes.sum(), WEIGHTED)
        bags["id"], bags["value"] = self.index.add(np.concatenate(keys)), np.concatenate(weights)
        self.bags.put(items, sizes, bags)
        runs = [text.runs_of(_positions(text.tokens, bag)) for text, bag in zip(texts, keys, strict=True)]
        self.runs.put(items, sizes, np.concatenate(runs))
        self.language = with_room(self.language, int(items.max()) + 1)
        self.language[items] = [LANGUAGES.index(text.language) for text in texts]

    def count(self, items: Array, born: Array, sign: int) -> None:
        """Enter items in the postings, or with a `sign` of -1 take them out."""
        sizes, bags = self.bags.gather(items)
        owners = np.repeat(np.arange(len(items)), sizes)
        lengths = np.sqrt(np.bincount(owners, bags["value"] ** 2))
        self.postings.add(bags["id"], items[owners], sign * bags["value"] / lengths[owners], born[owners])
        self.texts += sign * int(np.count_nonzero(sizes))
        self.texts_in += sign * np.bincount(self.language[items[sizes > 0]], minlength=len(LANGUAGES))

    def read(self, text: Text, without: int = NONE) -> TextVector:
        """`without` is a visible item to leave out of the document frequencies: the one whose text this is."""
        keys, counts = _weigh(text.tokens, text.title_size)
        return TextVector(keys, *_known(keys, counts, self.vocabulary(without)))


@kernel
def topic_tokens(sizes: Array, bags: Array) -> tuple[Array, Array]:
    """Bags as a topic model takes them: how many tokens each has, and the tokens. A word repeats by its weight."""
    counts, tokens = np.zeros(len(sizes), np.int64), np.empty(min(4 * len(bags), _TOPIC_TOKENS * len(sizes)), np.int32)
    read = size = 0
    for i in range(len(sizes)):
        for word in bags[read : read + sizes[i]]:
            for _ in range(min(round(word.value), 4, _TOPIC_TOKENS - counts[i]) if word.value >= 1 else 0):
                tokens[size] = word.id
                size += 1
                counts[i] += 1
        read += sizes[i]
    return counts, tokens[:size]


@leaf
def document_frequency(postings: Rows, word: int) -> int:
    """How many visible items have the word."""
    return postings[0][word].size if 0 <= word < len(postings[0]) else 0


@kernel
def words_of(tokens: Array, index: Lookup, where: int) -> Array:
    """The numbers of a phrase's telling words; or, if `where` is IN_TITLE, those of their entries for titles."""
    words, size = np.empty(len(tokens), np.int64), 0
    for token in tokens:
        if not token & (STOP | PAUSE):
            words[size] = find(index, token >> HASH_SHIFT ^ where)
            size += 1
    return words[:size]


@leaf
def rarest(words: Array, postings: Rows) -> int:
    """The word that fewest items have, or -1 of none."""
    found = -1
    for n, word in enumerate(words):
        if n == 0 or document_frequency(postings, word) < document_frequency(postings, found):
            found = word
    return found


@kernel
def items_with(words: Array, postings: Rows, most: int) -> tuple[Array, Array]:
    """The rarest word's newest `most` postings, and for each item the least weight that any of the words has in it."""
    first = rarest(words, postings)
    asked = newest(row(postings, first), most)
    weights = np.empty(len(asked), np.float32)
    for i, posting in enumerate(asked):
        weights[i] = posting.value
    for word in words:
        if word != first and len(asked):
            others = row(postings, word)
            others = others[place(others, asked[0].at, 0) :]
            for i, posting in enumerate(asked):
                spot = place(others, posting.at, posting.order)
                has_it = spot < len(others) and others[spot].id == posting.id
                weights[i] = min(weights[i], others[spot].value) if has_it else 0
    return asked, weights


@kernel
def idf(items: int, texts: int) -> np.float32:
    """The inverse document frequency of a word that so many items have: about ln((texts + 2) / (items + 1)) + 0.5.

    A float's bits are its base-2 logarithm to within 0.09, which is close enough for a weight and many times quicker.
    """
    bits = max(0, float_bits(np.float32(texts + 2)) - float_bits(np.float32(items + 1)))
    return np.float32(bits) * np.float32(np.log(2) / 2**23) + np.float32(0.5)


@kernel
def _weigh(tokens: Array, title_size: int) -> tuple[Array, Array]:
    """A text's bag: its words' keys and their weights, the heaviest first."""
    keys, counts = score_buffer(len(tokens), 1)
    n = in_title = 0
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE):
            keys[n], counts[n, 0] = token >> HASH_SHIFT, TITLE_WEIGHT if i < title_size else 1.0
            n += 1
            in_title += i < title_size
    title_words = len(distinct(keys[:in_title]))
    keys, counts = sum_by_id(keys[:n], counts[:n])
    kept = top(counts.reshape(-1), BAG_SIZE)
    bag, weights = np.empty(2 * len(kept), np.int64), np.empty(2 * len(kept), np.float32)
    n = 0
    for word in kept:
        bag[n], weights[n] = keys[word], 1 + np.log(counts[word, 0])
        n += 1
        if word < title_words:
            bag[n], weights[n] = keys[word] ^ IN_TITLE, _ECHO
            n += 1
    return bag[:n], weights[:n]


@kernel
def _positions(tokens: Array, keys: Array) -> Array:
    """For each key, the position of a token that has it: the last without a capital, or else the last."""
    table, positions = id_table(keys), np.zeros(len(keys), np.int64)
    for capital in CAPITAL, 0:
        for i, token in enumerate(tokens):
            word = position(table, token >> HASH_SHIFT)
            if word >= 0 and token & (STOP | PAUSE | CAPITAL) == capital:
                positions[word] = i
    return positions


@kernel
def _known(keys: Array, counts: Array, vocabulary: Vocabulary) -> tuple[Array, Array, Array, Array]:
    """The rest of a `TextVector`."""
    index, postings, texts, own = vocabulary
    weights, values = np.empty(len(keys), np.float32), np.empty(len(keys), np.float32)
    words, bag, n, left_out = find_all(index, keys), np.empty(len(keys), WEIGHTED), 0, id_table(own)
    for i, word in enumerate(words):
        items = document_frequency(postings, word) - (position(left_out, word) >= 0)
        weights[i] = counts[i] * idf(items, texts)
        if items:
            words[n], bag[n].id, bag[n].value, values[n] = word, word, counts[i], weights[i]
            n += 1
    normalise(weights)
    normalise(values[:n])
    return weights, words[:n], values[:n], bag[:n]


@leaf
def normalise(values: Array) -> None:
    """Scale a vector to length 1, unless it is zero."""
    square = np.float32(1e-12)
    for value in values:
        square += value * value
    for i in range(len(values)):
        values[i] /= np.sqrt(square)
