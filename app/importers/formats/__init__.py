"""One reader for each kind of file, and the choice between them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from app.importers.converting import retractions
from app.importers.formats import (
    blogger,
    bookmarks,
    delimited,
    feeds,
    json_feed,
    json_files,
    markdown,
    netscape,
    refusals,
    stack_exchange,
    wordpress,
    xml_records,
)
from app.importers.options import Options
from app.importers.records import BadFileError, Folder, Note, Problem, Record, Table, UnknownFormatError
from app.importers.sites.paths import HTML, MARKDOWN
from app.importers.sources import Source

Reader = Callable[[Source, Options], Iterator[Table | Record]]

_XML = {".xml", ".wxr", ".rss", ".atom", ".rdf"}
_JSON = {".json", ".jsonl", ".ndjson"}
_DATA = _XML | _JSON | delimited.SUFFIXES
_WORDPRESS = re.compile(r"""xmlns:\w+=["']https?://wordpress\.org/export/|<wp:(wxr_version|post_id|status)>""")
_JSON_FEED = re.compile(r'\{(?=.*"items"\s*:\s*\[).*?(jsonfeed\.org\\?/version|"content_(html|text)"\s*:)', re.DOTALL)
_PINBOARD = re.compile(r'\[\s*\{(?=.*?"href"\s*:)(?=.*?"(extended|toread)"\s*:)', re.DOTALL)


def reader_for(source: Source) -> Reader:
    """By its site's rules, by its suffix or, if it was named and has none that is known, by how it starts."""
    if source.path.is_dir():
        return _end_of_folder
    may_hold_records = not source.folder or source.site.holds_records(source.file)
    if source.suffix in HTML and may_hold_records and netscape.is_its(source.head()):
        return netscape.read
    is_page = source.suffix in source.site.suffixes | MARKDOWN
    if may_hold_records and not is_page and (source.suffix in _DATA or not source.folder):
        return _data_reader(source)
    return _leave_out if source.site.left_out(source.file) else markdown.read_post


def draft_reader(source: Source) -> Reader | None:
    """For a draft, any file that is not plainly data is prose."""
    return None if source.suffix in _DATA or source.folder else markdown.read_draft


def _data_reader(source: Source) -> Reader:
    head = source.head()
    if refusals.of(source.suffix, head):
        return _refuse
    if not head:
        raise UnknownFormatError("the file is empty")
    if netscape.is_its(head):
        return netscape.read
    if source.suffix in delimited.SUFFIXES:
        return delimited.read
    if source.suffix in _JSON or (source.suffix not in _XML and head.startswith(("{", "["))):
        if _PINBOARD.match(head):
            return bookmarks.read_pinboard
        return json_feed.read if source.suffix != ".jsonl" and _JSON_FEED.match(head) else json_files.read
    if source.suffix in _XML or head.startswith("<"):
        return _xml_reader(xml_records.name_of(xml_records.root_of(source)), head.replace("\0", ""))  # may be UTF-16
    return delimited.read


def _xml_reader(root: str, head: str) -> Reader:
    match root:
        case "rss" if _WORDPRESS.search(head):
            return wordpress.read
        case "feed" if blogger.is_its(head):
            return blogger.read
        case "rss" | "feed" | "RDF":
            return feeds.read
        case "posts" if "PostTypeId" in head:
            return stack_exchange.read
    raise UnknownFormatError("the file is not RSS, Atom, or an export of WordPress, Blogger or Stack Exchange")


def _end_of_folder(source: Source, options: Options) -> Iterator[Record]:
    yield Folder(source.origin)


def _leave_out(source: Source, options: Options) -> Iterator[Record]:
    yield Note(f"left out: {source.site.left_out(source.file)}")
    yield from _retract(source, options)


def _refuse(source: Source, options: Options) -> Iterator[Record]:
    yield from _retract(source, options)
    what = refusals.of(source.suffix, source.head())
    yield Note(f"left out: {source.path}, which is {what}") if source.folder else Problem(f"the file is {what}")


def _retract(source: Source, options: Options) -> Iterator[Record]:
    """An earlier import may have stored a file that is not to be read: as a post, or its rows as items."""
    with suppress(BadFileError, OSError, EOFError, UnicodeDecodeError):
        if source.suffix in MARKDOWN | HTML:
            yield from markdown.retract(source)
        elif source.suffix in _DATA:
            reader = json_files.read if source.suffix in _JSON else _data_reader(source)
            for part in reader(source, options) if reader is not _refuse else ():
                yield from retractions(part, options)
