"""CSV, with commas, semicolons, tabs or bars, and whatever a spreadsheet leaves above the header."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple

from app.importers.columns import NEEDED, Layout, absent, layout_of
from app.importers.formats import bookmarks
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Place, Problem, Record, Table, UnknownFormatError
from app.importers.sources import Source
from app.schemas import MAX_BATCH_EVENTS, MAX_REQUEST_BYTES

SUFFIXES = {".csv", ".tsv"}

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_ITEMS_AT_ONCE = 100
_WHOLE_NUMBER = re.compile(r"\s*(\d+)\.0\s*")


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    layout: Layout


def read(source: Source, options: Options) -> Iterator[Table | Record]:
    csv.field_size_limit(MAX_REQUEST_BYTES)
    with source.text() as text:
        header = _find_header(list(islice(text, _HEADER_WITHIN)), options)
    if len(header.names) == 1 and source.suffix not in SUFFIXES:  # any text may have a line such as "Description"
        raise UnknownFormatError("the file's format is not known; if it is a table of one column, name it .csv")
    with source.text() as text:
        if service := bookmarks.service_of(header.names):
            yield from bookmarks.from_rows(_tables(text, header), service)
        else:
            yield from _remarks(source, header, options)
            yield from _tables(text, header)


def _find_header(lines: Sequence[str], options: Options) -> _Header:
    """The line and the delimiter that give the most known names."""
    headers = []
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            while names and not names[-1]:
                names.pop()
            # "title;body" split at commas is one cell, and must not pass for a name with odd punctuation.
            whole = len(names) > 1 or not any(other in line for other in _DELIMITERS if other != delimiter)
            if whole and (layout := layout_of(names, options.columns)):
                headers.append(_Header(number, delimiter, names, layout))
    if not headers:
        first = next((line.strip() for line in lines if line.strip()), "")
        raise UnknownFormatError(f"no header was recognised (the file starts {first[:80]!r}): {NEEDED}")
    return max(headers, key=lambda header: len(header.layout.columns))


def _remarks(source: Source, header: _Header, options: Options) -> Iterator[Record]:
    if missing := absent(header.names, options.columns):
        if len(missing) == len([name for name in options.columns.values() if name]) and not source.folder:
            raise BadFileError(f"there is no column {missing[0]!r} among {', '.join(header.names)}", header.line)
        yield Note(f"{source.path} has no column {', '.join(missing)}")
    used = header.layout.used
    if unused := [name for column, name in enumerate(header.names) if name and column not in used]:
        yield Note(f"columns not read in {source.path}: {', '.join(unused)}")
    if header.line > 1:
        yield Note(f"lines above the header of {source.path}", header.line - 1)


def _tables(text: IO[str], header: _Header) -> Iterator[Table | Record]:
    reader = csv.reader(islice(text, header.line, None), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width, size = len(header.names), MAX_BATCH_EVENTS if header.layout.events else _ITEMS_AT_ONCE
    rows: list[list[str]] = []
    lines: list[Place] = []
    while True:
        line = header.line + reader.line_num + 1
        try:
            row = next(reader, None)
        except csv.Error as error:
            last = header.line + reader.line_num
            yield Problem(f"a quotation mark is out of place, or never closed, by line {last}: {error}", line)
            continue
        if row is None:
            break
        if len(row) != width or not row[0] or row[0] == header.names[0]:  # all that is unusual, in one quick test
            cells = [cell.strip() for cell in row]
            if not any(cells) or cells[:width] == header.names:
                continue
            if len(row) < width or any(cells[width:]):
                yield Problem(f"the header has {width} columns, but this row has {len(row)}", line)
                continue
            del row[width:]
        rows.append(row)
        lines.append(line)
        if len(rows) == size:
            yield _table(header, rows, lines)
            rows, lines = [], []
    if rows:
        yield _table(header, rows, lines)


def _table(header: _Header, rows: list[list[Any]], lines: list[Place]) -> Table:
    """Data frames write the id 12 as 12.0 once its column has a gap."""
    for field in header.layout.columns.keys() & {"id", "author", "user", "item"}:
        column = header.layout.columns[field]
        for row in [row for row in rows if ".0" in row[column]]:
            if whole := _WHOLE_NUMBER.fullmatch(row[column]):
                row[column] = whole[1]
    return Table(header.names, rows, lines)
