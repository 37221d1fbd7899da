"""μ_u: the least P(u|d) at which `fusion-cut` listens to a user."""

import numpy as np

from core.arrays.ragged import Rows
from core.jit import Array, threaded
from core.models.topics.counts import ALPHA_VOTES, PRIOR_VOTES, Tables, prior_mass
from core.models.topics.tokens import USER, index_of, kind_of

PERCENTILE = 0.05
MIN_DOCUMENTS = 3


def fit_thresholds(tables: Tables, tokens: Rows) -> tuple[Array, float]:
    """Each user's μ_u, and the pooled one, which users with too few documents get."""
    moments = _moments(tables, tokens)
    if not moments.any():
        return np.zeros(0, np.float32), 0.0
    pooled = float(_lower_end(moments.sum(axis=0, keepdims=True))[0])
    thresholds = np.full(len(moments), pooled, np.float32)
    enough = moments[:, 0] >= MIN_DOCUMENTS
    thresholds[enough] = _lower_end(moments[enough])
    return thresholds, pooled


def _lower_end(moments: Array) -> Array:
    """The 5th percentile of the Beta distribution with each row's mean and variance."""
    from scipy.special import betaincinv

    mean = np.minimum(moments[:, 1] / moments[:, 0], 1 - 1e-6)  # a site's only user has P(u|d) = 1
    widest = mean * (1 - mean)
    variance = np.clip(moments[:, 2] / moments[:, 0] - mean**2, 1e-6 * widest * mean, 0.999 * widest)
    size = widest / variance - 1
    return betaincinv(mean * size, (1 - mean) * size, PERCENTILE)


@threaded
def _moments(tables: Tables, tokens: Rows) -> Array:
    """For each user: their documents' number, and the sums of P(u|d) and of its square over them."""
    spans, pool = tokens
    n_uk, n_dk = tables.kinds[USER], tables.items
    mass = prior_mass(USER, tables.sizes[USER])
    moments = np.zeros((tables.sizes[USER], 3))
    for d in range(len(spans)):
        for i in range(spans[d].start, spans[d].start + spans[d].size):
            if kind_of(pool[i].key) == USER:
                u, p, n_d = index_of(pool[i].key), 0.0, 0.0
                for k in range(tables.topics):
                    psi = (n_uk[u, k] + PRIOR_VOTES[USER]) / (tables.totals[USER, k] + mass)
                    p += psi * (n_dk[d, k] + ALPHA_VOTES)
                    n_d += n_dk[d, k] + ALPHA_VOTES
                moments[u, 0] += 1
                moments[u, 1] += p / n_d
                moments[u, 2] += (p / n_d) ** 2
    return moments
