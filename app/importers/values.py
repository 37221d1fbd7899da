"""Ids, tags and flags as people write them."""

import html
import re
from contextlib import suppress
from typing import Any

import yaml
from pydantic import TypeAdapter

from app.schemas import Language
from core.text.tags import fold

_TAG_SEPARATORS = [re.compile(pattern) for pattern in (r"\|", "[;；]", "[,，、\n]")]
_ANGLED_TAGS = re.compile(r"(<[^<>]+>)+")
_NO_GENRES = "(no genres listed)"
_NAME_KEYS = ("name", "nick", "login", "username", "slug", "id")
_ADDRESS_KEYS = ("url", "src", "path", "image", "feature", "filename")
_BREAK = re.compile(r"</?(br|p|div|li)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?(a|abbr|b|big|cite|code|del|em|font|i|img|ins|kbd|mark|q|s|small|span|strike|strong|su[bp]|tt|u|[ou]l|wbr)"
    r"(\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_valid_language = TypeAdapter(Language).validator.validate_python

FLAGS = dict.fromkeys(["true", "yes", "on", "t", "y", "1", "1.0"], True)
FLAGS |= dict.fromkeys(["false", "no", "off", "f", "n", "0", "0.0"], False)


def word(value: object) -> str:
    """A keyword, however it was typed. Empty if there is none."""
    if isinstance(value, list | dict):  # YAML's aliases can make one too large to spell out
        return "[...]" if value else ""
    return "" if value is None else fold(str(value))


def text(value: Any) -> Any:
    """A number is its digits. What is not text at all passes through, for the schema to refuse."""
    return "" if value is None else str(value) if type(value) in (int, float) else value


def prose(value: Any) -> Any:
    """A title or a body. No database holds a NUL, and a stray one should not cost the post."""
    return value.replace("\0", " ") if isinstance(value, str) else text(value)


def name(value: Any) -> Any:
    """An id, or None for a blank. Of several authors it is the first, and of a described one their name."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = next((value[key] for key in _NAME_KEYS if value.get(key)), value or None)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return (value.strip() or None) if isinstance(value, str) else value


def tags(value: Any) -> list[Any]:
    """From a list, or from one string that holds them all."""
    if isinstance(value, str):
        return _split(value.strip())
    if not isinstance(value, list):
        value = [value]
    # Hexo nests a category's parents in a list of their own.
    flat = (tag for entry in value for tag in (entry if isinstance(entry, list) else [entry]))
    return [text(name(tag) if isinstance(tag, dict) else tag) for tag in flat]


def language(value: Any) -> str | None:
    """A BCP 47 tag, also from a locale such as `pt_BR`. None for anything else, such as `Python`."""
    with suppress(ValueError):
        return _valid_language(value.strip().replace("_", "-")) if isinstance(value, str) else None
    return None


def address(value: Any) -> str | None:
    """The URL of an image, which may be the first of several, or described with its caption."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = next((value[key] for key in _ADDRESS_KEYS if value.get(key)), None)
    return value.strip() if isinstance(value, str) and re.search(r"[./]\w", value) else None


def unmarked(markup: str) -> str:
    """A title or a summary that is HTML, as the text that a reader sees. `List<T>` is not markup."""
    return " ".join(html.unescape(_MARKUP.sub("", _BREAK.sub(" ", markup))).split())


def _split(joined: str) -> list[Any]:
    if joined == _NO_GENRES:
        return []
    if joined[:1] + joined[-1:] in ("[]", "{}"):  # as JSON, Python or Postgres print a list
        try:
            return tags(yaml.load(f"[{joined[1:-1]}]", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            raise ValueError(f"{joined[:60]!r} is not a well-formed list") from None
    if _ANGLED_TAGS.fullmatch(joined):  # Stack Exchange's dumps
        return joined[1:-1].split("><")
    separator = next((separator for separator in _TAG_SEPARATORS if separator.search(joined)), None)
    return separator.split(joined) if separator else [joined]
