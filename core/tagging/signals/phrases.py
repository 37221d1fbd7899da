"""Key phrases of the text that are no tag yet."""

import numpy as np

from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows, row
from core.arrays.scores import NO_IDS, SparseScores, id_table, position, score_buffer, sum_by_id, top
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.tag_names import NameLookup, tags_named
from core.site.words import IN_TITLE, document_frequency, idf, items_with
from core.tagging.context import Draft
from core.tagging.signals.mentions import cuts_compound, earliness, where_found
from core.text.tokens import (
    CAPITAL,
    FILLER,
    FRAGMENT,
    GLUED,
    HAN,
    HASH_SHIFT,
    LENGTH,
    NUMBER,
    PAUSE,
    STOP,
    VERBAL,
    extend,
)

_LONGEST = 3  # words
_READ = 1000  # tokens
_MOST = 24
_SHARERS = 60  # the newest items with a phrase's words
_MOST_LETTERS = 40  # in a word

# The features' columns. Those from CAPITALS up to NOVELTY are means over a phrase's occurrences.
NEW, COUNT, IN_TITLE_COUNT, EARLY, CAPITALS, IDF, WORDS, LETTERS, ALONE, COHESION, FREEDOM = range(11)
IN_COMPOUND, COMPOUND, HAS_FILLER, HAS_VERB, AFTER_AUXILIARY = range(11, 16)
NOVELTY, UNTAGGED, SHARED, SHARED_TITLES = range(16, _COLUMNS := 20)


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
        Feature("new_in_compound", 0.5),
        Feature("new_compound", 0.5),
        Feature("new_filler", 0.5),
        Feature("new_verbal", 0.5),
        Feature("new_after_auxiliary", 0.5),
        Feature("site_novelty", 0.1),
        Feature("site_untagged", 0.5),
        Feature("new_shared", 0.02),
        Feature("new_shared_titles", 1),
    )

    def prepare(self, draft: Draft) -> None:
        if draft.has_text and draft.quotable:
            site, tokens = draft.site, draft.text.tokens[:_READ]
            tags, words = site.tags, site.words
            idfs = _idfs(tokens, *words.vocabulary(draft.stored))
            _silence(idfs, *draft.mentions[:3], tags.into, tags.blocked)
            taken = draft.names.lookup, tags.into, tags.uses
            keys, values, spans = _occurrences(tokens, idfs, draft.text.title_size)
            self.scores = spans, features = _best(keys, values, spans, *taken)
            features[:, NOVELTY] = (np.count_nonzero(tags.offered) + 1) / (site.counts.tagged + 1)
            own = draft.stored and not len(site.counts.item_tags[draft.stored])
            if (untagged := words.texts - site.counts.labelled - own) > 0:
                features[:, UNTAGGED] = untagged / (words.texts + 3)
                vocabulary = words.index.lookup, words.postings.rows
                _shared(features, spans, tokens, *vocabulary, site.counts.item_tags.rows, draft.item)

    def retrieve(self) -> Array:
        return NO_IDS if self.scores is None else self.scores[0]

    def reason(self, candidate: int, values: Values) -> str | None:
        return where_found(int(values["new_count"]), values["new_in_title"] > 0)


def span_of(candidate: int) -> tuple[int, int]:
    """The start and stop of the tokens that a negative candidate stands for."""
    start, words = divmod(~candidate, _LONGEST + 1)
    return start, start + words


@kernel
def _idfs(tokens: Array, index: Lookup, postings: Rows, texts: int, own: Array) -> Array:
    """From 1 for a word that the site has never seen, towards 0; and 0 for a token that no phrase may hold."""
    idfs, left_out = np.zeros(len(tokens), np.float32), id_table(own)
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE | FRAGMENT) and token & LENGTH <= _MOST_LETTERS:
            word = find(index, token >> HASH_SHIFT)
            items = document_frequency(postings, word) - (position(left_out, word) >= 0)
            idfs[i] = idf(items, texts) / idf(0, texts)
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
    keys, values = score_buffer(_LONGEST * len(tokens), _COLUMNS)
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
            values[size, COUNT], values[size, IN_TITLE_COUNT] = 1, start < title_size
            values[size, EARLY], values[size, CAPITALS] = earliness(start, title_size), capitals / words
            values[size, IDF], values[size, WORDS] = rare / words, words - 1
            values[size, LETTERS], values[size, ALONE] = letters, alone / 2
            flags = 0
            for token in tokens[start : end + 1]:
                flags |= token
            values[size, IN_COMPOUND] = cuts_compound(tokens, start, end + 1)
            values[size, COMPOUND] = words > 1 and tokens[end] & tokens[start + 1] & GLUED != 0
            values[size, HAS_FILLER], values[size, HAS_VERB] = flags & FILLER != 0, flags & VERBAL != 0
            values[size, AFTER_AUXILIARY] = start > 0 and tokens[start - 1] & (STOP | VERBAL) == STOP | VERBAL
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
    """The likeliest phrases, but for those with the key of a tag in use, and filler that is not repeated."""
    distinct, sums = sum_by_id(keys, values)
    merits = np.zeros(len(distinct), np.float32)
    for i in range(len(sums)):
        sums[i, NEW] = 1
        for column in range(CAPITALS, NOVELTY):
            sums[i, column] /= sums[i, COUNT]
        weight = (
            (np.sqrt(sums[i, COUNT]) + 2 * sums[i, IN_TITLE_COUNT]) * (0.2 + sums[i, IDF]) * (1 + sums[i, CAPITALS])
        )
        merits[i] = (
            weight
            * (0.5 + sums[i, ALONE])
            * (1 + 2 * sums[i, COHESION])
            / (1 + sums[i, WORDS] * (1 - sums[i, COMPOUND]))
        )
        merits[i] *= (1 - sums[i, IN_COMPOUND] / 2) * (1 - sums[i, HAS_VERB] / 2) * (1 - sums[i, AFTER_AUXILIARY] / 2)
        if sums[i, HAS_FILLER] and not (sums[i, WORDS] and sums[i, COUNT] - sums[i, IN_TITLE_COUNT] >= 2):
            merits[i] = 0
    best, found = score_buffer(_MOST, _COLUMNS)
    size = 0
    for i in top(merits, 3 * _MOST):
        taken = False
        for tag in tags_named(names, distinct[i]):
            taken |= uses[into[tag]] > 0
        if size < _MOST and merits[i] and not taken:
            for occurrence in range(len(keys)):  # quote it from the body, where capitals mean more than in a title
                if keys[occurrence] == distinct[i]:
                    best[size] = spans[occurrence]
                    if not values[occurrence, IN_TITLE_COUNT]:
                        break
            for column in range(NOVELTY):
                found[size, column] = sums[i, column]
            size += 1
    return best[:size], found[:size]


@kernel
def _shared(
    features: Array, spans: Array, tokens: Array, index: Lookup, postings: Rows, item_tags: Rows, own: int
) -> None:
    """How much other posts that await tags have of each phrase. A tagged post has had its chance to take it."""
    for i, span in enumerate(spans):
        start, words = divmod(~span, _LONGEST + 1)
        for column, where in (SHARED, 0), (SHARED_TITLES, IN_TITLE):
            phrase = np.array([find(index, token >> HASH_SHIFT ^ where) for token in tokens[start : start + words]])
            asked, weights = items_with(phrase, postings, _SHARERS)
            for n, posting in enumerate(asked):
                if weights[n] and posting.id != own and not len(row(item_tags, posting.id)):
                    features[i, column] += 1 if where else weights[n] ** 2
