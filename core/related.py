"""What is like what, who cares about what, and what the topics are."""

import numpy as np

from core.arrays.scores import SparseScores, distinct, scores_of, sum_by_id, top, top_k, top_positive
from core.feed.context import UserContext
from core.feed.recommender import describe
from core.feed.signals.user_knn import nearest_users
from core.jit import Array
from core.models.all import Models
from core.models.markov.chain import complete
from core.queries import Recommendation, ScoredTag, ScoredUser, Topic
from core.site.interactions import FAINT
from core.site.names import NONE
from core.site.similarity import search, tag_cosines, tag_profile, text_cosines, text_profile
from core.site.site import Site
from core.text.words import CAPITAL, HASH_SHIFT

_SAMPLE = 200  # of an item's audience, a tag's taggings or a user's history
_SHOWN = 10  # of a topic's words, tags and users
_GROUNDS = ("worded alike", "tagged alike", "has users in common")


def similar_items(models: Models, item: int, n: int) -> list[Recommendation]:
    """By the mean of three cosines: of words, of tags and of audiences."""
    site, one = models.site, np.array([item])
    words, tags, shared = text_profile(site, one), tag_profile(site, one), _shared_audience(site, item)
    visible, most = site.items.visible, 2 * n + 40
    candidate_ids = (
        search(words, site.words.postings.rows, visible, most, 6000),
        search(tags, site.counts.taggings.rows, visible, most, 3000),
        top_k(shared, most, visible, 0),
    )
    items = distinct(np.concatenate([one, *(ids for ids, _ in candidate_ids)]))[1:]
    cosines = np.hstack((text_cosines(site, words, items), tag_cosines(site, tags, items), scores_of(shared, items)))
    scores = cosines @ np.array([0.5, 0.25, 0.25], np.float32)  # alike texts have far lower cosines than alike tags
    best = top(scores, n)
    reasons = [
        [why for why, cosine in zip(_GROUNDS, row, strict=True) if cosine >= 0.1] for row in cosines[best].tolist()
    ]
    return describe(site, items[best], scores[best], reasons)


def similar_users(models: Models, user: int, n: int) -> list[ScoredUser]:
    """By the items that they share, and by the cosine of the tags on their latest items."""
    site = models.site

    def user_vector(one: int) -> SparseScores:
        latest = site.counts.history[one][-30:]
        return tag_profile(site, latest["id"][latest["value"] > FAINT].astype(np.int64))

    by_items, alike, _ = nearest_users(UserContext(models, user), n + 20)
    own = tags, weights = user_vector(user)
    leading = top_k(own, 5, site.tags.offered, 0)[0].tolist()
    by_tags = [site.interactions.user[site.counts.taggings[tag]["order"][-n // 2 - 2 :]] for tag in leading]
    users = distinct(np.concatenate(([NONE, user], by_items, *by_tags)))[2:]
    cosines = np.array([np.vdot(scores_of(user_vector(other), tags), weights) for other in users.tolist()], np.float32)
    scores = (np.minimum(scores_of((by_items, alike.reshape(-1, 1)), users).ravel(), 1) + cosines) / 2
    best = top_positive(scores, n)
    return _users(site, users[best], scores[best])


def similar_tags(site: Site, tag: int, n: int) -> list[ScoredTag]:
    """By the cosine of their counts over items."""
    counts, wanted = site.counts, (np.array([tag]), np.ones((1, 1), np.float32))
    tags, cosines = complete(wanted, counts.taggings.rows, counts.item_tags.rows, site.tags.square, 1, 10 * _SAMPLE)
    cosines[tags == tag] = 0
    tags, cosines = top_k((tags, cosines), n, site.tags.offered, 0)
    return list(map(ScoredTag, site.tags.spell(tags), np.minimum(cosines.ravel(), 1).tolist()))


def audience(models: Models, item: int, n: int) -> list[ScoredUser]:
    """By P(u|d), leaving out the item's author."""
    site = models.site
    scores = models.topics.audience(models.topics.mixture(item))[: site.users.size]
    scores[site.counts.history.sizes(np.arange(len(scores))) == 0] = 0
    author = site.interactions.user[site.interactions.events.interaction[site.items.own_event[item]]]
    scores[author : author + 1] = 0
    best = top_positive(scores, n)
    return _users(site, best, scores[best])


def topics(models: Models, n: int, offset: int) -> list[Topic]:
    """The largest first, with only what some visible item has."""
    site, model, found = models.site, models.topics, []
    shares = model.shares()
    for topic in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)][offset : offset + n].tolist():
        words, tags, users = (
            model.top(kind, topic, 3 * _SHOWN).astype(np.int64) for kind in ("words", "tags", "users")
        )
        words = words[site.words.postings.sizes(words) > 0][:_SHOWN]
        tags = tags[site.tags.offered[tags]][:_SHOWN]
        users = users[site.counts.history.sizes(users) > 0][:_SHOWN]
        written = [_as_written(site, word) for word in words.tolist()]
        names = site.users.ids.strings.get_all(users)
        found.append(Topic(topic, shares.item(topic), written, site.tags.spell(tags), names))
    return found


def _as_written(site: Site, word: int) -> str:
    """Words are kept as hashes, so a visible item lends its spelling, without a capital if it can."""
    postings = site.words.postings[word][-_SAMPLE:]
    text = site.items.text(postings["id"].item(postings["value"].argmax()))
    places = np.flatnonzero(text.tokens >> HASH_SHIFT == site.words.index.keys[word])
    place = places.item((text.tokens[places] & CAPITAL).argmin())
    return text.quote(place, place + 1)


def _shared_audience(site: Site, item: int) -> SparseScores:
    """The cosine of the item's audience with others', shrunk where it rests on few users."""
    counts = site.counts
    fans = counts.audience[item]
    sample = fans[-_SAMPLE:]
    theirs = [counts.history[user][-_SAMPLE:] for user in sample["id"][sample["value"] > FAINT].tolist()]
    postings = np.concatenate([fans[:0], *theirs])
    items, shared = sum_by_id(postings["id"].astype(np.int64), postings["value"].reshape(-1, 1).copy())
    shared *= len(fans) / max(1, len(sample)) / (np.sqrt(counts.audience.sizes(items) * len(fans)) + 5)[:, None]
    return items, np.minimum(shared, 1)


def _users(site: Site, users: Array, scores: Array) -> list[ScoredUser]:
    return list(map(ScoredUser, site.users.ids.strings.get_all(users), scores.tolist()))
