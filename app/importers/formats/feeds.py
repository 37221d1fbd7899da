"""RSS and Atom files."""

import calendar
import io
from collections.abc import Iterator
from typing import Any
from xml.sax import SAXParseException

import feedparser

from app.importers import values
from app.importers.options import Options
from app.importers.records import Problem, Record, Table
from app.importers.sources import Source


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    with source.binary() as file:
        content = file.read()
    # Given a stream, and not a name, feedparser has nothing to fetch.
    feed = feedparser.parse(io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False)
    fault = feed.get("bozo_exception")
    is_cut_off = isinstance(fault, SAXParseException) and not content.rstrip().endswith((b"feed>", b"rss>", b"RDF>"))
    for number, entry in enumerate(feed.entries, 1):
        if is_cut_off and number == len(feed.entries):  # it may have been about to say that it is a draft
            break
        yield Table.of(_fields(entry, feed.feed), f"entry {number}")
    if isinstance(fault, SAXParseException):
        cause = f"the XML is broken ({fault.getMessage()}), so entries may be missing or incomplete"
        yield Problem(cause, fault.getLineNumber())


def _fields(entry: Any, feed: Any) -> dict[str, Any]:
    when = "published" if "published" in entry else "updated"
    parsed = entry.get(f"{when}_parsed")
    body = entry.content[0].value if entry.get("content") else entry.get("summary")
    enclosed = [link.get("href") for link in entry.get("enclosures", []) if link.get("type", "").startswith("image/")]
    shown = [media for media in entry.get("media_content", []) if "image" in media.get("medium", media.get("type", ""))]
    return {
        "id": entry.get("id"),
        "title": _text(entry, "title"),
        "body": body,
        "author": _author(entry) or _author(feed),
        "tags": [tag.get("label") or tag.get("term") for tag in entry.get("tags", [])],
        "created_at": calendar.timegm(parsed) if parsed else entry.get(when),
        "url": entry.get("link"),
        # Atom's `draft` keeps whatever prefix the file gave its namespace.
        "hidden": next((value for name, value in entry.items() if name.rpartition("_")[2] == "draft"), None),
        "language": entry.get("language") or entry.get("title_detail", {}).get("language") or feed.get("language"),
        "image": entry.get("media_thumbnail") or shown or enclosed or entry.get("image", {}).get("href"),
        "summary": _text(entry, "summary") if entry.get("summary") != body else None,
    }


def _text(entry: Any, name: str) -> str:
    text = entry.get(name, "")
    return values.unmarked(text) if "html" in entry.get(f"{name}_detail", {}).get("type", "") else text


def _author(part: Any) -> str | None:
    return next((author.get("name") or author.get("email") for author in part.get("authors", [])), None)
