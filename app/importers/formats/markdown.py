"""One post of a static site or a folder of notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from app.importers import values, visibility
from app.importers.columns import item_fields
from app.importers.converting import TAKEN_AS_PUBLIC, item_records
from app.importers.dates import AmbiguousDateError
from app.importers.formats import refusals
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Problem, Record, Unpublished, cause_of
from app.importers.sites import data, front_matter
from app.importers.sites.fields import flattened
from app.importers.sites.front_matter import Document
from app.importers.sites.obsidian import Obsidian
from app.importers.sites.paths import HTML, POST_FOLDERS, readable, short_path
from app.importers.sites.plain import Plain
from app.importers.sites.site import Post
from app.importers.sources import Source

_HEADING = re.compile(r"\s*# +(.+)")
_PROJECT_FILES = {"readme", "license", "changelog", "contributing"}
_BARE_HTML = "neither a post with front matter nor a bookmark file; import the site's folder, export or feed"
_KEY = re.compile(r"""^[ \t"'{]*([\w-]+)["']?[ \t]*[:=](?![\s"']*false\b)""", re.MULTILINE)


def read_post(source: Source, options: Options) -> Iterator[Record]:
    """In a folder, some files that look like posts are not."""
    text = _text(source)
    try:
        document = front_matter.split(text)
        is_bare = document.fields is None and POST_FOLDERS.isdisjoint(source.file.parts)
        if source.folder and not text.strip():
            yield Note("left out: empty files")
            yield from retract(source)
        elif source.folder and is_bare and (source.file.stem.lower() in _PROJECT_FILES or source.suffix in HTML):
            yield Note("left out: HTML, README and similar files with no front matter")
        elif is_bare and source.suffix in HTML:
            yield from retract(source)
            yield Problem(f"the file is {refusals.of(source.suffix, text) or _BARE_HTML}")
        else:
            yield from _records(source, document, options)
    except (BadFileError, ValueError, OverflowError, AmbiguousDateError) as error:
        yield _problem(error)
        if any(map(visibility.field_of, _KEY.findall(text))):  # the edit that broke it may have been meant to hide it
            yield from retract(source)


def read_draft(source: Source, options: Options) -> Iterator[Record]:
    """Any text, whether or not its site would publish it."""
    if source.site.left_out(source.file):
        source = Source(source.path)
    try:
        yield from _records(source, front_matter.split(_text(source)), options)
    except (ValueError, OverflowError, AmbiguousDateError) as error:
        yield _problem(error)


def retract(source: Source) -> Iterator[Unpublished]:
    """The id that a file gets when its site's rules are not known."""
    own = None
    with suppress(BadFileError):
        own = values.name(flattened(front_matter.split(_text(source)).fields or {}).get("id"))
    yield Unpublished(data.string(own) or short_path(source.file, source.site.named))


def _problem(error: Exception) -> Problem:
    if isinstance(error, BadFileError):
        return error.problem
    return Problem(cause_of(error) if isinstance(error, ValueError) else str(error))


def _text(source: Source) -> str:
    with source.text() as text:
        return text.read()


def _records(source: Source, document: Document, options: Options) -> Iterator[Record]:
    site, written = source.site, document.fields or {}
    post = site.post(source.file, written, options.dates)
    known = flattened(post.fields)
    fields = item_fields({name: value for name, value in known.items() if value not in (None, "", [])}, options.columns)
    body = site.shown(document.body)
    if not known.get("title") and (heading := _HEADING.match(body)):
        fields["title"], body = heading[1], body[heading.end() :]
    if site.shows_file_names or not options.drafts:
        fields.setdefault("title", readable(site.untitled(source.file)))
    worked_out = _worked_out(source, post, fields) | {"id": site.id(source.file, written), "body": body.strip()}
    present = {"", *map(visibility.plain, known)}
    chosen = {field for field, name in options.columns.items() if visibility.plain(name) in present}
    fields |= {field: value for field, value in worked_out.items() if field not in chosen}
    fields.setdefault("id", worked_out["id"])
    withheld = "its front matter is a script" if document.scripted else post.withheld
    withheld = withheld or visibility.reason_in(known, options.columns)
    yield from item_records(fields, withheld is not None, options, origin=source.origin)
    if withheld:
        yield Note(f"hidden: {withheld}")
    elif isinstance(site, Plain | Obsidian) and not any(map(visibility.field_of, known)):
        yield Note(TAKEN_AS_PUBLIC)


def _worked_out(source: Source, post: Post, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields on which the generator has the last word."""
    known, author = flattened(post.fields), values.name(fields.get("author"))
    worked_out = {
        "url": post.url,
        "created_at": post.date,
        "author": None if isinstance(author, bool | dict | list) else author,  # some themes keep settings there
        "published": None,
        "language": values.language(fields.get("language")) or post.language,
        "section": post.section or fields.get("section"),
        "summary": fields.get("summary") or known.get("description"),
        "image": _image(source, post, values.address(fields.get("image"))),
        "attributes": None,
    }
    if post.tags_key:
        tags = known[post.tags_key]
        worked_out |= {"tags": data.listed(tags) if post.tags_key == "tag" else tags, "tag": None}
    return worked_out


def _image(source: Source, post: Post, image: str | None) -> str | None:
    """One that lies beside the post is below its URL, and any other below the site's."""
    with suppress(ValueError, OSError):
        if image and post.url:
            is_beside = not image.startswith("/") and (source.file.parent / image).is_file()
            return urljoin(post.url if is_beside else f"{source.site.base_url.rstrip('/')}/", image)
    return image
