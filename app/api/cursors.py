"""Page cursors. Each holds all that the next page needs, so any worker can serve it and nothing is stored."""

import struct
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Sequence

from app.review import Rank
from app.store.listings import Order, Place
from app.validation import InvalidError

MAX_DEPTH = 1_000
"""How many recommendations can be paged through. A cursor grows with each, and has to fit in a URL."""

_NOT_OURS = ("cursor", "this is not the `next` of an earlier page")


def from_served(fingerprints: Sequence[int]) -> str | None:
    return (
        _encode(b"r", struct.pack(f"<{len(fingerprints)}I", *fingerprints)) if len(fingerprints) < MAX_DEPTH else None
    )


def to_served(cursor: str) -> tuple[int, ...]:
    data = _decode(b"r", cursor)
    if len(data) % 4 or len(data) > 4 * MAX_DEPTH:
        raise InvalidError(_NOT_OURS)
    return struct.unpack(f"<{len(data) // 4}I", data)


def from_place(place: Place | None) -> str | None:
    if place is None:
        return None
    start, key = place
    if isinstance(start, bytes):
        return _encode(b"p", struct.pack("<q", key) + start)
    return _encode(b"t", struct.pack("<dq", start, key))


def to_place(cursor: str, order: Order = "id") -> Place | None:
    if order == "newest":
        return _to_pair(cursor)
    data = _decode(b"p", cursor, least=9)
    return (data[8:], struct.unpack_from("<q", data)[0]) if data else None


def from_review(start: Place | None, last: Rank | None) -> str:
    """Where a window of items starts, and the last of its proposals that has been served."""
    return f"{from_place(start) or ''}.{from_place(last) or ''}"


def to_review(cursor: str) -> tuple[Place | None, Rank | None]:
    start, _, last = cursor.partition(".")
    return _to_pair(start), _to_pair(last)


def from_offset(offset: int) -> str:
    return _encode(b"o", offset.to_bytes(3))


def to_offset(cursor: str) -> int:
    return int.from_bytes(_decode(b"o", cursor, least=3)[:3])


def _to_pair(cursor: str) -> tuple[float, int] | None:
    return struct.unpack_from("<dq", data) if (data := _decode(b"t", cursor, least=16)) else None


def _encode(kind: bytes, data: bytes) -> str:
    return urlsafe_b64encode(kind + data).decode().rstrip("=")


def _decode(kind: bytes, cursor: str, least: int = 1) -> bytes:
    """No cursor gives no bytes."""
    if not cursor:
        return b""
    try:
        data = b64decode(cursor + "=" * (-len(cursor) % 4), altchars="-_", validate=True)
    except ValueError:
        raise InvalidError(_NOT_OURS) from None
    if data[:1] != kind or len(data) <= least:
        raise InvalidError(_NOT_OURS)
    return data[1:]
