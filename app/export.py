"""Writes a whole site as JSON Lines that `tagloom import` reads back."""

from collections import Counter
from typing import IO, Any

import orjson

from app.schemas import format_time
from app.store import Store
from app.store.items import Item
from app.store.refusals import all_refusals
from app.store.rules import fields_of

MARK = "tagloom"
"""The key that marks an exported line, and says what it holds."""


def export(store: Store, output: IO[bytes]) -> Counter[str]:
    """Write the site as it is at one moment, and count the lines of each kind.

    Events come last. One that tags an unknown id publishes it, so a file that was cut off must have its hidden items.
    """
    counts: Counter[str] = Counter()

    def write(kind: str, /, **fields: Any) -> None:
        output.write(orjson.dumps({MARK: kind, **fields}, option=orjson.OPT_APPEND_NEWLINE))
        counts[kind] += 1

    with store.view() as view:
        for rule in view.rules():
            write(type(rule).__name__.lower(), **fields_of(rule))
        for key in view.deletions():
            write("deletion", key=str(key))  # as text, since many JSON tools round a 64-bit number
        for stored in view.posts():
            write("item", **_fields(stored))
        for refusal in all_refusals(view):
            write("refusal", **refusal._asdict())
        for user, kind, item, tags, at in view.events():
            write("event", user=user, kind=kind, item=item, tags=tags, at=format_time(at))
    return counts


def _fields(item: Item) -> dict[str, Any]:
    fields = item.post._asdict()
    fields["created_at"] = format_time(fields.pop("at"))
    if item.tag_history:
        fields["tag_history"] = item.tag_history.fields()
    source = item.origin and item.origin._asdict()
    return fields | {"source": source, "written_by": item.written_by, "hidden_by": item.hidden_by}
