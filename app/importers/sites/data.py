"""YAML, TOML and JSON, as front matter and configuration files hold them.

Values keep their spelling, so that the tags `no` and `3.10` do not become False and 3.1.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.cyaml import CParser
from yaml.resolver import BaseResolver

from app.importers.records import BadFileError

Fields = dict[str, Any]

SUFFIXES = (".toml", ".yaml", ".yml", ".json")
JSON = json.JSONDecoder(parse_float=str)

_TAB_INDENT = re.compile(r"^\t+", re.MULTILINE)
_NOT_YAML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


class Timestamp(str):
    """A date and time that YAML has without quotation marks. Ruby takes it for UTC, whatever the site's zone."""


class _Loader(Composer, CParser, SafeConstructor, BaseResolver):
    """libyaml parses, as it does for Jekyll. Python builds the tree, so that deep nesting is an error and no crash."""

    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        for part in Composer, SafeConstructor, BaseResolver:
            part.__init__(self)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """A template's `{{ name }}` is a mapping whose key is a mapping, which Ruby allows and Python does not."""
        blank = yaml.ScalarNode(self.DEFAULT_SCALAR_TAG, "")
        if isinstance(node, yaml.MappingNode):
            node.value = [(key if isinstance(key, yaml.ScalarNode) else blank, value) for key, value in node.value]
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"(~|null|)$"), ["~", "n", ""])
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"<<$"), ["<"])
_Loader.add_implicit_resolver("!time", re.compile(r"\d{4}-\d\d?-\d\d?([Tt]|\s+)\d\d?:\d\d:\d\d"), list("0123456789"))
_Loader.add_constructor("!time", lambda _, node: Timestamp(node.value))
_Loader.add_multi_constructor("!", lambda loader, _, node: yaml.BaseLoader.construct_object(yaml.BaseLoader(""), node))


def parse(text: str, suffix: str, first_line: int = 1) -> Any:
    """What a text holds, or a `BadFileError` that names the line at fault."""
    try:
        if suffix == ".toml":
            return tomllib.loads(text, parse_float=str)
        if suffix == ".json":
            return JSON.decode(text)
        spaced = _TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), _NOT_YAML.sub(" ", text))  # as Hexo allows
        return next(yaml.load_all(spaced, _Loader), None)  # a configuration may end with `---`
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise fault(error, first_line) from None


def fault(error: Exception, first_line: int = 1) -> BadFileError:
    cause, line = str(error).partition("\n")[0], 1
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        cause, line = str(error.problem), error.problem_mark.line + 1
    elif isinstance(error, json.JSONDecodeError):
        cause, line = error.msg, error.lineno
    elif isinstance(error, RecursionError):
        cause = "it is nested too deeply"
    elif toml := re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", cause):
        cause, line = toml[1], int(toml[2])
    return BadFileError(cause, first_line + line - 1)


def text_of(path: Path) -> str:
    """A site's configuration or script. Only its keys and paths matter, so a bad byte in a comment does no harm."""
    return path.read_text("utf-8-sig", "replace")


def load(path: Path) -> Any:
    """A configuration file. Without it nobody can say what the site publishes, so a fault stops the import."""
    try:
        return parse(text_of(path), path.suffix)
    except BadFileError as error:
        raise OSError(f"{path}:{error.problem.place}: the site's configuration cannot be read: {error}") from None


def table(value: Any) -> Fields:
    """A mapping with its keys in lower case. Anything else is an empty one."""
    return {str(key).lower(): entry for key, entry in value.items()} if isinstance(value, Mapping) else {}


def listed(value: Any) -> list[Any]:
    """A setting that may be one value or several."""
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]


def string(value: Any) -> str:
    """A setting that should be one value. Anything else is blank."""
    return "" if value is None or isinstance(value, list | Mapping) else str(value)


def strings(value: Any) -> list[str]:
    return [text for text in map(string, listed(value)) if text]


def merged(under: Any, over: Any) -> Fields:
    """Two mappings as one, at every depth."""
    below, above = table(under), table(over)
    shared = (key for key in below.keys() & above.keys() if isinstance(above[key], Mapping))
    return below | above | {key: merged(below[key], above[key]) for key in shared}


def literal(script: str, name: str) -> str:
    """The text that a script first gives a key, as in `site: "https://example.com"`. Blank if it is computed."""
    found = re.search(rf"""^(?:(?!//).)*?\b{name}["']?\s*:\s*["'`]([^"'`$]*)["'`]""", script, re.MULTILINE)
    return found[1] if found else ""
