"""A folder of no known generator: notes, and perhaps tables and feeds among them."""

from functools import cached_property
from pathlib import Path
from typing import Any

from app.importers import values
from app.importers.sites.common import SHARED_DATA, Common, data_names
from app.importers.sites.data import Fields
from app.importers.sites.fields import flattened
from app.importers.sites.paths import MARKDOWN, POST_FOLDERS, short_path, walk


class Plain(Common):
    generator = "Markdown"

    def ignored(self, file: Path) -> str | None:
        """Most generators pass over a name that starts with `_`. Among plain notes it means nothing."""
        inner = Path(short_path(file, self.named))
        is_parked = self._is_content(file) and any(part.startswith("_") for part in inner.parts)
        return super().ignored(file) or ("files and folders whose names start with `_`" if is_parked else None)

    def holds_records(self, file: Path) -> bool:
        """Not if it is part of a site or a program, is data for the posts beside it, or is the rest of a Takeout."""
        if any(folder.name == "Blogger" and (folder / "Blogs").is_dir() for folder in file.parents):
            return file.suffix == ".atom"
        in_bundle = file.parent != self.named and file.with_name("index.md").exists()
        if in_bundle or self._is_project or (self._is_content(file) and self._has_posts):
            return False
        is_named_so = file.name in (*SHARED_DATA, *data_names(file.parent.name)) or ".11tydata." in file.name
        serves_posts = (is_named_so and any(file.parent.rglob("*.md"))) or file.with_suffix(".md").exists()
        return not (file.suffix == ".json" and serves_posts and self._read(file))

    def _is_content(self, file: Path) -> bool:
        return file.relative_to(self.root).parts[0] in ("content", *POST_FOLDERS)

    @cached_property
    def _is_project(self) -> bool:
        return (self.named / "package.json").exists() and self._has_posts

    @cached_property
    def _has_posts(self) -> bool:
        return any(file.suffix in MARKDOWN and file.stem.lower() != "readme" for file in walk(self.named))

    def id(self, file: Path, written: Fields) -> Any:
        """Clashes are not looked for, since the folder of a file that was named could be a whole home folder."""
        own = values.name(flattened(written).get("id"))
        return short_path(file, self.named) if own is None else own
