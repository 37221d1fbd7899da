"""Blogger's two exports, which are Atom feeds: the classic backup, and Google Takeout's `feed.atom`."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from app.importers import values
from app.importers.formats.xml_records import Records, text_of
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Problem, Record, Table, Unpublished
from app.importers.sources import Source

_TAKEOUT = "{http://schemas.google.com/blogger/2018}"
_SETTING = re.compile(r"\.settings\.(BLOG_\w+)")
_SIGNS = re.compile(r"""["']http://schemas\.google\.com/blogger/20|id>\s*tag:blogger\.com,1999""")


def is_its(head: str) -> bool:
    return bool(_SIGNS.search(head))


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    entries = Records(source, "entry")
    settings = _settings(source, entries)
    for fragment in entries.fragments():
        try:
            yield from _entry(entries.parse(fragment), fragment.line, settings)
        except ValueError as error:
            yield Problem(f"the entry was not stored: {error}", fragment.line)


def _settings(source: Source, entries: Records) -> dict[str, str]:
    """The classic backup has them among its entries, and Takeout in a file beside them."""
    settings = {}
    if (beside := source.path.with_name("settings.csv")).is_file():
        with beside.open(encoding="utf-8-sig", errors="replace", newline="") as file, suppress(csv.Error):
            settings = dict(next(csv.DictReader(file), {}))
    with suppress(BadFileError):  # which the second reading reports
        for fragment in entries.fragments():
            if name := _SETTING.search(fragment.text, 0, 500):
                with suppress(ValueError):
                    settings[name[1].lower()] = text_of(entries.parse(fragment).find("{*}content")).strip()
    return settings


def _entry(entry: Any, line: int, settings: dict[str, str]) -> Iterator[Table | Record]:
    def field(path: str) -> str:
        return text_of(entry.find(path)).strip()

    categories = [
        (term.get("scheme", "").endswith("#kind"), term.get("term", "")) for term in entry.iter("{*}category")
    ]
    usual = "post" if entry.find("{*}in-reply-to") is None else "comment"
    kind = field(f"{_TAKEOUT}type") or next((term.rpartition("#")[2] for is_kind, term in categories if is_kind), usual)
    status = values.word(field(f"{_TAKEOUT}status"))
    if kind.lower() != "post" or "trash" in status or field(f"{_TAKEOUT}trashed"):
        what = "trash" if kind.lower() == "post" else f"entries of the kind {kind.lower()}"
        yield from (Note(f"left out: Blogger's {what}"), Unpublished(field("{*}id")))
        return
    is_private = values.word(settings.get("blog_read_access_mode")) not in ("", "public")
    if is_private:
        yield Note("hidden: the blog is open only to its authors or invited readers")
    is_draft = values.FLAGS.get(values.word(field(".//{*}draft")) or "no", True)
    is_live = status == "live" or (not status and not field(f"{_TAKEOUT}type"))
    links = (link.get("href") for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    host = f"https://{name}.blogspot.com" if (name := settings.get("blog_subdomain")) else ""
    path = field(f"{_TAKEOUT}filename")
    fields = {
        "id": field("{*}id"),
        "title": values.unmarked(field("{*}title")),
        "body": field("{*}content") or field("{*}summary"),
        "author": field("{*}author/{*}name"),
        "tags": [term for is_kind, term in categories if not is_kind],
        "created_at": field("{*}published") or field(f"{_TAKEOUT}created") or field("{*}updated"),
        "url": next(filter(None, links), None) or (path and f"{host}{path}"),
        "hidden": is_private or is_draft or not is_live,
        "language": settings.get("blog_locale"),
        "image": next((image.get("url") for image in entry.iterfind("{*}thumbnail")), None),
        "summary": field(f"{_TAKEOUT}metaDescription"),
    }
    yield Table.of(fields, line)
