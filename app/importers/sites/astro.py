"""Astro: collections and Markdown pages. A collection's routes are code, so only pages get a URL."""

import re
from datetime import datetime
from pathlib import Path

from app.importers.sites import data
from app.importers.sites.common import Common
from app.importers.sites.data import Fields
from app.importers.sites.paths import MARKDOWN, url_of

_COLLECTIONS = ("src/content.config.ts", "src/content.config.js", "src/content.config.mjs", "src/content/config.ts")


class Astro(Common):
    generator = "Astro"
    configs = tuple(f"astro.config.{suffix}" for suffix in ("mjs", "js", "cjs", "ts", "mts"))
    suffixes = MARKDOWN

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        script = self._config_text()
        self.base_url = url_of(data.literal(script, "site"), data.literal(script, "base"))
        schemas = "".join(data.text_of(root / name) for name in _COLLECTIONS if (root / name).is_file())
        self._bases = [root / base for base in re.findall(r"""\bbase:\s*["'](?:\./)?(?!src\b)([^"'.]+)["']""", schemas)]
        flags = re.findall(r"(\w+):\s*z\s*\.boolean\(\)[\w\s.()]*?\.default\((true|false)\)", schemas)
        self._defaults = data.table(dict(flags))

    def folders(self) -> list[Path]:
        return [self.root / "src", *self._bases]

    def ignored(self, file: Path) -> str | None:
        is_parked = any(part.startswith("_") for part in file.relative_to(self.root).parts)
        return super().ignored(file) or ("files and folders whose names start with `_`" if is_parked else None)

    def inherited(self, file: Path) -> Fields:
        """A schema may say that a post is a draft until it says otherwise."""
        return self._defaults | super().inherited(file)

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        if not file.is_relative_to(pages := self.root / "src/pages"):
            return super().url(file, fields, date)
        return url_of(
            self.base_url, f"/{file.relative_to(pages).with_suffix('').as_posix()}".removesuffix("/index") + "/"
        )
