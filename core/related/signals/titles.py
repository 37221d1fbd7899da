"""What the candidate's title has in common with the title and the text."""

import numpy as np

from core.arrays.index import find
from core.arrays.ragged import Rows, prefetch_rows, row
from core.arrays.scores import SparseScores, numbered, position
from core.jit import Array, kernel, leaf, unsigned
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.words import Vocabulary, document_frequency, idf
from core.text.tokens import HASH_SHIFT, PAUSE, STOP


class Titles(Signal[ItemContext]):
    FEATURES = (Feature("title_cosine", 0.2), Feature("title_covered", 0.5), Feature("title_in_text", 0.03))

    def features(self, candidates: Array) -> Array:
        site, content = self.context.site, self.context.content
        vocabulary = site.words.vocabulary()
        titles = site.items.title_tokens.rows, site.post_memo.table("title lengths", site.items.size)
        return _overlaps(content.title, content.words, candidates, *titles, vocabulary)

    def reason(self, candidate: int, values: Values) -> str | None:
        return "has a similar title" if values["title_cosine"] >= 0.4 else None


@leaf
def _key(token: int) -> int:
    return -1 if token & (STOP | PAUSE) else token >> HASH_SHIFT


@leaf
def _length(title: Array, vocabulary: Vocabulary) -> float:
    index, postings, texts, _ = vocabulary
    square = 1e-9
    for token in title:
        if not token & (STOP | PAUSE):
            weight = float(idf(document_frequency(postings, find(index, token >> HASH_SHIFT)), texts))
            square += weight * weight
    return np.sqrt(square)


@kernel
def _overlaps(
    title: Array, text: SparseScores, items: Array, titles: Rows, lengths: Array, vocabulary: Vocabulary
) -> Array:
    """With titles as vectors of IDFs, for each item: the titles' cosine; the share of its title's squared length that
    is in the text; and its title's cosine with the text. `lengths` is a memo of the titles' lengths."""
    (index, postings, texts, _), (words, weights) = vocabulary, text
    prefetch_rows(titles, items)
    keys: Array = np.empty(len(words) + len(title), np.int64)
    for i in range(len(keys)):
        keys[i] = index[1][words[i]] if i < len(words) else _key(title[i - len(words)])
    table, numbers = numbered(keys, 4)
    terms = np.zeros((len(keys) + 1, 3), np.float32)  # what each key adds to the three sums; row 0 is for all others
    for i, key in enumerate(keys):
        weight = idf(document_frequency(postings, words[i] if i < len(words) else find(index, key)), texts) * (key >= 0)
        if i < len(words):
            terms[numbers[i], 1], terms[numbers[i], 2] = weight * weight, weight * weights[i, 0]
        else:
            terms[numbers[i], 0] = weight * weight
    found, own_length = np.zeros((len(items), 3), np.float32), _length(title, vocabulary)
    for i, item in enumerate(items):
        shared = covered = product = np.float32(0)
        for token in row(titles, item):
            term = unsigned(position(table, _key(token)) + 1)
            shared, covered, product = shared + terms[term, 0], covered + terms[term, 1], product + terms[term, 2]
        if shared or covered:
            length = lengths[item] = lengths[item] or np.float32(_length(row(titles, item), vocabulary))
            found[i, 0] = min(1.0, float(shared / (length * own_length)))
            found[i, 1], found[i, 2] = covered / (length * length), product / length
    return found
