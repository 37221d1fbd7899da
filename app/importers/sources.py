"""Which files an import reads, and their bytes."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import IO, Any

from app.importers import sites
from app.importers.sites.obsidian import Obsidian
from app.importers.sites.paths import anchor, is_walked
from app.importers.sites.plain import Plain
from app.importers.sites.site import Site
from app.schemas import Origin

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_HEAD_BYTES = 2**16


class Source:
    """A file that was named, or one found in a `folder` that was. After its files, a folder is itself a source."""

    def __init__(
        self, path: Path, folder: Path | None = None, site: Site | None = None, absolute: Path | None = None
    ) -> None:
        self.path = path
        self.folder = folder
        self._decompress = _DECOMPRESSORS.get(path.suffix.lower())
        self.suffix = _plain(path).suffix.lower()
        self.file = _plain(absolute or Path(os.path.abspath(path)))
        """Where its site has it."""
        self.site = site or Plain(self.file.parent, self.file.parent)
        self.size = path.stat().st_size if path.is_file() else 0
        self._open: list[IO[bytes]] = []

    @property
    def origin(self) -> Origin:
        return self.site.origin(self.file)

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

    def first_bytes(self) -> bytes:
        """Enough of the start to recognise a format by."""
        with self.binary() as file:
            return file.read(_HEAD_BYTES)

    def head(self) -> str:
        return self.first_bytes().decode("utf-8-sig", "replace").lstrip()


def find(paths: Iterable[Path]) -> list[Source]:
    """Files in the order given, and those of a folder in the order of their names."""
    sources = []
    known: dict[tuple[str, Path, Path], Site] = {}

    def site_of(path: Path) -> tuple[Site, Path]:
        """A shell may name thousands of a site's files or bundles, and the site should be surveyed once."""
        site, folder = _site_of(path)
        key = site.generator, site.root, folder if isinstance(site, Plain) else anchor(folder / path.name, folder)
        return known.setdefault(key, site), folder

    beside: dict[Path, tuple[Site, Path]] = {}
    for path in paths:
        if path.is_dir():
            sources += _sources_in(path, *site_of(path))
        elif not path.is_file():
            raise OSError(f"{path} is not a regular file or a folder." if path.exists() else f"{path} does not exist.")
        elif _plain(path).suffix.lower() in sites.SUFFIXES:
            if path.parent not in beside:
                beside[path.parent] = site_of(path)
            site, folder = beside[path.parent]
            sources.append(Source(path, None, site, folder / path.name))
        else:
            sources.append(Source(path))
    return sources


def _site_of(path: Path) -> tuple[Site, Path]:
    """The site of a named file or folder, and where that site has the folder. It may be reached through a link."""
    folder = path if path.is_dir() else path.parent
    spelt = Path(os.path.abspath(folder))
    for named in dict.fromkeys([spelt, folder.resolve()]):
        if site := sites.around(named / path.relative_to(folder), named):
            return site, named
    return sites.unconfigured(spelt, spelt), spelt


def _sources_in(folder: Path, outer: Site, named: Path) -> list[Source]:
    found: dict[Site, list[Path]] = {outer: []}
    _share_out(named, outer, found)
    sources = [
        Source(folder / file.relative_to(named), folder, site, file)
        for file, site in sorted(((file, site) for site, files in found.items() for file in files), key=itemgetter(0))
    ]
    with_posts = [site for site, files in found.items() if not all(map(site.left_out, map(_plain, files)))]
    return sources + [Source(folder, folder, site, max(named, site.root)) for site in with_posts or [outer]]


def _share_out(folder: Path, site: Site, found: dict[Site, list[Path]]) -> None:
    """Give each file below a folder to its site. A plain folder or a vault may have other sites inside it."""
    if not isinstance(site, Plain | Obsidian):
        found.setdefault(site, []).extend(site.files(folder))
        return
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        path = folder / entry.name
        if not is_walked(entry.name):
            continue
        if not entry.is_dir():
            found.setdefault(site, []).append(path)
        elif not entry.is_symlink():
            inner = sites.inside(site, path)
            known = (other for other in found if type(other) is type(inner) and other.root == inner.root)
            _share_out(path, next(known, inner), found)


def _plain(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path
