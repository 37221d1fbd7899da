"""JSON Lines, which streams, and whole JSON documents: a list of records, or a Ghost export."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import orjson

from app.export import MARK
from app.importers.columns import NEEDED, layout_of
from app.importers.formats import exported, ghost
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Place, Problem, Record, Table, UnknownFormatError
from app.importers.sources import Source

_CHARACTERS_AT_ONCE = 2**19
_SECOND_OBJECT = re.compile(r"\}\s*[\r\n]\{")
_LISTS = ("items", "posts", "events")


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    head = source.head()
    in_lines = not head.startswith("[") and (source.suffix in (".jsonl", ".ndjson") or _SECOND_OBJECT.search(head))
    unused: dict[str, None] = {}
    for part in _lines(source) if in_lines else _document(source, options):
        if isinstance(part, Table) and (layout := layout_of(part.names, options.columns)):
            used = layout.used
            unused |= {name: None for column, name in enumerate(part.names) if column not in used}
        yield part
    if unused:
        yield Note(f"fields not read in {source.path}: {', '.join(sorted(unused))}")


def _lines(source: Source) -> Iterator[Table | Record]:
    number = 0
    with source.text() as text:
        while lines := text.readlines(_CHARACTERS_AT_ONCE):
            numbered = enumerate(lines, number + 1)
            yield from _tables((place, _parse(line, place)) for place, line in numbered if not line.isspace())
            number += len(lines)


def _parse(line: str, place: int) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        return Problem(f"the line is not JSON: {error.msg}, at column {error.colno}", place)


def _document(source: Source, options: Options) -> Iterator[Table | Record]:
    with source.text() as text:
        content = text.read()
    try:
        document = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise BadFileError(f"the file is not JSON: {error.msg}, at column {error.colno}", error.lineno) from None
    if (data := ghost.data_of(document)) is not None:
        yield from ghost.read(data)
        return
    records = _records(document)
    fields = (record for record in records if isinstance(record, dict))
    if not any(MARK in record or layout_of(list(record), options.columns) for record in fields):
        raise UnknownFormatError(f"the file is not a Ghost export, nor a list of records: {NEEDED}")
    yield from _tables((f"record {number}", record) for number, record in enumerate(records, 1))


def _records(document: Any) -> list[Any]:
    """A list, the lists in an object such as the API's batches, or a lone record."""
    if isinstance(document, dict) and (lists := [document[k] for k in _LISTS if isinstance(document.get(k), list)]):
        return [record for records in lists for record in records]
    return document if isinstance(document, list) else [document]


def _tables(records: Iterable[tuple[Place, Any]]) -> Iterator[Table | Record]:
    """Neighbours with the same keys share a table."""
    for names, run in groupby(records, lambda entry: tuple(entry[1]) if isinstance(entry[1], dict) else None):
        places, values = zip(*run, strict=True)
        if names is None:
            for place, value in zip(places, values, strict=True):
                yield value if isinstance(value, Problem) else Problem("a record must be a JSON object", place)
        elif MARK in names:
            yield from map(exported.read, values, places)
        else:
            yield Table(names, [tuple(record.values()) for record in values], places)
