"""Accuracy on held-out history: of the blends, of the papers' methods and of plain baselines."""

from typing import get_args

import numpy as np

from core.arrays.scores import top
from core.feed.context import UserContext
from core.feed.recommender import Filter, by_method
from core.jit import Array
from core.queries import ItemMethod, ItemQuery, TagMethod, Task
from core.ranking.fitting import QueryGroup
from core.ranking.ranker import Ranker
from core.tagging.draft import Draft
from core.tagging.tagger import by_topics
from core.training.replay import Case, hits

DEPTHS: dict[Task, int] = {"tags": 5, "bookmarks": 5, "items": 10}
_GAINS = 1 / np.log2(np.arange(2, 12))


def ndcg(right: Array, truths: int, depth: int) -> float:
    """Of a ranking, given which of its places are right and how many could have been."""
    right = right[:depth]
    return float(_GAINS[: len(right)] @ right / _GAINS[: min(truths, depth)].sum())


def blend_score(ranker: Ranker, group: QueryGroup, truths: int, depth: int) -> float:
    return ndcg(group.right[top(ranker.logits(group.features), depth)], truths, depth)


def other_scores(case: Case) -> dict[str, float]:
    """Of everything but the blend, which can be scored only once its ranker is fitted."""
    depth, subject = DEPTHS[case.query.task], case.subject
    rankings = _tag_rankings(subject, depth) if isinstance(subject, Draft) else _item_rankings(subject, depth)
    return {name: ndcg(hits(ranked, case.truth), len(case.truth), depth) for name, ranked in rankings.items()}


def _tag_rankings(draft: Draft, n: int) -> dict[str, Array]:
    site = draft.site
    rankings = {method: by_topics(draft, method, n)[0] for method in get_args(TagMethod) if method != "blend"}
    rankings["most used"] = top(site.tags.uses.astype(np.float32), n)
    rankings["user's most used"] = _most(site.counts.user_tags[draft.user], n)
    if not draft.has_text:
        rankings["item's most used"] = _most(site.counts.item_tags[draft.item], n)
    return rankings


def _item_rankings(reader: UserContext, n: int) -> dict[str, Array]:
    item_filter = Filter(reader, ItemQuery(""))
    rankings = {method: by_method(item_filter, method, n)[0] for method in get_args(ItemMethod) if method != "blend"}
    rankings["most popular"] = item_filter.keep(reader.models.popular)
    rankings["newest first"] = item_filter.top_up(np.zeros(0, np.int64), n)
    return rankings


def _most(tally: Array, n: int) -> Array:
    return tally["id"][top(tally["value"].copy(), n)]
