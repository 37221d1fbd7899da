"""The fields at the top of a Markdown post, as Hugo, Jekyll and Hexo write them.

Values keep their spelling, so that the tags `no` and `3.10` do not become False and 3.1.
"""

import json
import re
import tomllib
from datetime import date
from typing import Any

import yaml

from app.importers.records import BadFileError

_FENCE = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_CLOSINGS = {"---": r"^(-{3,}|\.\.\.)[ \t]*$", "+++": r"^\+\+\+[ \t]*$", ";;;": r"^;{3,}[ \t]*$"}
_BARE_YAML = re.compile(r"\s*[\w-]+:\s")
_TELLING_KEY = re.compile(r"^(title|date|tags|layout) ?:", re.MULTILINE | re.IGNORECASE)
_BARE_JSON = re.compile(r'\s*(;;;\s*)?(?="[\w-]+"\s*:)')
_JSON_OBJECT = re.compile(r'\s*(?=\{\s*")')
_JSON = json.JSONDecoder(parse_float=str)


def split(text: str) -> tuple[dict[str, Any] | None, str]:
    """The fields, or None if there is no front matter, and the body."""
    start = 0
    try:
        if fence := _FENCE.match(text):
            start = fence.end()
            if (parts := _until(fence[1], text[start:])) is None:
                raise BadFileError(f"the front matter is never closed by a second {fence[1]}", 1)
            return (_toml if fence[1] == "+++" else _yaml)(parts[0]), parts[1]
        if brace := _JSON_OBJECT.match(text):
            fields, end = _JSON.raw_decode(text, brace.end())
            return fields, text[end:]
        # Hexo needs no opening fence, and no braces around JSON.
        if (opening := _BARE_JSON.match(text)) and (parts := _until(";;;", text[opening.end() :])):
            start = opening.end()
            return _JSON.decode(f"{{{parts[0]}}}"), parts[1]
        if _BARE_YAML.match(text) and (parts := _until("---", text)) and _TELLING_KEY.search(parts[0]):
            return _yaml(parts[0]), parts[1]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause, line = _fault(error)
        raise BadFileError(f"the front matter cannot be read: {cause}", text.count("\n", 0, start) + line) from None
    return None, text


def _until(fence: str, text: str) -> tuple[str, str] | None:
    closing = re.search(_CLOSINGS[fence], text, re.MULTILINE)
    return (text[: closing.start()], text[closing.end() :]) if closing else None


def _yaml(text: str) -> dict[str, Any]:
    fields = yaml.load(text, yaml.BaseLoader) or {}
    if not isinstance(fields, dict):
        raise ValueError("it is not a list of `name: value` lines")
    return {name: None if value in ("null", "~") else value for name, value in fields.items()}


def _toml(text: str) -> dict[str, Any]:
    fields = tomllib.loads(text, parse_float=str)
    return {name: value.isoformat() if isinstance(value, date) else value for name, value in fields.items()}


def _fault(error: Exception) -> tuple[str, int]:
    """What is wrong, and on which line of the front matter."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return str(error.problem), error.problem_mark.line + 1
    if isinstance(error, json.JSONDecodeError):
        return error.msg, error.lineno
    if toml := re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error)):
        return toml[1], int(toml[2])
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error).partition("\n")[0], 1
