"""A folder of no known generator: notes, and perhaps tables and feeds among them."""

from pathlib import Path
from typing import Any

from app.importers import values
from app.importers.sites.common import SHARED_DATA, Common, data_names
from app.importers.sites.data import Fields
from app.importers.sites.site import flattened, short_path


class Plain(Common):
    generator = "Markdown"

    def holds_records(self, file: Path) -> bool:
        """Not if it is in a page bundle, is data for the posts beside it, or is the rest of a Blogger Takeout."""
        if any(folder.name == "Blogger" and (folder / "Blogs").is_dir() for folder in file.parents):
            return file.suffix == ".atom"
        if file.parent != self.named and file.with_name("index.md").exists():
            return False
        is_named_so = file.name in (*SHARED_DATA, *data_names(file.parent.name)) or ".11tydata." in file.name
        serves_posts = (is_named_so and any(file.parent.rglob("*.md"))) or file.with_suffix(".md").exists()
        return not (file.suffix == ".json" and serves_posts and self._read(file))

    def id(self, file: Path, written: Fields) -> Any:
        """Clashes are not looked for, since the folder of a file that was named could be a whole home folder."""
        own = values.name(flattened(written).get("id"))
        return short_path(file, self.named) if own is None else own
