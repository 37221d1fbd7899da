"""A token is one int64: the hash of a word's stem, the stem's length, and flags.

The hash is polynomial, so a phrase's key follows from its tokens and ignores where they were cut: `start-up`,
`Startups` and `start up` have one key, as do two segmentations of a Chinese name.
"""

import numpy as np

from core.jit import Array, kernel

LENGTH = 63  # the bits that hold the stem's length, which is cut to fit
PAUSE = 1 << 6  # punctuation: no phrase crosses it
STOP = 1 << 7  # a stop word
CAPITAL = 1 << 8  # written with a capital
NUMBER = 1 << 9
FRAGMENT = 1 << 10  # it tells what a text is about, but cannot be shown as a word: a verb's stem, a pair of letters
HAN = 1 << 11
JOINED = 1 << 12  # a character that continues the word before it
GLUED = 1 << 13  # a word that a hyphen or a dot ties to the one before it
FILLER = 1 << 14  # common in titles, but no subject: Introducing, update
VERBAL = 1 << 15  # an English word that ends as verbs and adverbs do, or a stop word that a verb follows
HASH_SHIFT = 16

_BASE = 0x5DEECE66D1F35
_HASHES = (1 << 63 - HASH_SHIFT) - 1
_POWERS = np.array([pow(_BASE, length, _HASHES + 1) for length in range(LENGTH + 1)])


def token(stem: str, flags: int) -> int:
    code = 0
    for letter in stem[:LENGTH]:
        code = (code * _BASE + ord(letter)) & _HASHES
    return code << HASH_SHIFT | flags | min(len(stem), LENGTH)


@kernel
def extend(key: int, token: int) -> int:
    """The key of a phrase with one more token. The empty phrase has the key 0, and a pause adds nothing."""
    return (key * _POWERS[token & LENGTH] + (token >> HASH_SHIFT)) & _HASHES


@kernel
def phrase_keys(sizes: Array, tokens: Array) -> Array:
    """The key of each phrase, given their sizes and their tokens end to end."""
    keys, read = np.zeros(len(sizes), np.int64), 0
    for i, size in enumerate(sizes):
        for one in tokens[read : read + size]:
            keys[i] = extend(keys[i], one)
        read += size
    return keys


@kernel
def join(units: Array, sizes: Array) -> tuple[Array, Array]:
    """Merge `JOINED` units into their words.

    `sizes` (runs,) counts the units in each run. Returns the tokens, and the index at which each run ends.
    """
    tokens, ends = np.empty(len(units), np.int64), np.empty(len(sizes), np.int64)
    read = n = 0
    for run, size in enumerate(sizes):
        for unit in units[read : read + size]:
            if unit & JOINED:
                word = tokens[n - 1]
                flags = word & (1 << HASH_SHIFT) - 1 & ~LENGTH
                length = min(LENGTH, (word & LENGTH) + (unit & LENGTH))
                tokens[n - 1] = extend(word >> HASH_SHIFT, unit) << HASH_SHIFT | flags | length
            else:
                tokens[n] = unit
                n += 1
        read, ends[run] = read + size, n
    return tokens[:n], ends
