"""The site's ties, sorted every way that a model reads them."""

from typing import NamedTuple

import numpy as np

from core.arrays.state import State, with_room
from core.arrays.timelines import Timelines
from core.jit import Array
from core.site.names import NONE
from core.site.tags import Tags
from core.site.ties import SEARCH, STRENGTH, VOID, Summary, Ties

RECENT = 4096
"""Ties that the site's own timeline holds at least, if there are that many."""


class _Changes(NamedTuple):
    """Ties or taggings to count (sign 1) and to take back (sign -1)."""

    tie: Array
    user: Array
    item: Array
    at: Array
    sign: Array

    def take(self, chosen: Array) -> "_Changes":
        return _Changes(*(column[chosen] for column in self))


class Counts(State):
    """Only ties to visible items, and searches, are counted. A mark's `order` is its tie, where it has a time.

    There is no table of pairs, such as tags by tags: a model walks these rows from their newest marks, within a budget.
    That keeps a write cheap, taking back exact, and a read as quick on a large site as on a small one.
    """

    def __init__(self) -> None:
        self.history = Timelines()  # by user: items, with the tie's strength
        self.audience = Timelines()  # by item: users, likewise
        self.recent = Timelines()  # one row: the items of the newest ties, likewise
        self.taggings = Timelines()  # by tag: the item of each tagging
        self.item_tags = Timelines()  # by item: a tally of tags
        self.user_tags = Timelines()  # by user: a tally of tags
        self.interest: Array = np.zeros(0)  # by item: the sum of its ties' strengths
        self.total = 0  # ties to items
        self.tagged = 0  # taggings

    def replace(self, numbers: Array, new: Summary, ties: Ties, tags: Tags) -> bool:
        """Count ties as `new` has them, in place of how they were last counted. Returns whether any has tags."""
        old_counts, old_taggings = ties.taggings.gather(numbers)
        both = np.concatenate((numbers, numbers))
        kinds = np.concatenate((ties.kind[numbers], new.kind))
        times = np.concatenate((ties.at[numbers], new.at))
        changes = _Changes(both, ties.user[both], ties.item[both], times, np.repeat((-1, 1), len(numbers)))
        ties.kind[numbers], ties.at[numbers] = new.kind, new.at
        ties.taggings.put(numbers, new.tag_counts, new.taggings)

        counted = np.flatnonzero(kinds != VOID)
        self._count_ties(changes.take(counted), STRENGTH[kinds[counted]], ties)
        owners = np.repeat(np.arange(len(both)), np.concatenate((old_counts, new.tag_counts)))
        given = kinds[owners] != SEARCH
        if retagged := bool(given.any()):
            self._count_tags(changes.take(owners[given]), np.concatenate((old_taggings, new.taggings))[given], tags)
        return retagged

    def _count_ties(self, changes: _Changes, strengths: Array, ties: Ties) -> None:
        tie, user, item, at, sign = changes
        values = sign * strengths
        signed, real = user != NONE, item != NONE
        self.interest = with_room(self.interest, int(item.max(initial=0)) + 1)
        self.history.add(user[signed], item[signed], values[signed], at[signed], tie[signed])
        self.audience.add(item[real], user[real], values[real], at[real], tie[real])
        np.add.at(self.interest, item[real], values[real])
        held = self.recent[0]
        if len(held) < self.total:  # the timeline has no gaps: what is older than its start stays out
            start, first = held.item(0)[:2]
            fresh = real & ((at > start) | ((at == start) & (tie >= first)))
        else:
            fresh = real
        self.total += int(sign[real].sum())
        self.recent.add(np.zeros_like(item[fresh]), item[fresh], values[fresh], at[fresh], tie[fresh])
        self._resize_recent(ties)

    def _resize_recent(self, ties: Ties) -> None:
        held, only = self.recent[0], np.zeros(1, np.int64)
        if len(held) > 4 * RECENT:
            self.recent.put(only, only + 2 * RECENT, held[-2 * RECENT :].copy())
        elif len(held) < min(RECENT, self.total):
            counted = np.flatnonzero((ties.kind != VOID) & (ties.item != NONE))
            tie = counted[np.argsort(ties.at[counted], kind="stable")[-2 * RECENT :]]
            self.recent.put(only, only, held[:0])
            self.recent.add(np.zeros_like(tie), ties.item[tie], STRENGTH[ties.kind[tie]], ties.at[tie], tie)

    def _count_tags(self, changes: _Changes, taggings: Array, tags: Tags) -> None:
        tie, user, item, at, sign = changes
        tag, items, signed = taggings["tag"], np.unique(item), user != NONE
        _, before = self.item_tags.gather(items)
        self.item_tags.add(item, tag, sign)
        _, after = self.item_tags.gather(items)
        self.user_tags.add(user[signed], tag[signed], sign[signed])
        self.taggings.add(tag, item, sign, at, tie)
        np.add.at(tags.spellings.uses, taggings["spelling"], sign.astype(np.float32))
        for marks, change in (before, np.subtract), (after, np.add):
            change.at(tags.uses, marks["id"], np.int32(1))
            change.at(tags.square, marks["id"], marks["value"].astype(float) ** 2)
        tags.review(tag)
        self.tagged += int(sign.sum())
