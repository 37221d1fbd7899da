"""Large JSON documents, a value at a time."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import ijson

from app.importers.records import BadFileError
from app.importers.sources import Source


def values(source: Source, path: str) -> Iterator[Any]:
    """Those at a path such as `items.item`, which is each entry of the list under `items`."""
    with _opened(source) as file:
        yield from ijson.items(file, path, use_float=True)


def scalars(source: Source, paths: set[str]) -> dict[str, Any]:
    """The first string at each of some paths, wherever in the document they are."""
    found: dict[str, Any] = {}
    with _opened(source) as file:
        for path, kind, value in ijson.parse(file, use_float=True):
            if path in paths and kind == "string":
                found.setdefault(path, value)
    return found


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    with source.binary() as file:
        if source.first_bytes().startswith(codecs.BOM_UTF8):
            file.read(len(codecs.BOM_UTF8))
        try:
            yield file
        except ijson.JSONError as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise BadFileError(
                f"the file is not JSON in UTF-8, and was read no further: {cause.splitlines()[0]}"
            ) from None
