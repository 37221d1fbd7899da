"""Daily counts of how the site's features are used. They stand outside the log, so adding to them moves no position."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import Date, bindparam, select, text

from app.store.database import Database
from app.store.tables import usage

Counts = Mapping[tuple[date, str], int]
"""By day and by what was counted."""

_ADD = text(
    "INSERT INTO usage (day, name, count) VALUES (:day, :name, :count) "
    "ON CONFLICT (day, name) DO UPDATE SET count = usage.count + excluded.count"
).bindparams(bindparam("day", type_=Date))


def add(database: Database, counts: Counts) -> None:
    with database.write() as connection:
        connection.execute(_ADD, [{"day": day, "name": name, "count": count} for (day, name), count in counts.items()])


def since(database: Database, first: date) -> Counts:
    with database.read() as connection:
        return {
            (day, name): count for day, name, count in connection.execute(select(usage).where(usage.c.day >= first))
        }
