"""The rules for Markdown outside Hugo, Jekyll and Hexo: the usual dates and flags, and directory data files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path

import regex
from anyascii import anyascii

from app.importers.options import DateStyle
from app.importers.records import BadFileError
from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import has_passed, is_off, is_on, moment
from app.importers.sites.site import Post, Site
from app.importers.visibility import plain

_DATES = (
    "publishdate pubdate pubdatetime date publishedat datepublished postdate createdat created creationdate datetime "
    "timestamp published"
)
_EXPIRIES = ("expirydate", "unpublishdate")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d")
SHARED_DATA = ("_data.yml", "_data.yaml", "_data.json", ".meta.yml", "_metadata.yml")
_SCRIPTS = (".js", ".cjs", ".mjs", ".ts")
_SCRIPT_MAY_HIDE = re.compile(
    r"draft|permalink|publish|exclude|hidden|private|unlisted|paid|computed|\bimport\b|\brequire\b", re.IGNORECASE
)


class Common(Site):
    zone: tzinfo = UTC

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._shared: dict[Path, Fields | None] = {}

    def ignored(self, file: Path) -> str | None:
        return "section pages" if file.name.partition(".")[0] == "_index" else None

    def inherited(self, file: Path) -> Fields:
        return {key: value for shared in self._data_for(file) for key, value in (shared or {}).items()}

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        fields = self.inherited(file) | written
        date = self.date(file, fields, style)
        withheld = self.withheld(file, fields)
        if any(has_passed(moment(fields, name, style, self.zone)) for name in _EXPIRIES):
            withheld = "expired"
        return Post(fields, date, self.url(file, fields, date), withheld)

    def date(self, file: Path, fields: Fields, style: DateStyle | None) -> datetime | None:
        spelt = {plain(name): value for name, value in fields.items()}
        dates = (moment(spelt, name, style, self.zone) for name in _DATES.split())
        dated = _DATED_NAME.match(self.untitled(file))
        return next(filter(None, dates), None) or moment({"name": dated and dated[0]}, "name", style, self.zone)

    def withheld(self, file: Path, fields: Fields) -> str | None:
        """The ways in which one generator or another keeps a page from its readers."""
        if None in self._data_for(file):
            return "a directory data file cannot be evaluated"
        if "_drafts" in file.parts:
            return "in `_drafts`"
        if is_on(fields.get("headless")) or is_on(fields.get("eleventyexcludefromcollections")):
            return "left out of the site's lists"
        if is_off(fields.get("permalink")) or is_off(fields.get("render")):
            return "not rendered"
        rules = (fields.get(name) for name in ("build", "_build", "eleventycomputed"))
        if any(_SCRIPT_MAY_HIDE.search(key) or key in ("list", "render") for rule in rules for key in data.table(rule)):
            return "its `build` or `eleventyComputed` rules cannot be evaluated"
        return None

    def url(self, file: Path, fields: Fields, date: datetime | None) -> str | None:
        return next(filter(None, (data.string(fields.get(name)) for name in ("url", "link", "permalink"))), None)

    def _data_for(self, file: Path) -> Iterator[Fields | None]:
        """What data files say of a post, the nearest last. None stands for one that cannot be followed."""
        for folder in reversed(file.parents):
            if folder.is_relative_to(self.root):
                yield from (self._read(folder / name) for name in (*SHARED_DATA, *data_names(folder.name)))
        yield from (self._read(file.with_name(name)) for name in data_names(file.stem))

    def _read(self, file: Path) -> Fields | None:
        if file not in self._shared:
            self._shared[file] = shared_data(file) if file.is_file() else {}
        return self._shared[file]


def data_names(stem: str) -> list[str]:
    """As Eleventy names them, after a folder or a post."""
    return [f"{stem}.json", *(f"{stem}.11tydata{suffix}" for suffix in (".json", ".yaml", ".yml", *_SCRIPTS))]


def transliterated(text: str) -> str:
    """In ASCII, for a slug. Each Chinese character is a word."""
    return anyascii(regex.sub(r"\p{Han}", r"\g<0> ", text))


def shared_data(file: Path) -> Fields | None:
    """None if it cannot be read, or is a script that may have a say in what is published."""
    text = data.text_of(file)
    if file.suffix in _SCRIPTS:
        return None if _SCRIPT_MAY_HIDE.search(text) else {}
    with suppress(BadFileError):
        return {key: value for key, value in data.table(data.parse(text, file.suffix)).items() if key != "id"}
    return None
