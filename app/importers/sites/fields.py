"""Flags, times and time zones, as front matter and configuration files spell them."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from app.importers import values
from app.importers.dates import read_moment, style_of
from app.importers.options import DateStyle
from app.importers.sites import data
from app.importers.sites.data import Fields

OWN_TABLES = ("params", "taxonomies", "extra")


def flattened(fields: Fields) -> Fields:
    """With the fields that Hugo and Zola keep in tables of their own."""
    for name in OWN_TABLES:
        fields = data.table(fields.get(name)) | fields
    return fields


def moment(fields: Mapping[str, Any], name: str, style: DateStyle | None, zone: tzinfo = UTC) -> datetime | None:
    """The time in a field. `published` is a flag on some sites and the date on others."""
    value = fields.get(name)
    if name == "published" and values.word(value) in values.FLAGS:
        return None
    try:
        return read_moment(value, style or style_of([value]), zone)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def has_passed(time: datetime | None) -> bool:
    return time is not None and time <= datetime.now(UTC)


def zone_of(setting: Any) -> tzinfo:
    name = data.string(setting).strip()
    return _zone(name) if name.lower() not in ("", "local") else UTC


@cache
def _zone(name: str) -> tzinfo:
    if spelt := next((known for known in available_timezones() if known.lower() == name.lower()), None):
        return ZoneInfo(spelt)
    raise OSError(f"the site's time zone {name!r} is not known; write it like Europe/Berlin.")


def is_on(setting: Any) -> bool:
    return values.FLAGS.get(values.word(setting), False)


def is_off(setting: Any) -> bool:
    return values.FLAGS.get(values.word(setting)) is False
