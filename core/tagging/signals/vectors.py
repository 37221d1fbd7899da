"""How near the text is to each tag in the space of pretrained word vectors, if the site has any."""

import numpy as np

from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows, row
from core.arrays.scores import NO_IDS, top
from core.jit import Array, kernel, leaf
from core.models.vectors import embed
from core.ranking.signal import Feature, Signal, Values
from core.tagging.context import Draft
from core.text.tokens import HASH_SHIFT, PAUSE, STOP

_SEARCHED, _RETRIEVED = 400, 10  # of the most used tags


class VectorScores(Signal[Draft]):
    FEATURES = (
        Feature("vector_ridge", 0.03),
        Feature("vector_centroid", 0.2),
        Feature("vector_name", 0.15),
        Feature("vector_name_title", 0.2),
    )

    def prepare(self, draft: Draft) -> None:
        vectors = draft.models.word_vectors
        self.text = (
            embed(draft.words, draft.weights, vectors.rows, vectors.table) if vectors and draft.has_text else None
        )

    def retrieve(self) -> Array:
        if self.text is None:
            return NO_IDS
        model = self.context.models.tag_vectors
        best = top(model.weights[:_SEARCHED] @ (self.text - model.mean), _RETRIEVED)
        return self.context.site.tags.into[model.tags[best]].astype(np.int64)

    def features(self, candidates: Array) -> Array | None:
        if self.text is None:
            return None
        draft, found = self.context, np.zeros((len(candidates), len(self.FEATURES)), np.float32)
        model, vectors = draft.models.tag_vectors, draft.models.word_vectors
        _by_texts(found, candidates, self.text - model.mean, model.rows, model.weights, model.biases, model.centroids)
        title, words = draft.text.tokens[: draft.text.title_size], draft.site.words.index.lookup
        _by_name(found, candidates, self.text, title, draft.names.tokens.rows, words, vectors.rows, vectors.table)
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        return "close in meaning" if values["vector_centroid"] > 0.3 or values["vector_name"] > 0.4 else None


@leaf
def _dot(one: Array, other: Array) -> float:
    total = np.float32(0)
    for k in range(len(one)):
        total += one[k] * other[k]
    return total  # type: ignore[return-value]


@kernel
def _by_texts(
    found: Array, tags: Array, text: Array, rows: Array, weights: Array, biases: Array, centroids: Array
) -> None:
    """Fill in the regression's estimate, and the cosine with the centroid."""
    length = np.sqrt(_dot(text, text)) + 1e-6
    for i, tag in enumerate(tags):
        if 0 < tag < len(rows) and rows[tag]:
            found[i, 0] = max(0, _dot(text, weights[rows[tag] - 1]) + biases[rows[tag] - 1])
            found[i, 1] = max(0, _dot(text, centroids[rows[tag] - 1]) / length)


@kernel
def _by_name(
    found: Array, tags: Array, text: Array, title: Array, names: Rows, index: Lookup, rows: Array, table: Array
) -> None:
    """Fill in the cosines of each tag's name with the text and with the title."""
    heading = _phrase(title, index, rows, table)
    for i, tag in enumerate(tags):
        if tag > 0:
            name = _phrase(row(names, tag), index, rows, table)
            found[i, 2], found[i, 3] = max(0, _dot(name, text)), max(0, _dot(name, heading))


@kernel
def _phrase(tokens: Array, index: Lookup, rows: Array, table: Array) -> Array:
    words = np.empty(len(tokens), np.int64)
    for i, token in enumerate(tokens):
        words[i] = -1 if token & (STOP | PAUSE) else find(index, token >> HASH_SHIFT)
    return embed(words, np.ones(len(words), np.float32), rows, table)
