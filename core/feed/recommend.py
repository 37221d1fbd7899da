"""Recommending items."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.models.markov.model import MarkovChain
from core.queries import ItemMethod, ItemQuery
from core.ranking.pipeline import Pipeline, Ranking

_FITS = {"mcts": "fits the tags that you turn to", "tsm": "fits your topics"}


def recommend(pipeline: Pipeline[UserContext], context: UserContext, query: ItemQuery) -> Ranking:
    if query.method == "blend":
        return pipeline.rank(context, query.n, query.min_score, query.explain)
    items, scores = by_method(context, query.method, query.n)
    kept = scores >= query.min_score
    why = [_FITS[query.method] if score else "among the newest that are left" for score in scores[kept].tolist()]
    return Ranking(items[kept], scores[kept].tolist(), [(reason,) * query.explain for reason in why])


def by_method(context: UserContext, method: ItemMethod, n: int) -> tuple[Array, Array]:
    """The best items by one of the papers' methods and their scores, filled up with the newest, which score 0."""
    if method == "mcts":
        ranked, scores = MarkovChain(context.site, context.history).rank(n, context.filter.allowed)
    else:
        ranked, scores = context.models.topics.best_items(context.user, context.viewed, context.filter.allowed, n)
    items = context.filter.fill(ranked, n)
    return items, np.concatenate((scores, np.zeros(len(items) - len(ranked))))
