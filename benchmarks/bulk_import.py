"""How near `tagloom import` comes to the database driver's own speed.

    python -m benchmarks.bulk_import [postgresql://user@host/name]

A made-up CSV file of events is imported into an empty site. The rows that this made are then written again into empty
tables of the same schema, ready-made and in batches of the same size: by COPY on Postgres, by `executemany` on SQLite.
With no URL it is SQLite in a temporary folder. On Postgres it works in schemas of its own, which it drops.
"""

import argparse
import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from secrets import token_hex
from statistics import median
from tempfile import TemporaryDirectory

import psycopg
from sqlalchemy import make_url

from app.importers import sources
from app.importers.loading import load
from app.importers.options import Options
from app.schemas import MAX_BATCH_EVENTS
from app.settings import Settings
from app.store import Store
from app.store.database import Rows

TABLES = "users", "items", "events"


def write_events(path: Path, count: int) -> None:
    """Users, items and tags are each drawn with a long tail. Every other event is a tagging."""
    draw = random.Random(0)

    def one_of(many: int) -> int:
        return int(many * draw.random() ** 3)

    with path.open("w") as file:
        file.write("user,kind,item,tag,at\n")
        for number in range(count):
            kind = draw.choice(["tag", "tag", "view", "like"])
            tag = f"tag {one_of(2_000)}" if kind == "tag" else ""
            file.write(f"user-{one_of(count // 50)},{kind},item-{one_of(count // 20)},{tag},{1_600_000_000 + number}\n")


@contextmanager
def empty_site(url: str | None) -> Iterator[Store]:
    with TemporaryDirectory() as folder, _own_schema(url) as own:
        settings = Settings(data_dir=Path(folder), database_url=own)
        with Store.open(settings) as store:
            yield store


@contextmanager
def _own_schema(url: str | None) -> Iterator[str | None]:
    if url is None:
        yield None
        return
    name = f"benchmark_{token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
        try:
            yield make_url(url).update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(False)
        finally:
            connection.execute(f"DROP SCHEMA {name} CASCADE")


def time_import(store: Store, path: Path) -> float:
    start = time.perf_counter()
    load(store, sources.find([path]), Options(), print, lambda _: None)
    return time.perf_counter() - start


def time_driver(store: Store, tables: dict[str, Rows]) -> float:
    with closing(store.database.bare_connection()) as connection:
        start = time.perf_counter()
        for table, rows in tables.items():
            for first in range(0, len(rows), MAX_BATCH_EVENTS):
                batch = rows[first : first + MAX_BATCH_EVENTS]
                connection.execute("BEGIN")
                if store.database.embedded:
                    connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(batch[0]))})", batch)
                else:
                    with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                        for row in batch:
                            copy.write_row(row)
                connection.execute("COMMIT")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", nargs="?")
    parser.add_argument("--events", type=int, default=300_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    ratios = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "events.csv")
        write_events(path, options.events)
        for _ in range(options.rounds):
            with empty_site(options.url) as store:
                ours = time_import(store, path)
                with closing(store.database.bare_connection()) as connection:
                    tables = {table: connection.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}
            with empty_site(options.url) as store:
                drivers = time_driver(store, tables)
            ratios.append(drivers / ours)
            events = len(tables["events"])
            print(f"import {events / ours:9,.0f} events/s   driver {events / drivers:9,.0f}   ratio {ratios[-1]:.2f}")
    print(f"median ratio {median(ratios):.2f}")


if __name__ == "__main__":
    main()
