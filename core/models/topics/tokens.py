"""What the model remembers of each token, and the priors of each kind.

A token keeps several topics, its *votes*: one from each of the sampler's late samples, or from the particles. All
counts are counts of votes. So they average over samples, yet stay whole numbers that can be taken back exactly.
"""

import numpy as np

from core.jit import kernel
from core.queries import MAX_TOPICS

WORD, TAG, USER = range(3)
KINDS = ("words", "tags", "users")

ALPHA = 0.1
PRIORS = (0.02, 0.01, 0.05)
"""β, γ and δ."""

VOTES = 6
TOPIC_BITS = (MAX_TOPICS - 1).bit_length()

TOKEN = np.dtype([("key", np.int64), ("votes", np.int64)])


@kernel
def make_key(kind: int, index: int, tagger: int) -> int:
    """Keys sort by word, tag or user first. Only tags have a tagger."""
    return index << 33 | tagger << 2 | kind


@kernel
def kind_of(key: int) -> int:
    return key & 3


@kernel
def index_of(key: int) -> int:
    return key >> 33


@kernel
def tagger_of(key: int) -> int:
    return key >> 2 & 0x7FFFFFFF


@kernel
def vote(votes: int, n: int) -> int:
    """The topic of the `n`th vote."""
    return votes >> n * TOPIC_BITS & MAX_TOPICS - 1
