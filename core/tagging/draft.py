"""What tags are wanted for."""

from functools import cached_property

import numpy as np

from core.jit import Array
from core.models.all import Models
from core.site.names import NONE
from core.text.words import Text

_NO_TAGS = np.zeros(0, np.int64)


class Draft:
    """A text, a stored item or both, with its author and the tags chosen so far.

    Candidates are tag numbers. A phrase of the text that is no tag yet is a negative number.
    """

    def __init__(
        self, models: Models, text: Text, user: int, item: int = NONE, chosen: Array = _NO_TAGS, quotable: bool = True
    ) -> None:
        self.models, self.site = models, models.site
        self.text, self.user, self.item, self.chosen = text, user, item, chosen
        self.quotable = quotable  # whether its phrases may be shown to the caller
        self.has_text = len(text.tokens) > 1
        self.keys, self.key_weights, self.words, self.weights, self._tokens = self.site.words.read(text)
        self.profile = self.words, self.weights.reshape(-1, 1)

    @cached_property
    def mixture(self) -> Array:
        """θ: the draft's share of each topic."""
        topics = self.models.topics
        if self.site.items.visible[self.item] and not self.has_text and not len(self.chosen):
            return topics.mixture(self.item)
        return topics.fold_in(self._tokens, self.chosen, self.user)
