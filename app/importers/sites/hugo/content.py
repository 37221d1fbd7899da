"""The tree of pages that Hugo makes of its content folders."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import regex

from app.importers.sites import data
from app.importers.sites.hugo import targets
from app.importers.sites.hugo.config import Config, Mount
from app.importers.sites.paths import HTML, readable, walk

SUFFIXES = HTML | {".md", ".markdown", ".mdown", ".adoc", ".asciidoc", ".ad", ".org", ".pandoc", ".pdc", ".rst"}


class Page(NamedTuple):
    file: Path
    language: str
    parts: tuple[str, ...]
    """Its folders and its name as they are spelt, with no suffix, language or `index`."""
    bundle: str | None
    """`index` for a leaf bundle, and `_index` for a section."""

    @property
    def path(self) -> str:
        """The logical path, which cascades and permalinks are aimed at."""
        return logical(self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    @property
    def section(self) -> str | None:
        return logical(self.parts[:1])[1:] if len(self.parts) > 1 else None

    @property
    def is_section(self) -> bool:
        return self.bundle == "_index"


def logical(parts: tuple[str, ...]) -> str:
    return "/" + "/".join(parts).lower().replace(" ", "-")


class Content:
    def __init__(self, config: Config) -> None:
        self._config = config
        try:
            self._ignored = [regex.compile(pattern) for pattern in data.strings(config.settings.get("ignorefiles"))]
        except regex.error as error:
            raise OSError(f"{config.root}: a pattern in `ignoreFiles` cannot be read: {error}") from None

    @cached_property
    def pages(self) -> dict[Path, Page]:
        """Every file of content that Hugo looks at. A file in two mounts counts in the first."""
        pages: dict[Path, Page] = {}
        for mount in self._config.mounts:
            for file in sorted(walk(mount.folder)) if mount.folder.is_dir() else ():
                if file not in pages and file.suffix.lower() in SUFFIXES and not self._ignores(mount, file):
                    pages[file] = self._page(mount, file)
        return pages

    def left_out(self, file: Path) -> str | None:
        if (page := self.pages.get(file)) is None:
            return "files that Hugo ignores"
        if page.is_section or not page.parts:
            return "Hugo's section pages"
        if any(path in self._bundles for path in _paths_above(page)):
            return "files inside Hugo's page bundles"
        if self._config.is_disabled(page.language):
            return "pages in a disabled language"
        return None if self._at[page.language, page.path] == page else "files with the same path as another page"

    def ancestors(self, page: Page) -> list[Page]:
        """The pages above one in every language, the nearest first."""
        languages = dict.fromkeys([page.language, *self._config.languages])
        found = (self._at.get((language, path)) for path in _paths_above(page) for language in languages)
        return [above for above in found if above and not self._config.is_disabled(above.language)]

    @cached_property
    def _at(self) -> dict[tuple[str, str], Page]:
        """A bundle outranks a plain file of its name."""
        ranked = sorted(self.pages.values(), key=lambda page: (page.bundle != "index", not page.bundle))
        return {(page.language, page.path): page for page in reversed(ranked)}

    @cached_property
    def _bundles(self) -> set[str]:
        leaves = (page for page in self.pages.values() if page.bundle == "index")
        return {page.path for page in leaves if not self._config.is_disabled(page.language)}

    def _ignores(self, mount: Mount, file: Path) -> bool:
        inner = file.relative_to(mount.folder)
        paths = [inner, *inner.parents[:-1]]
        return (
            file.is_symlink()
            or any(part.startswith("#") or part.endswith("~") for part in inner.parts)
            or any(pattern.search(str(mount.folder / path)) for pattern in self._ignored for path in paths)
            or not all(_passes(globs, paths) for globs in mount.filters)
        )

    def _page(self, mount: Mount, file: Path) -> Page:
        inner = Path(mount.target, file.relative_to(mount.folder)).with_suffix("")
        *folders, name = map(readable, inner.parts)
        language = mount.language or self._config.default_language
        stem, dot, code = name.rpartition(".")
        if dot and (code.lower() in (language, *self._config.languages) or self._config.is_disabled(code.lower())):
            name, language = stem, code.lower()
        index = name.lower() if name.lower() in ("index", "_index") else None
        return Page(file, language, tuple(folders if index else [*folders, name]), index)


def _paths_above(page: Page) -> Iterator[str]:
    return (logical(page.parts[:depth]) for depth in reversed(range(len(page.parts))))


def _passes(globs: list[str], paths: list[Path]) -> bool:
    """A file must fit the globs, and none of its folders may be excluded."""
    file, *folders = (f"/{path.as_posix()}" for path in paths)
    excluding = [pattern for pattern in globs if pattern.startswith("! ")]
    return targets.fits(file, globs) and (not excluding or all(targets.fits(path, excluding) for path in folders))
