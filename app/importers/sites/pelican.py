"""Pelican: default metadata, excluded files and URLs. Of its configuration, a script, only literals are read."""

import ast
import os
import re
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from app.importers.options import DateStyle
from app.importers.sites import data
from app.importers.sites.common import Common, transliterated
from app.importers.sites.data import Fields
from app.importers.sites.fields import zone_of
from app.importers.sites.paths import url_of
from app.importers.sites.site import Post

_COMPUTED = object()
_DECIDING = ("DEFAULT_METADATA", "EXTRA_PATH_METADATA", "IGNORE_FILES", "ARTICLE_PATHS", "ARTICLE_EXCLUDES")
_PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")


class Pelican(Common):
    generator = "Pelican"
    configs = ("pelicanconf.py",)

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        settings = _literals(root / "pelicanconf.py") | _literals(root / "publishconf.py")
        self._unknown = [name for name in _DECIDING if settings.get(name) is _COMPUTED]
        self._settings = {name: value for name, value in settings.items() if value is not _COMPUTED}
        self._content = Path(os.path.abspath(root / (self._setting("PATH") or "content")))
        self.zone = zone_of(self._settings.get("TIMEZONE"))
        self.base_url = self._setting("SITEURL")

    def folders(self) -> list[Path]:
        return [self._content]

    def ignored(self, file: Path) -> str | None:
        def is_under(name: str, usual: list[str]) -> bool:
            return any(
                file.is_relative_to(self._content / path) for path in data.strings(self._settings.get(name, usual))
            )

        names, ignored = file.relative_to(self._content).parts, data.strings(self._settings.get("IGNORE_FILES"))
        is_article = (
            (
                "ARTICLE_PATHS" not in self._settings
                or "" in self._settings["ARTICLE_PATHS"]
                or is_under("ARTICLE_PATHS", [])
            )
            and not is_under("ARTICLE_EXCLUDES", [])
            and not is_under("PAGE_PATHS", ["pages"])
            and not any(fnmatchcase(name, pattern) for name in names for pattern in ignored)
        )
        return super().ignored(file) or (None if is_article else "files that are not among Pelican's articles")

    def inherited(self, file: Path) -> Fields:
        fields = data.table(self._settings.get("DEFAULT_METADATA"))
        inner = file.relative_to(self._content)
        by_path = {key.rstrip("/"): own for key, own in data.table(self._settings.get("EXTRA_PATH_METADATA")).items()}
        for path in *reversed(inner.parents), inner:
            fields |= data.table(by_path.get(path.as_posix().lower()))
        return fields

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        if not written.get("category") and file.parent != self._content:
            written = written | {"category": file.parent.name}
        return super().post(file, written, style)._replace(language=self._setting("DEFAULT_LANG") or None)

    def tags_path(self, file: Path) -> None:
        """Only a plugin reads lists."""

    def withheld(self, file: Path, fields: Fields) -> str | None:
        if self._unknown:
            return f"Pelican's {self._unknown[0]} cannot be evaluated"
        if data.string(fields.get("status") or "published").lower() != "published":
            return "its `status` is not `published`"
        if not data.string(fields.get("save_as", "-")):
            return "not rendered"
        return super().withheld(file, fields) or (None if fields.get("title") else "Pelican skips a file with no title")

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        default = self._setting("DEFAULT_LANG") or "en"
        language = data.string(fields.get("lang")) or default
        name = file.stem if self._setting("SLUGIFY_SOURCE") == "basename" else data.string(fields.get("title"))
        parts: dict[str, Any] = {"slug": data.string(fields.get("slug")) or _slugify(name), "lang": language}
        parts |= {
            "category": _slugify(data.string(fields.get("category")) or self._setting("DEFAULT_CATEGORY") or "misc")
        }
        parts |= {"date": date} if date else {}
        setting, usual = (
            ("ARTICLE_URL", "{slug}.html") if language == default else ("ARTICLE_LANG_URL", "{slug}-{lang}.html")
        )
        pattern = data.string(fields.get("url")) or self._setting(setting) or usual
        try:
            return url_of(self.base_url, _PLACEHOLDER.sub(lambda part: format(parts[part[1]], part[2] or ""), pattern))
        except (KeyError, ValueError):
            return None

    def _setting(self, name: str) -> str:
        return data.string(self._settings.get(name))


def _literals(script: Path) -> Fields:
    """The names that a script assigns, which is never run."""
    try:
        tree = ast.parse(data.text_of(script) if script.is_file() else "")
    except (SyntaxError, ValueError) as error:
        raise OSError(f"{script}: the site's configuration cannot be read: {error}") from None
    settings: Fields = {}
    for statement in tree.body:
        names = [node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id.isupper()]
        value: Any = _COMPUTED
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            names = [statement.targets[0].id]
            try:
                value = ast.literal_eval(statement.value)
            except (ValueError, TypeError):
                value = _COMPUTED
        settings |= dict.fromkeys(names, list(value) if isinstance(value, tuple | set) else value)
    return settings


def _slugify(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", transliterated(text)).strip()).lower()
