import asyncio
from datetime import UTC, date, datetime, timedelta

from app.serving.usage import Usage
from app.store import Store, usage
from tests.app.sample import populate
from tests.app.served import served
from tests.servers import API_KEY, eventually

BLOG = ["https://blog.example"]


def totals(api):
    """Over two days, lest midnight fall within a test."""
    days = api.get("/v1/admin/usage", days=2)["days"]
    return {name: total for name in days[0] if name != "date" and (total := sum(day[name] for day in days))}


def test_every_day_is_there_the_oldest_first(api, make_settings):
    today = date.fromisoformat(api.get("/v1/admin/usage", days=1)["days"][0]["date"])
    assert abs(today - datetime.now(UTC).date()) <= timedelta(1)
    with Store.open(make_settings()) as store:
        usage.add(store.database, {(today - timedelta(ago), "clicks"): ago for ago in (3, 7, 40)})
    days = api.get("/v1/admin/usage")["days"]
    assert (len(days), [day["clicks"] for day in days if day["clicks"]]) == (30, [7, 3])
    assert api.http.get("/v1/admin/usage", headers={"Authorization": f"Bearer {API_KEY}"}).status_code == 403


def test_a_new_posts_tags_are_compared_with_what_was_suggested_before_it_was_learnt(site):
    assert totals(site) == {}  # a batch is no author at work
    site.post("/v1/admin/tags/merge", tags=["bread"], into="baking")
    draft = {"title": "Sourdough starter", "body": "flour oven crumb"}
    post = draft | {"id": "new", "tags": ["BREAD", "baking", "weekend"], "hidden": True}
    site.post("/v1/items", **post)
    expected = {"posts": 1, "tags": 2, "tags_in_top_five": 1}
    assert totals(site) == expected

    site.post("/v1/items", **post | {"hidden": False})
    site.post("/v1/items", **draft, id="untagged")
    assert "weekend" in site.suggest(**draft)
    assert totals(site) == expected

    site.post("/v1/items", **draft, id="second", tags=["marzipan"])
    assert "marzipan" in site.suggest(**draft)
    for _ in range(2):
        site.post("/v1/items", id="held", tags=["nutmeg"], created_at="2999-01-01T00:00:00Z")
    assert totals(site) == {"posts": 3, "tags": 4, "tags_in_top_five": 1}


def test_counts_are_summed_over_replicas_and_disturb_neither_log_nor_cache(make_settings, database_url):
    settings = make_settings(database_url=database_url, public_origins=BLOG, access_log=False)
    with served(settings) as staying, Store.open(settings) as store:
        populate(staying).add_items({"id": "a", "url": "/a"}, {"id": "b", "url": "/b"})
        with store.view() as view:
            head = view.head
        with served(settings) as leaving:
            for api in staying, leaving:
                api.get("/public/related", url="/a"), api.get("/public/related", url="/unknown")
                api.call("POST", "/public/click")
            eventually(lambda: totals(leaving) == {"lists_shown": 2, "clicks": 2}, 60)
            leaving.call("POST", "/public/click")
        hits = staying.cache_hits()
        staying.get("/public/related", url="/a")
        assert (totals(staying), staying.cache_hits()) == ({"lists_shown": 3, "clicks": 3}, hits + 1)
        with store.view() as view:
            assert view.head == head


def test_counts_wait_out_a_lost_database(postgres, make_settings):
    with Store.open(make_settings(database_url=postgres.new_database())) as store:
        counts = Usage(store.database)
        counts.count(clicks=2)
        postgres.stop()
        asyncio.run(counts.save())
        postgres.start()
        asyncio.run(counts.save())
        asyncio.run(counts.save())
        assert list(usage.since(store.database, date.min).values()) == [2]
