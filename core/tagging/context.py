"""What tags are wanted for."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, distinct, id_table, position, top_ids
from core.jit import Array, kernel
from core.models.all import Models
from core.ranking.signal import Context
from core.site.memo import Memo
from core.site.names import NONE
from core.site.tag_names import Mentions, NameIndex
from core.site.words import topic_tokens
from core.text.words import Text

_COMPLETIONS = 200
_STYLE_SAMPLE = 100


class Draft(Context):
    """A text, a stored item or both, with its author and the tags chosen so far.

    Candidates are tag numbers. A phrase of the text that is no tag yet is a negative number.
    """

    def __init__(
        self, models: Models, text: Text, user: int, item: int = NONE, chosen: Array = NO_IDS, quotable: bool = True
    ) -> None:
        self.models, self.site = models, models.site
        self.text, self.user, self.item, self.chosen = text, user, item, chosen
        self.quotable = quotable  # whether its phrases may be shown to the caller
        self.has_text = len(text.tokens) > 1
        self.stored = item if self.has_text and self.site.items.visible.item(item) else NONE
        """A post that is in the site's counts, and is not to be evidence about itself."""
        self.at: float = self.site.items.born.item(self.stored) if self.stored else np.inf
        """The time from which other posts are recent or not: an old post is tagged as in its own day."""
        self.keys, self.key_weights, self.words, self.weights, self._bag = self.site.words.read(text, self.stored)
        self.profile = self.words, self.weights.reshape(-1, 1)

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        candidates = self.keep(np.concatenate(list(retrieved)))
        return candidates if len(candidates) >= n else self.with_completions(candidates, "")

    @cached_property
    def mixture(self) -> Array:
        """θ: the draft's share of each topic."""
        topics = self.models.topics
        if self.site.items.visible[self.item] and not self.has_text and not len(self.chosen):
            return topics.mixture(self.item)
        return topics.fold_in(topic_tokens(np.array([len(self._bag)]), self._bag)[1], self.chosen, self.user)

    @cached_property
    def names(self) -> NameIndex:
        return self.site.tag_names(self.text.language)

    @cached_property
    def mentions(self) -> Mentions:
        return self.names.find(self.text)

    @cached_property
    def hyphenates(self) -> bool:
        """Whether the site writes `venture-capital` for `venture capital`, to judge by its newest tags."""
        tags = self.site.tags
        names = tags.folded.strings.get_all(np.flatnonzero(tags.offered)[-_STYLE_SAMPLE:])
        return sum("-" in name for name in names) > 1 + 4 * sum(" " in name for name in names)

    def memo(self, name: str, columns: int) -> Array:
        """(tags, columns) float32, for values that are the same for all drafts. A stored post gets a blank one."""
        memo = Memo() if self.stored else self.site.tag_memo
        return memo.table((name, id(self.names)), self.site.tags.size, columns)

    def keep(self, candidates: Array) -> Array:
        """The phrases, and the tags that are offered and not yet chosen: each once."""
        return _allowed(candidates, self.site.tags.offered, self.chosen)

    def with_completions(self, candidates: Array, prefix: str) -> Array:
        """The candidates, and the most used tags that start with `prefix`."""
        more = self.site.tags.starting_with(prefix)[: _COMPLETIONS + len(self.chosen)]
        return self.keep(np.concatenate((candidates, more)))

    def best_tags(self, scores: SparseScores | None, n: int, column: int = 0) -> Array:
        """The `n` offered tags that score highest in one column."""
        return NO_IDS if scores is None else top_ids(scores, n, self.site.tags.offered, column)


@kernel
def _allowed(candidates: Array, offered: Array, chosen: Array) -> Array:
    table, kept, size = id_table(chosen), distinct(candidates), 0
    for tag in kept:
        kept[size] = tag
        size += tag < 0 or (offered[tag] and position(table, tag) < 0)
    return kept[:size]
