"""Rules that the store and the engine must both follow. Each is a plain function, so a writer waits for no kernel."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeVar

from core.changes import Block, Merge
from core.text.tags import fold

Name = TypeVar("Name", bound=Hashable)


def after_merge(merged: Mapping[Name, Name], sources: Collection[Name], into: Name) -> dict[Name, Name]:
    """Maps each merged tag to the tag that it means, as `merged` did before this merge.

    What was merged into a source goes with it. A merge the other way round is turned over.
    """
    target = into if merged.get(into, into) in sources else merged.get(into, into)
    after = {tag: target if meaning in sources else meaning for tag, meaning in merged.items()}
    return {tag: meaning for tag, meaning in (after | dict.fromkeys(sources, target)).items() if tag != meaning}


def merged_by(rules: Iterable[Merge | Block]) -> dict[str, str]:
    """Maps each merged tag to the tag that it means, both folded. The rules come oldest first."""
    merged: dict[str, str] = {}
    for rule in rules:
        if isinstance(rule, Merge):
            merged = after_merge(merged, set(map(fold, rule.tags)), fold(rule.into))
    return merged


def bookmark_dates(taggings: Iterable[tuple[Name, float]]) -> dict[Name, float]:
    """An item that was never posted is dated by its earliest `tag` event, even one that was taken back."""
    dates: dict[Name, float] = {}
    for item, at in taggings:
        dates[item] = min(at, dates.get(item, at))
    return dates
