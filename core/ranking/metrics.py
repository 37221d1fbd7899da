"""How good a ranking is."""

from collections.abc import Collection, Iterable
from itertools import islice
from math import log2
from typing import TypeVar

Id = TypeVar("Id")


def ndcg(ranked: Iterable[Id], relevant: Collection[Id], depth: int, answers: int | None = None) -> float:
    """nDCG@depth with binary relevance. `answers` is how many ids are relevant, if `relevant` holds only some."""
    gain = sum(1 / log2(place + 2) for place, id_ in enumerate(islice(ranked, depth)) if id_ in relevant)
    return gain / sum(1 / log2(place + 2) for place in range(min(depth, answers or len(relevant))))
