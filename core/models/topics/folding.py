"""The topic mixture of a new text, with the model held fixed."""

import numpy as np

from core.jit import Array, kernel
from core.models.topics.counts import PRIOR_VOTES, Tables, prior_mass
from core.models.topics.documents import TAG_REPEATS
from core.models.topics.tokens import ALPHA, TAG

PASSES = 2
"""More would settle on fewer topics, and suggest worse tags."""


@kernel
def fold_in(tables: Tables, words: Array, tags: Array, user: int) -> Array:
    """θ, by CVB0 (Asuncion et al. 2009): the sampler's formula, with each token holding its topic's distribution."""
    topics, width = tables.topics, tables.totals.shape[1]
    users = np.full(1, user, np.int32)
    phi = np.empty((len(words) + len(tags) + 1, width), np.float32)
    repeats = np.empty(len(phi), np.float32)
    scale = np.zeros(width, np.float32)
    n = 0
    for m, ids in enumerate((words, tags, users)):
        n_vk, eta, mass = tables.kinds[m], np.float32(PRIOR_VOTES[m]), prior_mass(m, tables.sizes[m])
        for k in range(topics):
            scale[k] = np.float32(1) / np.float32(tables.totals[m, k] + mass)
        for v in ids:
            if 0 <= v < len(n_vk):
                seen = np.float32(0)
                for k in range(width):
                    seen += np.float32(n_vk[v, k])
                    phi[n, k] = (np.float32(n_vk[v, k]) + eta) * scale[k]
                repeats[n] = TAG_REPEATS if m == TAG and len(words) else 1
                n += int(seen > 0)

    gamma = np.zeros((n, width), np.float32)
    n_k = np.full(width, ALPHA, np.float32)
    for _ in range(PASSES):
        for i in range(n):
            total = np.float32(0)
            for k in range(width):
                total += (n_k[k] - gamma[i, k]) * phi[i, k]
            share, copies = np.float32(1) / total, repeats[i]
            for k in range(width):
                old = gamma[i, k]
                gamma[i, k] = (n_k[k] - old) * phi[i, k] * share
                n_k[k] += (gamma[i, k] - old) * copies

    theta = np.empty(topics, np.float32)
    total = np.float32(0)
    for k in range(topics):
        total += n_k[k]
    for k in range(topics):
        theta[k] = n_k[k] / total
    return theta
