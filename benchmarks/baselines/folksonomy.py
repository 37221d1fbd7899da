"""Who gave which tag to which item: all that the baselines know."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from core.changes import Event
from core.jit import Array


class Axis:
    """The users, the items or the tags. Number 0 stands for any that is unknown."""

    def __init__(self, mentions: Sequence[str]) -> None:
        self.names = ["", *dict.fromkeys(mentions)]
        self.size = len(self.names)
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self.column = self.numbers(mentions)
        """Which of them each triple has."""
        self.uses = np.bincount(self.column, minlength=self.size)

    def numbers(self, names: Iterable[str | None]) -> Array:
        return np.array([self._numbers.get(name or "", 0) for name in names], np.int64)

    def best(self, scores: Array, n: int, barred: Sequence[Collection[str]] | None = None) -> list[list[str]]:
        """The top of each row of scores, but for those barred from it. A tie goes to the more used."""
        by_use, rankings = np.argsort(-self.uses, kind="stable")[:-1], []
        for row, out in zip(scores, barred or [()] * len(scores), strict=True):
            allowed = by_use[~np.isin(by_use, self.numbers(out))]
            if len(allowed) > n:
                allowed = allowed[row[allowed] >= np.partition(row[allowed], -n)[-n]]
            rankings.append([self.names[each] for each in allowed[np.argsort(-row[allowed], kind="stable")[:n]]])
        return rankings


class Folksonomy:
    """Triples of a user, an item and a tag, each with its time."""

    def __init__(self, taggings: Sequence[Event]) -> None:
        triples = [(event, tag) for event in taggings for tag in event.tags]
        self.users = Axis([event.user for event, _ in triples])
        self.items = Axis([str(event.item) for event, _ in triples])
        self.tags = Axis([tag for _, tag in triples])
        self.times = np.array([event.at for event, _ in triples])


def together(rows: Axis, columns: Axis) -> csr_array:
    """How many triples have each pair."""
    return csr_array((np.ones(len(rows.column), np.float32), (rows.column, columns.column)), (rows.size, columns.size))
