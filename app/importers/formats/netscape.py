"""The Netscape bookmark file, which browsers, linkding, Shaarli, Pinboard and Raindrop export."""

import re
from collections.abc import Iterator
from html import escape
from html.parser import HTMLParser
from typing import Any, NamedTuple

from app.importers import values, visibility
from app.importers.formats import bookmarks
from app.importers.options import Options
from app.importers.records import Problem, Record, Table, Unpublished
from app.importers.sites.paths import short_path
from app.importers.sources import Source

_SIGNS = re.compile(
    r"<(?!\?xml|rss|feed).*?(!DOCTYPE\s+NETSCAPE-Bookmark|DT>\s*<A\s[^<>]*\b(ADD_DATE|PRIVATE)=|>Pocket Export<)",
    re.IGNORECASE | re.DOTALL,
)
_CHARACTERS_AT_ONCE = 2**16
_MISREAD = re.compile(r"&(?=\w+=)|<(?=!\[)")  # Python's parser takes `&copy=1` in a URL for ©=1, and fails on `<![`
_OWN_NOTES = re.compile(r"\[linkding-notes\].*?(\[/linkding-notes\]|\Z)", re.DOTALL)
_BROWSERS_OWN = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_MICROSECOND_DIGITS = 15


class _Folder(NamedTuple):
    name: str = ""
    is_private: bool = False


def is_its(head: str) -> bool:
    return bool(_SIGNS.match(head))


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    if not source.folder:  # read as a page, it was one post, with the private bookmarks in it
        yield Unpublished(short_path(source.file, source.site.named))
    yield from bookmarks.items(_bookmarks(source))


def _bookmarks(source: Source) -> Iterator[Table | Record]:
    parser = _Parser()
    with source.text() as text:
        while lines := text.readlines(_CHARACTERS_AT_ONCE):
            parser.feed(_MISREAD.sub(lambda mark: escape(mark[0]), "".join(lines).replace("\0", " ")))
            yield from parser.take()
    if parser.rawdata.startswith("<"):  # the tag may have been about to say that it is private
        yield Problem("the file ends inside a tag, so bookmarks may be missing", parser.getpos()[0])
        parser.rawdata = ""
    parser.feed("<dt>")  # ends the last bookmark
    yield from parser.take()


class _Parser(HTMLParser):
    """A bookmark is an `A` and perhaps a `DD`, and a folder an `H3` and a `DL`. Few of the tags are ever closed."""

    def __init__(self) -> None:
        super().__init__()
        self._finished: list[Table] = []
        self._folders: list[_Folder] = []
        self._tag = ""
        self._attributes: dict[str, str] = {}
        self._line = 0
        self._title: list[str] = []
        self._description: list[str] = []
        self._collecting: list[str] | None = None

    def take(self) -> list[Table]:
        finished, self._finished = self._finished, []
        return finished

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "h3" or (tag == "a" and self._collecting is not self._description):
            self._finish()
            self._tag, self._line, self._collecting = tag, self.getpos()[0], self._title
            self._attributes = {name: "1" if value is None else value for name, value in attrs}
        elif tag == "dd":
            self._collecting = self._description
        elif tag == "dl":
            self._folders.append(self._folder() if self._tag == "h3" else _Folder())
        if tag in ("dl", "dt", "li"):
            self._finish()
        elif tag in ("br", "p"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl":
            self._finish()
            del self._folders[-1:]
        elif tag == self._tag and self._collecting is self._title:
            self._collecting = None

    def handle_data(self, data: str) -> None:
        if self._collecting is not None:
            self._collecting.append(data)

    def _folder(self) -> _Folder:
        name = "".join(self._title).strip()
        is_private = values.FLAGS.get(values.word(self._attributes.get("private")) or "no", True)
        return _Folder("" if _BROWSERS_OWN & self._attributes.keys() else name, is_private or bookmarks.is_trash(name))

    def _finish(self) -> None:
        if self._tag == "a":
            self._finished.append(Table.of(self._bookmark(), self._line))
        self._tag, self._title, self._description, self._collecting = "", [], [], None

    def _bookmark(self) -> dict[str, Any]:
        said = self._attributes
        added = (said.get("add_date") or said.get("time_added") or "").strip()
        if added.isdecimal() and len(added) >= _MICROSECOND_DIGITS:
            added = added[:-6]
        fields = {
            "url": said.get("href"),
            "title": " ".join("".join(self._title).split()),
            "body": _OWN_NOTES.sub("", "".join(self._description)).strip(),
            "tags": [tag for tag in bookmarks.public_tags(said.get("tags", "").split(",")) if "linkding:" not in tag],
            "created_at": added,
            "categories": [folder.name for folder in self._folders],
            "image": said.get("data-cover"),
        }
        flags = {name: value for name, value in said.items() if visibility.field_of(name)}
        return fields | flags | ({"hidden": True} if any(folder.is_private for folder in self._folders) else {})
