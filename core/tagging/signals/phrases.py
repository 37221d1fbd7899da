"""Key phrases of the text that are no tag yet."""

import numpy as np

from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows
from core.arrays.scores import NO_IDS, SparseScores, id_table, position, score_buffer, sum_by_id, top
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.tag_names import NameLookup, tags_named
from core.site.words import document_frequency, idf
from core.tagging.context import Draft
from core.tagging.signals.mentions import earliness, where_found
from core.text.tokens import CAPITAL, FRAGMENT, HAN, HASH_SHIFT, LENGTH, NUMBER, PAUSE, STOP, extend
from core.text.words import Text

_LONGEST = 3  # words
_READ = 1000  # tokens
_MOST = 16
_MOST_LETTERS = 40  # in a word

# The features' columns. Those from CAPITALS on are means over a phrase's occurrences; the rest are sums.
NEW, COUNT, IN_TITLE, EARLY, CAPITALS, IDF, WORDS, LETTERS, ALONE, COHESION, FREEDOM, NOVELTY = range(12)


class Phrases(Signal[Draft]):
    FEATURES = (
        Feature("new", 0.582),
        Feature("new_count", 1),
        Feature("new_in_title", 1),
        Feature("new_early", 0.2),
        Feature("new_capitals", 0.5),
        Feature("new_idf", 0.3),
        Feature("new_words", 1),
        Feature("new_letters", 4),
        Feature("new_alone", 0.3),
        Feature("new_cohesion", 0.5),
        Feature("new_freedom", 0.5),
        Feature("site_novelty", 0.1),
    )

    def prepare(self, draft: Draft) -> None:
        if draft.has_text and draft.quotable:
            site, tokens = draft.site, draft.text.tokens[:_READ]
            tags, words = site.tags, site.words
            idfs = _idfs(tokens, words.index.lookup, words.postings.rows, words.texts)
            _silence(idfs, *draft.mentions[:3], tags.into, tags.blocked)
            taken = draft.names.lookup, tags.into, tags.uses
            keys, values, spans = _occurrences(tokens, idfs, draft.text.title_size)
            self.scores = _best(keys, values, spans, *taken)
            self.scores[1][:, NOVELTY] = (np.count_nonzero(tags.offered) + 1) / (site.counts.tagged + 1)

    def retrieve(self) -> Array:
        return NO_IDS if self.scores is None else self.scores[0]

    def reason(self, candidate: int, values: Values) -> str | None:
        return where_found(int(values["new_count"]), values["new_in_title"] > 0)


def quote(text: Text, candidate: int) -> str:
    """The phrase that a negative candidate stands for."""
    start, words = divmod(~candidate, _LONGEST + 1)
    return text.quote(start, start + words)


@kernel
def _idfs(tokens: Array, index: Lookup, postings: Rows, texts: int) -> Array:
    """From 1 for a word that the site has never seen, towards 0; and 0 for a token that no phrase may hold."""
    idfs = np.zeros(len(tokens), np.float32)
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE | FRAGMENT) and token & LENGTH <= _MOST_LETTERS:
            idfs[i] = idf(document_frequency(postings, find(index, token >> HASH_SHIFT)), texts) / idf(0, texts)
    return idfs


@kernel
def _silence(idfs: Array, named: Array, starts: Array, stops: Array, into: Array, blocked: Array) -> None:
    """Keep every mention of a blocked tag out of the phrases."""
    for i, tag in enumerate(named):
        if blocked[into[tag]]:
            idfs[starts[i] : stops[i]] = 0


@kernel
def _occurrences(tokens: Array, idfs: Array, title_size: int) -> tuple[Array, Array, Array]:
    """Every short run of telling words: its key, its features, and the candidate that quotes it."""
    keys, values = score_buffer(_LONGEST * len(tokens), NOVELTY + 1)
    spans, size = np.empty(len(keys), np.int64), 0
    for start in range(len(tokens)):
        key, capitals, rare, letters = 0, 0, 0.0, 0
        for end in range(start, min(start + _LONGEST, len(tokens))):
            if not idfs[end] or tokens[start] & NUMBER:
                break
            words, key = end + 1 - start, extend(key, tokens[end])
            capitals += tokens[end] & CAPITAL != 0
            rare += idfs[end]
            letters += (tokens[end] & LENGTH) * (2 if tokens[end] & HAN else 1)
            if tokens[end] & HAN and letters == 2:
                continue
            alone = (start == 0 or not idfs[start - 1]) + (end + 1 == len(tokens) or not idfs[end + 1])
            keys[size], spans[size] = key, ~(start * (_LONGEST + 1) + words)
            values[size, COUNT], values[size, IN_TITLE] = 1, start < title_size
            values[size, EARLY], values[size, CAPITALS] = earliness(start, title_size), capitals / words
            values[size, IDF], values[size, WORDS] = rare / words, words - 1
            values[size, LETTERS], values[size, ALONE] = letters, alone / 2
            size += 1
    _weigh_overlaps(keys[:size], values[:size], spans[:size], len(tokens))
    return keys[:size], values[:size], spans[:size]


@kernel
def _weigh_overlaps(keys: Array, values: Array, spans: Array, tokens: int) -> None:
    """A phrase coheres if its parts seldom come without it, and is free if it often comes without a longer one."""
    distinct, totals = sum_by_id(keys, np.ones((len(keys), 1), np.float32))
    table, counts = id_table(distinct), np.zeros((tokens + 1, _LONGEST + 2), np.float32)
    for i, span in enumerate(spans):
        counts[divmod(~span, _LONGEST + 1)] = totals[position(table, keys[i]), 0]
    for i, span in enumerate(spans):
        start, words = divmod(~span, _LONGEST + 1)
        count = counts[start, words]
        shorter = max(count, counts[start, words - 1], counts[start + 1, words - 1])
        longer = max(1, counts[start, words + 1], counts[start - 1, words + 1])
        values[i, COHESION], values[i, FREEDOM] = (count - 1) / shorter * (words > 1), max(0, 1 - (longer - 1) / count)


@kernel
def _best(
    keys: Array,
    values: Array,
    spans: Array,
    names: NameLookup,
    into: Array,
    uses: Array,
) -> SparseScores:
    """The likeliest phrases. One with the key of a tag in use is left out."""
    distinct, sums = sum_by_id(keys, values)
    merits = np.zeros(len(distinct), np.float32)
    for i in range(len(sums)):
        sums[i, NEW] = 1
        for column in range(CAPITALS, NOVELTY):
            sums[i, column] /= sums[i, COUNT]
        weight = (np.sqrt(sums[i, COUNT]) + 2 * sums[i, IN_TITLE]) * (0.2 + sums[i, IDF]) * (1 + sums[i, CAPITALS])
        merits[i] = weight * (0.5 + sums[i, ALONE]) * (1 + 2 * sums[i, COHESION]) / (1 + sums[i, WORDS])
    best, found = score_buffer(_MOST, NOVELTY + 1)
    size = 0
    for i in top(merits, 3 * _MOST):
        taken = False
        for tag in tags_named(names, distinct[i]):
            taken |= uses[into[tag]] > 0
        if size < _MOST and not taken:
            for occurrence in range(len(keys)):  # quote it from the body, where capitals mean more than in a title
                if keys[occurrence] == distinct[i]:
                    best[size] = spans[occurrence]
                    if not values[occurrence, IN_TITLE]:
                        break
            for column in range(NOVELTY):
                found[size, column] = sums[i, column]
            size += 1
    return best[:size], found[:size]
