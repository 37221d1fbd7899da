"""Tags that the text names, and how often naming them has led to the tag."""

import numpy as np

from core.arrays.chains import Links
from core.arrays.index import Lookup, find
from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, sum_by_id
from core.arrays.timelines import newest, place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.words import IN_TITLE, document_frequency
from core.tagging.context import Draft
from core.text.words import FRAGMENT, HASH_SHIFT, PAUSE, STOP, extend

_LONGEST = 5  # words in a name
_PRECEDENTS = 80  # the newest items with the name's words are asked whether they got the tag

# The features' columns. A rate is followed by how many items it rests on.
COUNT, IN_TITLE_COUNT, EARLY, WHOLE, TITLE_WORDS, COVERED, WEIGHT, WORDS, RATE, _, TITLE_RATE, _ = range(12)


class Mentions(Signal[Draft]):
    FEATURES = (
        Feature("mentions", 1),
        Feature("in_title", 1),
        Feature("early_mention", 0.2),
        Feature("whole_mentions", 1),
        Feature("title_words", 0.3),
        Feature("name_covered", 0.3),
        Feature("name_weight", 0.05),
        Feature("name_words", 1),
        Feature("mention_rate", 0.05),
        Feature("precedents", 1),
        Feature("title_rate", 0.2),
        Feature("title_precedents", 1),
    )

    def prepare(self, draft: Draft) -> None:
        if draft.has_text:
            tags, text = draft.site.tags, draft.text
            self.scores = _mentions(
                text.tokens, text.title_size, tags.phrases.lookup, tags.of_phrase.links, tags.into, tags.offered
            )

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 40, EARLY)

    def features(self, candidates: Array) -> Array | None:
        if (found := super().features(candidates)) is not None:
            draft, site = self.context, self.context.site
            title = draft.text.tokens[: draft.text.title_size] >> HASH_SHIFT
            names, words = site.tags.tokens.rows, site.words
            _overlap(found, candidates, names, title, draft.keys, draft.key_weights)
            tagged = site.counts.taggings.rows
            _precedents(found, candidates, names, words.index.lookup, words.postings.rows, tagged, draft.item)
        return found

    def reason(self, candidate: int, values: Values) -> str | None:
        return where_found(int(values["mentions"]), values["in_title"] > 0)


def where_found(count: int, in_title: bool) -> str | None:
    if in_title:
        return "in the title"
    return ("in the text" if count == 1 else f"{count} times in the text") if count else None


@kernel
def earliness(start: int, title_size: int) -> float:
    return 1 / (1 + max(0, start - title_size) / 20)


@kernel
def _mentions(
    tokens: Array, title_size: int, phrases: Lookup, of_phrase: Links, into: Array, offered: Array
) -> SparseScores:
    """Score each tag whose name is a run of tokens. A mention within a longer one is not a whole one."""
    last, previous = of_phrase
    tags, values = score_buffer(2 * len(tokens), 12)
    size = reach = 0  # earlier mentions end before `reach`
    for start in range(len(tokens)):
        key, words, telling, longest, first = 0, 0.0, False, 0, size
        for end in range(start, len(tokens)):
            if tokens[end] & PAUSE or words >= _LONGEST:
                break
            key = extend(key, tokens[end])
            words += 0.2 if tokens[end] & FRAGMENT else 1.0
            telling |= not tokens[end] & STOP
            phrase = find(phrases, key) if telling else -1
            tag = last[phrase] - 1 if phrase >= 0 else -1
            while tag >= 0 and size < len(tags):
                if offered[into[tag]] and (longest <= end or tags[size - 1] != into[tag]):
                    if longest <= end:
                        longest, first = end + 1, size
                    tags[size] = into[tag]
                    values[size, COUNT], values[size, IN_TITLE_COUNT] = 1, start < title_size
                    values[size, EARLY] = earliness(start, title_size)
                    size += 1
                tag = previous[tag] - 1
        if longest > reach:
            reach = longest
            for entry in range(first, size):
                values[entry, WHOLE] = 1
    return sum_by_id(tags[:size], values[:size])


@kernel
def _overlap(found: Array, tags: Array, names: Rows, title: Array, keys: Array, weights: Array) -> None:
    """How much of each name the text has, in any order."""
    table = id_table(keys)
    for i, tag in enumerate(tags):
        size = 0
        for token in row(names, tag):
            if not token & (STOP | PAUSE):
                size += 1
                for key in title:
                    if key == token >> HASH_SHIFT:
                        found[i, TITLE_WORDS] += 1
                        break
                word = position(table, token >> HASH_SHIFT)
                if word >= 0:
                    found[i, COVERED] += 1
                    found[i, WEIGHT] += weights[word]
        for column in range(TITLE_WORDS, WORDS):
            found[i, column] /= max(1, size)
        found[i, WORDS] = max(0, size - 1)


@kernel
def _precedents(
    found: Array, tags: Array, names: Rows, index: Lookup, postings: Rows, taggings: Rows, own: int
) -> None:
    """For tags mentioned in the text, and in the title: how often the same mention went with the tag."""
    for i, tag in enumerate(tags):
        for count, rate, where in (COUNT, RATE, 0), (IN_TITLE_COUNT, TITLE_RATE, IN_TITLE):
            if found[i, count]:
                keys = [token >> HASH_SHIFT ^ where for token in row(names, tag) if not token & (STOP | PAUSE)]
                words = np.array([find(index, key) for key in keys])
                found[i, rate], found[i, rate + 1] = _rate(row(taggings, tag), words, postings, own)


@kernel
def _rate(taggings: Array, words: Array, postings: Rows, own: int) -> tuple[float, int]:
    """Of the newest items that have all the words: the weighted share that have the tag, and how many there are."""
    rarest = -1
    for n, word in enumerate(words):
        if n == 0 or document_frequency(postings, word) < document_frequency(postings, rarest):
            rarest = word
    asked = newest(row(postings, rarest), _PRECEDENTS)
    if len(taggings) > 3 * _PRECEDENTS:  # ask no further back than the taggings that are read
        taggings = newest(taggings, 3 * _PRECEDENTS)
        asked = asked[place(asked, taggings[0].at, 0) :]
    if not len(asked):
        return 0.2, 0
    items, weights = np.empty(len(asked), np.int64), np.empty(len(asked), np.float32)
    for i, posting in enumerate(asked):
        items[i], weights[i] = posting.id, posting.value * (posting.id != own)
    for word in words:
        if word != rarest:
            others = row(postings, word)
            others = others[place(others, asked[0].at, 0) :]
            for i, posting in enumerate(asked):
                spot = place(others, posting.at, posting.order)
                weights[i] *= spot < len(others) and others[spot].id == posting.id
    table, tagged = id_table(items), np.zeros(len(items) + 1, np.bool_)
    for tagging in taggings[place(taggings, asked[0].at, 0) :]:
        tagged[position(table, tagging.id)] = True
    count, weight, hits = 0, 0.0, 0.0
    for i in range(len(items)):
        count, weight, hits = count + (weights[i] > 0), weight + weights[i], hits + weights[i] * tagged[i]
    return (hits + 0.02) / (weight + 0.1), count
