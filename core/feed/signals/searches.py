"""The tags that the user has just searched for."""

import numpy as np

from core.feed.context import UserContext
from core.jit import Array
from core.models.markov.satisfaction import tagged_with
from core.ranking.signal import Feature, Signal
from core.site.names import NONE
from core.site.similarity import tag_cosines

_INTERACTIONS = 10  # a search fades over the user's next few interactions


class Searches(Signal[UserContext]):
    FEATURES = (Feature("searched", 0.05, 1.5),)

    def gather(self, reader: UserContext) -> None:
        site, latest = reader.site, reader.history[: -_INTERACTIONS - 1 : -1]
        self.wanted: dict[int, float] = {}
        for age in np.flatnonzero(latest["id"] == NONE).tolist():
            for tag in site.interactions.taggings[latest["order"][age]]["tag"][:_INTERACTIONS].tolist():
                if site.tags.offered[tag]:
                    self.wanted.setdefault(tag, 0.6**age)
        if self.wanted:
            self.candidate_ids = tagged_with(np.array(list(self.wanted)), site.counts.taggings.rows, 20)

    def measure(self, candidates: Array) -> Array | None:
        if not self.wanted:
            return None
        profile = np.array(list(self.wanted)), np.array(list(self.wanted.values()), np.float32).reshape(-1, 1)
        return tag_cosines(self.subject.site, profile, candidates)

    def reason(self, candidate: int, features: Array) -> str | None:
        if not features[0]:
            return None
        site = self.subject.site
        tag = next(tag for tag in self.wanted if tag in site.counts.item_tags[candidate]["id"])
        return f"because you searched for {site.tags.spell(np.array([tag]))[0]}"
