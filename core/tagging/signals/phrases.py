"""Key phrases of the text that are no tag yet."""

import numpy as np

from core.arrays.chains import Links, members
from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal
from core.ranking.votes import Votes, ballots, tally, top
from core.site.words import rarity, spread
from core.tagging.draft import Draft
from core.tagging.signals.mentions import where_found
from core.text.words import CAPITAL, FRAGMENT, HAN, HASH_SHIFT, LENGTH, NUMBER, PAUSE, STOP, Text, extend

_LONGEST = 3  # words
_READ = 1000  # tokens
_MOST = 12


class Phrases(Signal[Draft]):
    FEATURES = (
        Feature("new", 0.582, -6.82),
        Feature("new_count", 1, 1.33),
        Feature("new_in_title", 1, 1.47),
        Feature("new_early", 0.2, 0.65),
        Feature("new_capitals", 0.5, 0.57),
        Feature("new_rarity", 0.3, 2.91),
        Feature("new_words", 1, -1.09),
        Feature("new_letters", 4, 0.74),
        Feature("new_alone", 0.3, 0.99),
        Feature("site_novelty", 0.1, 1.07),
    )

    def gather(self, draft: Draft) -> None:
        if draft.has_text and draft.quotable:
            text, tags, words = draft.text, draft.site.tags, draft.site.words
            taken = tags.phrases.lookup, tags.of_phrase.links, tags.into, tags.uses, tags.blocked
            known = words.index.lookup, words.postings.rows, words.texts
            self.votes = _key_phrases(text.tokens[:_READ], text.title_size, *taken, *known)
            self.nominees = self.votes[0]
            self.votes[1][:, 9] = min(1, tags.size / (draft.site.counts.tagged + 1))  # how often a tag has been new

    def reason(self, candidate: int, features: Array) -> str | None:
        return where_found(int(features[1]), features[2] > 0)


def quote(text: Text, candidate: int) -> str:
    """The phrase that a negative candidate stands for."""
    start, words = divmod(~candidate, _LONGEST + 1)
    return text.quote(start, start + words)


@kernel
def _key_phrases(
    tokens: Array,
    title_size: int,
    phrases: Lookup,
    of_phrase: Links,
    into: Array,
    uses: Array,
    blocked: Array,
    index: Lookup,
    postings: Rows,
    texts: int,
) -> Votes:
    """The likeliest runs of telling words. One with the key of a tag in use, or of a blocked one, is left out."""
    keys, values = ballots(_LONGEST * len(tokens), 9)
    spans = np.empty(len(keys), np.int64)
    rarities = np.zeros(len(tokens), np.float32)
    for i, token in enumerate(tokens):
        if not token & (STOP | PAUSE | FRAGMENT):
            rarities[i] = rarity(spread(postings, find(index, token >> HASH_SHIFT, -1)), texts) / rarity(0, texts)
    size = 0
    for start in range(len(tokens)):
        key, capitals, rare, letters = 0, 0, 0.0, 0
        for end in range(start, min(start + _LONGEST, len(tokens))):
            if not rarities[end] or tokens[start] & NUMBER:
                break
            words, key = end + 1 - start, extend(key, tokens[end])
            capitals += tokens[end] & CAPITAL != 0
            rare += rarities[end]
            letters += (tokens[end] & LENGTH) * (2 if tokens[end] & HAN else 1)
            if tokens[end] & HAN and letters == 2:
                continue
            alone = (start == 0 or not rarities[start - 1]) + (end + 1 == len(tokens) or not rarities[end + 1])
            keys[size], spans[size], vote = key, ~(start * (_LONGEST + 1) + words), values[size]
            vote[1], vote[2], vote[3] = 1, start < title_size, 1 / (1 + max(0, start - title_size) / 20)
            vote[4], vote[5], vote[6], vote[7], vote[8] = capitals / words, rare / words, words - 1, letters, alone / 2
            size += 1

    distinct, sums = tally(keys[:size], values[:size])
    merits = np.zeros(len(distinct), np.float32)
    for i, total in enumerate(sums):
        total[0] = 1
        for column in range(4, 9):
            total[column] /= total[1]
        merits[i] = (np.sqrt(total[1]) + 2 * total[2]) * total[5] * (1 + total[4]) * (0.5 + total[8]) / (1 + total[6])
    best, found = ballots(_MOST, 10)
    size_kept = 0
    for i in top(merits, 3 * _MOST):
        if size_kept < _MOST and not _is_taken(find(phrases, distinct[i], -1), of_phrase, into, uses, blocked):
            for vote in range(size):  # quote it from the body, where capitals mean more than in a title
                if keys[vote] == distinct[i]:
                    best[size_kept] = spans[vote]
                    if not values[vote, 2]:
                        break
            for column in range(9):
                found[size_kept, column] = sums[i, column]
            size_kept += 1
    return best[:size_kept], found[:size_kept]


@kernel
def _is_taken(phrase: int, of_phrase: Links, into: Array, uses: Array, blocked: Array) -> bool:
    for tag in members(of_phrase, phrase):
        if uses[into[tag]] or blocked[into[tag]]:
            return True
    return False
