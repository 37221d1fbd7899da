"""A post's file, and the tags that its generator sees in it."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from app.editing.fields import Field
from app.editing.splices import UnsafeError
from app.editing.syntaxes import Keys
from app.files import replacing
from app.importers import values
from app.importers.columns import item_fields
from app.importers.options import Options
from app.importers.sites import data
from app.importers.sites.data import Fields
from app.importers.sites.fields import OWN_TABLES, flattened
from app.importers.sites.hugo import Hugo
from app.importers.sources import Source
from core.text.tags import fold, tidy

_SEPARATOR = re.compile(r" *[|;；,，、] *")


def changed_tags(tags: Sequence[str], added: Sequence[str], respelt: Mapping[str, str]) -> list[str]:
    """Each once. `respelt` maps folded tags to what they become."""
    distinct: dict[str, str] = {}
    for tag in *(respelt.get(fold(tag), tag) for tag in tags), *added:
        distinct.setdefault(fold(tag), tag)
    return list(distinct.values())


class PostFile:
    """It is read when it is made, and written only while it still holds what was read."""

    def __init__(self, source: Source, options: Options) -> None:
        self.source = source
        self._options = options
        self._content = source.path.read_bytes()

    def retagged(self, added: Sequence[str], respelt: Mapping[str, str]) -> bytes:
        """Its content, with the tags that `changed_tags` gives. Those that it inherited are written out."""
        if self.source.path.name != self.source.file.name:
            raise UnsafeError("it is compressed")
        site, text = self.source.site, self._content.decode()
        written = Field(text, ()).document.fields or {}
        name, seen = self._seen(written)
        old = self._tags(name, seen)
        tags = changed_tags(old, added, respelt)
        field = Field(text, self._keys(name, written))
        if site.tag_string and not isinstance(site, Hugo) and not field.is_lower_case:
            raise UnsafeError(f"{site.generator} reads `{name}` only in lower case")
        if isinstance(field.value, list) and field.value:
            return self._checked(_with_list_changed(field, added, respelt), tags)
        if isinstance(field.value, str) and (separator := self._separator(name, field.value)):
            with suppress(UnsafeError):  # a tag may have the separator in it
                parts = [field.value, *tags[len(old) :]] if tags[: len(old)] == old else tags
                return self._checked(field.as_string(separator.join(parts)), tags)
        if field.value != [] and site.tags_path(self.source.file) is None:
            raise UnsafeError(f"{site.generator} is not set up to read a list of tags there")
        change = field.extended if field.value == [] else field.as_list
        return self._checked(change(tags), tags)

    def check_writable(self) -> None:
        path = self.source.path
        try:
            if path.read_bytes() != self._content:
                raise UnsafeError("it has changed since it was read")
        except FileNotFoundError:
            raise UnsafeError("it has gone since it was read") from None
        if path.stat().st_nlink > 1:
            raise UnsafeError("it has hard links, which replacing it would break")
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise UnsafeError("it is read-only")

    def write(self, content: bytes) -> None:
        with replacing(self.source.path) as file:
            file.write(content)
            self.check_writable()
        self._content = content

    def _seen(self, written: Fields) -> tuple[str, Any]:
        """The field that the generator takes the tags from, and its value, which may be inherited."""
        site, columns = self.source.site, self._options.columns
        post = site.post(self.source.file, written, self._options.dates)
        known = flattened(post.fields)
        if site.tag_string and "tags" not in columns:
            name = post.tags_key or (site.tags_path(self.source.file) or ["tags"])[-1]
        else:
            names = item_fields({name: name for name, value in known.items() if value}, columns)
            name = names.get("tags") or names.get("tag") or columns.get("tags", "").lower() or "tags"
        return name, known.get(name)

    def _tags(self, name: str, seen: Any) -> list[str]:
        site = self.source.site
        tags = [tidy(tag) for tag in values.tags(data.listed(seen) if name == "tag" else seen) if fold(tag)]
        if site.tag_string and name != "tag" and isinstance(seen, str) and tags not in ([], [tidy(seen)]):
            raise UnsafeError(f"{site.generator} does not read `{seen}` as the tags that it looks like; make it a list")
        return tags

    def _keys(self, name: str, written: Fields) -> Keys:
        places = [(table, name) for table in OWN_TABLES if name in data.table(written.get(table))]
        match [(name,), *places] if name in written else places:
            case []:
                return (*(self.source.site.tags_path(self.source.file) or ())[:-1], name)
            case [only]:
                return only
        raise UnsafeError(f"it has `{name}` in two places")

    def _separator(self, name: str, joined: str) -> str | None:
        """What may part the tags in a string."""
        rule, found = self.source.site.tag_string, _SEPARATOR.search(joined)
        if name == "tag" or rule == "one tag" or not joined.strip():
            return None
        return " " if rule == "words" else found and found[0]

    def _checked(self, field: Field, tags: Sequence[str]) -> bytes:
        if set(map(fold, self._tags(*self._seen(field.document.fields or {})))) != set(map(fold, tags)):
            raise UnsafeError(f"{self.source.site.generator} would not see the tags as they were meant")
        return field.text.encode()


def _with_list_changed(field: Field, added: Sequence[str], respelt: Mapping[str, str]) -> Field:
    """A tag that is respelt as one that the list has is taken out."""
    index = 0
    while index < len(field.value):
        new = respelt.get(fold(data.string(field.value[index])))
        is_repeat = new is not None and fold(new) in map(
            fold, data.strings(field.value[:index] + field.value[index + 1 :])
        )
        if new is not None:
            field = field.with_member(index, None if is_repeat else new)
        index += not is_repeat
    present = set(map(fold, data.strings(field.value)))
    lacking = [tag for tag in added if fold(tag) not in present]
    return field.extended(lacking) if lacking else field
