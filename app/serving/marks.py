"""Which log an engine has followed."""

from collections.abc import Mapping

RECENT = 2**14
"""How many marks are remembered: more than a restored database gives out again while a reply is cached."""


class RewoundError(Exception):
    """The database is not at or past the state that an engine reflects, as after a restore or a failover."""


class Marks:
    """The marks of the latest positions that an engine has reached, from the oldest to the newest."""

    def __init__(self, marks: Mapping[int, int]) -> None:
        self._marks = dict(marks)
        self.position = max(marks)

    @property
    def latest(self) -> int:
        return self._marks[self.position]

    def at(self, position: int) -> int | None:
        return self._marks.get(position) if position > self.position - RECENT else None

    def extend(self, marks: Mapping[int, int]) -> None:
        self._marks |= marks
        self.position = max(marks)
        if len(self._marks) > 2 * RECENT:
            self._marks = {each: mark for each, mark in self._marks.items() if each > self.position - RECENT}
