"""The URL that Hugo gives a page."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from unicodedata import normalize

import regex

from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_on
from app.importers.sites.hugo import targets
from app.importers.sites.hugo.config import Config
from app.importers.sites.hugo.content import Page, logical
from app.importers.sites.paths import url_of

_TOKEN = re.compile(r"(?<!\\):(\w+)(?:\[(.+?)\])?")
_UNSAFE = regex.compile(r"[^\p{L}\p{Nd}\p{M}\s./\\_#+~@%-]|%(?![0-9a-fA-F]{2})")
_SPACES = re.compile(r"(?<=-)\s+|\s+(?=-)|^\s+|\s+$")


def url(
    config: Config, page: Page, fields: Fields, date: datetime | None, sections: Mapping[str, Fields]
) -> str | None:
    """`sections` has the front matter of the sections above the page, by path. None if a token is not known."""
    settings = config.of(page.language)
    base, prefix = data.string(settings.get("baseurl")), config.language_prefix(page.language)
    tokens = _Tokens(settings, page, fields, date or datetime.min, sections)
    try:
        if own := data.string(fields.get("url")):
            path = tokens.expand(own) if own.startswith("/") else f"{prefix}/{tokens.expand(own)}"
            return url_of(base, path.removesuffix("index.html") if "." in own else f"{path}/")
        pattern = _pattern(settings.get("permalinks"), page)
        usual = "/".join([*tokens.spelt[:-1], tokens.slug or tokens.spelt[-1]])
        path = tokens.expand(pattern).replace("+", " ") if pattern else usual  # Hugo unescapes it as a query
    except KeyError:
        return None
    ugly = settings.get("uglyurls")
    is_ugly = is_on(data.table(ugly).get(page.section or "") if isinstance(ugly, Mapping) else ugly)
    return url_of(base, f"{prefix}/{tokens.sanitised(path).rstrip('/')}{'.html' if is_ugly else '/'}")


def _pattern(permalinks: Any, page: Page) -> str | None:
    """From a list of rules with targets, or from a table of sections, which may be under `page`."""
    if isinstance(permalinks, list):
        rules = (rule for rule in map(data.table, permalinks))
        fitting = (rule for rule in rules if targets.include(rule.get("target"), page.path, page.language))
        return next((data.string(rule.get("pattern")) for rule in fitting), None)
    table = data.table(permalinks)
    patterns = {name.strip(" /"): data.string(entry) for name, entry in (table | data.table(table.get("page"))).items()}
    depths = range(len(page.parts), 0, -1) if page.section else [1, 0]
    return next(filter(None, (patterns.get(logical(page.parts[:depth])[1:]) for depth in depths)), None)


class _Tokens:
    def __init__(
        self, settings: Fields, page: Page, fields: Fields, date: datetime, sections: Mapping[str, Fields]
    ) -> None:
        self._settings, self._page, self._fields, self._date, self._sections = settings, page, fields, date, sections
        self.spelt = [part.replace(" ", "-") for part in page.parts]
        self.slug = data.string(fields.get("slug")).strip("-")

    def expand(self, pattern: str) -> str:
        return _TOKEN.sub(lambda token: self._value(*token.groups()), pattern).replace("\\:", ":")

    def sanitised(self, path: str) -> str:
        if is_on(self._settings.get("removepathaccents")):
            path = normalize("NFC", regex.sub(r"\p{Mn}", "", normalize("NFD", path)))
        path = "-".join(_SPACES.sub("", _UNSAFE.sub("", path)).split())
        return path if is_on(self._settings.get("disablepathtolower")) else path.lower()

    def _value(self, token: str, cut: str | None) -> str:
        title, name = data.string(self._fields.get("title")), self._page.name
        if token in ("section", "sections", "sectionslug", "sectionslugs"):
            return "/".join(_cut(self._section_names(slugs="slug" in token), cut if token.endswith("s") else ":1"))
        words = {"title": title, "slug": self.slug or title, "filename": name, "contentbasename": name}
        words |= dict.fromkeys(["slugorfilename", "slugorcontentbasename"], self.slug or name)
        return self.sanitised(words[token]) if token in words else _date_part(self._date, token)

    def _section_names(self, slugs: bool) -> list[str]:
        """A top folder is always a section, and a deeper one only with an `_index`."""
        paths = [logical(self._page.parts[:depth]) for depth in range(1, len(self._page.parts))]
        while len(paths) > 1 and paths[-1] not in self._sections:
            paths.pop()
        names = []
        for path in paths[:1] + [path for path in paths[1:] if path in self._sections or not slugs]:
            own = self._sections.get(path, {}) if slugs else {}
            names.append(self.sanitised(data.string(own.get("slug") or own.get("title"))) or path.rpartition("/")[2])
        return names


def _cut(names: list[str], cut: str | None) -> list[str]:
    """As in `:sections[1:]` and `:sections[last]`."""
    low, colon, high = (cut or ":").replace("last", str(len(names) - 1)).partition(":")
    if not all(bound.lstrip("-").isdecimal() for bound in (low, high) if bound):
        raise KeyError(cut)
    start = int(low or 0)
    return names[start : (int(high) if high else None) if colon else start + 1]


def _date_part(date: datetime, token: str) -> str:
    """By Hugo's own names, or by Go's layout of 2 January 2006."""
    numbers = {"year": date.year, "2006": date.year, "1": date.month, "2": date.day}
    numbers |= {"weekday": date.isoweekday() % 7, "yearday": date.timetuple().tm_yday}
    formats = {"month": "%m", "day": "%d", "monthname": "%B", "weekdayname": "%A", "06": "%y", "01": "%m", "02": "%d"}
    formats |= {"Jan": "%b", "January": "%B", "Mon": "%a", "Monday": "%A", "15": "%H", "04": "%M", "05": "%S"}
    formats |= {"20060102": "%Y%m%d", "200601": "%Y%m"}
    return str(numbers[token]) if token in numbers else date.strftime(formats[token])
