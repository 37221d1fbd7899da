"""A site's merges and blocks."""

from collections.abc import Callable, Iterable

from core.changes import Block, Merge
from core.text.tags import fold


def meaning_after(rules: Iterable[Merge | Block]) -> Callable[[str], str]:
    """Gives the folded tag that a spelling stands for.

    The engine's own table of tags would do, but may have to compile kernels, and a writer holds the site's lock.
    A test keeps the two alike.
    """
    merged: dict[str, str] = {}
    for rule in rules:
        if isinstance(rule, Merge):
            sources, into = set(map(fold, rule.tags)), fold(rule.into)
            if into in merged and merged[into] not in sources:
                into = merged[into]
            merged |= {tag: into for tag, meaning in merged.items() if meaning in sources}
            merged |= dict.fromkeys(sources, into)
    return lambda tag: merged.get(fold(tag), fold(tag))
