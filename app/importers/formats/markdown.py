"""The posts of a static site: Hugo, Jekyll, Hexo, or plain Markdown files."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from app.importers.dates import AmbiguousDateError, read_time, style_of
from app.importers.formats import front_matter
from app.importers.options import Options
from app.importers.records import Note, Record, Table
from app.importers.sources import POST_FOLDERS, Source

_HEADING = re.compile(r"\s*# +(.+)")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d")
_PROJECT_FILES = {"readme", "license", "changelog", "contributing"}


def read_post(source: Source, options: Options) -> Iterator[Table | Record]:
    """In a folder, some files that look like posts are not."""
    fields, body = _split(source)
    stem = source.plain_path.stem.lower()
    if source.folder and stem.partition(".")[0] == "_index":
        yield Note("left out: Hugo's section pages")
    elif source.folder and fields is None and (stem in _PROJECT_FILES or source.suffix.startswith(".htm")):
        yield Note("left out: HTML, README and similar files with no front matter")
    else:
        yield _post(source, fields or {}, body, options)


def read_prose(source: Source, options: Options) -> Iterator[Table | Record]:
    fields, body = _split(source)
    yield _post(source, fields or {}, body, options)


def _split(source: Source) -> tuple[dict[str, Any] | None, str]:
    with source.text() as text:
        return front_matter.split(text.read())


def _post(source: Source, written: dict[str, Any], body: str, options: Options) -> Table:
    path = Path(os.path.abspath(source.plain_path))
    fields = {name.lower(): value for name, value in written.items()}
    for table in ("params", "taxonomies", "extra"):
        if isinstance(nested := fields.get(table), dict):
            fields = nested | fields
    fields.setdefault("id", _id(path, source.folder))
    if not fields.get("title") and (heading := _HEADING.match(body)):
        fields["title"], body = heading[1], body[heading.end() :]
    if not fields.get("date") and (dated := _DATED_NAME.match(path.name)):
        fields["date"] = dated[0]
    if _is_jekyll(path):
        for name in ("tags", "categories"):
            if isinstance(words := fields.get(name), str) and "," not in words:
                fields[name] = words.split()
    if "_drafts" in path.parts or _outside_its_time(fields, options):
        fields["hidden"] = True
    fields.setdefault("hidden", False)  # so that a draft, once published, is shown
    return Table.of(fields | {"body": body.strip()})


def _id(path: Path, folder: Path | None) -> str:
    """The path within the site, which is the same whichever of the site's folders or files is imported."""
    named = Path(os.path.abspath(folder)) if folder else path.parent
    root = next((parent for parent in path.parents if parent.name in {"content", *POST_FOLDERS}), named)
    inner = path.relative_to(root).with_suffix("")
    if inner.name == "index":  # a page bundle
        inner = inner.parent if inner.parent.name else Path(path.parent.name)
    return normalize("NFC", os.fsencode(inner.as_posix()).decode(errors="replace"))


def _is_jekyll(path: Path) -> bool:
    """Jekyll splits a string of tags at spaces. Hexo, whose posts are under `source`, does not."""
    return any(parent.name in POST_FOLDERS and parent.parent.name != "source" for parent in path.parents)


def _outside_its_time(fields: dict[str, Any], options: Options) -> bool:
    """Whether the post is scheduled, or has expired."""

    def to_come(name: str) -> bool | None:
        with suppress(ValueError, AmbiguousDateError):  # a bad date is reported when the item is made
            if value := fields.get(name):
                return read_time(value, options.dates or style_of([value])) > time.time()
        return None

    return any(map(to_come, ("date", "publishdate", "pubdate", "published"))) or to_come("expirydate") is False
