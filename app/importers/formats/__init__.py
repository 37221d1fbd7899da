"""One reader for each kind of file, and the choice between them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from app.importers.converting import retractions
from app.importers.formats import delimited, feeds, json_files, markdown, wordpress
from app.importers.options import Options
from app.importers.records import BadFileError, Folder, Note, Record, Table, UnknownFormatError
from app.importers.sites.site import HTML, MARKDOWN
from app.importers.sources import Source

Reader = Callable[[Source, Options], Iterator[Table | Record]]

_XML_SUFFIXES = {".xml", ".wxr", ".rss", ".atom", ".rdf"}
_BY_SUFFIX: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv"], delimited.read),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], json_files.read),
}
_PACKED_SUFFIXES = {".xlsx", ".xls", ".ods", ".zip", ".tar", ".tgz"}
_FEED_ROOT = re.compile(r"<(rss|feed|rdf:RDF|atom:feed)\b[^>]*>")


def reader_for(source: Source) -> Reader:
    """By its site's rules, by its suffix or, if it was named and has none that is known, by how it starts."""
    if source.path.is_dir():
        return _end_of_folder
    is_data = source.suffix in _BY_SUFFIX or source.suffix in _XML_SUFFIXES
    if is_data and (not source.folder or source.site.holds_records(source.file)):
        return _data_reader(source)
    if not source.folder and source.suffix not in source.site.suffixes | MARKDOWN:
        return _data_reader(source)
    return _leave_out if source.site.left_out(source.file) else markdown.read_post


def _data_reader(source: Source) -> Reader:
    if source.suffix in _PACKED_SUFFIXES:
        raise BadFileError("unpack an archive, or save a spreadsheet as CSV UTF-8, and import that")
    head = source.head()
    if not head:
        raise UnknownFormatError("the file is empty")
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    if source.suffix in _XML_SUFFIXES or head.startswith("<"):
        return _xml_reader(head.replace("\0", ""))  # XML may be UTF-16
    return json_files.read if head.startswith(("{", "[")) else delimited.read


def draft_reader(source: Source) -> Reader | None:
    """For a draft, any file that is not plainly data is prose."""
    is_data = source.suffix in _XML_SUFFIXES or source.suffix in _BY_SUFFIX
    return None if is_data or source.folder else markdown.read_draft


def _xml_reader(head: str) -> Reader:
    root = _FEED_ROOT.search(head)
    if not root:
        raise UnknownFormatError("the file is not a WordPress export, RSS or Atom")
    if "<!ENTITY" in head[: root.start()]:
        raise BadFileError("the file declares XML entities, which are never expanded; remove its DOCTYPE")
    return wordpress.read if "wordpress.org/export/" in root[0] else feeds.read


def _end_of_folder(source: Source, options: Options) -> Iterator[Record]:
    yield Folder(source.origin)


def _leave_out(source: Source, options: Options) -> Iterator[Record]:
    """An earlier import may have stored the file as a post, or its rows as items."""
    yield Note(f"left out: {source.site.left_out(source.file)}")
    with suppress(BadFileError, OSError, EOFError, UnicodeDecodeError):
        if source.suffix in MARKDOWN | HTML:
            yield from markdown.retract(source)
        elif source.suffix in _BY_SUFFIX or source.suffix in _XML_SUFFIXES:
            for part in _data_reader(source)(source, options):
                yield from retractions(part, options)
