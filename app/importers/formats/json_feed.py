"""JSON Feed, versions 1 and 1.1."""

from collections.abc import Iterator

from app.importers import values, visibility
from app.importers.formats import json_stream
from app.importers.options import Options
from app.importers.records import Problem, Record, Table
from app.importers.sources import Source


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    feed = json_stream.scalars(source, {"language", "authors.item.name", "author.name"})
    for number, item in enumerate(json_stream.values(source, "items.item"), 1):
        if not isinstance(item, dict):
            yield Problem("an item must be a JSON object", f"item {number}")
            continue
        author = values.name(item.get("authors") or item.get("author"))
        fields = {
            "id": item.get("id"),
            "title": item.get("title"),
            "body": item.get("content_html") or item.get("content_text") or item.get("summary"),
            "author": author if isinstance(author, str) else feed.get("authors.item.name") or feed.get("author.name"),
            "tags": item.get("tags"),
            "created_at": item.get("date_published") or item.get("date_modified"),
            "url": item.get("url") or item.get("external_url"),
            "hidden": None,
            "language": item.get("language") or feed.get("language"),
            "image": item.get("image") or item.get("banner_image"),
            "summary": item.get("summary"),
        }
        flags = {name: value for name, value in item.items() if visibility.field_of(name)}
        yield Table.of(fields | flags, f"item {number}")
