"""The site's interactions, sorted every way that a model reads them."""

from typing import NamedTuple

import numpy as np

from core.arrays.state import State, with_room
from core.arrays.timelines import Timelines
from core.jit import Array
from core.site.interactions import SEARCH, STRENGTH, VOID, Interactions, Summary
from core.site.names import NONE
from core.site.tags import Tags

RECENT = 4096
"""Interactions that the site's own timeline holds at least, if there are that many."""


class _Changes(NamedTuple):
    """Interactions or taggings to count (sign 1) and to take back (sign -1)."""

    interaction: Array
    user: Array
    item: Array
    at: Array
    sign: Array

    def take(self, chosen: Array) -> "_Changes":
        return _Changes(*(column[chosen] for column in self))


class Counts(State):
    """Only searches and interactions with visible items count. A dated posting's `order` is its interaction.

    There is no table of pairs, such as tags by tags: a model walks these rows from their newest postings, within a
    budget. That keeps a write cheap, taking back exact, and a read as quick on a large site as on a small one.
    """

    def __init__(self) -> None:
        self.history = Timelines()  # by user: items, with the interaction's strength
        self.audience = Timelines()  # by item: users, likewise
        self.recent = Timelines()  # one row: the items of the newest interactions, likewise
        self.taggings = Timelines()  # by tag: the item of each tagging
        self.item_tags = Timelines()  # by item: a tally of tags
        self.user_tags = Timelines()  # by user: a tally of tags
        self.interest: Array = np.zeros(0)  # by item: the sum of its interactions' strengths
        self.total = 0  # interactions with items
        self.tagged = 0  # taggings
        self.labelled = 0  # items that have a tag

    def replace(self, numbers: Array, new: Summary, interactions: Interactions, tags: Tags) -> bool:
        """Count interactions as `new` has them, and no longer as before. Returns whether any has tags."""
        old_counts, old_taggings = interactions.taggings.gather(numbers)
        both = np.concatenate((numbers, numbers))
        kinds = np.concatenate((interactions.kind[numbers], new.kind))
        times = np.concatenate((interactions.at[numbers], new.at))
        changes = _Changes(
            both, interactions.user[both], interactions.item[both], times, np.repeat((-1, 1), len(numbers))
        )
        interactions.kind[numbers], interactions.at[numbers] = new.kind, new.at
        interactions.taggings.put(numbers, new.tag_counts, new.taggings)

        counted = np.flatnonzero(kinds != VOID)
        self._count_interactions(changes.take(counted), STRENGTH[kinds[counted]], interactions)
        owners = np.repeat(np.arange(len(both)), np.concatenate((old_counts, new.tag_counts)))
        given = kinds[owners] != SEARCH
        if retagged := bool(given.any()):
            self._count_tags(changes.take(owners[given]), np.concatenate((old_taggings, new.taggings))[given], tags)
        return retagged

    def _count_interactions(self, changes: _Changes, strengths: Array, interactions: Interactions) -> None:
        interaction, user, item, at, sign = changes
        values = sign * strengths
        signed, real = user != NONE, item != NONE
        self.interest = with_room(self.interest, int(item.max(initial=0)) + 1)
        self.history.add(user[signed], item[signed], values[signed], at[signed], interaction[signed])
        self.audience.add(item[real], user[real], values[real], at[real], interaction[real])
        np.add.at(self.interest, item[real], values[real])
        held = self.recent[0]
        if len(held) < self.total:  # the timeline has no gaps: what is older than its start stays out
            start, first = held.item(0)[:2]
            fresh = real & ((at > start) | ((at == start) & (interaction >= first)))
        else:
            fresh = real
        self.total += int(sign[real].sum())
        self.recent.add(np.zeros_like(item[fresh]), item[fresh], values[fresh], at[fresh], interaction[fresh])
        self._resize_recent(interactions)

    def _resize_recent(self, interactions: Interactions) -> None:
        held, only = self.recent[0], np.zeros(1, np.int64)
        if len(held) > 4 * RECENT:
            self.recent.put(only, only + 2 * RECENT, held[-2 * RECENT :].copy())
        elif len(held) < min(RECENT, self.total):
            counted = np.flatnonzero((interactions.kind != VOID) & (interactions.item != NONE))
            interaction = counted[np.argsort(interactions.at[counted], kind="stable")[-2 * RECENT :]]
            self.recent.put(only, only, held[:0])
            self.recent.add(
                np.zeros_like(interaction),
                interactions.item[interaction],
                STRENGTH[interactions.kind[interaction]],
                interactions.at[interaction],
                interaction,
            )

    def _count_tags(self, changes: _Changes, taggings: Array, tags: Tags) -> None:
        interaction, user, item, at, sign = changes
        tag, items, signed = taggings["tag"], np.unique(item), user != NONE
        had, before = self.item_tags.gather(items)
        self.item_tags.add(item, tag, sign)
        has, after = self.item_tags.gather(items)
        self.user_tags.add(user[signed], tag[signed], sign[signed])
        self.taggings.add(tag, item, sign, at, interaction)
        np.add.at(tags.spellings.uses, taggings["spelling"], sign.astype(np.float32))
        for postings, change in (before, np.subtract), (after, np.add):
            change.at(tags.uses, postings["id"], np.int32(1))
            change.at(tags.square, postings["id"], postings["value"].astype(float) ** 2)
        tags.review(tag)
        self.tagged += int(sign.sum())
        self.labelled += int(np.count_nonzero(has) - np.count_nonzero(had))
