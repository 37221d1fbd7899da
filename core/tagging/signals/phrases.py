"""Key phrases of the text that are no tag yet."""

import numpy as np

from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows, row
from core.arrays.scores import NO_IDS, SparseScores, id_table, numbered, position, score_buffer, top
from core.jit import Array, kernel, leaf
from core.ranking.signal import Feature, Signal, Values
from core.site.tag_names import NameLookup, names_a_used_tag
from core.site.words import IN_TITLE, Vocabulary, document_frequency, idf, items_with, words_of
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
            idfs = _idfs(tokens, words.vocabulary(draft.stored), *draft.mentions[:3], tags.into, tags.blocked)
            taken = draft.names.lookup, tags.into, tags.uses
            self.scores = spans, features = _best(tokens, idfs, draft.text.title_size, *taken)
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
def _idfs(
    tokens: Array, vocabulary: Vocabulary, named: Array, starts: Array, stops: Array, into: Array, blocked: Array
) -> Array:
    """From 1 for a word that the site has never seen, towards 0.

    It is 0 for a token that no phrase may hold, and so for each within a mention of a blocked tag.
    """
    index, postings, texts, own = vocabulary
    idfs, left_out = np.zeros(len(tokens), np.float32), id_table(own)
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE | FRAGMENT) and token & LENGTH <= _MOST_LETTERS:
            word = find(index, token >> HASH_SHIFT)
            items = document_frequency(postings, word) - (position(left_out, word) >= 0)
            idfs[i] = idf(items, texts) / idf(0, texts)
    for i, tag in enumerate(named):
        if blocked[into[tag]]:
            for silenced in range(starts[i], min(stops[i], len(idfs))):
                idfs[silenced] = 0
    return idfs


@kernel
def _occurrences(tokens: Array, idfs: Array) -> tuple[Array, Array]:
    """Every short run of telling words: its key, and the candidate that quotes it."""
    keys, spans, size = np.empty(_LONGEST * len(tokens), np.int64), np.empty(_LONGEST * len(tokens), np.int64), 0
    for start in range(len(tokens)):
        key = 0
        for end in range(start, min(start + _LONGEST, len(tokens))):
            if not idfs[end] or tokens[start] & NUMBER:
                break
            key = extend(key, tokens[end])
            if end > start or tokens[end] & (HAN | LENGTH) != HAN | 1:  # one Han character is no phrase
                keys[size], spans[size] = key, ~(start * (_LONGEST + 1) + end + 1 - start)
                size += 1
    return keys[:size], spans[:size]


@leaf
def _describe(sums: Array, tokens: Array, idfs: Array, title_size: int, counts: Array, span: int) -> None:
    """Add one occurrence's features to its phrase's. `counts` has the count of each run's phrase, by start and words.

    A phrase coheres if its parts seldom come without it, and is free if it often comes without a longer one.
    """
    start, words = divmod(~span, _LONGEST + 1)
    stop, flags, capitals, rare = start + words, 0, 0, 0.0
    for i in range(start, stop):
        flags, capitals, rare = flags | tokens[i], capitals + (tokens[i] & CAPITAL != 0), rare + idfs[i]
        sums[LETTERS] += (tokens[i] & LENGTH) * (2 if tokens[i] & HAN else 1)
    sums[IN_TITLE_COUNT] += start < title_size
    sums[EARLY] += earliness(start, title_size)
    sums[CAPITALS] += capitals / words
    sums[IDF] += rare / words
    sums[WORDS] += words - 1
    sums[ALONE] += ((start == 0 or not idfs[start - 1]) + (stop == len(tokens) or not idfs[stop])) / 2
    sums[IN_COMPOUND] += cuts_compound(tokens, start, stop)
    sums[COMPOUND] += words > 1 and tokens[stop - 1] & tokens[start + 1] & GLUED != 0
    sums[HAS_FILLER] += flags & FILLER != 0
    sums[HAS_VERB] += flags & VERBAL != 0
    sums[AFTER_AUXILIARY] += start > 0 and tokens[start - 1] & (STOP | VERBAL) == STOP | VERBAL
    count = counts[start, words]
    shorter = max(count, counts[start, words - 1], counts[start + 1, words - 1])
    longer = max(np.float32(1), counts[start, words + 1], counts[start - 1, words + 1])
    sums[COHESION] += (count - 1) / shorter * (words > 1)
    sums[FREEDOM] += max(0.0, 1 - (longer - 1) / count)


@leaf
def _merit(values: Array) -> float:
    """How likely a phrase is to be worth scoring. Filler that the body does not repeat is not."""
    if values[HAS_FILLER] and not (values[WORDS] and values[COUNT] - values[IN_TITLE_COUNT] >= 2):
        return 0.0
    merit = (np.sqrt(values[COUNT]) + 2 * values[IN_TITLE_COUNT]) * (0.2 + values[IDF]) * (1 + values[CAPITALS])
    merit *= (0.5 + values[ALONE]) * (1 + 2 * values[COHESION]) / (1 + values[WORDS] * (1 - values[COMPOUND]))
    return merit * (1 - values[IN_COMPOUND] / 2) * (1 - values[HAS_VERB] / 2) * (1 - values[AFTER_AUXILIARY] / 2)


@kernel
def _best(tokens: Array, idfs: Array, title_size: int, names: NameLookup, into: Array, uses: Array) -> SparseScores:
    """The likeliest phrases, but for those with the key of a tag in use."""
    keys, spans = _occurrences(tokens, idfs)
    (_, phrases), numbers = numbered(keys, 2)
    quotes, sums = score_buffer(len(phrases), _COLUMNS)
    counts = np.zeros((len(tokens) + 1, _LONGEST + 2), np.float32)
    for number in numbers:
        sums[number, COUNT] += 1
    for i, number in enumerate(numbers):
        counts[divmod(~spans[i], _LONGEST + 1)], quotes[number] = sums[number, COUNT], 0
    for i, number in enumerate(numbers):
        _describe(sums[number], tokens, idfs, title_size, counts, spans[i])
        if not quotes[number] or ~quotes[number] // (_LONGEST + 1) < title_size:
            quotes[number] = spans[i]  # the first in the body, where capitals mean more than in a title
    merits = np.zeros(len(phrases), np.float32)
    for number in range(1, len(phrases)):
        sums[number, NEW], share = 1, np.float32(1) / sums[number, COUNT]
        for column in range(CAPITALS, NOVELTY):
            sums[number, column] *= share
        merits[number] = _merit(sums[number])
    (best, found), size = score_buffer(_MOST, _COLUMNS), 0
    for number in top(merits, 3 * _MOST):
        if size < _MOST and merits[number] and not names_a_used_tag(phrases[number], names, into, uses):
            best[size] = quotes[number]
            for column in range(NOVELTY):
                found[size, column] = sums[number, column]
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
            asked, weights = items_with(words_of(tokens[start : start + words], index, where), postings, _SHARERS)
            for n, posting in enumerate(asked):
                if weights[n] and posting.id != own and not len(row(item_tags, posting.id)):
                    features[i, column] += 1 if where else weights[n] * weights[n]
