"""One field of a text's front matter, which holds tags. Each change gives a new text, or an `UnsafeError`."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import mode
from typing import Any

import yaml
from tomlkit.exceptions import TOMLKitError

from app.editing.splices import Span, Splice, UnsafeError, Value, appending, removing, spliced, with_line_feeds
from app.editing.syntaxes import SYNTAXES, Keys
from app.importers.records import BadFileError
from app.importers.sites import data, front_matter

_BOM = "\ufeff"
_ENTANGLED = "its tags are written in a way that cannot be changed by itself"


class Field:
    def __init__(self, text: str, keys: Keys) -> None:
        self.text, self._keys = text, keys
        plain = with_line_feeds(text.removeprefix(_BOM))
        self.document = front_matter.split(plain)
        if (block := self.document.block) is None:
            raise UnsafeError("it has no front matter in YAML, TOML or JSON")
        self._syntax, self._source = SYNTAXES[block.syntax], plain[block.start : block.end]
        self._suffix = block.syntax
        self._offset = block.start + text.startswith(_BOM)

    @property
    def value(self) -> Any:
        value: Any = self.document.fields
        for key in self._keys:
            value = data.table(value).get(key)
        return value

    @property
    def is_lower_case(self) -> bool:
        """Whether its keys are, as the text spells them. One that is not there will be."""
        table = data.parse(self._source, self._suffix)
        for key in self._keys:
            if key in data.table(table) and key not in table:
                return False
            table = data.table(table).get(key)
        return True

    def as_list(self, tags: Sequence[str]) -> "Field":
        """In place of whatever it holds, if it is there at all."""
        return self._replaced(f"[{', '.join(map(self._spell, tags))}]", list(tags))

    def as_string(self, joined: str) -> "Field":
        """A string that only grows keeps the characters that it had."""
        if joined.startswith(self.value) and self._place:
            end = self._place.end - bool(self._quote)
            try:
                return self._changed(lambda: [Splice(end, end, joined[len(self.value) :])], joined)
            except UnsafeError:
                pass
        return self._replaced(self._spell(joined), joined)

    def extended(self, tags: Sequence[str]) -> "Field":
        new = list(map(self._spell, tags))
        return self._changed(lambda: appending(self._source, self._list, new), [*self.value, *tags])

    def with_member(self, index: int, tag: str | None) -> "Field":
        """Another tag in a member's place, or none."""
        expected = [*self.value[:index], *([] if tag is None else [tag]), *self.value[index + 1 :]]
        if tag is None:
            return self._changed(lambda: removing(self._source, self._list, index), expected)
        member = self._list.members[index]
        return self._changed(lambda: [Splice(*member, self._syntax.spell(tag, self._quote_at(member)))], expected)

    def _replaced(self, source: str, expected: Any) -> "Field":
        if (place := self._place) is None:
            return self._changed(lambda: self._syntax.adding(self._source, self._keys, source), expected)
        space = " " if place.start == place.end else ""  # in YAML, after a key with no value
        return self._changed(lambda: [Splice(place.start, place.end, space + source)], expected)

    def _changed(self, splices: Callable[[], list[Splice]], expected: Any) -> "Field":
        """The result must hold what is expected here, and all else as it was."""
        try:
            moved = [Splice(start + self._offset, end + self._offset, text) for start, end, text in splices()]
            new = Field(spliced(self.text, moved), self._keys)
        except (BadFileError, TOMLKitError, yaml.YAMLError):
            raise UnsafeError(_ENTANGLED) from None
        if new.value != expected or new._rest() != self._rest():
            raise UnsafeError(_ENTANGLED)
        return new

    def _rest(self) -> list[Any]:
        rest: list[Any] = [self.document.body]
        table = data.table(self.document.fields)
        for key in self._keys:
            rest.append(table)
            table = data.table(table.pop(key, None))
        return rest

    @cached_property
    def _place(self) -> Value | None:
        try:
            return self._syntax.find(self._source, self._keys)
        except (TOMLKitError, yaml.YAMLError):
            raise UnsafeError(_ENTANGLED) from None

    @property
    def _list(self) -> Value:
        if self._place is None:  # YAML's `<<` brought it in
            raise UnsafeError(_ENTANGLED)
        return self._place

    def _spell(self, tag: str) -> str:
        return self._syntax.spell(tag, self._quote)

    @cached_property
    def _quote(self) -> str:
        """The mark around most of its tags. With none to go by, that of the first string in TOML."""
        if self._place and self.value:
            return mode(map(self._quote_at, self._place.members or [Span(*self._place[:2])]))
        other = re.search("= *(['\"])", self._source) if self._suffix == ".toml" else None
        return other[1] if other else ""

    def _quote_at(self, span: Span) -> str:
        first = self._source[span.start : span.start + 1]
        return first if first in "'\"" else ""
