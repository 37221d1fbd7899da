"""Databases as earlier versions wrote them.

They are kept as SQL. The model in each is a stub in format 0, which no version reads, so a change to the snapshots
never dates them: they stand for a site whose model needs training anew.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from app.store import Store
from core.changes import Event, Post
from tests.app.served import served
from tests.production.traffic import uses
from tests.servers import eventually

DUMPS = Path(__file__).with_name("databases")
RYE = {
    "id": "rye",
    "title": "Rye sourdough",
    "body": "A wetter dough,\nand the same starter.",
    "author": "ada",
    "created_at": "2023-11-14T22:13:20Z",
    "url": "https://example.com/rye",
    "hidden": False,
}


def restore(revision, url, edits=""):
    kind = make_url(url).get_backend_name()
    dump = (DUMPS / f"{revision}.{kind}.sql").read_text(encoding="utf-8") + edits
    if kind == "sqlite":
        with closing(sqlite3.connect(make_url(url).database)) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(url) as connection:
            connection.execute(dump)


def test_the_migration_records_what_the_clock_used_to_decide(make_settings, database_url):
    schema = "public." if database_url.startswith("postgres") else ""
    restore(
        "0001",
        database_url,
        f"""UPDATE {schema}items SET created_at = 2e11 WHERE id IN ('later', 'link');
            UPDATE {schema}events SET at = 2e11 WHERE kind = 'like';""",
    )
    with Store.open(make_settings(database_url=database_url)) as store, store.view() as view:
        logged = [change for _, change in view.changes()]
        assert {post.id for post in logged if isinstance(post, Post) and post.hidden} == {"draft", "later"}
        assert (view.item("later").post.hidden, view.head.next_held) == (False, 2e11)
        assert [event.at for event in logged if isinstance(event, Event)] == [0, 1700000011, 1700000012]
        assert (view.item("link").post.at, view.item("link").held) == (1700000011, False)


@pytest.mark.usefixtures("_training_in_this_process")
def test_the_first_schema_opens_with_everything_in_it(make_settings, database_url):
    restore("0001", database_url)
    with served(make_settings(database_url=database_url, access_log=False, job_lease=600)) as api:
        assert api.get("/v1/items/rye").items() >= RYE.items()
        assert [item["id"] for item in api.get("/v1/items")["items"]] == ["draft", "later", "link", "rye", "博客/1"]
        assert [user["id"] for user in api.get("/v1/users")["users"]] == ["ada", "bo", "cy"]
        tags = {tag.lower(): count for tag, count in uses(api, "").items()}
        assert tags == {"baking": 2, "cycling": 2, "bread": 1, "maps": 1}

        history = api.get("/v1/users/cy")["events"]
        assert [event["kind"] for event in history] == ["search", "tag", "like"]
        again = [{"user": "cy"} | {name: event[name] for name in ("kind", "item", "tags", "at")} for event in history]
        assert api.add_events(*again) == 0
        api.add_events({"user": "bo", "kind": "tag", "item": "gone", "tags": ["late"]})

        assert eventually(api.model) == 2
        assert api.get("/v1/admin/jobs/2")["reason"] == "repair"
        assert sorted(api.recommend("cy")) == ["later", "博客/1"]
        assert api.http.post("/v1/admin/models/1/activate").status_code == 409
