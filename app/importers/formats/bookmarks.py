"""What all lists of bookmarks share, and the JSON and CSV ones: Pinboard, Pocket and Raindrop."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from typing import Any

from app.importers import values
from app.importers.converting import retractions
from app.importers.formats import json_stream
from app.importers.formats.scratch import Scratch
from app.importers.options import Options
from app.importers.records import Note, Place, Problem, Record, Table
from app.importers.sources import Source
from app.importers.visibility import plain
from app.schemas import MAX_ID

Fields = dict[str, Any]

_NOT_THE_WEB = re.compile(r"(?!https?:|ftp:|gemini:|gopher:)[a-z][a-z0-9+-]*:(?!\d)", re.IGNORECASE)
_PRIVATE_TAG = re.compile(r"\.(?!net\b)", re.IGNORECASE)


def items(bookmarks: Iterable[Table | Record]) -> Iterator[Table | Record]:
    """A bookmark's id is its URL, unless it has one of its own. People save the same link more than once."""
    with closing(Scratch()) as met:
        for part in bookmarks:
            if not isinstance(part, Table):
                yield part
                continue
            fields = dict(zip(part.names, part.rows[0], strict=True))
            url = str(fields.get("url") or "").strip()
            id = str(fields.get("id") or url)
            if not url or _NOT_THE_WEB.match(url):
                yield Note("left out: bookmarks of scripts, local files and a browser's own pages")
            elif not met.add(id):
                yield Note("left out: later bookmarks of the same link")
            else:
                short = id if len(id) <= MAX_ID else blake2b(id.encode(), digest_size=16).hexdigest()
                yield Table.of(fields | {"id": short}, part.places[0])


def public_tags(tags: Iterable[str]) -> list[str]:
    """Pinboard and Shaarli show a tag that starts with a dot only to its owner."""
    return [tag for tag in map(str.strip, tags) if not _PRIVATE_TAG.match(tag)]


def is_trash(folder: str) -> bool:
    return values.word(folder) == "trash"


def read_pinboard(source: Source, options: Options) -> Iterator[Table | Record]:
    def posts() -> Iterator[Table | Record]:
        for number, post in enumerate(json_stream.values(source, "item"), 1):
            yield from _pinboard(post, f"bookmark {number}", options)

    return items(posts())


def _pinboard(post: Any, place: Place, options: Options) -> Iterator[Table | Record]:
    if not isinstance(post, dict):
        yield Problem("a bookmark must be a JSON object", place)
        return
    yield from retractions(Table.of(post), options)  # read as a plain list, it was public, under another id
    tags = post.get("tags") or []
    fields = {
        "url": post.get("href"),
        "title": post.get("description") or "",
        "body": post.get("extended") or "",
        "tags": public_tags(map(str, tags) if isinstance(tags, list) else str(tags).split()),
        "created_at": post.get("time"),
        "shared": post.get("shared"),
    }
    yield Table.of(fields, place)


def service_of(header: Sequence[str]) -> Callable[[Fields], Fields] | None:
    """What turns a row of a known service's CSV file into an item's fields."""
    names = set(map(plain, header))
    if names >= {"url", "timeadded"}:
        return _pocket
    return _raindrop if names >= {"url", "folder", "created"} and names & {"note", "excerpt"} else None


def from_rows(parts: Iterable[Table | Record], service: Callable[[Fields], Fields]) -> Iterator[Table | Record]:
    def rows() -> Iterator[Table | Record]:
        for part in parts:
            if isinstance(part, Table):
                for row, place in zip(part.rows, part.places, strict=True):
                    yield Table.of(service(dict(zip(map(plain, part.names), row, strict=True))), place)
            else:
                yield part

    return items(rows())


def _pocket(row: Fields) -> Fields:
    """Its `status` says whether a link has been read."""
    if values.word(row.get("status")) in ("", "unread", "archive", "archived", "read"):
        row.pop("status", None)
    return row | {"tags": row.get("tags", "").split("|"), "createdat": row["timeadded"]}


def _raindrop(row: Fields) -> Fields:
    body = "\n\n".join(filter(None, (row.get(name, "").strip() for name in ("note", "excerpt", "description"))))
    folders = [name.strip() for name in row["folder"].split("/") if name.strip() != "Unsorted"]
    trashed = {"deleted": True} if any(map(is_trash, folders[:1])) else {}
    return row | {"body": body, "tags": row.get("tags", "").split(","), "categories": folders} | trashed
