"""Who wrote the candidate, and how long before or after."""

import numpy as np

from core.arrays.timelines import around, place
from core.jit import Array, kernel
from core.ranking.filter import first_allowed
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.calendar import Calendar, place_of
from core.site.names import NONE


class Publication(Signal[ItemContext]):
    """Distances are counted in items: among all of the site's, and among the author's own."""

    FEATURES = (
        Feature("closeness", 0.003),
        Feature("same_author", 1),
        Feature("author_closeness", 0.2),
        Feature("later", 1),
    )

    def prepare(self, context: ItemContext) -> None:
        site = context.site
        self.author = site.items.author.item(context.item)
        self.own = site.counts.history[self.author]

    def retrieve(self) -> Array:
        context, catalogue = self.context, self.context.site.catalogue[0]["id"]
        near = catalogue[: context.place][::-1], catalogue[context.place :], around(self.own, context.at, 10)["id"]
        return np.concatenate([first_allowed(some, context.filter.allowed, 12) for some in near])

    def features(self, candidates: Array) -> Array:
        context, site = self.context, self.context.site
        return _closeness(
            candidates, site.items.author, self.author, site.calendar, context.place, self.own, context.at
        )

    def reason(self, candidate: int, values: Values) -> str | None:
        if values["same_author"] and 2 * len(self.own) < len(self.context.site.catalogue[0]):  # not one author's blog
            return "by the same author"
        return None


@kernel
def _closeness(
    items: Array, authors: Array, author: int, calendar: Calendar, here: int, history: Array, at: float
) -> Array:
    found, own_place = np.zeros((len(items), 4), np.float32), place(history, at, 0)
    for i, item in enumerate(items):
        there = place_of(calendar, item)
        found[i, 0], found[i, 3] = 1 / max(1, abs(here - there)), there > here
        if author != NONE and authors[item] == author:
            found[i, 1], found[i, 2] = 1, 1 / max(1, abs(own_place - place(history, calendar[1][item], 0)))
    return found
