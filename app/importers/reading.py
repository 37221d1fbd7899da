"""Reads one file to its end, whatever is wrong with single records."""

import lzma
import zlib
from collections.abc import Iterator

from app.importers.columns import NEEDED, Layout, layout_of
from app.importers.converting import convert, item_time
from app.importers.dates import AmbiguousDateError, style_of
from app.importers.formats import Reader, reader_for
from app.importers.options import Options
from app.importers.records import BadFileError, Note, Problem, Record, Table, UnknownFormatError, cause_of
from app.importers.sources import Source


def read(source: Source, options: Options, reader: Reader | None = None) -> Iterator[Record]:
    """A file's records in order. A fault that ends the reading is the last of them."""
    try:
        yield from _Reading(source, options, reader or reader_for(source)).records()
    except UnknownFormatError as error:
        yield Note(f"left out, as not recognised: {source.path}") if source.folder else error.problem
    except BadFileError as error:
        yield error.problem
    except UnicodeError:
        yield Problem("the file is not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8) and import it again")
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        yield Problem(f"the file cannot be read: {getattr(error, 'strerror', None) or error}")


class _Reading:
    def __init__(self, source: Source, options: Options, reader: Reader) -> None:
        self._source = source
        self._options = options
        self._reader = reader

    def records(self) -> Iterator[Record]:
        for part in self._reader(self._source, self._options):
            if not isinstance(part, Table):
                yield part
            elif layout := layout_of(part.names, self._options.columns):
                yield from self._convert(part, layout)
            else:
                yield from (Problem(f"neither an item nor an event: {NEEDED}", place) for place in part.places)

    def _convert(self, table: Table, layout: Layout) -> Iterator[Record]:
        """All rows at once or, to find which of them are at fault, one by one."""
        try:
            yield from convert(table, layout, self._options)
        except (ValueError, AmbiguousDateError) as error:
            if isinstance(error, AmbiguousDateError) and self._settle_dates():
                yield from self._convert(table, layout)
            elif len(table.rows) > 1:
                for row, place in zip(table.rows, table.places, strict=True):
                    yield from self._convert(Table(table.names, [row], [place]), layout)
            elif isinstance(error, ValueError):
                yield Problem(cause_of(error), table.places[0])
            else:
                raise BadFileError(f"{error} (the file was read no further)", table.places[0]) from None

    def _settle_dates(self) -> bool:
        """Look through the whole file for dates that show the order of day and month."""
        if self._options.dates is None and (style := style_of(self._times())):
            self._options = self._options._replace(dates=style)
            return True
        return False

    def _times(self) -> Iterator[object]:
        for part in self._reader(self._source, self._options):
            if isinstance(part, Table) and (layout := layout_of(part.names, self._options.columns)):
                for row in part.rows:
                    fields = {field: row[column] for field, column in layout.columns.items()}
                    yield fields.get("at") if layout.events else item_time(fields)
