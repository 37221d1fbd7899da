"""Keeping one series, such as the issues of a newsletter, from filling a list."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.scores import top
from core.jit import Array, kernel
from core.site.copies import resemblance
from core.site.similarity import TAGGED_ALIKE
from core.site.site import Site
from core.text.tokens import HASH_SHIFT, NUMBER, PAUSE, STOP

_FULL_SCORES = 2  # so many of one series keep their scores
_DEMOTION, _MOST_DEMOTIONS = 0.2, 4  # each further one's is multiplied by this once more
_MOST_DEMOTED = 300
_UNRELATED_TEXT = 0.05  # a cosine
_SAME_TITLES = 0.7  # the Dice coefficient of two titles' words, numbers aside
_SAME_BOILERPLATE = 0.2  # the Jaccard index of two texts' runs of words


def diversified(site: Site, items: Array, scores: Array, n: int, text_cosines: Array, tag_cosines: Array) -> Array:
    """The scores, such that a series gives way to other items on the subject, but not to those that are off it.

    The cosines are the items' with the subject.
    """
    demoted, any_are = _demote_series(items, scores, n, site.items.title_tokens.rows, site.items.sketches)
    if not any_are:
        return scores
    unrelated = (text_cosines < _UNRELATED_TEXT) & (tag_cosines < TAGGED_ALIKE)
    return np.minimum(scores, demoted + demoted[unrelated].max(initial=0) * ~unrelated)


@kernel
def _demote_series(items: Array, scores: Array, n: int, titles: Rows, sketches: Array) -> tuple[Array, bool]:
    """The scores, lowered for the third and later items of each series, and whether any was.

    Only those that could reach the top `n` are looked at.
    """
    demoted, firsts, sizes = scores.copy(), np.empty(len(items), np.int64), np.zeros(len(items), np.int64)
    series, kept, any_was = 0, 0, False
    for i in top(scores, n + _MOST_DEMOTED):
        found = 0
        while found < series and not _in_one_series(firsts[found], items[i], titles, sketches):
            found += 1
        if found == series:
            firsts[series] = items[i]
            series += 1
        sizes[found] += 1
        for _ in range(min(sizes[found] - _FULL_SCORES, _MOST_DEMOTIONS)):
            demoted[i], any_was = demoted[i] * _DEMOTION, True
        kept += sizes[found] <= _FULL_SCORES
        if kept == n:
            break
    return demoted, any_was


@kernel
def _in_one_series(one: int, other: int, titles: Rows, sketches: Array) -> bool:
    jaccard, filled = resemblance(sketches[one], sketches[other])
    if jaccard >= _SAME_BOILERPLATE and filled > 32:
        return True
    words = shared = 0
    for first, second in (one, other), (other, one):
        for token in row(titles, first):
            if not token & (STOP | PAUSE | NUMBER):
                in_both = False
                for another in row(titles, second):
                    in_both |= another >> HASH_SHIFT == token >> HASH_SHIFT
                words, shared = words + 1, shared + in_both
    return words > 0 and shared >= _SAME_TITLES * words
