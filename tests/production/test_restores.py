"""The database comes back at an earlier state, under workers that keep running and a cache that stays warm."""

import psycopg
import pytest
from sqlalchemy import make_url

from app.schemas import EventIn, ItemIn, ItemPatch
from app.store import Store
from app.training import snapshots
from app.training.engines import fresh_engine, restore
from core.engine import snapshot_format
from tests.app.served import served
from tests.servers import eventually


class Restorable:
    """A database that is swapped for its backup in one step, so a worker never sees the backup as it was made."""

    def __init__(self, postgres):
        self.postgres, self.url, self.backup = postgres, postgres.new_database(), postgres.new_database()
        self.names = [make_url(url).database for url in (self.url, self.backup)]

    def back_up(self):
        self._alone("DROP DATABASE {1}", "CREATE DATABASE {1} TEMPLATE {0}")

    def restore(self):
        self._alone("DROP DATABASE {0} WITH (FORCE)", "CREATE DATABASE {0} TEMPLATE {1}")

    def _alone(self, *statements):
        with psycopg.connect(self.postgres.url("postgres"), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement.format(*self.names))


@pytest.mark.parametrize("later_writes", [0, 2, 5], ids=["behind", "level", "ahead"])
def test_a_worker_drops_what_was_lost_and_skips_nothing_new(postgres, redis_server, make_settings, later_writes):
    database = Restorable(postgres)
    settings = make_settings(database_url=database.url, redis_url=redis_server.url, access_log=False)
    with Store.open(settings) as store:
        store.put_items([ItemIn(id="kept"), ItemIn(id="hidden"), ItemIn(id="erased", author="eve")])
    database.back_up()
    with Store.open(make_settings(database_url=database.backup)) as store:
        if later_writes:
            store.erase_user("eve")
            store.patch_item("hidden", ItemPatch(hidden=True))
        for _ in range(later_writes - 2):
            store.add_events([EventIn(user="bo", kind="view", item="kept")])

    with served(settings) as api:
        for id in "lost", "lost too":
            api.add_items({"id": id})
        assert len(api.recommend("ada")) == len(api.recommend("ada")) == 5
        database.restore()
        reply = eventually(lambda: (reply := api.http.get("/v1/recommendations/ada")).status_code != 503 and reply)
        expected = {"kept"} if later_writes else {"kept", "hidden", "erased"}
        assert {item["id"] for item in reply.json()["items"]} == expected
        api.add_items({"id": "new"})
        assert set(api.recommend("ada")) == expected | {"new"}


def test_a_model_that_learnt_from_lost_writes_is_not_served(make_settings, tmp_path, monkeypatch):
    """A trainer may outlive a failover, and store its model in the database that took over."""
    with Store.open(make_settings(data_dir=tmp_path / "lost")) as lost, Store.open(make_settings()) as store:
        lost.put_item(ItemIn(id="lost"))
        store.put_item(ItemIn(id="new"))
        for version, source in (1, lost), (2, store):
            arrays = fresh_engine(source).to_arrays()
            model = snapshots.save(store, arrays, version=version, position=1, format=snapshot_format(), scores={})
            monkeypatch.setattr(store.models, "get", {version: model}.get)
            assert restore(store, version).damaged == (source is lost)


def test_a_restart_does_not_bring_an_erased_bookmark_back_from_the_cache(redis_server, make_settings):
    settings = make_settings(redis_url=redis_server.url, access_log=False)
    with served(settings) as api:
        api.add_events({"user": "eve", "kind": "tag", "item": "diagnosis", "tags": ["medical"]})
        api.add_items({"id": "post"})
        assert len(api.recommend("ada")) == 2
        api.call("DELETE", "/v1/users/eve")
    with served(settings) as api:
        assert api.recommend("ada") == ["post"]
