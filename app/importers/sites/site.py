"""What all static sites have in common. Each generator's file says where it differs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from unicodedata import normalize
from urllib.parse import quote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wcmatch import glob

from app.importers import values
from app.importers.dates import read_moment, style_of
from app.importers.options import DateStyle
from app.importers.records import BadFileError
from app.importers.sites import data, front_matter
from app.importers.sites.data import Fields
from app.schemas import Origin

MARKDOWN = frozenset({".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mkdown", ".mdx"})
HTML = frozenset({".html", ".htm"})
POST_FOLDERS = frozenset({"_posts", "_drafts"})

# Comments and encrypted parts, as Liquid's tags and Hugo's shortcodes mark them. `raw` only quotes such marks.
_UNSHOWN = re.compile(
    r"(?P<raw>\{%-?\s*raw\b.*?(?:endraw|\Z))"
    r"|\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)"
    r"|\{\{[<%]\s*(?P<name>(?:hugo-)?encrypt\w*)\s.*?(?:\{\{[<%]\s*/\s*(?P=name)\s*[>%]\}\}|\Z)",
    re.DOTALL,
)
_OWN_TABLES = ("params", "taxonomies", "extra")


class Post(NamedTuple):
    """A file as its generator sees it."""

    fields: Fields
    """Its front matter, over what it inherits."""
    date: datetime | None
    """When it is published. The store holds a post back until then."""
    url: str | None = None
    withheld: str | None = None
    """Why a stranger would not find it, apart from flags such as `private` among its fields."""
    tags_key: str | None = None
    """The field that its tags are in, if the generator has a rule for that."""
    language: str | None = None
    section: str | None = None


class Site:
    """The rules of the site at `root`, for an import that named the folder `named` or a file in it."""

    generator: ClassVar[str]
    suffixes: ClassVar[frozenset[str]] = MARKDOWN | HTML

    def __init__(self, root: Path, named: Path) -> None:
        self.root = root
        self.named = named
        self.base_url = ""
        self._real_root = readable(os.path.realpath(root))

    @staticmethod
    def is_at(folder: Path, names: set[str]) -> bool:
        """Whether a folder, which holds `names`, is the root of such a site."""
        raise NotImplementedError

    def folders(self) -> list[Path]:
        """Where its posts may be."""
        return [self.root]

    def extent(self) -> list[Path]:
        """Those, and folders that look like them but which it does not publish."""
        return self.folders()

    def governs(self, path: Path) -> bool:
        """Whether a file or folder that was named is part of the site, and does not merely lie in its repository."""
        if any(folder.is_relative_to(path) for folder in self.extent()):
            return True
        is_inside = any(map(path.is_relative_to, self.extent()))
        return is_inside and (path.is_file() or any(file.suffix.lower() in self.suffixes for file in walk(path)))

    def files(self, below: Path) -> list[Path]:
        """All that could be taken for a post, whether it is one or not."""
        return sorted(walk(below))

    def left_out(self, file: Path) -> str | None:
        """What kind of thing a file is, if it is not a post."""
        if not any(map(file.is_relative_to, self.folders())):
            return f"files outside the folders that {self.generator} publishes"
        if file.suffix.lower() not in self.suffixes:
            return f"{file.suffix.lower() or 'other'} files"
        return self.ignored(file)

    def ignored(self, file: Path) -> str | None:
        """The same, for a file that has the place and the suffix of a post."""
        return None

    def holds_records(self, file: Path) -> bool:
        """Whether a file that is not a post may be imported as a table or a feed."""
        return False

    def inherited(self, file: Path) -> Fields:
        """The fields that a file has unless it sets them itself."""
        return {}

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        raise NotImplementedError

    def untitled(self, file: Path) -> str:
        """The title of a post that gives none."""
        return file.parent.name if file.stem == "index" else file.stem

    def shown(self, body: str) -> str:
        """A body without what the generator keeps from readers."""
        return _UNSHOWN.sub(lambda block: block["raw"] or "", body)

    def origin(self, path: Path) -> Origin:
        inner = "" if path == self.root else Path(os.path.relpath(path, self.root)).as_posix()
        return Origin(self._real_root, readable(inner), self.base_url)

    def id(self, file: Path, written: Fields) -> Any:
        """Its `id` field, or else its short path. Of files that would share one, the later have a longer path."""
        own = values.name(flattened(written).get("id"))
        if own is not None and self._own_ids.get(data.string(own), file) == file:
            return own
        short = short_path(file, self.named)
        return short if self._short_paths.get(short, file) == file else self.origin(file).path

    @cached_property
    def _posts(self) -> list[Path]:
        """In the order of their claim to an id: drafts last, and those nearer the root first."""
        tops = (top for top in self.folders() if top.is_dir())
        files = (file for top in tops for file in self.files(top) if not self.left_out(file))
        return sorted(files, key=lambda file: ("_drafts" in file.parts, len(anchor(file, self.named).parts)))

    @cached_property
    def _short_paths(self) -> dict[str, Path]:
        near = (file for file in reversed(self._posts) if file.is_relative_to(anchor(file, self.named)))
        return {short_path(file, self.named): file for file in near}

    @cached_property
    def _own_ids(self) -> dict[str, Path]:
        owners: dict[str, Path] = {}
        for file in self._posts:
            with suppress(BadFileError, OSError, UnicodeDecodeError):  # which is reported when the file is imported
                own = flattened(front_matter.read(file).fields or {}).get("id")
                owners.setdefault(data.string(values.name(own)), file)
        return owners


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


def flattened(fields: Fields) -> Fields:
    """With the fields that Hugo and Zola keep in tables of their own."""
    for name in _OWN_TABLES:
        fields = data.table(fields.get(name)) | fields
    return fields


def moment(fields: Mapping[str, Any], name: str, style: DateStyle | None, zone: tzinfo = UTC) -> datetime | None:
    """The time in a field. `published` is a flag on some sites and the date on others."""
    value = fields.get(name)
    if name == "published" and values.word(value) in values.FLAGS:
        return None
    try:
        return read_moment(value, style or style_of([value]), zone)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def has_passed(time: datetime | None) -> bool:
    return time is not None and time <= datetime.now(UTC)


def zone_of(setting: Any) -> tzinfo:
    try:
        return ZoneInfo(name) if (name := data.string(setting).strip()) else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise OSError(f"the site's time zone {setting!r} is not known; write it like Europe/Berlin.") from None


def is_on(setting: Any) -> bool:
    return values.FLAGS.get(values.word(setting), False)


def is_off(setting: Any) -> bool:
    return values.FLAGS.get(values.word(setting)) is False


def matches(path: str, patterns: Any) -> bool:
    """Whether a relative path fits any of some globs, in which only `**` crosses folders."""
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.NEGATE | glob.NEGATEALL | glob.FORCEUNIX
    return glob.globmatch(path, [pattern.removeprefix("./") for pattern in data.strings(patterns)], flags=flags)


def url_of(base: str, path: str) -> str:
    """A path below a site's base URL, escaped as a browser would."""
    escaped = quote(re.sub("/+", "/", f"/{readable(path)}"), safe="/!$&'()*+,;=:@%")
    return base.rstrip("/") + re.sub("%(?![0-9A-Fa-f]{2})", "%25", escaped)
