"""Merges and blocks as the log holds them."""

from typing import Any, NamedTuple

from sqlalchemy import Row

from core.changes import Block, Merge, Rule
from core.text.tags import fold
from core.vocabulary import Vocabulary


class BlockedTagError(Exception):
    """A merge would hide a tag or lift a block, and does not say that it should."""


class StoredMerge(NamedTuple):
    id: int  # its position in the log
    merge: Merge
    posts: int | None  # how many it touched; unknown if it was imported, or an earlier release made it
    at: float


class Undone(NamedTuple):
    stored: StoredMerge
    hides: list[str]
    unblocks: list[str]


def fields_of(rule: Rule) -> dict[str, Any]:
    """As it is stored and exported. A merge has its optional fields only where they say something."""
    fields = rule._asdict()
    if isinstance(rule, Merge):
        return {name: value for name, value in fields.items() if (name, value) not in Merge._field_defaults.items()}
    return fields


def rule_from(row: Row[*tuple[Any, ...]]) -> Rule:
    return merge_from(row).merge if row.kind == "merge" else Block(**row.rule)


def merge_from(row: Row[*tuple[Any, ...]]) -> StoredMerge:
    fields = dict(row.rule)
    posts = fields.pop("posts", None)
    return StoredMerge(row.position, Merge(**fields), posts, row.at)


def refuse_silent_blocks(merge: Merge, vocabulary: Vocabulary) -> None:
    target, _, blocked, flipped = vocabulary.outcome(merge)
    if flipped and merge.blocked is None:
        names = ", ".join(map(repr, sorted(flipped)))
        effect = f"hide {names}, since {target!r} is blocked" if blocked else f"lift the block on {names}"
        raise BlockedTagError(f"The merge would {effect}.")


def undone(stored: StoredMerge, before: Vocabulary, after: Vocabulary) -> Undone:
    """A block that was made in between may now reach other tags."""
    spellings = {fold(tag): tag for tag in reversed(before.mentioned)}.values()
    flipped = sorted(tag for tag in spellings if before.is_blocked(tag) != after.is_blocked(tag))
    return Undone(stored, list(filter(after.is_blocked, flipped)), list(filter(before.is_blocked, flipped)))
