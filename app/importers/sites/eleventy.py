"""Eleventy: its input folder, what it ignores, and URLs. Of its configuration, a script, only literals are read."""

import os
import re
from datetime import datetime
from pathlib import Path

from app.importers.options import DateStyle
from app.importers.sites import data
from app.importers.sites.common import Common, shared_data
from app.importers.sites.data import Fields
from app.importers.sites.paths import matches, url_of, walk
from app.importers.sites.site import Post
from app.importers.visibility import field_of

_LITERAL = r"""\s*["'`]([^"'`$]+)["'`]"""
_FOLDERS = {"output": "_site", "includes": "_includes", "layouts": "_layouts", "data": "_data"}
_COMPUTED_DATES = {"created", "last modified", "git created", "git last modified"}


class Eleventy(Common):
    generator = "Eleventy"
    configs = (".eleventy.js", ".eleventy.cjs", *(f"eleventy.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts")))

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._script = self._config_text()
        self.base_url = data.literal(self._script, "pathPrefix")
        self._input = self._folder(root, "input", ".")
        self._own = {
            name: self._folder(root if name == "output" else self._input, name, usual)
            for name, usual in _FOLDERS.items()
        }
        self._ignored = re.findall(rf"\bignores\.add\({_LITERAL}", self._script)
        for file in root / ".gitignore", root / ".eleventyignore", self._input / ".eleventyignore":
            lines = map(str.strip, data.text_of(file).splitlines() if file.is_file() else ())
            below = os.path.relpath(file.parent, root)
            self._ignored += [f"{below}/{line.removeprefix('./').strip('/')}" for line in lines if line[:1] not in "#!"]
        shared = walk(self._own["data"]) if self._own["data"].is_dir() else ()
        self._has_global_rules = any(map(_may_hide, shared)) or bool(
            re.search(r"""addGlobalData\(\s*["'`](draft|permalink|eleventyExclude)""", self._script)
        )

    def folders(self) -> list[Path]:
        return [self._input]

    def ignored(self, file: Path) -> str | None:
        paths = [Path(os.path.relpath(path, self.root)).as_posix() for path in (file, *file.parents)]
        is_ignored = any(matches(path, self._ignored) for path in paths if not path.startswith("."))
        is_own = any(map(file.is_relative_to, self._own.values()))
        return super().ignored(file) or ("files that Eleventy ignores" if is_ignored or is_own else None)

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        if data.string(written.get("date")).lower() in _COMPUTED_DATES:
            written = written | {"date": None}
        return super().post(file, written, style)

    def withheld(self, file: Path, fields: Fields) -> str | None:
        if self._has_global_rules:
            return "the site's global data has a say in what is published, and cannot be evaluated"
        return super().withheld(file, fields)

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        """None for a permalink that is a template."""
        *folders, name = file.relative_to(self._input).with_suffix("").parts
        usual = "/".join([*folders, "" if name in ("index", *folders[-1:]) else name, ""])
        path = data.string(fields.get("permalink")) or usual
        return None if "{" in path else url_of(self.base_url, path.removesuffix("index.html"))

    def _folder(self, parent: Path, name: str, usual: str) -> Path:
        called = re.search(rf"set{name.capitalize()}Directory\({_LITERAL}", self._script)
        return Path(os.path.abspath(parent / (called[1] if called else data.literal(self._script, name) or usual)))


def _may_hide(file: Path) -> bool:
    """A global data file gives every page the key that is its name."""
    if file.stem == "eleventyComputed":
        return shared_data(file) is None or "permalink" in data.text_of(file)
    return file.stem in ("permalink", "eleventyExcludeFromCollections") or field_of(file.stem) in ("draft", "published")
