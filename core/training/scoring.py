"""Accuracy on held-out history: of the rankers, of the papers' methods and of plain baselines."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from core.arrays.scores import top, top_positive
from core.feed.context import UserContext
from core.feed.recommend import by_method
from core.jit import Array
from core.queries import ItemMethod, TagMethod
from core.ranking.fitting import QueryGroup
from core.ranking.metrics import ndcg
from core.ranking.ranker import Ranker
from core.related.context import ItemContext
from core.site.similarity import search_tags
from core.tagging.context import Draft
from core.tagging.suggest import by_topics
from core.training.replay import DEPTHS, Case


def ranker_score(ranker: Ranker, group: QueryGroup, depth: int) -> float:
    ranked = top(ranker.score(group.features), depth).tolist()
    return ndcg(ranked, np.flatnonzero(group.relevant).tolist(), depth, group.answers)


def plain_measures(ranker: Ranker, groups: Sequence[QueryGroup], depth: int) -> dict[str, float | None]:
    """What can be said in a sentence.

    `recall` is the share of all answers that were in the top `depth`, and `hit_rate` that of the lists that held one.
    `confident` counts the candidates that scored above a half, and `precision` is the share of those that were right.
    """
    hits, confident = [], []
    for group in groups:
        logits = ranker.score(group.features)
        hits.append(int(group.relevant[top(logits, depth)].sum()))
        confident += group.relevant[logits > 0].tolist()
    return {
        "depth": depth,
        "recall": round(sum(hits) / max(1, sum(group.answers for group in groups)), 4),
        "hit_rate": round(sum(map(bool, hits)) / len(hits), 4),
        "confident": len(confident),
        "precision": round(sum(confident) / len(confident), 4) if confident else None,
    }


def other_scores(case: Case) -> dict[str, float]:
    """Of everything but the blend, which can be scored only once its ranker is fitted."""
    depth, answers = DEPTHS[case.query.task], case.answers.tolist()
    match case.context:
        case Draft() as draft:
            rankings = _tag_rankings(draft, depth)
        case UserContext() as user:
            rankings = _item_rankings(user, depth)
        case ItemContext() as item:
            rankings = _related_rankings(item, depth)
    return {name: ndcg(ranked.tolist(), answers, depth) for name, ranked in rankings.items()}


def _tag_rankings(draft: Draft, n: int) -> dict[str, Array]:
    site = draft.site

    def most_given(tally: Array) -> Array:
        return tally["id"][top_positive(tally["value"] * site.tags.offered[tally["id"]], n)]

    rankings = {method: by_topics(draft, method, n)[0] for method in get_args(TagMethod) if method != "blend"}
    rankings["most used"] = top_positive(site.tags.uses * site.tags.offered, n)
    rankings["user's most used"] = most_given(site.counts.user_tags[draft.user])
    if not draft.has_text:
        rankings["item's most used"] = most_given(site.counts.item_tags[draft.item])
    return rankings


def _item_rankings(context: UserContext, n: int) -> dict[str, Array]:
    rankings = {method: by_method(context, method, n)[0] for method in get_args(ItemMethod) if method != "blend"}
    rankings["most popular"] = context.filter.keep(context.models.popular)[:n]
    rankings["newest first"] = context.filter.newest(n)
    return rankings


def _related_rankings(context: ItemContext, n: int) -> dict[str, Array]:
    by_tags = search_tags(context.site, context.content.tags, context.filter.allowed, n, 3000)
    return {
        "similar words": context.filter.keep(context.nearest[0]),
        "shared tags": context.filter.fill(by_tags, n),
        "newest first": context.filter.newest(n),
    }
