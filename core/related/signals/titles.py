"""What the candidate's title has in common with the title and the text."""

import numpy as np

from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.words import document_frequency, idf
from core.text.tokens import HASH_SHIFT, PAUSE, STOP


class Titles(Signal[ItemContext]):
    FEATURES = (Feature("title_cosine", 0.2), Feature("title_covered", 0.5), Feature("title_in_text", 0.03))

    def features(self, candidates: Array) -> Array:
        site, content = self.context.site, self.context.content
        vocabulary = site.words.index.lookup, site.words.postings.rows, site.words.texts
        return _overlaps(content.title, content.words, candidates, site.items.title_tokens.rows, *vocabulary)

    def reason(self, candidate: int, values: Values) -> str | None:
        return "has a similar title" if values["title_cosine"] >= 0.4 else None


@kernel
def _overlaps(
    title: Array, text: SparseScores, items: Array, titles: Rows, index: Lookup, postings: Rows, texts: int
) -> Array:
    """With titles as vectors of IDFs, for each item: the titles' cosine; the share of its title's squared length that
    is in the text; and its title's cosine with the text."""
    own, own_square = np.array([token >> HASH_SHIFT for token in title if not token & (STOP | PAUSE)]), 1e-9
    for key in own:
        own_square += float(idf(document_frequency(postings, find(index, key)), texts)) ** 2
    in_title, in_text = id_table(own), id_table(text[0])
    found = np.zeros((len(items), 3), np.float32)
    for i, item in enumerate(items):
        square, shared, covered, product = 1e-9, 0.0, 0.0, 0.0
        for token in row(titles, item):
            if not token & (STOP | PAUSE):
                word = find(index, token >> HASH_SHIFT)
                weight, place = float(idf(document_frequency(postings, word), texts)), position(in_text, word)
                square += weight**2
                shared += weight**2 * (position(in_title, token >> HASH_SHIFT) >= 0)
                if place >= 0:
                    covered += weight**2
                    product += weight * text[1][place, 0]
        found[i, 0] = min(1, shared / np.sqrt(square * own_square))
        found[i, 1], found[i, 2] = covered / square, product / np.sqrt(square)
    return found
