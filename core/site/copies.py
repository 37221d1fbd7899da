"""Telling when two items are the same piece of writing: near copies by MinHash, and translations by their names."""

import re

import numpy as np

from core.arrays.simd import prefetch
from core.changes import Post, key
from core.jit import Array, kernel, leaf
from core.text.links import address
from core.text.tokens import HASH_SHIFT, PAUSE

BINS = 64
WORK_KEYS = 4
_NEAR_COPY, _NEAR_COPY_IF_SHORT = 0.7, 0.9  # a sentence or two is a copy only if next to nothing differs


@kernel
def sketch(tokens: Array) -> Array:
    """A one-permutation MinHash of a text's runs of three words: (BINS,) uint8, with 0 for an empty bin."""
    lowest = np.full(BINS, np.uint64(2**64 - 1))
    first = second = np.uint64(0)
    for token in tokens:
        if not token & PAUSE:
            third = np.uint64(token >> HASH_SHIFT)
            mixed = ((first * np.uint64(0x9E3779B97F4A7C15) + second) * np.uint64(0xBF58476D1CE4E5B9)) + third
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x94D049BB133111EB)
            bin_ = mixed >> np.uint64(58)
            lowest[bin_] = min(lowest[bin_], mixed << np.uint64(6))
            first, second = second, third
    bins = np.zeros(BINS, np.uint8)
    for i in range(BINS):
        if lowest[i] != np.uint64(2**64 - 1):
            bins[i] = (lowest[i] >> np.uint64(24)) % np.uint64(255) + np.uint64(1)
    return bins


@leaf
def resemblance(one: Array, other: Array) -> tuple[float, int]:
    """From two sketches: an estimate of the Jaccard index of the texts' runs, and how many bins it rests on."""
    same = filled = np.uint8(0)  # so narrow that 32 bins are counted at once
    for i in range(len(one)):
        filled = np.uint8(filled + ((one[i] | other[i]) != 0))
        same = np.uint8(same + ((one[i] == other[i]) & (one[i] != 0)))
    return same / max(1, int(filled)), int(filled)


@kernel
def are_copies(item: int, others: Array, sketches: Array, works: Array) -> Array:
    """For each of `others`, whether it is a near copy or a translation of `item`. The last two are `Items`' columns."""
    found = np.zeros(len(others), np.bool_)
    for other in others:
        prefetch(sketches, other), prefetch(works, other)
    for i, other in enumerate(others):
        jaccard, filled = resemblance(sketches[item], sketches[other])
        found[i] = jaccard >= (_NEAR_COPY if 2 * filled >= BINS else _NEAR_COPY_IF_SHORT)
        for n in range(1, WORK_KEYS):
            found[i] |= 0 != works[item, 0] != works[other, 0] != 0 and works[item, n] == works[other, n] != 0
    return found


def work_keys(post: Post, language: str | None) -> list[int]:
    """The key of a post's language, and then three that its translations may share; 0 for one that it lacks.

    They stand for its id and its URL, both without their language codes, and for its author and date together.
    """
    where = address(post.url) if post.url else None
    names = [post.id, "".join(where or "")]
    if language:
        code = rf"(?:^|[/._=-]){re.escape(language)}(?:[-_](?:[a-z]{{2}}|hans|hant))?(?=$|[/.&])"
        names = [re.sub(code, "", name, flags=re.I) for name in names]
    names = [name.strip("/.").removesuffix("/index") for name in names]
    names.append(f"{post.author}\0{post.at}" if post.language and post.author else "")
    return [key(name) if name else 0 for name in (language, *names)]
