"""Choosing which part of a site's history to hide from the models, and in what order to give it back.

Posts are held out by date. Reactions are too, on a site where they go to what is new, since there the moment decides
everything. On a site whose items do not age, each user's latest are held out, so that every user teaches something.
"""

import math
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from core.arrays.scores import NO_IDS
from core.jit import Array
from core.queries import Task
from core.site.interactions import LIKE, TAG, VIEW
from core.site.items import POSTED
from core.site.link_graph import linking_sources, targets_of
from core.site.site import Site

_MOST_POSTS = 2400
_MOST_REACTIONS = 6000
_MOST_READERS = 3000
_MOST_TAGGINGS = 2500
_MOST_LINKED_POSTS, _MOST_POSTS_READ, _MOST_STEPS = 500, 50_000, 300
_LONGEST_PAUSE = 30 * 60  # seconds, within a visit
_POST_STAGES = 3
_TEST_SHARE, _LARGEST_TEST_SET = 0.25, 300


class HeldOutQuery(NamedTuple):
    """A query with a known answer.

    For tags, that is the tags of one interaction, and for items the items of some interactions of one user. For related
    items it is what a post links to, given its author's interaction; or the second item of a reader's two.
    """

    task: Task
    interactions: Array
    is_test: bool = False  # the ranker that is scored on it has not been fitted to it
    hindsight: bool = False  # a post is asked about as an old one, so the posts that link to it are answers too


class Round(NamedTuple):
    """Queries, and then what is given back: posts, by their authors' interactions, and reactions."""

    queries: list[HeldOutQuery]
    posts: Array = NO_IDS
    reactions: Array = NO_IDS


Stage = list[Round]
"""The models are fitted anew before each stage."""


def plan(site: Site) -> list[Stage]:
    interactions, random = site.interactions, np.random.default_rng(0)
    posted = site.catalogue[0]["id"]
    posted = posted[site.items.state[posted] == POSTED]
    held = posted[len(posted) - min(len(posted) * 3 // 5, _MOST_POSTS) :]
    posts = interactions.events.interaction[site.items.own_event[held]].astype(np.int64)
    share = len(held) / len(posted) if len(posted) else 1
    reactions = np.flatnonzero(np.isin(interactions.kind, (VIEW, LIKE, TAG)))
    reactions = reactions[np.argsort(interactions.at[reactions], kind="stable")]
    if ages_quickly(site, reactions):
        latest = reactions[-min(len(reactions) // 2, _MOST_REACTIONS) :]
        latest = latest[interactions.at[latest] >= interactions.at[posts[0]]] if len(posts) == _MOST_POSTS else latest
        stages = _in_stages(list(_by_date(site, posts, latest)), share)
    else:
        stages = _in_stages(list(_by_date(site, posts, NO_IDS)), share) + _by_user(site, reactions, random)
    stages.append([Round(_readers_steps(site, reactions, random) + _linked_posts(site, posted))])
    return _split([stage for stage in stages if stage], random)


def ages_quickly(site: Site, reactions: Array) -> bool:
    """Whether a third of the latest reactions went to items that were then among the newest few."""
    latest = reactions[-2000:]
    items = site.interactions.item[latest]
    first = [site.counts.audience[item]["order"][0] for item in items.tolist()]
    later = (latest != first) | (site.items.state[items] == POSTED)  # not the tagging that published it
    return bool(3 * np.count_nonzero(_was_new(site, latest) & later) > np.count_nonzero(later) > 1)


def _was_new(site: Site, reactions: Array) -> Array:
    """For each reaction, whether its item was then among the newest 2%."""
    births, born = site.catalogue[0]["at"], site.items.born[site.interactions.item[reactions]]
    ages = np.searchsorted(births, site.interactions.at[reactions], "right") - np.searchsorted(births, born)
    return (ages > 0) & (ages <= max(3, len(births) // 50))


def _by_date(site: Site, posts: Array, reactions: Array) -> Iterator[Round]:
    """A few posts, or a few reactions, to a round. Reactions of one moment cannot know of each other."""
    interactions = np.concatenate((posts, reactions))
    order = np.argsort(site.interactions.at[interactions], kind="stable")
    interactions, is_post = interactions[order], (order < len(posts)).tolist()
    times, start = site.interactions.at[interactions].tolist(), 0
    most = max(1, len(posts) // 150), max(1, len(reactions) // 500)
    for end in range(1, len(interactions) + 1):
        if end == len(interactions) or is_post[end] != is_post[start]:
            pass
        elif end - start < most[not is_post[start]] or not (is_post[start] or times[end] > times[end - 1]):
            continue
        some = interactions[start:end]
        if is_post[start]:
            yield Round(_taggings(site, some), posts=some)
        else:
            yield Round(
                _taggings(site, some) + [HeldOutQuery("items", interaction) for interaction in some[:, None]],
                reactions=some,
            )
        start = end


def _in_stages(rounds: list[Round], share: float) -> list[Stage]:
    """Refitting along the way is worth its time only where the posts held out are a good share of the site."""
    stages = _POST_STAGES if share > 0.25 else 1
    return [rounds[start:end] for start, end in pairwise(len(rounds) * stage // stages for stage in range(stages + 1))]


def _by_user(site: Site, reactions: Array, random: np.random.Generator) -> list[Stage]:
    """Each sampled user's latest fifth, five at most; and where users are few, the same again before that."""
    users = site.interactions.user[reactions]
    order = np.argsort(users, kind="stable")
    _, starts, sizes = np.unique(users[order], return_index=True, return_counts=True)
    sample = random.permutation(len(sizes))[:_MOST_READERS]
    runs = np.minimum(5, -(-sizes[sample] // 5))
    sample = sample[np.cumsum(runs) <= len(reactions) // 4].tolist()
    histories = [reactions[order[starts[user] : starts[user] + sizes[user]]] for user in sample]
    stages: list[Stage] = []
    for _ in range(2 if len(histories) < _MOST_READERS * 2 // 3 else 1):
        latest = [history[-min(5, -(-len(history) // 5)) :] for history in histories]
        histories = [old[: -len(new)] for old, new in zip(histories, latest, strict=True) if len(old) > len(new) + 1]
        stage = [Round([HeldOutQuery("items", interactions) for interactions in latest])]
        for back in range(5, 0, -1):
            some = np.array([interactions[-back] for interactions in latest if len(interactions) >= back], np.int64)
            stage.append(Round(_taggings(site, some), reactions=some))
        stages.insert(0, stage if latest else [])
    return stages


def _taggings(site: Site, interactions: Array) -> list[HeldOutQuery]:
    counts, taggings = site.interactions.taggings.gather(interactions)
    tagged = np.array(
        list(dict.fromkeys(np.repeat(interactions, counts)[~site.tags.blocked[taggings["tag"]]])), np.int64
    )
    has_text = site.words.bags.sizes(site.interactions.item[tagged]) > 0
    return [
        HeldOutQuery("tags" if text else "bookmarks", interaction)
        for interaction, text in zip(tagged[:, None], has_text, strict=True)
    ]


def _linked_posts(site: Site, posts: Array) -> list[HeldOutQuery]:
    """In hindsight, the newest posts with a link either way; and then the newest that link to an earlier one."""
    graph, born, newest = site.link_graph, site.items.born, posts[::-1][:_MOST_POSTS_READ].tolist()
    linked = (post for post in newest if {*linking_sources(graph, post), *targets_of(graph, post)} - {post})
    linking = (post for post in newest if (born[targets_of(graph, post)] < born[post]).any())
    own = site.interactions.events.interaction[site.items.own_event].astype(np.int64)
    return [
        HeldOutQuery("related", own[post, None], hindsight=hindsight)
        for some, hindsight in ((linked, True), (linking, False))
        for post in reversed(list(islice(some, _MOST_LINKED_POSTS)))
    ]


def _readers_steps(site: Site, reactions: Array, random: np.random.Generator) -> list[HeldOutQuery]:
    """A sample of steps from one item to the next within a visit, but not to new ones, which a front page offers."""
    interactions, latest = site.interactions, reactions[-100_000:]
    latest = latest[np.argsort(interactions.user[latest], kind="stable")]
    pauses, same_user = np.diff(interactions.at[latest]), np.diff(interactions.user[latest]) == 0
    within_visit = same_user & (pauses > 0) & (pauses <= _LONGEST_PAUSE)
    steps = np.column_stack((latest[:-1], latest[1:]))[within_visit & ~_was_new(site, latest[1:])]
    steps = steps[random.permutation(len(steps))[:_MOST_STEPS]]
    return [HeldOutQuery("related", step) for step in steps[np.argsort(interactions.at[steps[:, 1]], kind="stable")]]


def _split(stages: list[Stage], random: np.random.Generator) -> list[Stage]:
    """Thin out each task's queries where they are too many, and mark the last of them as the test set."""
    rounds = [round_ for stage in stages for round_ in stage]
    tasks = np.array([query.task for round_ in rounds for query in round_.queries])
    kept, is_test = np.zeros((2, len(tasks)), bool)
    for task, most in (
        ("tags", _MOST_TAGGINGS),
        ("bookmarks", _MOST_TAGGINGS),
        ("items", _MOST_READERS),
        ("related", len(tasks)),
    ):
        chosen = np.sort(random.permutation(np.flatnonzero(tasks == task))[:most])
        kept[chosen] = True
        is_test[chosen[len(chosen) - min(math.ceil(len(chosen) * _TEST_SHARE), _LARGEST_TEST_SET) :]] = True
    fates = zip(kept.tolist(), is_test.tolist(), strict=True)
    for queries, *_ in rounds:
        queries[:] = [query._replace(is_test=test) for query, (keep, test) in zip(queries, fates, strict=False) if keep]
    return stages
