"""YAML, TOML and JSON: where a field is, how one is added, and how a tag is written so that it stays text.

Each takes a whole document that has line feeds only and is known to parse. Keys are matched in lower case.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from secrets import token_hex
from typing import Any

import regex
import tomlkit
import yaml
from tomlkit.items import Array

from app.editing.splices import Span, Splice, UnsafeError, Value, appending
from app.importers.sites import data

Keys = Sequence[str]
"""A field's key, after those of the tables that it is in."""

_PLAIN_IN_YAML = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[^\W\d_](?:[\w+#./-]| (?=\w))*")
_INDENTING_TAB = regex.compile(r"(?<=^\t*)\t", regex.MULTILINE)  # which Hexo allows
_JSON_PUNCTUATION = re.compile(r"[\s,:]*")


class Syntax(ABC):
    @abstractmethod
    def find(self, text: str, keys: Keys) -> Value | None:
        """None if the field is not spelt out there."""

    @abstractmethod
    def adding(self, text: str, keys: Keys, value: str) -> list[Splice]:
        """A field that the text lacks."""

    def spell(self, tag: str, quote: str) -> str:
        """With the quotation mark that its neighbours have, or none if `quote` is blank, where that is safe."""
        return json.dumps(tag, ensure_ascii=False)


class Yaml(Syntax):
    def find(self, text: str, keys: Keys) -> Value | None:
        node, left = self._descend(text, keys)
        if left:
            return None
        if not isinstance(node, yaml.SequenceNode):
            return Value(*self._span(node))
        return Value(*self._span(node), list(map(self._span, node.value)), dashed=not node.flow_style)

    def adding(self, text: str, keys: Keys, value: str) -> list[Splice]:
        node, left = self._descend(text, keys)
        field = f"{left[-1]}: {value}"
        for key in reversed(left[:-1]):
            field = f"{key}: {{{field}}}"
        if node is None:
            return [Splice(len(text), len(text), f"{field}\n")]
        if not isinstance(node, yaml.MappingNode):
            raise UnsafeError("its front matter has no table for the tags to go in")
        fields = [Span(key.start_mark.index, each.end_mark.index) for key, each in node.value]
        if node.flow_style:
            return appending(text, Value(*self._span(node), fields), [field])
        indent = " " * node.value[0][0].start_mark.column
        place = len(text) if left == keys else fields[0].start - len(indent)
        return [Splice(place, place, f"{indent}{field}\n")]

    def spell(self, tag: str, quote: str) -> str:
        if quote == "'":
            return "'{}'".format(tag.replace("'", "''"))
        return tag if not quote and _PLAIN_IN_YAML.fullmatch(tag) else super().spell(tag, quote)

    @staticmethod
    def _descend(text: str, keys: Keys) -> tuple[Any, Keys]:
        """The deepest node on the way to a field, and the keys that are left."""
        node = next(yaml.compose_all(_INDENTING_TAB.sub(" ", text), yaml.CBaseLoader), None)
        for depth, key in enumerate(keys):
            pairs = node.value if isinstance(node, yaml.MappingNode) else ()
            if (child := data.table({str(name.value): each for name, each in pairs}).get(key)) is None:
                return node, keys[depth:]
            node = child
        return node, ()

    @staticmethod
    def _span(node: Any) -> Span:
        return Span(node.start_mark.index, node.end_mark.index)


class Toml(Syntax):
    """tomlkit gives no positions, but writes back what it read. So a marker in a value's place shows where that is."""

    def find(self, text: str, keys: Keys) -> Value | None:
        document = tomlkit.parse(text)
        table, left = self._descend(document, keys)
        if len(left) > 1 or (key := self._as_spelt(table, left[0])) is None:
            return None
        value, marker = tomlkit.item(table[key]), tomlkit.string(token_hex())
        length = len(value.as_string())
        table[key] = marker
        start = document.as_string().index(marker.as_string())
        if not isinstance(value, Array):
            return Value(start, start + length)
        lengths = [len(tomlkit.item(member).as_string()) for member in value]
        for index in range(len(value)):
            value[index] = marker
        members, end = [], start
        for gap, size in zip(value.as_string().split(marker.as_string()), lengths, strict=False):
            end += len(gap) + size
            members.append(Span(end - size, end))
        return Value(start, start + length, members)

    def adding(self, text: str, keys: Keys, value: str) -> list[Splice]:
        document = tomlkit.parse(text)
        table, left = self._descend(document, keys)
        field: Any = tomlkit.value(value)
        for key in reversed(left[1:]):
            field = {key: field}
        table[left[0]] = field
        longer = document.as_string()
        place = len(commonprefix([text, longer]))  # noqa: RUF071 (these are not paths)
        if not longer.endswith(text[place:]):
            raise UnsafeError("its TOML cannot take another field without being laid out anew")
        return [Splice(place, place, longer[place : place + len(longer) - len(text)])]

    def spell(self, tag: str, quote: str) -> str:
        return f"'{tag}'" if quote == "'" and quote not in tag else super().spell(tag, quote)

    def _descend(self, table: Any, keys: Keys) -> tuple[Any, Keys]:
        """The deepest table on the way to a field, and the keys that are left."""
        if len(keys) > 1 and (key := self._as_spelt(table, keys[0])):
            if not isinstance(table[key], Mapping):
                raise UnsafeError("its front matter has no table for the tags to go in")
            return self._descend(table[key], keys[1:])
        return table, keys

    @staticmethod
    def _as_spelt(table: Any, key: str) -> str | None:
        return {name.lower(): name for name in table}.get(key)


class Json(Syntax):
    def find(self, text: str, keys: Keys) -> Value | None:
        span: Span | None = self._root(text)
        for key in keys:
            span = span and {json.loads(text[slice(*name)]).lower(): at for name, at in self._fields(text, span)}.get(
                key
            )
        return span and Value(*span, list(self._inside(text, span)))

    def adding(self, text: str, keys: Keys, value: str) -> list[Splice]:
        (key,), root = keys, self._root(text)  # no generator that reads JSON keeps its tags in a table
        fields = list(self._fields(text, root))
        colon = text[fields[-1][0].end : fields[-1][1].start] if fields else ": "
        members = [Span(name.start, each.end) for name, each in fields]
        return appending(text, Value(*root, members), [self.spell(key, '"') + colon + value])

    @staticmethod
    def _root(text: str) -> Span:
        return Span(text.index("{"), text.rindex("}") + 1)

    def _fields(self, text: str, table: Span) -> Iterator[tuple[Span, Span]]:
        parts = self._inside(text, table)
        return zip(parts, parts, strict=True)

    @staticmethod
    def _inside(text: str, outer: Span) -> Iterator[Span]:
        """A list's members, or an object's keys and values in turn."""
        end = outer.start + 1
        while text[outer.start] in "[{" and (gap := _JSON_PUNCTUATION.match(text, end)) and gap.end() < outer.end - 1:
            end = data.JSON.raw_decode(text, gap.end())[1]
            yield Span(gap.end(), end)


SYNTAXES: dict[str, Syntax] = {".yaml": Yaml(), ".toml": Toml(), ".json": Json()}
