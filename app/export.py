"""Writes a whole site as JSON Lines that `tagloom import` reads back."""

import shutil
from collections import Counter
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from app.schemas import format_time
from app.store import Store
from core.changes import Block, Deletion, Event, Merge

MARK = "tagloom"
"""The key that marks an exported line, and says what it holds."""


def export(store: Store, output: IO[bytes]) -> Counter[str]:
    """Write the site as it is at one moment, and count the lines of each kind.

    Rules come first, then deletions, events and items. With items last, an author's old `untag` cannot strip a tag
    that they have since put back.
    """
    counts: Counter[str] = Counter()

    def write(file: IO[bytes], kind: str, /, **fields: Any) -> None:
        file.write(orjson.dumps({MARK: kind, **fields}, option=orjson.OPT_APPEND_NEWLINE))
        counts[kind] += 1

    deleted = []
    with TemporaryFile() as events, store.view() as view:
        for _, change in view.changes():
            match change:
                case Event(user, kind, item, tags, at):
                    write(events, "event", user=user, kind=kind, item=item, tags=tags, at=format_time(at))
                case Merge():
                    write(output, "merge", **change._asdict())
                case Block():
                    write(output, "block", **change._asdict())
                case Deletion(key):
                    deleted.append(key)
        for key in sorted(deleted):
            write(output, "deletion", key=str(key))  # as text, since many JSON tools round a 64-bit number
        events.seek(0)
        shutil.copyfileobj(events, output)
        for stored in view.posts():
            fields = stored.post._asdict()
            fields["created_at"] = format_time(fields.pop("at"))
            write(output, "item", **fields, source=stored.origin and stored.origin._asdict())
    return counts
