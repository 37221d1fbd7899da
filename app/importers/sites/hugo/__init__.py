"""Hugo: which files are pages, and which of those a production build lists."""

import re
from datetime import datetime
from pathlib import Path

from app.importers.options import DateStyle
from app.importers.records import BadFileError
from app.importers.sites import data, front_matter
from app.importers.sites.data import Fields
from app.importers.sites.fields import flattened, has_passed, is_off, is_on, moment, zone_of
from app.importers.sites.hugo import config, permalinks, targets
from app.importers.sites.hugo.content import SUFFIXES, Content, Page
from app.importers.sites.paths import files_in
from app.importers.sites.site import Post, Site
from app.importers.visibility import field_of

_DATE_KEYS = {
    "date": ["date", "publishdate", "lastmod"],
    "publishdate": ["publishdate", "date"],
    "expirydate": ["expirydate"],
}
_ALIASES = {"publishdate": ["pubdate", "published"], "lastmod": ["modified"], "expirydate": ["unpublishdate"]}
_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[-_T ](\d\d)[-_:](\d\d)[-_:](\d\d))?[-_ ]*(.*)")
_ENCRYPTED = re.compile(r"\{\{[<%]\s*((?:hugo-)?encrypt\w*)\s.*?(\{\{[<%]\s*/\s*\1\s*[>%]\}\}|\Z)", re.DOTALL)
_ABOUT_PUBLISHING = {"headless", "build", "_build", "sites", "date", "expirydate", "unpublishdate", "publishdate"}


class Hugo(Site):
    generator = "Hugo"
    suffixes = SUFFIXES
    tag_string = "one tag"

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._config = config.Config(root)
        self._content = Content(self._config)
        self._front_matter: dict[Path, Fields | None] = {}
        self.base_url = data.string(self._config.settings.get("baseurl"))

    @classmethod
    def is_at(cls, folder: Path, names: set[str]) -> bool:
        return config.is_at(folder, names)

    def folders(self) -> list[Path]:
        return [mount.folder for mount in self._config.mounts]

    def extent(self) -> list[Path]:
        return [*self.folders(), self.root / "content"]

    def files(self, below: Path) -> list[Path]:
        return files_in(self.extent() if (self.root / "content").is_dir() else [self.root], below)

    def ignored(self, file: Path) -> str | None:
        return self._content.left_out(file)

    def inherited(self, file: Path) -> Fields:
        return self._cascade(self._content.pages[file], {})[0]

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        page = self._content.pages[file]
        settings = self._config.of(page.language)
        inherited, doubt = self._cascade(page, written)
        if (taxonomy := self.tags_path(file)[0]) in data.table(written.get("params")):
            inherited.pop(taxonomy, None)  # to Hugo it is one parameter, at the top or in `params`
        fields = _over(inherited, written)
        date, published, expiry = (self._date(kind, page, fields, style) for kind in _DATE_KEYS)
        if is_on(settings.get("builddrafts")):
            fields = {name: value for name, value in fields.items() if name not in ("draft", "published")}
        withheld = doubt or _unlisted(fields, settings)
        if has_passed(expiry) and not is_on(settings.get("buildexpired")):
            withheld = "expired"
        tags = _taxonomy_of_tags(settings)
        above = (above for above in self._content.ancestors(page) if above.language == page.language)
        sections = {section.path: self._read(section) or {} for section in above if section.is_section}
        return Post(
            fields,
            published or date,
            permalinks.url(self._config, page, fields, date, sections),
            withheld,
            tags if tags in flattened(fields) else None,
            self._config.language_tag(page.language),
            page.section,
        )

    def tags_path(self, file: Path) -> tuple[str]:
        return (_taxonomy_of_tags(self._config.of(self._content.pages[file].language)) or "tags",)

    def shown(self, body: str) -> str:
        return _ENCRYPTED.sub("", body)

    def _date(self, kind: str, page: Page, fields: Fields, style: DateStyle | None) -> datetime | None:
        """The first that the page has of the fields that stand for a date. A dated name also gives it a slug."""
        settings = self._config.of(page.language)
        zone = zone_of(settings.get("timezone"))
        chosen = data.strings(data.table(settings.get("frontmatter")).get(kind)) or [":default"]
        for key in (key.lower() for entry in chosen for key in (_DATE_KEYS[kind] if entry == ":default" else [entry])):
            if key == ":filename" and (dated := _DATED_NAME.match(page.name)):
                fields["slug"] = fields.get("slug") or dated[5].rsplit(".", 1)[0]
                return moment({key: f"{dated[1]}T{':'.join(dated.groups('00')[1:4])}"}, key, style, zone)
            for name in key, *_ALIASES.get(key, ()):
                if found := moment(fields, name, style, zone):
                    return found if found.year > 1 else None  # Go's spelling of no date
        return None

    def _cascade(self, page: Page, written: Fields) -> tuple[Fields, str | None]:
        """What a page inherits, the nearest section and the first entry winning, and any doubt about that."""
        inherited: Fields = {}
        doubt = None
        holders = [(self._read(above), above.language) for above in self._content.ancestors(page)]
        for holder, language in (written, page.language), *holders, (self._config.of(page.language), page.language):
            if holder is None:
                doubt = "the front matter of its section cannot be read"
            for entry in map(data.table, data.listed((holder or {}).get("cascade"))):
                target = data.table(entry.pop("target", None) or entry.pop("_target", None))
                if language != page.language and not target.keys() & {"sites", "lang"}:
                    continue
                applies = targets.include(target, page.path, page.language)
                if applies:
                    inherited = _over(entry, inherited)
                elif applies is None and any(key in _ABOUT_PUBLISHING or field_of(key) for key in flattened(entry)):
                    doubt = "a cascade's target cannot be evaluated"
        return inherited, doubt

    def _read(self, page: Page) -> Fields | None:
        """The front matter of a page that has others below it, or None if it cannot be read."""
        if page.file not in self._front_matter:
            try:
                self._front_matter[page.file] = front_matter.read(page.file).fields or {}
            except (BadFileError, OSError, UnicodeDecodeError):
                self._front_matter[page.file] = None
        return self._front_matter[page.file]


def _taxonomy_of_tags(settings: Fields) -> str:
    """Blank unless the site names it."""
    return data.string(data.table(settings.get("taxonomies")).get("tag")).lower()


def _over(under: Fields, fields: Fields) -> Fields:
    """Each of `params` is inherited by itself, and any other table as a whole."""
    return under | fields | {"params": data.table(under.get("params")) | data.table(fields.get("params"))}


def _unlisted(fields: Fields, settings: Fields) -> str | None:
    build = data.table(fields.get("build") or fields.get("_build"))
    if is_on(fields.get("headless")):
        return "headless"
    for option in "render", "list":
        if is_off(build.get(option)) or data.string(build.get(option)).lower() in ("never", "link", "local"):
            return "not rendered or not listed, by its `build` options"
    if "page" in map(str.lower, data.strings(settings.get("disablekinds"))):
        return "the site has `page` among its `disableKinds`"
    if data.table(data.table(fields.get("sites")).get("matrix")):
        return "its `sites` matrix cannot be evaluated"
    return None
