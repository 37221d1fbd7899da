"""The links in a post's markup, and the keys under which a link finds the item that it points to."""

import html
import re
from collections.abc import Iterator
from posixpath import join, normpath
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from core.changes import key

_READ = 100_000  # characters
_MOST = 300  # links of one post
_LONGEST_TEXT = 300

_LINK = re.compile(
    r"""\]\(\s?<?(?:\{\{\s*site\.\w+\s*\}\}|\{\{\s*["'])?(?P<markdown>[^\s()<>{}"']{1,2000})
      | href=["']?(?:\{\{\s*site\.\w+\s*\}\})?(?P<html>[^\s"'<>{}]{1,2000})
      | \]:[ ](?P<definition>[./][^\s<>]{0,2000})
      | (?:link:|(?=https?://))(?P<bare>[^\s\[\]<>"'()]{1,2000})(?:\[(?P<bare_text>[^\[\]\n]{0,300})\])?
      | \{(?:\{[<%]\s*(?:rel)?ref|%\s*(?:post_url|link))\s+"?(?P<file>[^\s"]{1,500})
      | \[\[(?P<wiki>[^\[\]|\n]{1,200})""",
    re.VERBOSE,
)
_OPENER = re.compile(r"\][(:]|href=|https?://|link:|\{[{%]|\[\[")  # far quicker to search for than `_LINK`
_URL = re.compile(r"(?:(?P<scheme>[a-z][a-z+.-]*):)?(?://(?P<host>[^/?#]*))?(?P<path>[^?#]*)\??(?P<query>[^#]*)", re.I)
_PAGE_ENDING = re.compile(r"(?:/index)?\.html?$")
_TRACKING = re.compile(r"utm_|mc_|mtm_|pk_|_hs|(?:fbclid|gclid|dclid|msclkid|yclid|igshid|_ga|_gl|ref|ref_src)(?:=|$)")
_SOURCE_FILE = re.compile(r"\.(?:md|markdown|mdx|mkd|adoc|rmd|qmd)$", re.I)
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".mp4", ".css", ".js")
_TAG = re.compile(r"<[^<>]*>")


class Address(NamedTuple):
    """A URL without what does not change the page: scheme, `www.`, fragment, trailing slash and tracking parameters."""

    host: str  # empty for a relative URL
    page: str  # the path and the query


class Link(NamedTuple):
    key: int
    text: str  # what the reader clicks; empty for a link to another host


def address(url: str, base: str = "/") -> Address | None:
    """None unless it is a web address. A relative path starts from the folder of the path `base`."""
    parts = _URL.match(url.strip())
    assert parts is not None  # every part is optional
    if (parts["scheme"] or "http").lower() not in ("http", "https"):
        return None
    host = (parts["host"] or "").lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    path = parts["path"] or ("/" if host else base)
    path = normpath(join(base.rpartition("/")[0] + "/", unquote(path)))
    query = sorted(unquote(pair) for pair in parts["query"].split("&") if pair and not _TRACKING.match(pair))
    return Address(host, "/" + _PAGE_ENDING.sub("", path).strip("/") + "?" * bool(query) + "&".join(query))


def host_of(url: str) -> str | None:
    """The host and any unusual port, as a browser sends them. Empty for a relative URL, and None for no web address.

    It decides what is public, so unlike `address` it keeps `www.`, which may be another site.
    """
    try:
        scheme, host, *_ = urlsplit(url.strip())
    except ValueError:
        return None
    if scheme and not (host and scheme in ("http", "https")):
        return None
    name, colon, port = normalize("NFKC", host).lower().removesuffix(":443").removesuffix(":80").partition(":")
    labels = [label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in name.split(".")]
    return ".".join(labels) + colon + port


def page_key(page: str, host: str = "") -> int:
    return key(f"url\0{host}\0{page}")


def keys_of_item(item_id: str, url: str | None) -> list[int]:
    """The keys that a link to the item can have: by its source file's name, by its page, and by its whole URL."""
    keys = [_file_key(item_id)]
    if url and (where := address(url)):
        keys += dict.fromkeys((page_key(where.page), page_key(where.page, where.host)))
    return keys


def links(markup: str, url: str | None) -> list[Link]:
    """The distinct links in the body of the post at `url`, in Markdown, HTML, AsciiDoc, Hugo's or Jekyll's tags."""
    own = _URL.match(url or "")
    assert own is not None
    base, home = own["path"] if own["path"].startswith("/") else "/", address(url or "")
    found: dict[int, str] = {}
    for match in _matches(markup := markup[:_READ]):
        target = match["markdown"] or match["html"] or match["definition"] or match["bare"] or ""
        target = html.unescape(target) if "&amp;" in target else target.rstrip(".,;:")
        file = match["file"] or match["wiki"]
        if file or ("//" not in target and _SOURCE_FILE.search(file := target.partition("#")[0])):
            found.setdefault(_file_key(unquote(file.partition("#")[0])), _text_of(match, markup))
        elif target[:1] not in "#" and not target.lower().endswith(_MEDIA) and (where := address(target, base)):
            if where.host and (where.page == "/" or (home and home.host and home.host != where.host)):
                found.setdefault(page_key(where.page, where.host), "")
            elif where.page != "/":
                found.setdefault(page_key(where.page), _text_of(match, markup))
        if len(found) == _MOST:
            break
    return list(map(Link._make, found.items()))


def _matches(markup: str) -> Iterator[re.Match[str]]:
    start = 0
    while opener := _OPENER.search(markup, start):
        match = _LINK.match(markup, opener.start())
        start = match.end() if match else opener.end()
        if match:
            yield match


def _text_of(match: re.Match[str], markup: str) -> str:
    if match["html"]:
        text = markup[match.end() : match.end() + _LONGEST_TEXT].partition(">")[2].partition("</a")[0]
    elif match["bare"] or match["wiki"]:
        text = match["bare_text"] or match["wiki"] or ""
    else:
        before, bracket, _ = markup[max(0, match.start() - _LONGEST_TEXT) : match.start() + 2].rpartition("](")
        text = before.rpartition("[")[2] if bracket else ""
    return " ".join(html.unescape(_TAG.sub(" ", text)).split())


def _file_key(path: str) -> int:
    """By the file's name without its ending, or for a bundle's index file by its folder's."""
    folder, _, name = _SOURCE_FILE.sub("", path.strip().rstrip("/")).rpartition("/")
    if name.partition(".")[0] in ("index", "_index"):
        name = folder.rpartition("/")[2]
    return key(f"file\0{name.casefold()}")
