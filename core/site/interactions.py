"""Events, and the interactions that they add up to.

An interaction sums up all that one user did with one item, whatever order the events came in. Counts are made of
interactions, so an event that is repeated, late or taken back needs no case of its own. A search is an interaction with
no item.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from core.arrays.chains import Chains
from core.arrays.index import Index, Lookup, find
from core.arrays.ragged import Ragged
from core.arrays.scores import id_table, position
from core.arrays.state import Table
from core.jit import Array, kernel, leaf
from core.site.names import NONE
from core.site.tags import Tags

# Kinds of event. An interaction is of its highest kind, unless a dismissal is the user's last word.
VOID, UNTAG, VIEW, DISMISS, SEARCH, LIKE, TAG, POST = range(8)
KINDS = {"untag": UNTAG, "view": VIEW, "dismiss": DISMISS, "search": SEARCH, "like": LIKE, "tag": TAG}

FAINT = 1 / 1024
STRENGTH = np.array([0, FAINT, 0.25, FAINT, 1, 1, 1, 1], np.float32)
"""How much interest each kind shows. Powers of two, so that sums of them can be taken back exactly."""

_CROWDED = 16  # events of one interaction

TAGGING = np.dtype([("tag", np.int32), ("spelling", np.int32)])


class Summary(NamedTuple):
    """What the events of some interactions come to."""

    kind: Array
    at: Array
    ever_tagged: Array
    tag_counts: Array
    taggings: Array


class Events(Table):
    COLUMNS: ClassVar = {"kind": np.int8, "at": np.float64, "interaction": np.int32}
    kind: Array
    at: Array
    interaction: Array

    def __init__(self) -> None:
        super().__init__()
        self.spellings = Ragged(np.int32)
        self.of_interaction = Chains()

    def drop_superseded(self, numbers: Array) -> Array:
        """Forget what no summary can depend on, whatever comes later, and return a mask of the events that stay.

        `numbers` has all the events of some interactions, each one's in time order. What stays is the last event of
        each kind, the first tagging, and for each spelling the last event that gave it or took it back.
        """
        owners, kinds = self.interaction[numbers].astype(np.int64), self.kind[numbers]
        counts, spellings = self.spellings.gather(numbers)
        event = np.repeat(np.arange(len(numbers)), counts)
        changing = np.flatnonzero(np.isin(kinds[event], (TAG, UNTAG)))
        standing = np.isin(kinds[event], (POST, SEARCH))
        standing[changing[_last_of_each(owners[event[changing]] << 32 | spellings[changing])]] = True
        counts = np.bincount(event[standing], minlength=len(numbers))
        self.spellings.put(numbers, counts, spellings[standing])

        kept, taggings = counts > 0, np.flatnonzero(kinds == TAG)[::-1]
        kept[_last_of_each(owners << 32 | kinds)] = kept[taggings[_last_of_each(owners[taggings])]] = True
        self.kind[numbers[~kept]] = VOID
        self.of_interaction.keep_only(owners[kept], numbers[kept])
        return kept


class Interactions(Table):
    COLUMNS: ClassVar = {
        "user": np.int32,
        "item": np.int32,
        "ever_tagged": np.bool_,
        "withheld": np.bool_,
        "kind": np.int8,
        "at": np.float64,
    }
    user: Array
    item: Array
    ever_tagged: Array
    withheld: Array  # held out by a backtest
    kind: (
        Array  # this, `at` and `taggings` are as last counted: an interaction with an item that is not visible is VOID
    )
    at: Array

    def __init__(self) -> None:
        super().__init__()
        self.taggings = Ragged(TAGGING)
        self.events = Events()
        self.index = Index()
        self.of_user = Chains()
        self.of_item = Chains()
        nothing = np.zeros(1, np.int64)
        self.record(
            nothing, nothing, [VOID], np.zeros(1), [0], nothing[:0]
        )  # event 0, the own event of what is not a post

    def record(
        self,
        users: Array,
        items: Array,
        kinds: Sequence[int],
        times: Array,
        tag_counts: Sequence[int],
        spellings: Array,
    ) -> Array:
        """Store events, and return their numbers."""
        events, known = self.events, self.size
        numbers = np.arange(events.size, events.size + len(users))
        interactions = self.index.add(_interaction_keys(users, items, numbers))
        self.grow(self.index.size)
        self.user[interactions], self.item[interactions] = users, items
        self.of_user.join(self.user[known : self.size])
        self.of_item.join(self.item[known : self.size])
        events.grow(events.size + len(users))
        events.kind[numbers], events.at[numbers], events.interaction[numbers] = kinds, times, interactions
        events.spellings.put(numbers, np.array(tag_counts), spellings)
        events.of_interaction.join(interactions)
        return numbers

    def void(self, interactions: Array) -> None:
        self.events.kind[self.events.of_interaction.members(interactions)] = VOID

    def summarise(self, interactions: Array, tags: Tags) -> Summary:
        events = self.events
        found = events.of_interaction.members(interactions)
        owners = np.searchsorted(interactions, events.interaction[found])
        sequence = np.lexsort((found, events.at[found], owners))
        found, owners = found[sequence], owners[sequence]
        if len(found) - len(interactions) >= _CROWDED and (crowded := np.bincount(owners)[owners] > _CROWDED).any():
            kept = np.ones(len(found), np.bool_)
            kept[crowded] = events.drop_superseded(found[crowded])
            found, owners = found[kept], owners[kept]
        kinds = np.where(self.withheld[interactions[owners]], VOID, events.kind[found])
        counts, spellings = events.spellings.gather(found)
        meant = tags.into[tags.spellings.tag[spellings]].astype(np.int64)
        *facts, standing = _summarise(len(interactions), owners, kinds, events.at[found], counts, meant)
        given = np.empty(len(spellings), TAGGING)
        given["tag"], given["spelling"] = meant, spellings
        return Summary._make((*facts, given[standing != VOID]))


def _last_of_each(keys: Array) -> Array:
    """The index of each distinct key's last occurrence."""
    return len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]


@leaf
def interaction_between(interactions: Lookup, user: int, item: int) -> int:
    """The interaction's number, or -1."""
    return find(interactions, _interaction_key(user, item))


@kernel
def _interaction_key(user: int, item: int) -> Any:
    """A one-to-one mix of the two numbers."""
    mixed = np.uint64(user << 32 | item) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed ^ mixed >> np.uint64(32))


@kernel
def _interaction_keys(users: Array, items: Array, events: Array) -> Array:
    keys = np.empty(len(users), np.int64)
    for i in range(len(users)):
        keys[i] = _interaction_key(-1, events[i]) if items[i] == NONE else _interaction_key(users[i], items[i])
    return keys


@kernel
def _summarise(
    size: int, owners: Array, kinds: Array, times: Array, counts: Array, tags: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """Play each interaction's events, which are in time order, one interaction after another.

    Returns the first four parts of a `Summary`, and how each of the events' `tags` stands at the end.
    """
    kind, at = np.zeros(size, np.int8), np.zeros(size, np.float64)
    ever_tagged, tag_counts = np.zeros(size, np.bool_), np.zeros(size, np.int64)
    standing = np.zeros(len(tags), np.int8)  # by tagging: VOID, or the kind of event that upholds it
    table = id_table(tags)
    holders = np.full(len(tags), -1)  # by tag: the tagging that last gave it
    latest = np.empty(POST + 1, np.int64)  # the interaction's last event of each kind
    read = first = 0  # the interaction's taggings start at `first`
    for event, interaction in enumerate(owners):
        if event == 0 or owners[event - 1] != interaction:
            first = read
            latest[:] = -1
        this = kinds[event]
        latest[this] = event
        ever_tagged[interaction] |= this == TAG
        for tagging in range(read, read + counts[event]):
            tag = position(table, tags[tagging])
            holder = holders[tag]
            held = standing[holder] if holder >= first else VOID
            if this == UNTAG and held == TAG:
                standing[holder] = VOID
                tag_counts[interaction] -= 1
            elif (this >= TAG or this == SEARCH) and held not in (POST, SEARCH):  # else the last spelling wins
                if held == TAG:
                    standing[holder] = VOID
                holders[tag], standing[tagging] = tagging, this
                tag_counts[interaction] += held == VOID
        read += counts[event]
        if this == UNTAG and tag_counts[interaction] == 0:
            latest[TAG] = -1
        highest = POST
        while highest > VOID and latest[highest] < 0:
            highest -= 1
        if highest != POST and latest[DISMISS] > max(latest[LIKE], latest[TAG]):
            highest = DISMISS
        kind[interaction], at[interaction] = highest, times[max(0, latest[highest])]
    return kind, at, ever_tagged, tag_counts, standing
