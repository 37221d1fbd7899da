"""One reader for each kind of file, and the choice between them."""

import re
from collections.abc import Callable, Iterator

from app.importers.formats import delimited, feeds, json_files, markdown, wordpress
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Record, Table, UnknownFormatError
from app.importers.sources import Source

Reader = Callable[[Source, Options], Iterator[Table | Record]]

_XML_SUFFIXES = {".xml", ".wxr", ".rss", ".atom", ".rdf"}
_BY_SUFFIX: dict[str, Reader] = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mdx", ".html", ".htm"], markdown.read_post),
    **dict.fromkeys([".csv", ".tsv"], delimited.read),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], json_files.read),
}
_PACKED_SUFFIXES = {".xlsx", ".xls", ".ods", ".zip", ".tar", ".tgz"}
_FEED_ROOT = re.compile(r"<(rss|feed|rdf:RDF|atom:feed)\b[^>]*>")


def reader_for(source: Source) -> Reader:
    """By the file's suffix or, if it was named and has none that is known, by how it starts."""
    known = source.suffix in _BY_SUFFIX or source.suffix in _XML_SUFFIXES
    if source.folder and not known:
        return _leave_out
    if source.suffix in _PACKED_SUFFIXES:
        raise BadFileError("unpack an archive, or save a spreadsheet as CSV UTF-8, and import that")
    head = source.head()
    if not head:
        raise UnknownFormatError("the file is empty")
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    if known or head.startswith("<"):
        return _xml_reader(head.replace("\0", ""))  # XML may be UTF-16
    return json_files.read if head.startswith(("{", "[")) else delimited.read


def draft_reader(source: Source) -> Reader | None:
    """For a draft, any file that is not plainly data is prose."""
    is_data = source.suffix in _XML_SUFFIXES or _BY_SUFFIX.get(source.suffix) not in (None, markdown.read_post)
    return None if is_data or source.folder else markdown.read_prose


def _xml_reader(head: str) -> Reader:
    root = _FEED_ROOT.search(head)
    if not root:
        raise UnknownFormatError("the file is not a WordPress export, RSS or Atom")
    if "<!ENTITY" in head[: root.start()]:
        raise BadFileError("the file declares XML entities, which are never expanded; remove its DOCTYPE")
    return wordpress.read if "wordpress.org/export/" in root[0] else feeds.read


def _leave_out(source: Source, options: Options) -> Iterator[Record]:
    yield Note(f"left out: {source.suffix or 'other'} files")
