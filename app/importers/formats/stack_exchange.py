"""`Posts.xml` of a Stack Exchange dump. A question is an item, and an answer is its author's like of it."""

from collections.abc import Iterator
from typing import Any

from app.importers.formats.xml_records import STRAY, Records
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Place, Problem, Record, Table
from app.importers.sources import Source

_QUESTION, _ANSWER = "1", "2"
_LIKE = ("user", "item", "kind", "at")
_LIKES_AT_ONCE = 5_000


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    rows = Records(source, "row")
    likes: list[tuple[Any, ...]] = []
    lines: list[Place] = []
    try:
        for fragment in rows.fragments():
            try:
                row = {name: value.replace(STRAY, " ") for name, value in rows.parse(fragment).items()}
            except ValueError as error:
                yield Problem(f"the row was not stored: {error}", fragment.line)
                continue
            kind, author = row.get("PostTypeId", "").strip(), row.get("OwnerUserId")
            if kind == _QUESTION:
                yield Table.of(_question(row), fragment.line)
            elif kind != _ANSWER:
                yield Note("left out: tag wikis and other posts that are neither questions nor answers")
            elif not author or row.get("DeletionDate"):
                yield Note("left out: deleted answers, and those of deleted users")
            else:
                likes.append((author, row.get("ParentId"), "like", row.get("CreationDate")))
                lines.append(fragment.line)
            if len(likes) == _LIKES_AT_ONCE:
                yield Table(_LIKE, likes, lines)
                likes, lines = [], []
    except BadFileError as error:
        yield error.problem
    if likes:
        yield Table(_LIKE, likes, lines)


def _question(row: dict[str, str]) -> dict[str, Any]:
    return {
        "id": row.get("Id"),
        "title": row.get("Title"),
        "body": row.get("Body"),
        "author": row.get("OwnerUserId"),
        "tags": row.get("Tags"),
        "created_at": row.get("CreationDate"),
        "url": f"/questions/{row['Id']}" if row.get("Id") else None,
        "hidden": bool(row.get("DeletionDate")),
    }
