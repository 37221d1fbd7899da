"""An Obsidian vault, whether or not Quartz or another publisher builds it."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from app.importers.records import BadFileError
from app.importers.sites import data, front_matter
from app.importers.sites.common import Common
from app.importers.sites.data import Fields
from app.importers.sites.fields import is_on
from app.importers.sites.paths import MARKDOWN, matches

_QUARTZ = "quartz.config.ts"
_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|%%.*?(?:%%|\Z)", re.DOTALL)


class Obsidian(Common):
    generator = "Obsidian"
    suffixes = MARKDOWN
    shows_file_names = True

    def __init__(self, root: Path, named: Path) -> None:
        super().__init__(root, named)
        self._quartz = data.text_of(root / _QUARTZ) if (root / _QUARTZ).is_file() else ""
        self._notes = root / "content" if self._quartz else root
        patterns = re.search(r"ignorePatterns:\s*\[([^\]]*)\]", self._quartz)
        self._ignored = re.findall(r"""["']([^"']+)["']""", patterns[1] if patterns else "")
        self._ignored += data.strings(self._options("templates").get("folder"))
        self._publish = self._options("publish")

    @classmethod
    def is_at(cls, folder: Path, names: set[str]) -> bool:
        return bool(names & {".obsidian", _QUARTZ})

    def folders(self) -> list[Path]:
        return [self._notes]

    def ignored(self, file: Path) -> str | None:
        inner = file.relative_to(self._notes)
        is_ignored = any(matches(path.as_posix(), self._ignored) for path in (inner, *inner.parents[:-1]))
        return super().ignored(file) or ("a vault's templates and ignored files" if is_ignored else None)

    def withheld(self, file: Path, fields: Fields) -> str | None:
        def is_in(setting: str) -> bool:
            return any(file.is_relative_to(self._notes / path) for path in data.strings(self._publish.get(setting)))

        if not _is_chosen(fields) and (is_in("excluded") or (self._publishes_by_choice and not is_in("included"))):
            return "not among the notes that the vault publishes"
        return super().withheld(file, fields)

    def shown(self, body: str) -> str:
        return _COMMENT.sub(lambda found: found[1] or "", body)

    def _options(self, plugin: str) -> Fields:
        file = self._notes / ".obsidian" / f"{plugin}.json"
        return data.table(data.load(file)) if file.is_file() else {}

    @cached_property
    def _publishes_by_choice(self) -> bool:
        """Where some notes are marked to be published, the others are not public."""
        if self._quartz:
            return "ExplicitPublish" in self._quartz
        for file in self._posts:
            with suppress(BadFileError, OSError, UnicodeDecodeError):
                if _is_chosen(front_matter.read(file).fields or {}):
                    return True
        return bool(self._publish.get("siteid") or self._publish.get("included"))


def _is_chosen(fields: Fields) -> bool:
    return is_on(fields.get("publish")) or is_on(fields.get("dg-publish"))
