"""Jekyll: which files are posts, what they inherit, and their URLs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from fnmatch import fnmatchcase
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import Any

import regex

from app.importers.options import DateStyle
from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_on, moment, zone_of
from app.importers.sites.paths import HTML, MARKDOWN, POST_FOLDERS, url_of
from app.importers.sites.site import Post, Site

_ALWAYS_EXCLUDED = ["gemfiles", "vendor/bundle/", "vendor/cache/", "vendor/gems/", "vendor/ruby/"]
_DATED_NAME = re.compile(r"(\d{2,4})-(\d\d?)-(\d\d?)-(.*)")
_COMMENT = re.compile(
    r"(?P<raw>\{%-?\s*raw\b.*?(endraw|\Z))|\{%-?\s*comment\s*-?%\}.*?(\{%-?\s*endcomment\s*-?%\}|\Z)", re.DOTALL
)
_STYLES = {
    "none": "/:categories/:title:output_ext",
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
}
_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S", "y_day": "%j"}
_DATE_PARTS |= {"short_year": "%y", "short_month": "%b", "long_month": "%B", "short_day": "%a", "long_day": "%A"}
_DATE_PARTS |= {"w_year": "%G", "week": "%V", "w_day": "%u"}


class Jekyll(Site):
    """Pages and other collections are read only from a folder that holds no posts."""

    generator = "Jekyll"
    shows_file_names = True
    configs = ("_config.yml", "_config.yaml", "_config.toml")
    suffixes = MARKDOWN | HTML | {".textile", ".adoc", ".asciidoc"}
    tag_string = "words"

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._config = self._config_table()
        self._source = Path(os.path.abspath(root / self._setting("source")))
        self._home = self._source / self._setting("collections_dir")
        self._zone = _zone(self._setting("timezone"))
        self._scopes: dict[str, tuple[str, ...]] = {}
        self.base_url = f"{self._setting('url').rstrip('/')}/{self._setting('baseurl').strip('/')}".rstrip("/")

    def folders(self) -> list[Path]:
        return [self._source] if self._config_file else [self.named, *(self.root / name for name in POST_FOLDERS)]

    def extent(self) -> list[Path]:
        return [self.root] if self._config_file else self.folders()

    def files(self, below: Path) -> list[Path]:
        files = super().files(below)
        posts = [file for file in files if POST_FOLDERS.intersection(file.relative_to(self.root).parts)]
        return posts if posts or (below / "_posts").is_dir() else files

    def ignored(self, file: Path) -> str | None:
        folder = self._collection_folder(file)
        if any(map(self._excludes, self._entries(file, folder))):
            return "files that Jekyll excludes"
        if folder is None or folder.name not in POST_FOLDERS:
            return None
        if not folder.is_relative_to(self._home):
            return "posts outside Jekyll's `collections_dir`"
        if folder.name == "_posts" and not _DATED_NAME.match(file.stem):
            return "files in `_posts` whose names do not start with a date"
        return None

    def inherited(self, file: Path) -> Fields:
        """A longer path outranks a shorter, then a scope with a type one without, and then a later an earlier."""
        kind, ranked = self._collection(file), []
        for entry in map(data.table, data.listed(self._config.get("defaults"))):
            scope = data.table(entry.get("scope"))
            prefix = data.string(scope.get("path")).removeprefix("/")
            if data.string(scope.get("type", kind)) in (kind, kind.removesuffix("s")) and self._in_scope(file, prefix):
                ranked.append(((len(prefix), "type" in scope), data.table(entry.get("values"))))
        return {key: value for _, values in sorted(ranked, key=lambda entry: entry[0]) for key, value in values.items()}

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        inherited, kind = self.inherited(file), self._collection(file)
        fields = written | inherited | {name: value for name, value in written.items() if value is not None}
        folder = self._collection_folder(file) or self._home
        categories = [*folder.relative_to(self._home).parts[:-1]]
        categories += _words(inherited.get("categories")) + _words(written.get("categories"))
        tags_key = "tag" if fields.get("tag") else "tags"
        fields["categories"] = list(dict.fromkeys(categories + data.strings(fields.get("category"))))
        if isinstance(tags := fields.get("tags"), str) and "," not in tags:
            fields["tags"] = tags.split()
        date = self._date(file, fields, style)
        withheld = None
        if is_on(self._config.get("unpublished")):
            fields.pop("published", None)
        elif fields.get("published", True) is None:
            withheld = "`published` is blank"
        if folder.name == "_drafts" and not is_on(self._config.get("show_drafts")):
            withheld = "in `_drafts`"
        elif kind not in ("posts", "pages") and not is_on(self._collections[kind].get("output")):
            withheld = "in a collection with no `output`"
        language = data.string(self._config.get("lang") or self._config.get("locale")) or None
        url = self._url(file, fields, date)
        return Post(fields, date, url, withheld, tags_key if tags_key in fields else None, language)

    def untitled(self, file: Path) -> str:
        return " ".join(word.capitalize() for word in _slug(file).split("-"))

    def shown(self, body: str) -> str:
        return _COMMENT.sub(lambda block: block["raw"] or "", body)

    def _setting(self, name: str) -> str:
        return data.string(self._config.get(name))

    @cached_property
    def _collections(self) -> dict[str, Fields]:
        declared = self._config.get("collections")
        named = dict.fromkeys(data.strings(declared)) | (declared if isinstance(declared, dict) else {})
        return {"posts": {}} | {name: data.table(settings) for name, settings in named.items()}

    def _collection_folder(self, file: Path) -> Path | None:
        for folder in reversed(file.parents[: len(file.parents) - len(self._source.parts)]):
            is_declared = folder.parent == self._home and folder.name in (f"_{name}" for name in self._collections)
            if is_declared or folder.name in POST_FOLDERS:
                return folder
        return None

    def _collection(self, file: Path) -> str:
        folder = self._collection_folder(file)
        return "pages" if folder is None else "posts" if folder.name in POST_FOLDERS else folder.name[1:]

    def _entries(self, file: Path, folder: Path | None) -> Iterator[tuple[str, Path]]:
        """What Jekyll filters on its way to a file: each folder down to a collection, then the rest as one name."""
        last = folder.parent if folder else file
        for path in last, *last.parents:
            if path.is_relative_to(self._source) and path != self._source:
                yield path.name, path
        if folder:
            yield file.relative_to(folder).as_posix(), file

    def _excludes(self, entry: tuple[str, Path]) -> bool:
        name, path = entry
        included = data.strings(self._config.get("include"))
        if _fits(name, included) or _fits(path.name, included):
            return False
        excluded = [*data.strings(self._config.get("exclude")), *_ALWAYS_EXCLUDED]
        inner = path.relative_to(self._source).as_posix() + ("/" if path.is_dir() else "")
        is_special = name.startswith(tuple("._#~")) or path.name.startswith(tuple("._#~")) or name.endswith("~")
        is_built = path == self.root / (self._setting("destination") or "_site")
        return (is_special and path != self._home) or is_built or _fits(inner, set(excluded) - set(included))

    def _in_scope(self, file: Path, scope: str) -> bool:
        """A scope is the start of a path. A glob stands for the paths that it finds."""
        if scope not in self._scopes:
            found = glob(scope, root_dir=self._source, recursive=True) if "*" in scope else [scope]
            self._scopes[scope] = tuple(self._below_home(path.replace(os.sep, "/")) for path in found)
        return self._below_home(file.relative_to(self._source).as_posix()).startswith(self._scopes[scope])

    def _below_home(self, path: str) -> str:
        return path.removeprefix(f"{self._setting('collections_dir')}/")

    def _date(self, file: Path, fields: Fields, style: DateStyle | None) -> datetime | None:
        date = moment(fields, "date", style, UTC if isinstance(fields.get("date"), data.Timestamp) else self._zone)
        if date is None and (dated := _DATED_NAME.match(file.stem)):
            date = moment({"name": "-".join(dated.groups()[:3])}, "name", "year-first", self._zone)
        return date and date.astimezone(self._zone)

    def _url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        kind, style = self._collection(file), self._setting("permalink") or "date"
        style = _STYLES.get(style, style)
        ending = "/" if style.endswith("/") else ":output_ext" if style.endswith(":output_ext") else ""
        if kind == "pages":
            usual = "/:path/../" if file.stem == "index" else f"/:path{ending or ':output_ext'}"
        else:
            usual = self._collections[kind].get("permalink") or (
                style if kind == "posts" else f"/:collection/:path{ending}"
            )
        slug = data.string(fields.get("slug")) or _slug(file)
        path = file.relative_to(self._collection_folder(file) or self._source).with_suffix("")
        tokens = {
            "collection": kind,
            "path": path.as_posix(),
            "name": _slugify(file.stem),
            "basename": file.stem,
            "slug": _slugify(slug),
            "title": regex.sub(r"[^\p{M}\p{L}\p{Nd}._~!$&'()+,;=@]+", "-", slug).strip("-"),
            "categories": "/".join(dict.fromkeys(map(str.lower, fields["categories"]))),
            "slugified_categories": "/".join(dict.fromkeys(map(_slugify, fields["categories"]))),
            "output_ext": ".html",
        }
        if date:
            tokens |= {name: date.strftime(form) for name, form in _DATE_PARTS.items()}
            tokens |= {"i_day": str(date.day), "i_month": str(date.month)}
        template = data.string(fields.get("permalink") or usual)
        try:
            filled = re.sub(r":([a-z_]*[a-z])", lambda token: tokens[token[1]], template)
        except KeyError:
            return None
        return url_of(self.base_url, re.sub(r"[^/]*/\.\./$", "", filled).replace("..", "/").replace("./", ""))


def _zone(name: str) -> tzinfo:
    """Jekyll leaves it to the C library, for which `GMT+8` is behind UTC, and a name that it lacks is UTC."""
    with suppress(OSError):
        return zone_of(name)
    posix = re.fullmatch(r"[A-Za-z]{3,}([-+]?1?\d)", name)
    return timezone(-timedelta(hours=int(posix[1]))) if posix else UTC


def _fits(path: str, patterns: Any) -> bool:
    """In `exclude` and `include`, `*` crosses folders, and the start of a name is enough."""
    bare = (pattern.removeprefix("./").lstrip("/") for pattern in patterns)
    return any(fnmatchcase(path.rstrip("/"), pattern) or path.startswith(pattern) for pattern in bare)


def _words(value: Any) -> list[str]:
    return value.split() if isinstance(value, str) else data.strings(value)


def _slug(file: Path) -> str:
    return (dated[4] if (dated := _DATED_NAME.match(file.stem)) else file.stem).rstrip(".")


def _slugify(text: str) -> str:
    return regex.sub(r"[^\p{M}\p{L}\p{Nd}]+", "-", text).strip("-").lower()
