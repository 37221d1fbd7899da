"""What sites use for related posts today, each scoring every item, on Tagloom's own tokens."""

from collections.abc import Callable

import numpy as np

from core.engine import Engine
from core.jit import Array
from core.site.similarity import tag_cosines, tag_profile, text_cosines, text_profile
from core.site.site import Site

Scorer = Callable[[Site, Array, Array], Array]
"""From the items that are asked about and the candidates, a score for each candidate."""

_QUERY_TERMS, _K1, _B = 25, 1.2, 0.75  # Elasticsearch's defaults


def rank(scorer: Scorer, engine: Engine, asked: list[str], n: int) -> list[str]:
    """Of equal scores, the newest wins."""
    site = engine.models.site
    own = np.array([site.items.ids.number(item) for item in asked])
    others = site.catalogue[0]["id"][::-1].astype(np.int64)
    others = others[~np.isin(others, own)]
    return site.items.ids.strings.get_all(others[np.argsort(-scorer(site, own, others), kind="stable")[:n]])


def tf_idf(site: Site, own: Array, others: Array) -> Array:
    return text_cosines(site, text_profile(site, own), others).ravel()


def tf_idf_and_tags(site: Site, own: Array, others: Array) -> Array:
    return tf_idf(site, own, others) + tag_cosines(site, tag_profile(site, own), others).ravel()


def shared_tags(site: Site, own: Array, others: Array) -> Array:
    """As Hugo's related content does."""
    tags = site.counts.item_tags.gather(own)[1]["id"]
    return np.bincount(site.counts.taggings.gather(tags)[1]["id"], minlength=site.items.size)[others]


def more_like_this(site: Site, own: Array, others: Array) -> Array:
    """BM25 for the text's weightiest terms."""
    words, weights = text_profile(site, own)
    terms = words[np.argsort(-weights.ravel())[:_QUERY_TERMS]]
    sizes, bags = site.words.bags.gather(others)
    owners, counts = np.repeat(np.arange(len(others)), sizes), np.exp(bags["value"] - 1)
    lengths, hit = np.bincount(owners, counts, len(others)), np.isin(bags["id"], terms)
    frequencies = site.words.postings.sizes(bags["id"][hit])
    idfs = np.log1p((site.words.texts - frequencies + 0.5) / (frequencies + 0.5))
    saturation = counts[hit] + _K1 * (1 - _B + _B * lengths[owners[hit]] / lengths.mean())
    return np.bincount(owners[hit], idfs * counts[hit] / saturation, len(others))
