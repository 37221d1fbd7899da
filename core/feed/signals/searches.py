"""The tags that the user has just searched for."""

import numpy as np

from core.arrays.scores import NO_IDS
from core.feed.context import UserContext
from core.jit import Array
from core.models.markov.satisfaction import tagged_with
from core.ranking.signal import Feature, Signal, Values
from core.site.names import NONE
from core.site.similarity import tag_cosines

_INTERACTIONS = 10  # a search fades over the user's next few interactions


class Searches(Signal[UserContext]):
    FEATURES = (Feature("searched", 0.05, prior=2.2),)

    def prepare(self, context: UserContext) -> None:
        site, latest = context.site, context.history[: -_INTERACTIONS - 1 : -1]
        self.wanted: dict[int, float] = {}
        for age, item in enumerate(latest["id"].tolist()):
            if item == NONE:
                for tag in site.interactions.taggings[latest["order"][age]]["tag"][:_INTERACTIONS].tolist():
                    if site.tags.offered[tag]:
                        self.wanted.setdefault(tag, 0.6**age)

    def retrieve(self) -> Array:
        if not self.wanted:
            return NO_IDS
        tags = np.array(list(self.wanted), np.int64)
        return tagged_with(tags, self.context.site.counts.taggings.rows, self.context.filter.allowed, 20)

    def features(self, candidates: Array) -> Array | None:
        if not self.wanted:
            return None
        profile = np.array(list(self.wanted)), np.array(list(self.wanted.values()), np.float32).reshape(-1, 1)
        return tag_cosines(self.context.site, profile, candidates)

    def reason(self, candidate: int, values: Values) -> str | None:
        if not values["searched"]:
            return None
        site = self.context.site
        tag = next(tag for tag in self.wanted if tag in site.counts.item_tags[candidate]["id"])
        return f"because you searched for {site.tags.spell(np.array([tag]))[0]}"
