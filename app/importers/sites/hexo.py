"""Hexo: which files are posts, and their URLs."""

import os
import re
from datetime import datetime
from hashlib import sha1
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import urljoin

from app.importers.options import DateStyle
from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_off, is_on, moment, zone_of
from app.importers.sites.paths import POST_FOLDERS, files_in, matches, url_of
from app.importers.sites.site import Post, Site

_OWN_SETTINGS = re.compile(r"^(source_dir|new_post_name|skip_render|public_dir) *:", re.MULTILINE)
_TOKEN = re.compile(r":(\w*[^_\W])")
_IN_NAMES = {"year": r"\d{4}", "month": r"\d\d", "day": r"\d\d", "i_month": r"\d\d?", "i_day": r"\d\d?"}
_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S"}
_SPECIAL = re.compile(r"""[\s~`!@#$%^&*()\-_+=[\]{}|\\;:"'<>,.?/]+""")


class Hexo(Site):
    generator = "Hexo"
    configs = ("_config.yml",)
    tag_string = "one tag"

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._config = self._config_table()
        self._source = Path(os.path.abspath(root / (self._setting("source_dir") or "source")))
        self._zone = zone_of(self._config.get("timezone"))
        self._new_name = self._setting("new_post_name") or ":title.md"
        self.base_url = urljoin(self._setting("url"), self._setting("root"))

    @classmethod
    def is_at(cls, folder: Path, names: set[str]) -> bool:
        if "_config.yml" not in names:
            return False
        config = data.text_of(folder / "_config.yml")
        has_source = (folder / "source/_posts").is_dir() and not re.search("^source *:", config, re.MULTILINE)
        return has_source or bool(_OWN_SETTINGS.search(config))

    def folders(self) -> list[Path]:
        return [self._source / name for name in sorted(POST_FOLDERS)]

    def extent(self) -> list[Path]:
        return [*self.folders(), *(path for path in self._source.glob("_*") if path.name != "_data")]

    def files(self, below: Path) -> list[Path]:
        return files_in(self.extent(), below)

    def ignored(self, file: Path) -> str | None:
        inner = file.relative_to(self._source)
        if any(part.startswith("_") for part in inner.parts[1:]):
            return "files and folders whose names start with `_`"
        if matches(inner.as_posix(), self._config.get("skip_render")):
            return "files in Hexo's `skip_render`"
        if any(matches(path.as_posix(), self._config.get("ignore")) for path in (file, *file.parents[:-1])):
            return "files in Hexo's `ignore`"
        if is_on(self._config.get("post_asset_folder")) and file.suffix != Path(self._new_name).suffix:
            return "the assets of Hexo's posts"
        return None

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        folder, *parts = file.relative_to(self._source).with_suffix("").parts
        named = self._in_name("/".join(parts))
        fields = dict(written)
        day = [named.get("year"), named.get("month") or named.get("i_month"), named.get("day") or named.get("i_day")]
        date = moment(fields, "date", style, self._zone)
        if date is None and all(day):
            date = moment({"name": "-".join(map(str, day))}, "name", style, self._zone)
        withheld = None
        if is_on(self._config.get("render_drafts")):
            fields.pop("published", None)
        elif folder == "_drafts":
            withheld = "in `_drafts`"
        tags_key = next((key for key in ("tags", "tag") if fields.get(key)), None)
        locked = data.listed(data.table(self._config.get("encrypt")).get("tags"))
        if {data.string(data.table(tag).get("name")) for tag in locked} & set(data.strings(fields.get(tags_key or ""))):
            withheld = "one of its tags has a password"
        language = next(iter(data.strings(self._config.get("language"))), None)
        url = self._url(fields, named, date and date.astimezone(self._zone))
        return Post(fields, date, url, withheld, tags_key, named.get("lang") or language)

    def _setting(self, name: str) -> str:
        return data.string(self._config.get(name))

    def _in_name(self, path: str) -> dict[str, str]:
        """The parts of a file's path, by the pattern that new posts are named with."""
        pattern = re.escape(os.path.splitext(self._new_name)[0])
        found = re.fullmatch(_TOKEN.sub(lambda token: f"({_IN_NAMES.get(token[1], '.+?')})", pattern), path)
        parts = dict(zip(_TOKEN.findall(pattern), found.groups(), strict=True)) if found else {}
        return {"title": _slugize(path)} | parts

    def _url(self, fields: Fields, named: dict[str, str], date: datetime | None) -> str | None:
        """None if it needs something that only Hexo knows, such as when an undated file was made."""
        slug = named["title"]
        tokens = data.table(self._config.get("permalink_defaults")) | fields | named
        tokens |= {
            "name": slug.rpartition("/")[2],
            "slug": slug,
            "post_title": _slugize(data.string(fields.get("title"))).lower(),
            "category": self._category(fields.get("categories") or fields.get("category")),
        }
        if date:
            seconds = int(date.timestamp())
            tokens |= {name: date.strftime(form) for name, form in _DATE_PARTS.items()}
            tokens |= {"i_month": date.month, "i_day": date.day, "timestamp": seconds}
            tokens["hash"] = sha1(f"{slug}{seconds}".encode(errors="replace"), usedforsecurity=False).hexdigest()[:12]
        pattern = self._setting("permalink") or ":year/:month/:day/:title/"
        try:
            path = data.string(fields.get("permalink")) or _TOKEN.sub(
                lambda t: data.string(tokens[t[1].lower()]), pattern
            )
        except KeyError:
            return None
        if is_on(self._config.get("post_asset_folder")) and not path.endswith(".html"):
            path += "/"
        pretty = data.table(self._config.get("pretty_urls"))
        if is_off(pretty.get("trailing_index")):
            path = path.removesuffix("index.html")
        if is_off(pretty.get("trailing_html")) and not path.endswith("index.html"):
            path = path.removesuffix(".html")
        return url_of(self.base_url, path)

    def _category(self, categories: Any) -> str:
        """A list is one line of descent, and a list of lists is several, of which the last counts."""
        names = data.listed(categories)
        if any(isinstance(name, list) for name in names):
            names = data.listed(names[-1])
        renamed = data.table(self._config.get("category_map"))
        path = "/".join(_slugize(data.string(renamed.get(name.lower())) or name) for name in data.strings(names))
        cased = {"1": path.lower(), "2": path.upper()}.get(self._setting("filename_case"), path)
        return cased or self._setting("default_category") or "uncategorized"


def _slugize(text: str) -> str:
    """Latin letters lose their accents."""
    bare = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", normalize("NFD", text))
    return _SPECIAL.sub("-", normalize("NFC", bare)).strip("-")
