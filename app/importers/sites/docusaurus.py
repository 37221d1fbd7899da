"""Docusaurus: its blog and docs, and their URLs. Of its configuration, a script, only literals are read."""

import re
from datetime import datetime
from pathlib import Path

from app.importers.sites import data
from app.importers.sites.common import Common
from app.importers.sites.data import Fields
from app.importers.sites.paths import MARKDOWN, matches, url_of

_DATED_PATH = re.compile(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
_NUMBERED = re.compile(r"^\d+\s*[-_.]+\s*(?=[^-_.\s\d])")


class Docusaurus(Common):
    generator = "Docusaurus"
    configs = tuple(f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs"))
    suffixes = MARKDOWN

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        script = self._config_text()
        self.base_url = url_of(data.literal(script, "url"), data.literal(script, "baseUrl"))
        self._has_own_routes = "routeBasePath" in script
        lists = re.findall(r"\bexclude:\s*\[([^\]]*)\]", script)
        self._excluded = re.findall(r"""["']([^"']+)["']""", "".join(lists))

    def folders(self) -> list[Path]:
        return [self.root / "blog", self.root / "docs"]

    def ignored(self, file: Path) -> str | None:
        _, *parts = file.relative_to(self.root).parts
        is_excluded = any(part.startswith("_") for part in parts) or matches("/".join(parts), self._excluded)
        return super().ignored(file) or ("files that Docusaurus excludes" if is_excluded else None)

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        if self._has_own_routes:
            return None
        kind, *parts = file.relative_to(self.root).with_suffix("").parts
        slug = data.string(fields.get("slug"))
        if kind == "blog":
            path = "/".join(parts).removesuffix("/index")
            if dated := _DATED_PATH.fullmatch(path):
                path = f"{'/'.join(dated.groups()[1:4])}/{dated[1]}{dated[5]}"
            return url_of(self.base_url, f"blog/{slug or path}")
        *folders, name = (_NUMBERED.sub("", part) for part in parts)
        is_index = name.lower() in ("index", "readme", *map(str.lower, folders[-1:]))
        last = slug or ("" if is_index else data.string(fields.get("id")) or name)
        return url_of(self.base_url, "/".join(["docs", *([] if slug.startswith("/") else folders), last]))
