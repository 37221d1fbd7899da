"""Following the links that a site's posts make to each other."""

import numpy as np

from core.arrays.ragged import row
from core.arrays.scores import distinct
from core.arrays.timelines import around, newest
from core.jit import Array, kernel
from core.site.inverted import Inverted, postings_of

Graph = tuple[Inverted, Inverted, int]
"""The items' addresses and their links, and the number of posts from which a link counts as boilerplate."""

_ROUND_UP = 6  # links to other posts
_NAMESAKES = 3  # items with one address
_SOURCES = 40  # of one link


@kernel
def targets(graph: Graph, keys: Array) -> Array:
    """The visible items that links with those keys lead to."""
    addresses, links, boilerplate = graph
    found, size = np.empty(len(keys) * _NAMESAKES, np.int64), 0
    for key in keys:
        items = newest(postings_of(addresses, key), _NAMESAKES)
        if len(items) and len(postings_of(links, key)) < boilerplate:
            for posting in items:
                found[size] = posting.id
                size += 1
    return distinct(found[:size]) if size > 1 else found[:size]


@kernel
def targets_of(graph: Graph, item: int) -> Array:
    return targets(graph, row(graph[1][0], item))


@kernel
def sources_of(graph: Graph, item: int, near: float) -> Array:
    """The other visible items that link to it. Of many, those published nearest to the time `near`."""
    addresses, links, boilerplate = graph
    found, size = np.empty(len(row(addresses[0], item)) * _SOURCES, np.int64), 0
    for key in row(addresses[0], item):
        postings = postings_of(links, key)
        if len(postings) < boilerplate:
            for posting in around(postings, near, _SOURCES):
                if posting.id != item:
                    found[size] = posting.id
                    size += 1
    return found[:size]


def linking_sources(graph: Graph, item: int) -> Array:
    """The newest items that link to it, other than round-ups, whose links say little of what is related."""
    sources = dict.fromkeys(sources_of(graph, item, np.inf).tolist())
    return np.array([source for source in sources if len(targets_of(graph, source)) < _ROUND_UP], np.int64)
