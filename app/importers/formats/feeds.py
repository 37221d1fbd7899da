"""RSS and Atom files."""

import calendar
import html
from collections.abc import Iterator
from typing import Any
from xml.sax import SAXParseException

import feedparser

from app.importers.options import Options
from app.importers.records import Problem, Record, Table
from app.importers.sources import Source


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    with source.binary() as file:  # given a stream, and not a name, feedparser has nothing to fetch
        feed = feedparser.parse(file, sanitize_html=False, resolve_relative_uris=False)
    for number, entry in enumerate(feed.entries, 1):
        yield Table.of(_fields(entry, feed.feed), f"entry {number}")
    if isinstance(fault := feed.get("bozo_exception"), SAXParseException):
        cause = f"the XML is broken ({fault.getMessage()}), so entries may be missing or incomplete"
        yield Problem(cause, fault.getLineNumber())


def _fields(entry: Any, feed: Any) -> dict[str, Any]:
    title = entry.get("title", "")
    when = "published" if "published" in entry else "updated"
    parsed = entry.get(f"{when}_parsed")
    return {
        "id": entry.get("id"),
        "title": html.unescape(title) if "html" in entry.get("title_detail", {}).get("type", "") else title,
        "body": entry.content[0].value if entry.get("content") else entry.get("summary"),
        "author": _author(entry) or _author(feed),
        "tags": [tag.get("label") or tag.get("term") for tag in entry.get("tags", [])],
        "created_at": calendar.timegm(parsed) if parsed else entry.get(when),
        "url": entry.get("link"),
        "hidden": entry.get("app_draft"),
    }


def _author(part: Any) -> str | None:
    return next((author.get("name") or author.get("email") for author in part.get("authors", [])), None)
