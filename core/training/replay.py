"""Playing held-out history back through an engine, asking before each step what comes next."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.arrays.scores import NO_IDS
from core.engine import Engine
from core.feed.context import UserContext
from core.jit import Array
from core.models.all import Models
from core.queries import Task
from core.ranking.fitting import QueryGroup
from core.ranking.pipeline import Pipeline
from core.ranking.signal import Context
from core.related.context import Content, HeldOut, ItemContext
from core.site.items import read
from core.site.link_graph import linking_sources, targets, targets_of
from core.site.site import Site
from core.tagging.context import Draft
from core.tagging.suggest import names
from core.text.tags import fold
from core.training.holdout import HeldOutQuery, Round

DEPTHS: dict[Task, int] = {"tags": 5, "bookmarks": 5, "items": 10, "related": 5}
"""The length of the list that each task is scored on."""


class Case(NamedTuple):
    """A query as the engine sees it at that moment. Its context is good only until the next case."""

    query: HeldOutQuery
    context: Context
    answers: Array
    group: QueryGroup


def withhold(site: Site, rounds: Sequence[Round], withheld: bool = True) -> None:
    """Take back what the rounds hold, exactly as if it had never been written; or give it back."""
    posts = np.concatenate([NO_IDS, *(round_.posts for round_ in rounds)])
    reactions = np.concatenate([NO_IDS, *(round_.reactions for round_ in rounds)])
    if len(posts) or len(reactions):
        items = site.interactions.item[posts].astype(np.int64)
        site.items.withheld[items] = site.interactions.withheld[reactions] = withheld
        site.settle(np.concatenate((posts, reactions)), items)


class Replay:
    """Making one withholds the rounds, and playing them gives them back. The topics learn of posts only if `learns`."""

    def __init__(self, engine: Engine, rounds: Sequence[Round], learns: bool = True) -> None:
        self.models, self._pipelines, self._learns = engine.models, engine.pipelines, learns
        site = engine.models.site
        asked = [query.interactions.item(0) for round_ in rounds for query in round_.queries]
        given = {one: site.interactions.taggings[one]["tag"].astype(np.int64) for one in asked}
        self._tags = {one: tags[~site.tags.blocked[tags]] for one, tags in given.items()}
        self._random = np.random.default_rng(0)
        withhold(site, rounds)
        site.touched.clear()

    def play(self, rounds: Sequence[Round]) -> Iterator[Case]:
        site = self.models.site
        for round_ in rounds:
            for query in round_.queries:
                context, answers = self._ask(query)
                yield Case(query, context, answers, query_group(self._pipelines[query.task], context, answers))
            withhold(site, [round_], withheld=False)
            if len(round_.posts) and self._learns:
                self.models.update(len(round_.posts), seed=0)
            site.touched.clear()

    def steered(self, case: Case) -> QueryGroup:
        """The same draft, after its author has chosen some of its tags."""
        draft = case.context
        assert isinstance(draft, Draft)
        chosen, left = np.split(self._random.permutation(case.answers), [self._random.integers(1, len(case.answers))])
        steered = Draft(self.models, draft.text, draft.user, draft.item, chosen)
        return query_group(self._pipelines[case.query.task], steered, left)

    def _ask(self, query: HeldOutQuery) -> tuple[Context, Array]:
        models, site, first = self.models, self.models.site, query.interactions.item(0)
        user, items = site.interactions.user.item(first), site.interactions.item[query.interactions].astype(np.int64)
        item = items.item(0)
        if query.task == "items":
            return UserContext(models, user), items
        if query.task != "related":
            return Draft(models, site.items.text(item), user, item), self._tags[first]
        if len(items) > 1:
            return ItemContext(models, item, Content.of_item(site, item), held_out=HeldOut(user=user)), items[1:]
        context = without_links(models, item, query.hindsight)
        linked = np.union1d(targets_of(site.link_graph, item), linking_sources(site.link_graph, item))
        return context, linked[context.others[linked]]


def without_links(models: Models, item: int, hindsight: bool) -> ItemContext:
    """A post less its links to other posts, and their text, which is often the other's title."""
    site = models.site
    keys, body = site.lookups.links.keys[item], site.items.bodies.get(item)
    internal = np.array([len(targets(site.link_graph, key)) > 0 for key in keys[:, None]], bool)
    for text in compress(site.lookups.link_texts.get(item).split("\n"), internal):
        body = body.replace(text, "", 1)
    tags = site.counts.item_tags[item]["id"].astype(np.int64)
    content = Content.of_text(site, read(site.items.titles.get(item), body), tags, keys[~internal])
    return ItemContext(models, item, content, held_out=HeldOut(links=True, later=not hindsight))


def query_group(pipeline: Pipeline, context: Context, answers: Array) -> QueryGroup:
    """The context's candidates, as the pipeline finds them for a short list, and which of them are answers."""
    candidates, features, signals, retrieved = pipeline.candidates(context, 0 if isinstance(context, Draft) else 10)
    relevant = (candidates[:, None] == answers).any(axis=1)
    if isinstance(context, Draft):  # a tag that the site has yet to use can only be found as a phrase
        tags, new = context.site.tags, candidates < 0
        if unused := {tags.folded[tag] for tag in answers[tags.uses[answers] == 0].tolist()}:
            relevant[new] = [fold(name) in unused for name in names(context, candidates[new])]
    group = QueryGroup(features, relevant, len(answers))
    if any(signal.OPTIONAL for signal in signals):
        found = context.select(compress(retrieved, (not signal.OPTIONAL for signal in signals)), 10)
        return group._replace(found=np.isin(candidates, found))
    return group
