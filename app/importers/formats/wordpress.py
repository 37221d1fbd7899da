"""WordPress's export (WXR), one post in memory at a time."""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from app.importers.options import Options
from app.importers.records import BadFileError, Note, Record, Table
from app.importers.sources import Source

_CHARACTERS_AT_ONCE = 2**16
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")  # WordPress exports them as they were pasted
_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    try:
        for element in _channel(source):
            if element.tag == "item":
                yield _post(element)
    except etree.XMLSyntaxError as error:
        raise BadFileError(f"the XML is broken, and was read no further: {error.msg}", error.lineno) from None


def _channel(source: Source) -> Iterator[Any]:
    """Each child of the channel once it is whole. It is forgotten when the next is asked for."""
    parser = etree.XMLPullParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
    with source.text() as text:
        chunk = text.read(_CHARACTERS_AT_ONCE).lstrip()  # plugins print blank lines ahead of the declaration
        while chunk:
            try:
                parser.feed(_NOT_XML.sub(" ", chunk))
            finally:  # what came before a fault is good
                yield from _finished(parser)
            chunk = text.read(_CHARACTERS_AT_ONCE)
    parser.close()
    yield from _finished(parser)


def _finished(parser: Any) -> Iterator[Any]:
    for _, element in parser.read_events():
        channel = element.getparent()
        if channel is not None and channel.tag == "channel":
            yield element
            element.clear()
            while element.getprevious() is not None:
                del channel[0]


def _post(item: Any) -> Table | Note:
    def field(name: str) -> str:
        return item.findtext(f"{{*}}{name}", "").strip()

    def terms(domain: str) -> list[str]:
        return [html.unescape(term.text or "") for term in item.iterfind(f"category[@domain='{domain}']")]

    if (kind := field("post_type") or "post") != "post":
        return Note(f"left out: WordPress entries of the type {kind}")
    if (status := field("status")) in ("trash", "auto-draft"):
        return Note(f"left out: WordPress posts with the status {status}")
    dates = (field(name) for name in ("post_date_gmt", "post_date", "pubDate"))
    fields = {
        "id": field("post_id") or field("link") or field("guid") or field("post_name"),
        "title": html.unescape(field("title")),
        "body": item.findtext(_CONTENT),
        "author": field("creator"),
        "tags": terms("post_tag") + terms("tag"),
        "categories": terms("category"),
        "created_at": next((date for date in dates if date and not date.startswith("0000")), None),
        "url": field("link"),
        "hidden": status != "publish" or bool(field("post_password")),
    }
    return Table.of(fields, item.sourceline)
