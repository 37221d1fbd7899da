import fcntl
import sqlite3
import subprocess
import sys
from urllib.parse import quote

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, inspect

import migrations
from app.schemas import ItemIn
from app.store import DiskFullError, Store, StoreError, UnavailableError
from app.store.database import connect
from app.store.head import Probe
from app.store.tables import metadata

OPEN = """
import sys
from app.settings import Settings
from app.store import Store
print(Store.open(Settings()).site, "alembic" in sys.modules)
"""


def open_elsewhere(settings):
    return subprocess.Popen([sys.executable, "-c", OPEN], env=settings.environment(), stdout=subprocess.PIPE, text=True)


def test_the_migrations_make_the_tables_that_queries_expect(store):
    with store.database.read() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == migrations.HEAD


def test_processes_that_start_together_migrate_once(make_settings, database_url):
    settings = make_settings(database_url=database_url)
    sites = [process.communicate()[0].split()[0] for process in [open_elsewhere(settings) for _ in range(3)]]
    assert open_elsewhere(settings).communicate()[0].split() == [sites[0], "False"]
    assert len(set(sites)) == 1


def test_a_newer_schema_is_refused(store):
    with store.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Tagloom"):
        Store.open(store.settings)


@pytest.mark.parametrize("url", ["mysql://ada:hunter2@db/site", "postgres://ada:hunter2%@db", "hunter2", "sqlite://"])
def test_a_url_that_cannot_work_is_explained(make_settings, url):
    with pytest.raises(StoreError, match="TAGLOOM_DATABASE_URL must") as refusal:
        Store.open(make_settings(database_url=url))
    assert "hunter2" not in str(refusal.value)


def test_an_unknown_option_is_named(make_settings):
    with pytest.raises(StoreError, match='unknown option, "ssl_mode"'):
        Store.open(make_settings(database_url="postgresql:///site?ssl_mode=require"))


@pytest.mark.parametrize(
    "url",
    [
        "postgres://tagloom@{socket}/{name}",
        "postgresql+psycopg://tagloom@{socket}:5432/{name}",
        "postgresql://tagloom@{socket}:1,{socket}:5432/{name}?application_name=blog",
        "host={folder} user=tagloom dbname={name}",
    ],
)
def test_what_psql_takes_works(make_settings, postgres, url):
    postgres.new_database()
    url = url.format(folder=postgres.folder, socket=quote(str(postgres.folder), safe=""), name=postgres.databases[0])
    with Store.open(make_settings(database_url=url)) as store:
        store.put_item(ItemIn())
        probe = Probe(store.database)
        assert probe.read().position == 1
        probe.close()


@pytest.mark.parametrize("table", ["users", "alembic_version"])
def test_another_programs_table_is_named_and_left_alone(make_settings, database_url, table):
    settings = make_settings(database_url=database_url)
    database = connect(settings)
    with database.migration() as connection:
        connection.exec_driver_sql(f"CREATE TABLE {table} (version_num TEXT)")
        connection.exec_driver_sql(f"INSERT INTO {table} VALUES ('{migrations.HEAD}')")
    with pytest.raises(StoreError, match=f"another program's tables .*: {table}"):
        Store.open(settings)
    assert inspect(database.pool).get_table_names() == [table]


def test_missing_privileges_are_explained(make_settings, postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE guest LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    guest = make_settings(database_url=url.replace("tagloom@", "guest@"))
    with pytest.raises(StoreError, match=r"permission denied for schema public$"):
        Store.open(guest)
    Store.open(make_settings(database_url=url)).close()
    with pytest.raises(StoreError, match="permission denied for table"):
        Store.open(guest)


def test_a_database_that_cannot_hold_every_language_is_refused(make_settings, postgres):
    with pytest.raises(StoreError, match="encoding is LATIN1"):
        Store.open(make_settings(database_url=postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0")))


def test_an_old_sqlite_is_refused(make_settings, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35"):
        Store.open(make_settings())


def test_on_sqlite_no_checkpoint_overlaps_another_connections_write(make_settings):
    with Store.open(make_settings()) as store, (store.settings.folder() / "tagloom.db-lock").open() as lock:

        def still_locked(*_):
            with pytest.raises(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            checked.append(True)

        checked = []
        event.listen(store.database.pool, "checkin", still_locked)  # after the commit, and so after its checkpoint
        store.put_item(ItemIn())
        assert checked

        log = store.settings.folder() / "tagloom.db-wal"
        fcntl.flock(lock, fcntl.LOCK_EX)
        store.database.scrub()
        assert log.stat().st_size > 0
        fcntl.flock(lock, fcntl.LOCK_UN)
        store.database.scrub()
        assert log.stat().st_size == 0


def test_a_file_that_is_no_database_is_explained(make_settings):
    settings = make_settings()
    (settings.folder() / "tagloom.db").write_text("Dear diary, " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store.open(settings)


def test_a_full_disk_loses_nothing(make_settings):
    with Store.open(make_settings()) as store:
        store.put_item(ItemIn(id="kept"))
        event.listen(
            store.database.pool, "checkout", lambda connection, *_: connection.execute("PRAGMA max_page_count = 1")
        )
        with pytest.raises(DiskFullError):
            store.put_items([ItemIn(id="small"), ItemIn(id="large", body="x" * 100_000)])
        assert [change.id for _, change in store.changes()] == ["kept"]


def test_the_store_outlives_a_restart_of_postgres(make_settings, postgres):
    with Store.open(make_settings(database_url=postgres.new_database())) as store:
        probe = Probe(store.database)
        assert probe.read().position == 0
        postgres.stop()
        for attempt in (probe.read, lambda: store.put_item(ItemIn())):
            with pytest.raises(UnavailableError):
                attempt()
        postgres.start()
        store.put_item(ItemIn())
        assert probe.read().position == 1
        probe.close()
