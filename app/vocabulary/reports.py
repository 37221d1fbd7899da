"""Duplicates and merges as JSON."""

from collections.abc import Sequence
from typing import Any

from app.schemas import format_time
from app.store.rules import StoredMerge, Undone
from app.vocabulary.duplicates import find_duplicates, used_once
from core.changes import Merge
from core.queries import MergePreview, TagCount

Json = dict[str, Any]


def of_duplicates(tags: Sequence[TagCount]) -> Json:
    """`tags` are all the site's, the most used first."""
    duplicates = [
        {"tag": tag.tag, "count": tag.uses, "into": into.tag, "into_count": into.uses, "reason": reason}
        for tag, into, reason in find_duplicates(tags)
    ]
    return {"duplicates": duplicates, "used_once": used_once(tags)}


def of_preview(merge: Merge, preview: MergePreview) -> Json:
    states = {
        "sources": [source._asdict() for source in preview.sources],
        "target": preview.target._asdict(),
        "result": preview.result._asdict(),
    }
    return {"tags": merge.tags, "into": merge.into} | preview._asdict() | states


def of_merge(stored: StoredMerge) -> Json:
    id, (tags, into, _, blocked), posts, at = stored
    return {"id": id, "tags": tags, "into": into, "blocked": blocked, "posts": posts, "created_at": format_time(at)}


def of_undo(undone: Undone) -> Json:
    return of_merge(undone.stored) | {"hides": undone.hides, "unblocks": undone.unblocks}
