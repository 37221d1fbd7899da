"""A Hugo site's settings for production, from its one file or its `config` folder."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_on
from app.importers.sites.hugo import targets
from app.importers.sites.paths import walk

_NAMES = [f"{name}{suffix}" for name in ("hugo", "config") for suffix in data.SUFFIXES]
_SIGNS = {"content", "archetypes"}


class Mount(NamedTuple):
    """A folder of content."""

    folder: Path
    target: str = ""
    """Where it appears below `content`."""
    language: str | None = None
    filters: tuple[list[str], ...] = ()
    """Lists of globs, each of which a file must fit."""


def is_at(folder: Path, names: set[str]) -> bool:
    if names.intersection(_NAMES[:4]):
        return True
    if any((folder / "config/_default" / name).is_file() for name in _NAMES):
        return True
    plain = [folder / name for name in _NAMES if name in names and (folder / name).is_file()]
    return bool(plain and (names & _SIGNS or "contentdir" in data.text_of(plain[0]).lower()))


class Config:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = _settings(root)
        self.languages = {code: data.table(own) for code, own in data.table(self.settings.get("languages")).items()}
        self._chosen_language = data.string(self.settings.get("defaultcontentlanguage")).lower()
        first = min(self.languages, key=lambda code: (_weight(self.languages[code]), code), default="en")
        self.default_language = self._chosen_language or ("en" if "en" in self.languages else first)
        self._of = {code: data.merged(self.settings, own) for code, own in self.languages.items()}
        self.mounts = self._mounts()

    def of(self, language: str) -> Fields:
        return self._of.get(language, self.settings)

    def is_disabled(self, language: str) -> bool:
        disabled = map(str.lower, data.strings(self.settings.get("disablelanguages")))
        return language in disabled or is_on(self.languages.get(language, {}).get("disabled"))

    def language_tag(self, language: str) -> str | None:
        """None if the site does not say: Hugo's own default is English, whatever the posts are in."""
        own = self.languages.get(language, self.settings)
        named = language if self.languages else self._chosen_language
        return data.string(own.get("locale") or own.get("languagecode")) or named or None

    def language_prefix(self, language: str) -> str:
        if any("baseurl" in own for own in self.languages.values()):  # each language has a host of its own
            return ""
        is_bare = language == self.default_language and not is_on(self.settings.get("defaultcontentlanguageinsubdir"))
        return "" if is_bare else language

    def _mounts(self) -> list[Mount]:
        mounts = []
        for mount in map(data.table, data.listed(data.table(self.settings.get("module")).get("mounts"))):
            top, _, target = data.string(mount.get("target")).strip("/").partition("/")
            if top == "content":
                matrix = data.table(data.table(mount.get("sites")).get("matrix"))
                language = next(iter(data.strings(mount.get("lang") or matrix.get("languages"))), "").lower()
                excluded = [f"! {pattern}" for pattern in data.strings(mount.get("excludefiles"))]
                filters = data.strings(mount.get("files")), data.strings(mount.get("includefiles")), excluded
                known = language if language in self.languages else None
                mounts.append(Mount(self._folder(mount.get("source")), target, known, tuple(filter(None, filters))))
        if mounts:
            return mounts
        for code in sorted(self.languages or [self.default_language], key=lambda code: code != self.default_language):
            folder = self._folder(self.of(code).get("contentdir") or "content")
            if folder not in (mount.folder for mount in mounts):
                mounts.append(Mount(folder, language=code if "contentdir" in self.languages.get(code, {}) else None))
        return sorted(mounts, key=lambda mount: -len(mount.folder.parts))

    def _folder(self, setting: Any) -> Path:
        return Path(os.path.abspath(self.root / data.string(setting)))


def _settings(root: Path) -> Fields:
    settings = next((data.table(data.load(root / name)) for name in _NAMES if (root / name).is_file()), {})
    for folder in root / "config/_default", root / "config" / targets.ENVIRONMENT:
        for file in sorted(walk(folder)) if folder.is_dir() else ():
            if file.suffix in data.SUFFIXES:
                settings = data.merged(settings, _part(file))
    return settings


def _part(file: Path) -> Any:
    """`permalinks.toml` holds one setting, with or without its name, and `permalinks.de.toml` that of one language."""
    name, _, language = file.stem.lower().partition(".")
    part = data.load(file)
    if name not in ("hugo", "config") and data.table(part).keys() != {name}:
        part = {name: part}
    return {"languages": {language: part}} if language else part


def _weight(language: Fields) -> int:
    weight = data.string(language.get("weight"))
    return int(weight) if weight.isdecimal() else 2**31
