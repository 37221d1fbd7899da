import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event

import migrations
from app.schemas import ItemIn
from app.store import DiskFullError, Store, StoreError, UnavailableError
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


@pytest.mark.parametrize("url", ["mysql://ada:hunter2@db/site", "hunter2", "sqlite://"])
def test_a_url_that_cannot_work_is_explained(make_settings, url):
    with pytest.raises(StoreError, match="TAGLOOM_DATABASE_URL must") as refusal:
        Store.open(make_settings(database_url=url))
    assert "hunter2" not in str(refusal.value)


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
