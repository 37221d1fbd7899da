"""Ghost's JSON export, from version 1 on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from app.importers import values
from app.importers.records import BadFileError, Note, Record, Table

_PUBLIC = ("published", "public")
_LANGUAGE_SETTINGS = ("locale", "lang", "default_locale")
_OWN_URL = "__GHOST_URL__"
_GATED_CARD = re.compile(r'"(nonMember|showOnWeb)"\s*:\s*false')

Rows = list[dict[str, Any]]


def data_of(document: Any) -> dict[str, Any] | None:
    """The tables of an export, or None if the document is something else."""
    match document:
        case {"db": [{"data": {"posts": list()} as data}, *_]} | {"data": {"posts": list()} as data}:
            return data
    return None


def read(data: dict[str, Any]) -> Iterator[Table | Record]:
    try:
        yield from _posts(data)
    except (KeyError, TypeError, AttributeError) as error:
        raise BadFileError(f"the Ghost export is damaged: a field is missing or misshapen ({error})") from None


def _posts(data: dict[str, Any]) -> Iterator[Table | Record]:
    tags = {tag["id"]: tag for tag in data.get("tags", [])}
    users = {user["id"]: user.get("slug") or user.get("name") for user in data.get("users", [])}
    tags_of = _links(data.get("posts_tags", []), "tag_id")
    authors_of = _links(data.get("posts_authors", []), "author_id")
    settings = {setting["key"]: setting.get("value") for setting in data.get("settings", [])}
    is_private = values.FLAGS.get(values.word(settings.get("is_private")), False)
    mailed = {meta["post_id"] for meta in data.get("posts_meta", []) if meta.get("email_only")}
    for number, post in enumerate(data["posts"], 1):
        if post.get("page") or post.get("type") == "page":
            yield Note("left out: Ghost pages")
            continue
        own = [tags[id] for id in tags_of[post["id"]]]
        public = [tag["name"] for tag in own if tag.get("visibility") != "internal" and not tag["name"].startswith("#")]
        if len(public) < len(own):
            yield Note("left out: uses of Ghost's internal tags", len(own) - len(public))
        has_gates = _GATED_CARD.search(str(post.get("lexical")))  # of which the plain text keeps no mark
        body = post.get("html") or (None if has_gates else post.get("plaintext"))
        if not body and (post.get("mobiledoc") or post.get("lexical")):
            yield Note("Ghost posts whose text is only in the editor's own format, stored without it")
        if is_private:
            yield Note("hidden: the Ghost site is private")
        is_public = (values.word(post.get("status")), values.word(post.get("visibility")) or "public") == _PUBLIC
        author = (authors_of[post["id"]] or [post.get("author_id")])[0]
        fields = {
            "id": post["id"],
            "title": post.get("title"),
            "body": body,
            "author": users.get(author, author),
            "tags": public,
            "created_at": post.get("published_at") or post.get("created_at"),
            "url": post.get("canonical_url") or (f"/{post['slug']}/" if post.get("slug") else None),
            "hidden": is_private or not is_public or post["id"] in mailed,
            "language": next(filter(None, [post.get("locale"), *map(settings.get, _LANGUAGE_SETTINGS)]), None),
            "image": post.get("feature_image") or post.get("image"),
            "summary": post.get("custom_excerpt"),
        }
        yield Table.of({name: _relative(value) for name, value in fields.items()}, f"post {number}")


def _relative(value: Any) -> Any:
    """An export does not say where its site is."""
    return value.replace(_OWN_URL, "") if isinstance(value, str) else value


def _links(rows: Rows, column: str) -> dict[Any, list[Any]]:
    """For each post, what it is linked to, in the editor's order."""
    links = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.get("sort_order") or 0):
        links[row["post_id"]].append(row[column])
    return links
