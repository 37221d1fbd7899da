"""Ids, tags and flags as people write them."""

import re
from typing import Any

import yaml

from core.text.tags import fold

_TAG_SEPARATORS = [re.compile(pattern) for pattern in (r"\|", "[;；]", "[,，、\n]")]
_ANGLED_TAGS = re.compile(r"(<[^<>]+>)+")
_NO_GENRES = "(no genres listed)"
_NAME_KEYS = ("name", "nick", "login", "username", "slug", "id")

FLAGS = dict.fromkeys(["true", "yes", "on", "t", "y", "1", "1.0"], True)
FLAGS |= dict.fromkeys(["false", "no", "off", "f", "n", "0", "0.0"], False)

_PUBLIC = "publish published public live active visible"
_WITHHELD = "draft pending future scheduled private hidden unlisted unpublished trash members paid tiers sent"
_HIDES = dict.fromkeys(_PUBLIC.split(), False) | dict.fromkeys(_WITHHELD.split(), True)


def word(value: object) -> str:
    """A keyword, however it was typed. Empty if there is none."""
    return "" if value is None else fold(str(value))


def text(value: Any) -> Any:
    """A number is its digits. What is not text at all passes through, for the schema to refuse."""
    return "" if value is None else str(value) if type(value) in (int, float) else value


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


def flag(value: object) -> bool | None:
    """None for a blank."""
    return _look_up(FLAGS, value, "true or false")


def hides(status: object) -> bool | None:
    """Whether a status or a visibility keeps a post from the public. None for a blank."""
    return _look_up(_HIDES, status, "a state such as published, draft or private")


def _look_up(meanings: dict[str, bool], value: object, expected: str) -> bool | None:
    keyword = word(value)
    if keyword and keyword not in meanings:
        raise ValueError(f"{value!r} is not {expected}")
    return meanings.get(keyword)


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
