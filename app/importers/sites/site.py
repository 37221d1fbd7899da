"""What all static sites have in common. Each generator's file says where it differs."""

import os
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from app.importers import values
from app.importers.options import DateStyle
from app.importers.records import BadFileError
from app.importers.sites import data, front_matter
from app.importers.sites.data import Fields
from app.importers.sites.fields import flattened
from app.importers.sites.paths import (
    HTML,
    MARKDOWN,
    anchor,
    readable,
    short_path,
    walk,
)
from app.schemas import Origin


class Post(NamedTuple):
    """A file as its generator sees it."""

    fields: Fields
    """Its front matter, over what it inherits."""
    date: datetime | None
    """When it is published. The store holds a post back until then."""
    url: str | None = None
    withheld: str | None = None
    """Why a stranger would not find it, apart from flags such as `private` among its fields."""
    tags_key: str | None = None
    """The field that its tags are in, if the generator has a rule for that."""
    language: str | None = None
    section: str | None = None


class Site:
    """The rules of the site at `root`, for an import that named the folder `named` or a file in it."""

    generator: ClassVar[str]
    configs: ClassVar[tuple[str, ...]] = ()
    """The names that its configuration file may have, best first."""
    suffixes: ClassVar[frozenset[str]] = MARKDOWN | HTML
    tag_string: ClassVar[Literal["one tag", "words"] | None] = None
    """What it makes of a string in place of a list of tags. None if it has no known rules for tags."""
    shows_file_names: ClassVar[bool] = False
    """Whether readers see the file's name as the title of a post that gives none."""

    def __init__(self, root: Path, named: Path) -> None:
        self.root = root
        self.named = named
        self.base_url = ""
        self._config_file = next((root / name for name in self.configs if (root / name).is_file()), None)
        self._real_root = readable(os.path.realpath(root))

    @classmethod
    def is_at(cls, folder: Path, names: set[str]) -> bool:
        """Whether a folder, which holds `names`, is the root of such a site."""
        return not names.isdisjoint(cls.configs)

    def folders(self) -> list[Path]:
        """Where its posts may be."""
        return [self.root]

    def extent(self) -> list[Path]:
        """Those, and folders that look like them but which it does not publish."""
        return self.folders()

    def governs(self, path: Path) -> bool:
        """Whether a file or folder that was named is part of the site, and does not merely lie in its repository."""
        if any(folder.is_relative_to(path) for folder in self.extent()):
            return True
        is_inside = any(map(path.is_relative_to, self.extent()))
        return is_inside and (path.is_file() or any(file.suffix.lower() in self.suffixes for file in walk(path)))

    def files(self, below: Path) -> list[Path]:
        """All that could be taken for a post, whether it is one or not."""
        return sorted(walk(below))

    def left_out(self, file: Path) -> str | None:
        """What kind of thing a file is, if it is not a post."""
        if not any(map(file.is_relative_to, self.folders())):
            return f"files outside the folders that {self.generator} publishes"
        if file.suffix.lower() not in self.suffixes:
            return f"{file.suffix.lower() or 'other'} files"
        return self.ignored(file)

    def ignored(self, file: Path) -> str | None:
        """The same, for a file that has the place and the suffix of a post."""
        return None

    def holds_records(self, file: Path) -> bool:
        """Whether a file that is not a post may be imported as a table or a feed."""
        return False

    def inherited(self, file: Path) -> Fields:
        """The fields that a file has unless it sets them itself."""
        return {}

    def post(self, file: Path, written: Fields, style: DateStyle | None) -> Post:
        raise NotImplementedError

    def tags_path(self, file: Path) -> tuple[str, ...] | None:
        """The keys that lead to where a list of tags would go. None if the generator might not take one."""
        return ("tags",)

    def untitled(self, file: Path) -> str:
        """The title of a post that gives none."""
        return file.parent.name if file.stem == "index" else file.stem

    def shown(self, body: str) -> str:
        """A body without what the generator keeps from readers."""
        return body

    def origin(self, path: Path) -> Origin:
        inner = "" if path == self.root else Path(os.path.relpath(path, self.root)).as_posix()
        return Origin(self._real_root, readable(inner), self.base_url)

    def id(self, file: Path, written: Fields) -> Any:
        """Its `id` field, or else its short path. Of files that would share one, the later have a longer path."""
        own = values.name(flattened(written).get("id"))
        if own is not None and self._own_ids.get(data.string(own), file) == file:
            return own
        short = short_path(file, self.named)
        return short if self._short_paths.get(short, file) == file else self.origin(file).path

    def _config_text(self) -> str:
        return data.text_of(self._config_file) if self._config_file else ""

    def _config_table(self) -> Fields:
        return data.table(data.load(self._config_file)) if self._config_file else {}

    @cached_property
    def _posts(self) -> list[Path]:
        """In the order of their claim to an id: drafts last, and those nearer the root first."""
        tops = (top for top in self.folders() if top.is_dir())
        files = (file for top in tops for file in self.files(top) if not self.left_out(file))
        return sorted(files, key=lambda file: ("_drafts" in file.parts, len(anchor(file, self.named).parts)))

    @cached_property
    def _short_paths(self) -> dict[str, Path]:
        near = (file for file in reversed(self._posts) if file.is_relative_to(anchor(file, self.named)))
        return {short_path(file, self.named): file for file in near}

    @cached_property
    def _own_ids(self) -> dict[str, Path]:
        owners: dict[str, Path] = {}
        for file in self._posts:
            with suppress(BadFileError, OSError, UnicodeDecodeError):  # which is reported when the file is imported
                own = flattened(front_matter.read(file).fields or {}).get("id")
                owners.setdefault(data.string(values.name(own)), file)
        return owners
