"""Rules that the store and the engine must both follow. Each is a plain function, so a writer waits for no kernel."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def bookmark_dates(taggings: Iterable[tuple[Name, float]]) -> dict[Name, float]:
    """An item that was never posted is dated by its earliest `tag` event, even one that was taken back."""
    dates: dict[Name, float] = {}
    for item, at in taggings:
        dates[item] = min(at, dates.get(item, at))
    return dates
