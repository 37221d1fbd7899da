"""Zola: draft sections, ignored content and URLs."""

import re
from datetime import datetime
from pathlib import Path

from wcmatch import fnmatch

from app.importers.options import DateStyle
from app.importers.records import BadFileError
from app.importers.sites import data, front_matter
from app.importers.sites.common import Common, transliterated
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_on
from app.importers.sites.paths import url_of
from app.importers.sites.site import Post

_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+(Z|[-+]\d\d:\d\d))?\s?[-_]\s?(?=.)")


class Zola(Common):
    generator = "Zola"
    configs = ("zola.toml", "config.toml")
    suffixes = frozenset({".md"})
    tag_string = "one tag"

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._config = self._config_table()
        self._content = root / "content"
        self._default_language = data.string(self._config.get("default_language"))
        self.base_url = data.string(self._config.get("base_url"))

    @classmethod
    def is_at(cls, folder: Path, names: set[str]) -> bool:
        configs = (data.text_of(folder / name) for name in cls.configs if name in names)
        return "content" in names and any(re.search(r"^\s*base_url *=", text, re.MULTILINE) for text in configs)

    def folders(self) -> list[Path]:
        return [self._content]

    def ignored(self, file: Path) -> str | None:
        globs = data.strings(self._config.get("ignored_content"))
        paths = file.as_posix(), file.relative_to(self._content).as_posix()
        is_ignored = any(fnmatch.fnmatch(path, globs, flags=fnmatch.BRACE | fnmatch.DOTMATCH) for path in paths)
        return super().ignored(file) or ("files in Zola's `ignored_content`" if is_ignored else None)

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        *folders, _ = self._parts(file)
        language = self._language(file) or self._default_language or None
        return super().post(file, written, style)._replace(language=language, section=next(iter(folders), None))

    def tags_path(self, file: Path) -> tuple[str, ...] | None:
        """A taxonomy that is not declared stops the build."""
        language = data.table(self._config.get("languages")).get(self._language(file).lower(), self._config)
        declared = (data.table(each).get("name") for each in data.listed(data.table(language).get("taxonomies")))
        return ("taxonomies", "tags") if "tags" in declared else None

    def withheld(self, file: Path, fields: Fields) -> str | None:
        names = {"_index.md", f"_index.{self._language(file)}.md"}
        indexes = (folder / name for folder in file.parents if folder.is_relative_to(self._content) for name in names)
        try:
            if any(is_on((front_matter.read(index).fields or {}).get("draft")) for index in indexes if index.is_file()):
                return "in a draft section"
        except (BadFileError, UnicodeDecodeError):
            return "the front matter of its section cannot be read"
        return super().withheld(file, fields)

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        if path := data.string(fields.get("path")):
            return url_of(self.base_url, f"{path}/")
        *folders, name = self._parts(file)
        slugify = data.table(self._config.get("slugify"))
        if (dated := _DATED_NAME.match(name)) and not is_on(slugify.get("paths_keep_dates")):
            name = name[dated.end() :]
        slug = data.string(fields.get("slug")) or name
        if slugify.get("paths", "on") == "on":
            slug = re.sub("[^a-z0-9]+", "-", transliterated(slug).lower()).strip("-")
        return url_of(self.base_url, "/".join([self._language(file), *folders, slug, ""]))

    def _language(self, file: Path) -> str:
        """Blank for the site's default."""
        code = Path(file.stem).suffix[1:]
        return (
            code if code.lower() in data.table(self._config.get("languages")) and code != self._default_language else ""
        )

    def _parts(self, file: Path) -> list[str]:
        *folders, name = file.relative_to(self._content).with_suffix("").parts
        name = name.removesuffix(f".{self._language(file)}")
        return folders if name == "index" and folders else [*folders, name]
