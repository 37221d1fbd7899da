"""The fields at the top of a post, in each of the ways that generators write them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from app.importers.records import BadFileError
from app.importers.sites import data
from app.importers.sites.data import Fields

_FENCE = re.compile(r"\s*(?:(\+\+\+)|-{3,}[ \t]*([a-z]*))[ \t]*\n", re.IGNORECASE)
_SYNTAXES = {"": ".yaml", "yaml": ".yaml", "yml": ".yaml", "toml": ".toml", "json": ".json"}
_CLOSINGS = {"---": r"^(-{3,}|\.\.\.)[ \t]*$", "+++": r"^\+\+\+[ \t]*$", ";;;": r"^;{3,}[ \t]*$"}
_JSON_OBJECT = re.compile(r'\s*(?=\{\s*")')
_BARE_JSON = re.compile(r'\s*(;;;\s*)?(?="[\w-]+"\s*:)')
_HEADERS = re.compile(r"\s*((?:[\w-]+:.*(?:\n[ \t]+\S.*)*(?:\n|\Z))+)")
_HEADER = re.compile(r"^([\w-]+):(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_TELLING_KEY = re.compile(r"^(title|date|tags|layout|slug|status|draft|published) ?:", re.MULTILINE | re.IGNORECASE)
_PROSE = re.compile(r"\n[ \t]*\n(?![\w-]+:|[\s#-]|\Z)")
_ORG_KEYWORDS = re.compile(r"\s*((?:#\+\w+(?:\[\])?:.*(?:\n|\Z))+)")
_ORG_KEYWORD = re.compile(r"#\+(\w+)(\[\])?:(.*)")
_EXPORTED = re.compile(r"^export\s+const\s+(meta|metadata|frontmatter|draft)\b", re.MULTILINE | re.IGNORECASE)


class Block(NamedTuple):
    """Where a text has a whole document of YAML, TOML or JSON."""

    syntax: str
    """As a file's suffix."""
    start: int
    end: int


class Document(NamedTuple):
    fields: Fields | None
    """Under names in lower case. None if there is no front matter."""
    body: str
    scripted: bool = False
    """Whether the front matter is a program, whose result is unknown."""
    block: Block | None = None


def read(path: Path) -> Document:
    return split(path.read_text("utf-8-sig"))


def split(text: str) -> Document:
    """A `BadFileError` if there is front matter that cannot be read."""
    text = text.replace("\0", " ")
    if fence := _FENCE.match(text):
        mark = fence[1] or "---"
        if (parts := _until(mark, text[fence.end() :])) is None:
            raise BadFileError(f"the front matter is never closed by a second {mark}", 1)
        if (syntax := ".toml" if fence[1] else _SYNTAXES.get(fence[2].lower())) is None:
            return Document({}, parts[1], scripted=True)
        block = Block(syntax, fence.end(), fence.end() + len(parts[0]))
        return Document(_parse(parts[0], syntax, fence[0]), parts[1], block=block)
    if brace := _JSON_OBJECT.match(text):
        try:
            fields, end = data.JSON.raw_decode(text, brace.end())
        except (ValueError, RecursionError) as error:
            raise _unreadable(data.fault(error)) from None
        return Document(data.table(fields), text[end:], block=Block(".json", brace.end(), end))
    return _unfenced(text) or Document(None, text, scripted=_is_exported(text))


def _unfenced(text: str) -> Document | None:
    """Hexo needs no opening fence, nor braces around JSON. Pelican and Org mode need no fence at all."""
    if (opening := _BARE_JSON.match(text)) and (parts := _until(";;;", text[opening.end() :])):
        return Document(_parse(f"{{{parts[0]}}}", ".json", opening[0]), parts[1])
    if keywords := _ORG_KEYWORDS.match(text):
        found = _ORG_KEYWORD.findall(keywords[1])
        fields = {name: value.split() if is_list else value.strip(" <>[]") for name, is_list, value in found}
        return Document(data.table(fields), text[keywords.end() :])
    if not (headers := _HEADERS.match(text)):
        return None
    parts = _until("---", text)
    if parts and _TELLING_KEY.search(parts[0]) and not _PROSE.search(parts[0].lstrip()):
        return Document(_parse(parts[0], ".yaml", ""), parts[1], block=Block(".yaml", 0, len(parts[0])))
    if _TELLING_KEY.search(headers[1]):
        fields = {name: value.strip() for name, value in _HEADER.findall(headers[1])}
        return Document(data.table(fields), text[headers.end() :])
    return None


def _is_exported(text: str) -> bool:
    """MDX may start with a script that exports its fields."""
    return text.lstrip().startswith(("import ", "export ")) and bool(_EXPORTED.search(text))


def _until(fence: str, text: str) -> tuple[str, str] | None:
    closing = re.search(_CLOSINGS[fence], text, re.MULTILINE)
    return (text[: closing.start()], text[closing.end() :]) if closing else None


def _parse(text: str, syntax: str, before: str) -> Fields:
    line = before.count("\n") + 1
    try:
        fields: Any = data.parse(text, syntax, line)
    except BadFileError as error:
        raise _unreadable(error) from None
    if fields and not isinstance(fields, dict):
        raise _unreadable(BadFileError("it is not a list of `name: value` lines", line))
    return data.table(fields)


def _unreadable(error: BadFileError) -> BadFileError:
    return BadFileError(f"the front matter cannot be read: {error}", error.problem.place)
