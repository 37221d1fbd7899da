"""WordPress's export (WXR), one post in memory at a time."""

import html
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from app.importers import paywalls, values, visibility
from app.importers.formats.scratch import Scratch
from app.importers.formats.xml_records import CONTENT, STRAY, Fragment, Records, name_of, text_of
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Problem, Record, Table, Unpublished
from app.importers.sources import Source

# What Jetpack and the usual membership plugins keep with a post, and the values that leave it open to all.
_ACCESS_KEYS = {
    "_jetpack_newsletter_access",
    "_jetpack_newsletter_tier_id",
    "_members_access_role",
    "_is_paid",
    "rcp_subscription_level",
    "rcp_access_level",
    "rcp_user_level",
    "_wpmem_block",
    "pms-content-restrict-user-status",
    "pms-content-restrict-subscription-plan",
}
_OPEN_TO_ALL = {"", "0", "no", "false", "none", "all", "everybody", "a:0:{}"}


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    items = Records(source, "item")
    language = items.root.findtext("channel/language")
    with closing(_attachments(items)) as attachments:
        for fragment in items.fragments():
            try:
                yield from _post(items.parse(fragment), fragment, language, attachments)
            except ValueError as error:
                yield from _damaged(fragment, error)


def _attachments(items: Records) -> Scratch:
    """Their URLs by id. A post's featured image may come after it in the file."""
    urls = Scratch()
    with suppress(BadFileError):  # which the second reading reports
        for fragment in items.fragments():
            if url := _loosely(fragment, "attachment_url"):
                urls.add(_loosely(fragment, "post_id"), url)
    return urls


def _post(item: Any, fragment: Fragment, language: str | None, attachments: Scratch) -> Iterator[Table | Record]:
    children = {name_of(child): child for child in reversed(item)}

    def field(name: str) -> str:
        return text_of(children.get(name)).strip()

    def terms(domain: str) -> list[str]:
        return [html.unescape(text_of(term)) for term in item.iterfind(f"category[@domain='{domain}']")]

    if any(len(item.findall(f"{{*}}{name}")) > 1 for name in ("post_id", "status", "post_password")):
        raise ValueError("it runs into another post")
    if (kind := field("post_type") or "post") != "post":
        yield Note(f"left out: WordPress entries of the type {kind}")
        return
    id = field("post_id") or field("link") or field("guid") or field("post_name")
    if (status := values.word(field("status"))) in ("trash", "auto-draft"):
        yield from (Note(f"left out: WordPress posts with the status {status}"), Unpublished(id))
        return
    meta = [
        (text_of(m.find("{*}meta_key")).strip(), text_of(m.find("{*}meta_value"))) for m in item.iter("{*}postmeta")
    ]
    is_restricted = any(_restricts(key, values.word(value)) for key, value in meta)
    if is_restricted:
        yield Note("hidden: WordPress posts for subscribers or members")
    if STRAY in fragment.text:
        yield Note("WordPress posts in which bytes that are not text were blanked")
    dates = (field(name) for name in ("post_date_gmt", "post_date", "pubDate"))
    excerpts = (part for part in item.iterfind("{*}encoded") if "excerpt" in part.tag)
    own_language = item.find("category[@domain='language']")  # as Polylang marks it
    fields = {
        "id": id,
        "title": values.unmarked(field("title")),
        "body": paywalls.without_shortcodes(text_of(item.find(f"{{{CONTENT}}}encoded"))),
        "author": field("creator"),
        "tags": terms("post_tag") + terms("tag"),
        "categories": terms("category"),
        "created_at": next((date for date in dates if date and not re.match("0000|.* -0001 ", date)), None),
        "url": field("link"),
        "hidden": status != "publish" or bool(item.findtext("{*}post_password", "").strip()) or is_restricted,
        "language": language if own_language is None else own_language.get("nicename"),
        "image": attachments.get(dict(meta).get("_thumbnail_id", "").strip()),
        "summary": values.unmarked(text_of(next(excerpts, None))),
    }
    yield Table.of(fields, fragment.line)


def _restricts(key: str, value: str) -> bool:
    if key in _ACCESS_KEYS:
        return value not in _OPEN_TO_ALL
    return visibility.field_of(key) in ("hidden", "private", "unlisted", "paid") and values.FLAGS.get(value, False)


def _damaged(fragment: Fragment, error: ValueError) -> Iterator[Record]:
    """Nobody can say whether it is still public."""
    yield Problem(f"the post {_loosely(fragment, 'title')[:80]!r} was not stored: {error}", fragment.line)
    if id := _loosely(fragment, "post_id"):
        yield Unpublished(id)


def _loosely(fragment: Fragment, name: str) -> str:
    """A short field, without parsing the record."""
    found = re.search(rf"{name}>\s*(?:<!\[CDATA\[)?([^<\]]*)[<\]]", fragment.text)
    return found[1].strip() if found else ""
