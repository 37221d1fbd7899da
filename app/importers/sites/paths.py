"""A site's files, and the ids and URLs that are made of their paths."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import quote

from wcmatch import glob

from app.importers.sites import data

MARKDOWN = frozenset({".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mkdown", ".mdx"})
HTML = frozenset({".html", ".htm"})
POST_FOLDERS = frozenset({"_posts", "_drafts"})


def files_in(folders: Iterable[Path], below: Path) -> list[Path]:
    """The files that are both in one of some folders and below another."""
    tops = (max(below, top) for top in folders if below.is_relative_to(top) or top.is_relative_to(below))
    return sorted({file for top in tops if top.is_dir() for file in walk(top)})


def walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = filter(is_walked, folders)
        yield from (Path(parent, name) for name in names if is_walked(name))


def is_walked(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


def short_path(file: Path, named: Path) -> str:
    """Below `content`, `_posts` or `_drafts`, and so the same whichever of a site's folders is imported."""
    inner = file.relative_to(anchor(file, named)).with_suffix("")
    if inner.name == "index":  # a page bundle
        inner = inner.parent if inner.parent.name else Path(file.parent.name)
    return readable(inner.as_posix())


def anchor(file: Path, named: Path) -> Path:
    """The folder that a file's id starts at."""
    return next((parent for parent in file.parents if parent.name == "content" or parent.name in POST_FOLDERS), named)


def readable(name: str) -> str:
    """A file's name as text, the same on every system."""
    return normalize("NFC", os.fsencode(name).decode(errors="replace"))


def matches(path: str, patterns: Any) -> bool:
    """Whether a relative path fits any of some globs, in which only `**` crosses folders."""
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.NEGATE | glob.NEGATEALL | glob.FORCEUNIX
    return glob.globmatch(path, [pattern.removeprefix("./") for pattern in data.strings(patterns)], flags=flags)


def url_of(base: str, path: str) -> str:
    """A path below a site's base URL, escaped as a browser would."""
    escaped = quote(re.sub("/+", "/", f"/{readable(path)}"), safe="/!$&'()*+,;=:@%")
    return base.rstrip("/") + re.sub("%(?![0-9A-Fa-f]{2})", "%25", escaped)
