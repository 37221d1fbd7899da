"""Items as the topic model takes them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.jit import Array, kernel
from core.models.topics.tokens import TAG, TOKEN, USER, VOTES, WORD, make_key

TAG_REPEATS = 10
REPEATED_TAGGINGS = 16
"""In an item with text, the first taggings count several times each, or the words would drown them."""

MAX_TOKENS = np.iinfo(np.uint16).max // VOTES // 3
"""Of each kind in one item, so that the item's counts fit in 16 bits. The rest are left out."""


class Documents(NamedTuple):
    """A batch of items. Each `*_counts` says how many of the ids that follow it belong to each item.

    There is one entry in `tags` and `taggers` for each tagging. `users` are the author and the distinct taggers.
    User 0 is nobody, and appears only in `taggers`.
    """

    items: Array
    word_counts: Array
    words: Array
    tag_counts: Array
    tags: Array
    taggers: Array
    user_counts: Array
    users: Array

    def between(self, start: int, stop: int) -> "Documents":
        """The part of the batch from its `start`th item up to its `stop`th."""

        def part(counts: Array, *columns: Array) -> list[Array]:
            first, last = int(counts[:start].sum()), int(counts[:stop].sum())
            return [counts[start:stop], *(column[first:last] for column in columns)]

        words, users = part(self.word_counts, self.words), part(self.user_counts, self.users)
        return Documents(self.items[start:stop], *words, *part(self.tag_counts, self.tags, self.taggers), *users)

    def each(self) -> Iterator[tuple[Array, ...]]:
        """Each item's words, tags and users."""
        kinds = (self.word_counts, self.words), (self.tag_counts, self.tags), (self.user_counts, self.users)
        return zip(*(np.split(ids, np.cumsum(counts))[:-1] for counts, ids in kinds), strict=True)

    def tokens(self, spare: float = 0.0) -> tuple[Array, Array, Array]:
        """Each item's number of tokens; the tokens end to end, with no votes yet; the vocabularies' sizes.

        The tokens are followed by blank ones, `spare` times as many.
        """
        counts = np.array((self.word_counts, self.tag_counts, self.user_counts), np.int64)
        ids = [np.ascontiguousarray(one, np.int32) for one in (self.words, self.tags, self.taggers, self.users)]
        sizes, total = _sizes(counts)
        tokens = np.zeros(total + int(total * spare), TOKEN)
        return sizes, tokens, _fill(tokens, counts, *ids)


@kernel
def _sizes(counts: Array) -> tuple[Array, int]:
    sizes = np.empty(counts.shape[1], np.int64)
    total = 0
    for d in range(len(sizes)):
        repeats = (TAG_REPEATS - 1) * min(counts[TAG, d], REPEATED_TAGGINGS) if counts[WORD, d] else 0
        sizes[d] = min(counts[WORD, d], MAX_TOKENS) + min(counts[USER, d], MAX_TOKENS)
        sizes[d] += min(counts[TAG, d] + repeats, MAX_TOKENS)
        total += sizes[d]
    return sizes, total


@kernel
def _fill(tokens: Array, counts: Array, words: Array, tags: Array, taggers: Array, users: Array) -> Array:
    vocabularies = np.zeros(3, np.int64)
    starts = np.zeros(3, np.int64)
    n = 0
    for d in range(counts.shape[1]):
        for kind, ids in enumerate((words, tags, users)):
            limit = n + MAX_TOKENS
            for i in range(counts[kind, d]):
                at = starts[kind] + i
                repeats = TAG_REPEATS if kind == TAG and counts[WORD, d] and i < REPEATED_TAGGINGS else 1
                for _ in range(min(repeats, limit - n)):
                    tokens[n].key = make_key(kind, ids[at], taggers[at] if kind == TAG else 0)
                    vocabularies[kind] = max(vocabularies[kind], ids[at] + 1)
                    n += 1
            starts[kind] += counts[kind, d]
    return vocabularies
