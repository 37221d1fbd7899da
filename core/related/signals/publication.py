"""Who wrote the candidate, and how long before or after."""

import numpy as np

from core.arrays.timelines import around, place
from core.jit import Array, kernel
from core.ranking.filter import first_allowed
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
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
        sides = catalogue[: context.place][::-1], catalogue[context.place :]
        by_author = context.filter.keep(around(self.own, context.at, 10)["id"])
        return np.concatenate([*(first_allowed(side, context.filter.allowed, 12) for side in sides), by_author])

    def features(self, candidates: Array) -> Array:
        context, items = self.context, self.context.site.items
        where = context.site.catalogue[0], context.place, self.own, context.at
        return _closeness(candidates, items.born, items.author, self.author, *where)

    def reason(self, candidate: int, values: Values) -> str | None:
        worth_saying = 2 * len(self.own) < len(self.context.site.catalogue[0])  # not on one author's blog
        return "by the same author" if values["same_author"] and worth_saying else None


@kernel
def _closeness(
    items: Array, born: Array, authors: Array, author: int, catalogue: Array, here: int, history: Array, at: float
) -> Array:
    found, own_place = np.zeros((len(items), 4), np.float32), place(history, at, 0)
    for i, item in enumerate(items):
        there = place(catalogue, born[item], item)
        found[i, 0], found[i, 3] = 1 / max(1, abs(here - there)), there > here
        if author != NONE and authors[item] == author:
            found[i, 1], found[i, 2] = 1, 1 / max(1, abs(own_place - place(history, born[item], 0)))
    return found
