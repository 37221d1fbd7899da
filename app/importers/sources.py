"""Which files an import reads, and their bytes."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

POST_FOLDERS = {"_posts", "_drafts"}
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_HUGO_CONFIGS = {f"{name}.{suffix}" for name in ("hugo", "config") for suffix in ("toml", "yaml", "yml", "json")}
_HEAD_BYTES = 2**16


class Source:
    """A file that was named, or one found in a `folder` that was."""

    def __init__(self, path: Path, folder: Path | None = None) -> None:
        self.path = path
        self.folder = folder
        self._decompress = _DECOMPRESSORS.get(path.suffix.lower())
        self.plain_path = path.with_suffix("") if self._decompress else path
        self.suffix = self.plain_path.suffix.lower()
        self.size = path.stat().st_size if path.exists() else 0
        self._open: list[IO[bytes]] = []

    @property
    def position(self) -> int:
        """How many of the file's bytes have been read, for a progress bar."""
        return self._open[0].tell() if self._open else 0

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as file:
            self._open.append(file)
            try:
                yield self._decompress(file) if self._decompress else file
            finally:
                self._open.remove(file)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
            yield text

    def head(self) -> str:
        """Enough of the start to recognise a format by."""
        with self.binary() as file:
            return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").lstrip()


def find(paths: Iterable[Path]) -> list[Source]:
    """Files in the order given, and those of a folder in the order of their names."""
    sources = []
    for path in paths:
        if path.is_dir():
            sources += [Source(file, path) for file in _files_in(path)]
        elif path.is_file():
            sources.append(Source(path))
        else:
            raise OSError(f"{path} is not a regular file or a folder." if path.exists() else f"{path} does not exist.")
    return sources


def _files_in(folder: Path) -> list[Path]:
    """Of a static site's root, only the posts: themes and built pages look like posts and feeds too."""
    names = set(os.listdir(folder))
    if "content" in names and names & {*_HUGO_CONFIGS, "config"}:
        return _walk(folder / "content")
    files = _walk(folder)
    if "_config.yml" in names:
        return [file for file in files if POST_FOLDERS.intersection(file.relative_to(folder).parts)] or files
    return files


def _walk(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)
