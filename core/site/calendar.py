"""Time, counted in items published, so that a slow site and a busy one look alike."""

from core.arrays.timelines import place
from core.jit import Array, Int32s, leaf

Calendar = tuple[Array, Array, Int32s]
"""The catalogue's postings, the items' dates, and a memo of their places plus one."""


@leaf
def place_of(calendar: Calendar, item: int) -> int:
    """How many visible items are older than this one."""
    catalogue, born, places = calendar
    if not places[item]:
        places[item] = place(catalogue, born[item], item) + 1
    return places[item] - 1
