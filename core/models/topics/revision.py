"""What changed between two versions of an item."""

import numpy as np

from core.arrays.ragged import Rows
from core.jit import Array, kernel
from core.models.topics.counts import TAKE_BACK, Tables, tally
from core.models.topics.draw import advance
from core.models.topics.particles import UNCAST
from core.models.topics.tokens import TOKEN


@kernel
def revise(tables: Tables, tokens: Rows, item: int, wanted: Array) -> tuple[Array, int]:
    """Make the item's row, which must have the room, hold the `wanted` tokens: first those it had, then the new ones.

    The tokens that left are taken back from the counts. Returns them, and how many are new.
    """
    spans, pool = tokens
    start, size = spans[item].start, spans[item].size
    mask = 15
    while mask < 2 * len(wanted):
        mask = 2 * mask + 1
    keys, missing = np.full(mask + 1, -1, np.int64), np.zeros(mask + 1, np.int64)
    for token in wanted:
        slot = _find(keys, token.key)
        keys[slot] = token.key
        missing[slot] += 1

    gone = np.empty(size, TOKEN)
    kept = 0
    for i in range(size):
        token = pool[start + i]
        slot = _find(keys, token.key)
        if missing[slot]:
            missing[slot] -= 1
            if kept < i:
                pool[start + kept] = token
            kept += 1
        else:
            tally(tables, item, token.key, token.votes, TAKE_BACK)
            gone[i - kept] = token

    end = start + kept
    for token in wanted:
        slot = _find(keys, token.key)
        if missing[slot]:
            missing[slot] -= 1
            pool[end].key, pool[end].votes = token.key, UNCAST
            end += 1
    spans[item].size = len(wanted)
    return gone[: size - kept], len(wanted) - kept


@kernel
def _find(keys: Array, key: int) -> int:
    """The key's slot in an open-addressed table, or the empty slot that it would take."""
    slot = advance(key ^ key >> 31) >> 40 & len(keys) - 1
    while keys[slot] != key and keys[slot] >= 0:
        slot = slot + 1 & len(keys) - 1
    return slot
