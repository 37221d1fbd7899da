"""Users who are alike, and the users who will care about an item."""

import numpy as np

from core.arrays.scores import SparseScores, distinct, scores_of, top_ids, top_positive
from core.feed.context import UserContext
from core.feed.signals.user_knn import nearest_users
from core.jit import Array
from core.models.all import Models
from core.queries import ScoredUser
from core.site.interactions import FAINT
from core.site.names import NONE
from core.site.similarity import tag_profile
from core.site.site import Site


def similar_users(models: Models, user: int, n: int) -> list[ScoredUser]:
    """By the items that they share, and by the cosine of the tags on their latest items."""
    site = models.site

    def latest_tags(one: int) -> SparseScores:
        latest = site.counts.history[one][-30:]
        return tag_profile(site, latest["id"][latest["value"] > FAINT].astype(np.int64))

    by_items, alike, _ = nearest_users(UserContext(models, user), n + 20)
    own = tags, weights = latest_tags(user)
    leading = top_ids(own, 5, site.tags.offered, 0).tolist()
    by_tags = [site.interactions.user[site.counts.taggings[tag]["order"][-n // 2 - 2 :]] for tag in leading]
    users = distinct(np.concatenate(([NONE, user], by_items, *by_tags)))[2:]
    cosines = np.array([np.vdot(scores_of(latest_tags(other), tags), weights) for other in users.tolist()], np.float32)
    scores = (np.minimum(scores_of((by_items, alike.reshape(-1, 1)), users).ravel(), 1) + cosines) / 2
    best = top_positive(scores, n)
    return _users(site, users[best], scores[best])


def audience(models: Models, item: int, n: int) -> list[ScoredUser]:
    """By P(u|d), leaving out the item's author."""
    site = models.site
    scores = models.topics.audience(models.topics.mixture(item))[: site.users.size]
    scores[site.counts.history.sizes(np.arange(len(scores))) == 0] = 0
    author = site.items.author[item]
    scores[author : author + 1] = 0
    best = top_positive(scores, n)
    return _users(site, best, scores[best])


def _users(site: Site, users: Array, scores: Array) -> list[ScoredUser]:
    return list(map(ScoredUser, site.users.ids.strings.get_all(users), scores.tolist()))
