"""Large XML files, a record at a time. Each is parsed by itself and strictly, so a damaged one costs no other.

A recovering parser would not do: it completes a post that was cut off before its password.
"""

import html
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from app.importers.records import BadFileError, UnknownFormatError
from app.importers.sources import Source

CONTENT = "http://purl.org/rss/1.0/modules/content/"
STRAY = "\ufffd"
"""Stands for a byte or a character that XML does not allow."""

_CHARACTERS_AT_ONCE = 2**16
_LONGEST_MARK = 64
_SAMPLE, _FEW_STRAYS = 2**17, 10
_PROPER_START = re.compile(rb"<\?xml\s|<!DOCTYPE|<(\w+:)?(rss|feed|RDF)\s")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNESCAPED = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:\w{1,32};|#\w{1,8};)?|<(?![\w/!?])|<(?=\d)", re.DOTALL)
_PREFIX = re.compile(r"[<\s](?!xml)([A-Za-z_][A-Za-z0-9_.-]*):[A-Za-z_]")
_SAFE: dict[str, bool] = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}


class Fragment(NamedTuple):
    """The text of one record, whole or not."""

    text: str
    line: int


def root_of(source: Source) -> Any:
    """The root element, with as much of its content as the file's first bytes hold."""
    start = source.first_bytes()
    if proper := _PROPER_START.search(start, 0, 4096):  # plugins print blank lines and warnings ahead of it
        start = start[proper.start() :]
    try:
        root = etree.fromstring(start, etree.XMLParser(recover=True, **_SAFE))
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise UnknownFormatError("the file is not XML, or not in the encoding that it declares")
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise BadFileError("the file declares XML entities, which are never expanded; remove its DOCTYPE")
    return root


def name_of(element: Any) -> str:
    """Without its namespace or prefix."""
    return re.split("[}:]", element.tag)[-1]


def text_of(element: Any) -> str:
    """All the text in an element, with stray characters blanked. Blank if there is no element."""
    if element is None:
        return ""
    return ("".join(element.itertext()) if len(element) else element.text or "").replace(STRAY, " ")


class Records:
    """The elements of one name, none of which is inside another."""

    def __init__(self, source: Source, name: str) -> None:
        self.root = root_of(source)
        self._source = source
        self._marks = re.compile(rf"<(/?)(?:[\w.-]+:)?(?:{name}|(channel|{name_of(self.root)}))(?=[\s/>])(?:\s*>)?")
        self._parser = etree.XMLParser(huge_tree=True, **_SAFE)
        self._namespaces = dict(self.root.nsmap)
        self._opening = _opening(self._namespaces)
        with self._text() as text:
            accents = re.findall("[^\0-\x7f]", text.read(_SAMPLE))
        if accents.count(STRAY) > max(_FEW_STRAYS, len(accents) / 2):  # blanking them all would ruin the text
            raise UnicodeError

    def fragments(self) -> Iterator[Fragment]:
        """In order. A `BadFileError` follows them if the file ends between two records."""
        waiting: list[Fragment] = []  # more than one if the record's name also stands in its CDATA
        in_cdata = in_comment = has_ended = False
        line = 1
        with self._text() as text:
            for before, mark in _split(text, self._marks):
                line += before.count("\n")
                if waiting:
                    waiting[-1] = waiting[-1]._replace(text=waiting[-1].text + before)
                    in_cdata = _is_inside(before, "<![CDATA[", "]]>", in_cdata)
                else:
                    in_comment = _is_inside(before, "<!--", "-->", in_comment)
                if mark is None or in_comment:
                    continue
                closes, is_outer = bool(mark[1]), bool(mark[2])
                if waiting and (closes or is_outer) and (in_cdata or not is_outer):
                    waiting[-1] = waiting[-1]._replace(text=waiting[-1].text + mark[0])
                if not in_cdata:
                    yield from self._settled(waiting)
                    waiting = []
                if not closes and not is_outer:
                    waiting.append(Fragment(mark[0], line))
                has_ended = closes and is_outer
                line += mark[0].count("\n")
        yield from self._settled(waiting)
        if not has_ended and not waiting and len(self.root):
            raise BadFileError("the file ends early, so records may be missing", line)

    def parse(self, fragment: Fragment) -> Any:
        """A record's element, or a `ValueError` that says what is wrong with it."""
        text = _NOT_XML.sub(STRAY, fragment.text)
        with suppress(etree.XMLSyntaxError):
            return etree.fromstring(f"{self._opening}{text}</_>", self._parser)[0]
        unbound = {prefix: CONTENT if prefix == "content" else f"urn:{prefix}" for prefix in _PREFIX.findall(text)}
        try:
            mended = _UNESCAPED.sub(_escaped, text)
            return etree.fromstring(f"{_opening(unbound | self._namespaces)}{mended}</_>", self._parser)[0]
        except etree.XMLSyntaxError:
            raise ValueError("its XML is broken or cut off") from None

    def _settled(self, waiting: list[Fragment]) -> Iterator[Fragment]:
        """Either one record whose text mentions another, or one that was cut off in its CDATA and those after it."""
        if len(waiting) > 1:
            pieces = [
                piece._replace(text=re.sub(r"(</(channel|rss|feed)>\s*)+\Z", "", piece.text)) for piece in waiting
            ]
            with suppress(ValueError):
                self.parse(pieces[-1])
                yield from pieces
                return
        if waiting:
            yield Fragment("".join(piece.text for piece in waiting), waiting[0].line)

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        encoding = self.root.getroottree().docinfo.encoding
        with self._source.binary() as file, io.TextIOWrapper(file, encoding, errors="replace") as text:
            yield text


def _split(text: IO[str], marks: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Each mark with the text before it, and then what is left."""
    before: list[str] = []
    rest = ""
    while True:
        chunk = text.read(_CHARACTERS_AT_ONCE)
        window, start = rest + chunk, 0
        sure = len(window) - (_LONGEST_MARK if chunk else 0)  # a mark that starts after this may go on in the next
        for mark in marks.finditer(window):
            if mark.start() >= sure:
                break
            yield "".join([*before, window[start : mark.start()]]), mark
            before, start = [], mark.end()
        before.append(window[start : max(start, sure)])
        rest = window[max(start, sure) :]
        if not chunk:
            yield "".join(before), None
            return


def _is_inside(text: str, opening: str, closing: str, was_inside: bool) -> bool:
    opened, closed = text.rfind(opening), text.rfind(closing)
    return was_inside if opened == closed else opened > closed


def _opening(namespaces: dict[str | None, str]) -> str:
    declared = (f"xmlns{f':{prefix}' if prefix else ''}={quoteattr(name)}" for prefix, name in namespaces.items())
    return f"<_ {' '.join(declared)}>"


def _escaped(found: re.Match[str]) -> str:
    """A bare `&` or `<`, or an entity of HTML's, as XML writes it."""
    return found[1] or escape(_NOT_XML.sub(STRAY, html.unescape(found[0]) or STRAY), {'"': "&quot;", "\n": "&#10;"})
