"""Times as people write them. Where a spelling could mean two things, it is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, tzinfo
from unicodedata import normalize

from dateutil import parser

from app.importers.options import DateStyle
from app.schemas import parse_time

UNDATED = 0.0
"""The time of a record that has none: the same at every import, and older than whatever has a date."""

_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?(e\+?\d+)?", re.IGNORECASE)
_YYYYMMDD = re.compile(r"(19|20)\d\d[01]\d[0-3]\d([0-2]\d[0-5]\d[0-5]\d)?")
_ALL_DIGITS = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_CJK_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[-+]\d)")  # dateutil would read GMT+8 as eight hours behind
_ZONE_HOURS = {
    "UT": 0,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
}
_MILLISECONDS_FROM = 1e11  # as seconds, the year 5138
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NO_YEAR = datetime(4, 1, 1)


class AmbiguousDateError(Exception):
    """The message names the option that settles it."""


def read_time(value: object, style: DateStyle | None) -> float:
    """Unix seconds. A time with no offset is UTC."""
    if isinstance(value, str) and 8 < len(value) < 11 and value.isdecimal():  # most of the times in a large file
        return float(value)
    moment = _read(value, style)
    return UNDATED if moment is None else parse_time(moment)


def read_moment(value: object, style: DateStyle | None, zone: tzinfo) -> datetime | None:
    """A time in the offset that it was written with, or else in `zone`. None for a blank."""
    moment = _read(value, style)
    if isinstance(moment, float):
        return datetime.fromtimestamp(moment, zone)
    return moment and moment.replace(tzinfo=moment.tzinfo or zone)


def _read(value: object, style: DateStyle | None) -> datetime | float | None:
    if value is None:
        return None
    if isinstance(value, date):
        value = value.isoformat()
    if not isinstance(value, str):
        return _from_number(value) if isinstance(value, int | float) else parse_time(value)
    text = normalize("NFKC", value).strip()
    if not text:
        return None
    if _NUMBER.fullmatch(text) and (style == "unix" or not _YYYYMMDD.fullmatch(text)):
        return _from_digits(text, style)
    if "-" in text:
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
        with suppress(ValueError):
            return parse_time(text)  # which also takes a leap second
    return _from_words(text, style)


def style_of(values: Iterable[object]) -> DateStyle | None:
    """The one order of day and month that a whole column allows, if there is just one."""
    matches = (_ALL_DIGITS.search(value) for value in values if isinstance(value, str))
    styles = {_evident_style(match) for match in matches if match} - {None}
    return styles.pop() if len(styles) == 1 else None


def _evident_style(digits: re.Match[str]) -> DateStyle | None:
    first, _, second, year = digits.groups()
    if int(second) > 12:
        return "month-first"
    return "day-first" if int(first) > 12 and len(year) == 4 else None


def _from_number(number: float) -> float:
    return parse_time(number / 1000 if abs(number) >= _MILLISECONDS_FROM else number)


def _from_digits(text: str, style: DateStyle | None) -> float:
    number = float(text)
    if "e" in text.lower() and len(text.lower().partition("e")[0]) < 11:
        raise ValueError(f"{text!r} has lost digits, as when a spreadsheet shortens a long number")
    if 1000 <= number < 1e6:
        if style == "spreadsheet":
            return parse_time(_SPREADSHEET_EPOCH) + round(number * 86400)
        if style != "unix":
            raise AmbiguousDateError(
                f"the date {text!r} could be a spreadsheet's count of days or Unix seconds; "
                "say which with --dates spreadsheet or --dates unix"
            )
    return _from_number(number)


def _from_words(text: str, style: DateStyle | None) -> datetime:
    spelt = _ZONE_BEFORE_OFFSET.sub("", _CJK_DATE.sub(r"\1-\2-\3 ", text))
    if digits := _ALL_DIGITS.search(spelt):
        spelt = f"{_year_first(digits, style)} {spelt[: digits.start()]} {spelt[digits.end() :]}"
    try:
        moment = parser.parse(spelt, default=_NO_YEAR, tzinfos=_offset)
    except (parser.ParserError, OverflowError):
        moment = _NO_YEAR
    if moment.year == _NO_YEAR.year:
        raise ValueError(f"{text!r} is not a date; write it like 2024-05-17 or 2024-05-17T09:30:00Z")
    return moment


def _year_first(digits: re.Match[str], style: DateStyle | None) -> str:
    first, _, second, last = digits.groups()
    if style == "year-first" and len(last) == 2:
        year, month, day = first, second, last
    elif style == "day-first":
        year, month, day = last, second, first
    elif style == "month-first" or (int(first) == int(second) and len(last) == 4):
        year, month, day = last, first, second
    else:
        also = ", or --dates year-first" if len(last) == 2 else ""
        raise AmbiguousDateError(
            f"dates such as {digits[0]!r} could be day-first or month-first; "
            f"say which with --dates day-first or --dates month-first{also}"
        )
    if int(month) > 12:
        raise ValueError(f"{digits[0]!r} is not a {style} date")
    return f"{year if len(year) == 4 else datetime.strptime(year.zfill(2), '%y').year}-{month}-{day}"


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Keeps dateutil from reading a zone's name by the machine's own zone, or ignoring it."""
    if zone is None or seconds is not None:
        return seconds
    if zone not in _ZONE_HOURS:
        raise ValueError(f"the time zone {zone} is not known for certain; write its offset, such as +08:00")
    return _ZONE_HOURS[zone] * 3600
