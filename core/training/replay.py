"""Playing held-out history back through an engine, asking before each step what comes next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.feed import recommender
from core.feed.context import UserContext
from core.jit import Array
from core.models.all import Models
from core.queries import ItemQuery
from core.ranking.fitting import QueryGroup
from core.site.site import Site
from core.tagging import tagger
from core.tagging.draft import Draft
from core.text.tags import fold
from core.training.holdout import HeldOutQuery, Round


class Case(NamedTuple):
    """A query as the engine sees it at that moment. Its subject is good only until the next case."""

    query: HeldOutQuery
    subject: Draft | UserContext
    truth: Array
    group: QueryGroup


def withhold(site: Site, rounds: Sequence[Round], withheld: bool = True) -> None:
    """Take back what the rounds hold, exactly as if it had never been written; or give it back."""
    posts = np.concatenate([np.zeros(0, np.int64), *(round_.posts for round_ in rounds)])
    reactions = np.concatenate([posts[:0], *(round_.reactions for round_ in rounds)])
    if len(posts) or len(reactions):
        items = site.interactions.item[posts].astype(np.int64)
        site.items.withheld[items] = site.interactions.withheld[reactions] = withheld
        site.settle(np.concatenate((posts, reactions)), items)


class Replay:
    def __init__(self, models: Models, rounds: Sequence[Round]) -> None:
        self.models = models
        site = models.site
        interactions = [query.interactions.item(0) for round_ in rounds for query in round_.queries]
        self._tags = {
            interaction: site.interactions.taggings[interaction]["tag"].astype(np.int64) for interaction in interactions
        }
        self._random = np.random.default_rng(0)
        withhold(site, rounds)
        site.touched.clear()

    def play(self, rounds: Sequence[Round]) -> Iterator[Case]:
        site = self.models.site
        for round_ in rounds:
            for query in round_.queries:
                yield self._for_reader(query) if query.task == "items" else self._for_draft(query)
            withhold(site, [round_], withheld=False)
            if len(round_.posts):
                self.models.update(len(round_.posts), seed=0)
            site.touched.clear()

    def steered(self, case: Case) -> QueryGroup:
        """The same draft, after its author has chosen some of its tags."""
        draft = case.subject
        assert isinstance(draft, Draft)
        chosen, left = np.split(self._random.permutation(case.truth), [self._random.integers(1, len(case.truth))])
        return _tag_group(Draft(self.models, draft.text, draft.user, draft.item, chosen), left)

    def _for_draft(self, query: HeldOutQuery) -> Case:
        site, interaction = self.models.site, query.interactions.item(0)
        item = site.interactions.item.item(interaction)
        draft = Draft(self.models, site.items.text(item), site.interactions.user.item(interaction), item)
        return Case(query, draft, self._tags[interaction], _tag_group(draft, self._tags[interaction]))

    def _for_reader(self, query: HeldOutQuery) -> Case:
        interactions = self.models.site.interactions
        reader, truth = (
            UserContext(self.models, interactions.user.item(query.interactions[0])),
            interactions.item[query.interactions],
        )
        _, candidates, features = recommender.gather(recommender.Filter(reader, ItemQuery("")), 10)
        return Case(query, reader, truth, QueryGroup(features, hits(candidates, truth)))


def hits(ranked: Array, truth: Array) -> Array:
    return (ranked[:, None] == truth).any(axis=1)


def _tag_group(draft: Draft, truth: Array) -> QueryGroup:
    tags = draft.site.tags
    _, candidates, features = tagger.gather(draft)
    right = hits(candidates, truth)
    if unheard_of := {tags.folded[tag] for tag in truth[tags.uses[truth] == 0].tolist()}:
        new = candidates < 0
        right[new] = [fold(name) in unheard_of for name in tagger.names(draft, candidates[new])]
    return QueryGroup(features, right)
