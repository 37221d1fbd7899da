"""Tags that are used alike."""

import numpy as np

from core.arrays.scores import top_k
from core.models.markov.chain import complete
from core.queries import ScoredTag
from core.site.site import Site

_TAGGINGS = 2000  # the newest stand for all


def similar_tags(site: Site, tag: int, n: int) -> list[ScoredTag]:
    """By the cosine of their counts over items."""
    counts, wanted = site.counts, (np.array([tag]), np.ones((1, 1), np.float32))
    tags, cosines = complete(wanted, counts.taggings.rows, counts.item_tags.rows, site.tags.square, 1, _TAGGINGS)
    cosines[tags == tag] = 0
    tags, cosines = top_k((tags, cosines), n, site.tags.offered)
    return list(map(ScoredTag, site.tags.spell(tags), np.minimum(cosines.ravel(), 1).tolist()))
