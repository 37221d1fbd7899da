"""Groups that members join, and seldom leave."""

import numpy as np

from core.arrays.state import State, with_room
from core.jit import Array, Int32s, kernel, leaf

Links = tuple[Int32s, Int32s]
"""`Chains` as kernels take them: each group's last member and each member's previous one, both plus one."""


class Chains(State):
    """Members are numbered in order of joining, and each belongs to one group: a linked list, four bytes a member."""

    def __init__(self) -> None:
        self.last: Array = np.zeros(0, np.int32)
        self.previous: Array = np.zeros(0, np.int32)
        self.size = 0

    @property
    def links(self) -> Links:
        return self.last, self.previous

    def join(self, groups: Array) -> None:
        """Add one member to each of `groups`."""
        if len(groups):
            self.last = with_room(self.last, int(groups.max()) + 1)
            self.previous = with_room(self.previous, self.size + len(groups))
            _join(self.links, self.size, groups.astype(np.int64))
            self.size += len(groups)

    def keep_only(self, groups: Array, members: Array) -> None:
        """Drop all other members of those groups. The arrays are alike in length: each member, and its group."""
        order = np.lexsort((members, groups))
        groups, members = groups[order], members[order]
        follows = groups[1:] == groups[:-1]
        self.previous[members] = np.concatenate(([0], (members[:-1] + 1) * follows))
        is_last = np.append(~follows, True)
        self.last[groups[is_last]] = members[is_last] + 1

    def members(self, groups: Array) -> Array:
        """Group after group, the newest member first."""
        return _members(self.links, np.asarray(groups, np.int64))


@leaf
def last_member(links: Links, group: int) -> int:
    """The newest, or -1."""
    return links[0][group] - 1 if 0 <= group < len(links[0]) else -1


@leaf
def previous_member(links: Links, member: int) -> int:
    """The one that joined its group before it, or -1."""
    return links[1][member] - 1


@kernel
def _join(links: Links, size: int, groups: Array) -> None:
    last, previous = links
    for i, group in enumerate(groups):
        previous[size + i] = last[group]
        last[group] = size + i + 1


@kernel
def _members(links: Links, groups: Array) -> Array:
    found, size = np.empty(0, np.int64), 0
    for fills in range(2):  # the first pass counts
        found, size = np.empty(size, np.int64), 0
        for group in groups:
            member = last_member(links, group)
            while member >= 0:
                if fills:
                    found[size] = member
                member, size = previous_member(links, member), size + 1
    return found
