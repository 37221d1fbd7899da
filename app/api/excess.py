"""Refusing a body that holds more JSON than any valid request, before it is parsed.

The parser holds the interpreter's lock from start to end, which for 32 MB of `[],` is over a second. Counting goes a
piece at a time, so other requests get their turns.
"""

from collections.abc import Iterator

from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, MAX_BATCH_VALUES, MAX_TAGS
from app.validation import InvalidError

_PIECE = 2**16  # bytes
_MOST_PARTS = 10 * MAX_BATCH_EVENTS  # objects, lists and fields: an event has seven
_MOST_COMMAS_PER_PART = MAX_TAGS
_MOST_COMMAS = MAX_BATCH_VALUES + _MOST_PARTS
_TOO_MANY = (
    f"this is more than a request can hold: {MAX_BATCH_ITEMS} items or {MAX_BATCH_EVENTS} events, "
    f"with {MAX_TAGS} tags each and {MAX_BATCH_VALUES} tags and attribute values in all"
)


def refuse_excess(body: bytes) -> None:
    """A small excess is let through, for validation to name its field."""
    parts = commas = 0
    for syntax in _outside_strings(body):
        parts += sum(map(syntax.count, b"{[:"))
        commas += syntax.count(b",")
        if parts > _MOST_PARTS or commas > min(_MOST_COMMAS, _MOST_PARTS + _MOST_COMMAS_PER_PART * parts):
            raise InvalidError(("body", _TOO_MANY))


def _outside_strings(body: bytes) -> Iterator[bytes]:
    inside, escape = 0, b""
    for start in range(0, len(body), _PIECE):
        piece = (escape + body[start : start + _PIECE]).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        stretches = piece.split(b'"')
        yield b"".join(stretches[inside::2])
        inside = (inside + len(stretches) - 1) % 2
