"""Changes to a text, and those that a list needs in any syntax."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")
_COMMA = re.compile(r"(?:\s|#.*\n)*(,)[ \t]*")
_SEPARATOR = re.compile(r"[ \t]*,[ \t]*")
_DASH = re.compile(r"^[ \t]*-(?=\s)[ \t]*", re.MULTILINE)


class UnsafeError(Exception):
    """A file has to be left alone. The message says why."""


class Span(NamedTuple):
    start: int
    end: int


class Splice(NamedTuple):
    """Puts `text` in place of a span."""

    start: int
    end: int
    text: str = ""


class Value(NamedTuple):
    """Where a field's value is, and where each of its members is if it is a list or a table."""

    start: int
    end: int
    members: Sequence[Span] = ()
    dashed: bool = False
    """Whether it is a YAML list with a dash before each member, and no brackets."""


def with_line_feeds(text: str) -> str:
    return _LINE_END.sub("\n", text)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The splices are those of `with_line_feeds(text)`, in order. A new line ends as the text's line there does."""
    pairs = [pair.start() - earlier for earlier, pair in enumerate(re.finditer("\r\n", text))]
    pieces, done = [], 0
    for splice in splices:
        start, end = (place + bisect_left(pairs, place) for place in (splice.start, splice.end))
        line_end = _LINE_END.search(text, max(start - 2, 0))
        pieces += [text[done:start], splice.text.replace("\n", line_end[0] if line_end else "\n")]
        done = end
    return "".join(pieces) + text[done:]


def appending(text: str, value: Value, new: Sequence[str]) -> list[Splice]:
    """More members for a list or a JSON object, laid out as its last one is."""
    if not value.members:
        return [_inserting(value.start + 1, ", ".join(new))]
    last = value.members[-1]
    line = _lines_of(text, last)
    if value.dashed:
        dash = text[slice(*_dash_before(text, last))].ljust(text.index("-", line.start) - line.start + 2)
        return [_inserting(line.end, "".join(f"\n{dash}{each}" for each in new))]
    indent = text[line.start : last.start]
    if indent.strip():
        gap = text[value.members[-2].end : last.start] if len(value.members) > 1 else ""
        separator = gap if _SEPARATOR.fullmatch(gap) else ", "
        return [_inserting(last.end, "".join(separator + each for each in new))]
    lines = ",".join(f"\n{indent}{each}" for each in new)
    if value.end <= line.end:  # the closing bracket is on the last member's line
        return [_inserting(last.end, f",{lines}")]
    if comma := _COMMA.match(text, last.end):
        return [_inserting(text.index("\n", comma.end()), f"{lines},")]
    return [_inserting(last.end, ","), _inserting(line.end, lines)]


def removing(text: str, value: Value, index: int) -> list[Splice]:
    """One of a list's several members goes, with its dash or comma, and with its line unless more is on that."""
    member = value.members[index]
    line, cuts = _lines_of(text, member), []
    if value.dashed:
        member = Span(text.index("-", _dash_before(text, member).start), member.end)
    elif (comma := _COMMA.match(text, member.end)) and _SEPARATOR.fullmatch(comma[0]):
        is_last_on_line = text[comma.end()] == "\n"
        start = len(text[: member.start].rstrip(" \t")) if is_last_on_line else member.start
        member = Span(start, comma.end())
    elif index and (comma := _COMMA.match(text, value.members[index - 1].end)):
        if comma.end() == member.start:
            member = Span(comma.start(1), member.end)
        else:
            cuts = [Splice(*comma.span(1))]
    if (text[line.start : member.start] + text[member.end : line.end]).strip():
        return [*cuts, Splice(*member)]
    return [*cuts, Splice(line.start, line.end + 1)]


def _inserting(place: int, text: str) -> Splice:
    return Splice(place, place, text)


def _lines_of(text: str, span: Span) -> Span:
    """The whole lines that a span is on, less the last line feed."""
    return Span(text.rfind("\n", 0, span.start) + 1, f"{text}\n".index("\n", span.end))


def _dash_before(text: str, member: Span) -> Span:
    """With the white space on either side of it."""
    return Span(*list(_DASH.finditer(text, 0, member.start + 1))[-1].span())
