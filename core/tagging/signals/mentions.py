"""Tags that the text names, and how often naming them has led to the tag."""

import numpy as np

from core.arrays.index import Lookup
from core.arrays.ragged import Rows, row
from core.arrays.scores import SparseScores, id_table, position, score_buffer, scores_of, sum_by_id
from core.arrays.timelines import newest, place
from core.jit import Array, kernel
from core.ranking.signal import Feature, Signal, Values
from core.site.words import IN_TITLE, items_with, rarest, words_of
from core.tagging.context import Draft
from core.text.tokens import CAPITAL, GLUED, HASH_SHIFT, PAUSE, STOP

_PRECEDENTS = 80  # the newest items with the name's words are asked whether they got the tag
_EXAMPLES = 6  # a tag's newest items are asked whether they name it

# The features' columns. A rate is followed by how many items it rests on.
COUNT, IN_TITLE_COUNT, EARLY, WHOLE, TITLE_WORDS, COVERED, WEIGHT, WORDS = range(8)
RATE, _, TITLE_RATE, _, USUALLY_NAMED, UNNAMED, CAPITALS, IN_COMPOUND = range(8, _COLUMNS := 16)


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
        Feature("usually_named", 0.3),
        Feature("unnamed", 0.3),  # the same, if this text lacks the name
        Feature("capital_mentions", 1),
        Feature("compound_mentions", 1),
    )

    def prepare(self, draft: Draft) -> None:
        if draft.has_text:
            tags, text = draft.site.tags, draft.text
            words = text.tokens, text.title_size, draft.keys, draft.key_weights
            self.scores = _count(*draft.mentions, tags.into, tags.offered, *words)

    def retrieve(self) -> Array:
        return self.context.best_tags(self.scores, 40, EARLY)

    def features(self, candidates: Array) -> Array | None:
        if self.scores is None:
            return None
        draft, site = self.context, self.context.site
        names, title = draft.names.tokens.rows, draft.text.tokens[: draft.text.title_size]
        found = _with_overlap(self.scores, candidates, names, title, draft.keys, draft.key_weights)
        index, postings = site.words.index.lookup, site.words.postings.rows
        tagged = site.counts.taggings.rows, site.counts.item_tags.rows, site.items.born
        _history(found, candidates, names, index, postings, *tagged, draft.stored, draft.memo("mentions", _COLUMNS))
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
def cuts_compound(tokens: Array, start: int, stop: int) -> bool:
    """Whether a span is only part of something like `Node.js` or `co-founder`."""
    return tokens[start] & GLUED != 0 or (stop < len(tokens) and tokens[stop] & GLUED != 0)


@kernel
def _count(
    named: Array,
    starts: Array,
    stops: Array,
    whole: Array,
    into: Array,
    offered: Array,
    tokens: Array,
    title_size: int,
    keys: Array,
    weights: Array,
) -> SparseScores:
    """Add up each tag's mentions. One that lies within a word, or within a longer mention, is not a whole one."""
    tags, values = score_buffer(len(named), _COLUMNS)
    table, size, reach = id_table(keys), 0, 0  # mentions with earlier starts stop by `reach`
    longest = np.zeros(len(tokens), np.int64)
    for i in range(len(named)):
        longest[starts[i]] = max(longest[starts[i]], stops[i] * offered[into[named[i]]])
    for i in range(len(named)):
        tag, start = into[named[i]], starts[i]
        if i and start != starts[i - 1]:
            reach = max(reach, longest[starts[i - 1]])
        if offered[tag] and not (i and tag == into[named[i - 1]] and start == starts[i - 1]):
            tags[size], entry = tag, values[size]
            entry[COUNT], entry[IN_TITLE_COUNT], entry[EARLY] = 1, start < title_size, earliness(start, title_size)
            entry[WHOLE] = whole[i] and reach < stops[i] == longest[start]
            entry[CAPITALS] = tokens[start] & CAPITAL != 0
            entry[IN_COMPOUND] = cuts_compound(tokens, start, stops[i])
            word = position(table, tokens[start] >> HASH_SHIFT)
            entry[WEIGHT] = weights[word] if word >= 0 else 0
            size += 1
    return sum_by_id(tags[:size], values[:size])


@kernel
def _with_overlap(counts: SparseScores, tags: Array, names: Rows, title: Array, keys: Array, weights: Array) -> Array:
    """The tags' counts, and how much of each name the text has, in any order. A mention covers it, even in a word."""
    found, table = scores_of(counts, tags), id_table(keys)
    for i, tag in enumerate(tags):
        size, in_title, covered, weight = 0, 0, 0, 0.0
        for token in row(names, tag):
            if not token & (STOP | PAUSE):
                size += 1
                for other in title:
                    if other >> HASH_SHIFT == token >> HASH_SHIFT:
                        in_title += 1
                        break
                word = position(table, token >> HASH_SHIFT)
                if word >= 0:
                    covered, weight = covered + 1, weight + weights[word]
        size, mentions = max(1, size), found[i, COUNT]
        found[i, TITLE_WORDS] = 1 if found[i, IN_TITLE_COUNT] else in_title / size
        found[i, COVERED], found[i, WORDS] = 1 if mentions else covered / size, size - 1
        found[i, WEIGHT] = found[i, WEIGHT] / mentions if mentions and not covered else weight / size
    return found


@kernel
def _history(
    found: Array,
    tags: Array,
    names: Rows,
    index: Lookup,
    postings: Rows,
    taggings: Rows,
    item_tags: Rows,
    born: Array,
    own: int,
    memo: Array,
) -> None:
    """Fill in whether each tag's items name it, and how often a mention like this text's has gone with the tag.

    `memo` has those values by tag, in the features' columns. Its `COUNT` says whether `USUALLY_NAMED` is known.
    """
    for i, tag in enumerate(tags):
        if tag > 0:
            if not memo[tag, COUNT]:
                words = words_of(row(names, tag), index, 0)
                memo[tag, COUNT], memo[tag, USUALLY_NAMED] = (
                    1,
                    _usually_named(row(taggings, tag), words, postings, born),
                )
            found[i, USUALLY_NAMED] = memo[tag, USUALLY_NAMED]
            found[i, UNNAMED] = found[i, USUALLY_NAMED] * (found[i, COVERED] < 1)
            for count, rate, where in (COUNT, RATE, 0), (IN_TITLE_COUNT, TITLE_RATE, IN_TITLE):
                if found[i, count]:
                    if not memo[tag, rate]:
                        words = words_of(row(names, tag), index, where)
                        memo[tag, rate], memo[tag, rate + 1] = _rate(
                            row(taggings, tag), words, postings, item_tags, own
                        )
                    found[i, rate], found[i, rate + 1] = memo[tag, rate], memo[tag, rate + 1]


@kernel
def _rate(taggings: Array, words: Array, postings: Rows, item_tags: Rows, own: int) -> tuple[float, int]:
    """Of the newest tagged items that have all the words: the weighted share that have the tag, and their number."""
    asked, weights = items_with(words, postings, _PRECEDENTS)
    if len(taggings) > 3 * _PRECEDENTS:  # ask no further back than the taggings that are read
        taggings = newest(taggings, 3 * _PRECEDENTS)
        first = place(asked, taggings[0].at, 0)
        asked, weights = asked[first:], weights[first:]
    if not len(asked):
        return 0.2, 0
    items = np.empty(len(asked), np.int64)
    for i, posting in enumerate(asked):
        items[i] = posting.id
        weights[i] *= posting.id != own and len(row(item_tags, posting.id)) > 0
    table, tagged = id_table(items), np.zeros(len(items) + 1, np.bool_)
    for tagging in taggings[place(taggings, asked[0].at, 0) :]:
        tagged[position(table, tagging.id)] = True
    count, weight, hits = 0, 0.0, 0.0
    for i in range(len(items)):
        count, weight, hits = count + (weights[i] > 0), weight + weights[i], hits + weights[i] * tagged[i]
    return (hits + 0.02) / (weight + 0.1), count


@kernel
def _usually_named(taggings: Array, words: Array, postings: Rows, born: Array) -> float:
    """The share of a tag's newest items that have the rarest word of its name."""
    having, examples, hits = row(postings, rarest(words, postings)), newest(taggings, _EXAMPLES), 0
    for example in examples:
        spot = place(having, born[example.id], example.id)
        hits += spot < len(having) and having[spot].id == example.id
    return hits / (len(examples) + 0.5)
