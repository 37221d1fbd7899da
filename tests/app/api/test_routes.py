"""Each route, as the manual describes it."""

import re
from urllib.parse import quote

import pytest

from tests.app.sample import POSTS, populate
from tests.servers import API_KEY

AWKWARD_IDS = ["https://example.com/a/b?c=d#e", "batch", "50%25", "a\n", "中文 id", "/", "x" * 2048]


def pages(api, path, name, **query):
    page = api.get(path, **query)
    yield from page[name]
    while page["next"]:
        page = api.get(path, cursor=page["next"], **query)
        yield from page[name]


def test_an_empty_site_answers(api):
    assert api.get("/v1/recommendations/ada") == {"items": [], "next": None, "model": 0}
    assert api.post("/v1/tags/suggest") == {"tags": [], "model": 0}
    for name in ("items", "users", "tags", "topics"):
        assert api.get(f"/v1/{name}") == {name: [], "next": None}
    assert api.get("/v1/admin/models") == {"models": []}
    assert api.get("/v1/admin/jobs") == {"jobs": []}


def test_the_life_of_an_item(open_api, database_url):
    api = populate(open_api(database_url=database_url))
    sent = {"title": "Sourdough", "body": "flour oven", "tags": ["NOTES"], "url": "https://example.com/7"}
    reply = api.post("/v1/items", id=7, author=1, created_at="2024-01-01T08:00:00+08:00", **sent)
    item = sent | {"id": "7", "author": "1", "tags": ["notes"], "created_at": "2024-01-01T00:00:00Z", "hidden": False}
    item |= {"held": False, "language": None, "attributes": {}, "source": None}
    assert reply["item"] == item == api.get("/v1/items/7")
    suggested = [tag["tag"] for tag in reply["suggested_tags"]]
    assert (suggested[0], "notes" in suggested) == ("baking", False)

    assert api.call("PATCH", "/v1/items/7", {"hidden": True, "url": None}) == item | {"hidden": True, "url": None}
    assert api.post("/v1/items", id=7)["item"]["hidden"]
    assert api.call("DELETE", "/v1/items/7") is None
    for method in ("GET", "PATCH", "DELETE"):
        assert api.http.request(method, "/v1/items/7", json={}).status_code == 404


def test_any_id_works_in_a_path(api):
    api.add_items(*({"id": id, "author": id, "title": "Same words"} for id in AWKWARD_IDS))
    for id in AWKWARD_IDS:
        assert api.get(f"/v1/items/{quote(id, safe='')}")["id"] == id
        assert api.get(f"/v1/users/{quote(id, safe='')}")["id"] == id
        assert set(api.recommend(id)) == set(AWKWARD_IDS) - {id}


def test_a_bookmark_shows_the_tags_that_users_gave_it(api):
    events = [
        {"user": user, "kind": "tag", "item": "b", "tags": tags, "at": 1}
        for user, tags in [(1, ["x", "y"]), (2, ["y"])]
    ]
    assert (api.add_events(*events), api.add_events(*events)) == (2, 0)
    assert api.get("/v1/items/b")["tags"] == api.get("/v1/items")["items"][0]["tags"] == ["y", "x"]
    assert api.suggest(item="b", user="3")[0] == "y"


def test_a_users_history_and_erasure(site):
    site.add_events({"user": "baking-writer", "kind": "search", "tags": ["rye"], "at": 1})
    site.add_events({"user": "baking-writer", "kind": "view", "item": "cycling-0", "at": 2})
    user = site.get("/v1/users/baking-writer")
    assert [post["id"] for post in user["posts"]] == [f"baking-{number}" for number in reversed(range(10))]
    events = [
        {"kind": "view", "item": "cycling-0", "title": "Notes on bicycle", "tags": [], "at": "1970-01-01T00:00:02Z"},
        {"kind": "search", "item": None, "title": None, "tags": ["rye"], "at": "1970-01-01T00:00:01Z"},
    ]
    assert user["events"] == [event | {"hidden": False} for event in events]
    assert site.get("/v1/users/baking-writer", n=1)["events"] == user["events"][:1]

    site.call("DELETE", "/v1/users/baking-writer")
    for path in ("users/baking-writer", "similar/users/baking-writer", "items/baking-0", "similar/tags/baking"):
        assert site.http.get(f"/v1/{path}").status_code == 404
    assert site.http.delete("/v1/users/baking-writer").status_code == 404


def test_listings_page_and_filter(site):
    assert [item["id"] for item in pages(site, "/v1/items", "items", n=7)] == sorted(post["id"] for post in POSTS)
    assert len(list(pages(site, "/v1/users", "users", n=3, prefix="cycling-"))) == 4
    tags = list(pages(site, "/v1/tags", "tags", n=3))
    assert (len(tags), tags[0]) == (4, {"tag": "notes", "count": 30})
    assert site.get("/v1/tags", prefix="post")["tags"] == [{"tag": "Postgres", "count": 10}]


def test_suggestions_take_every_option(site):
    draft = {"title": "A slow query", "body": "<p>The planner ignores my <b>index</b></p>"}
    best = site.post("/v1/tags/suggest", **draft, tags=["notes"], explain=True, n=1)["tags"]
    assert [(tag["tag"], tag["new"], bool(tag["reasons"])) for tag in best] == [("Postgres", False, True)]
    assert site.suggest(**draft, prefix="cyc") == ["cycling"]
    assert site.suggest(**draft, min_score=1) == []
    assert site.http.post("/v1/tags/suggest", json={"item": "nowhere"}).status_code == 404


def test_neighbours(site):
    assert all(item["id"].startswith("baking") for item in site.get("/v1/similar/items/baking-0", n=3)["items"])
    assert site.get("/v1/similar/users/cycling-reader-0", n=1)["users"][0]["id"].startswith("cycling")
    assert site.get("/v1/similar/tags/BAKING")["tags"][0]["tag"] == "notes"
    for path in ("similar/items", "similar/users", "similar/tags", "audience"):
        assert "nowhere" in site.http.get(f"/v1/{path}/nowhere").json()["detail"]


def test_recommendations_filter_and_page_without_repeats(site):
    wanted = site.recommend("ada", tag=["baking", "POSTGRES"], exclude=["baking-9", "baking-8"], n=30)
    assert set(wanted) == {post["id"] for post in POSTS if post["tags"][0] != "cycling"} - {"baking-9", "baking-8"}

    served = []
    for item in pages(site, "/v1/recommendations/ada", "items", n=7):
        served.append(item["id"])
        site.add_events({"user": f"other-{len(served)}", "kind": "like", "item": item["id"]})
    assert sorted(served) == sorted(post["id"] for post in POSTS)


def test_paging_ends_at_a_thousand(api):
    api.add_events(*({"user": "bo", "kind": "tag", "item": number, "tags": ["x"]} for number in range(1100)))
    assert len({item["id"] for item in pages(api, "/v1/recommendations/ada", "items", n=200)}) == 1000


def test_tag_upkeep_holds_for_later_writes(site):
    site.post("/v1/admin/tags/merge", tags=["baking", "bread"], into="Food")
    assert site.post("/v1/items", tags=["bread"])["item"]["tags"] == ["Food"]
    assert site.get("/v1/tags", prefix="food")["tags"] == [{"tag": "Food", "count": 11}]

    assert site.post("/v1/admin/tags/block", tags=["FOOD"]) == {"tags": ["Food"]} == site.get("/v1/admin/tags/blocked")
    assert "Food" not in site.suggest(title="sourdough starter")
    assert site.post("/v1/admin/tags/unblock", tags=["food"]) == {"tags": []}
    assert "Food" in site.suggest(title="sourdough starter")


@pytest.mark.parametrize(
    ("key", "statuses"),
    [
        ("", [401] * 4),
        ("Bearer wrong", [401] * 4),
        (f"Basic {API_KEY}", [401] * 4),
        (f"bearer {API_KEY}", [200, 200, 403, 404]),
    ],
)
def test_keys(api, key, statuses):
    api.http.headers["Authorization"] = key
    assert [
        api.http.get(path).status_code for path in ("/v1/tags", "/metrics", "/v1/admin/models", "/v1/x")
    ] == statuses
    assert [api.http.get(path).status_code for path in ("/healthz", "/readyz", "/", "/docs")] == [200] * 4


def test_other_origins_are_let_in_only_by_name(open_api):
    def allowed(api, origin):
        reply = api.http.options("/v1/tags", headers={"Origin": origin, "Access-Control-Request-Method": "GET"})
        return "Access-Control-Allow-Origin" in reply.headers

    closed, opened = open_api(), open_api(cors_origins=["https://blog.example"])
    assert not allowed(closed, "https://blog.example")
    assert (allowed(opened, "https://blog.example"), allowed(opened, "https://other.example")) == (True, False)


def test_the_pages_need_nothing_from_the_internet(api):
    assert "default-src 'self'" in api.http.get("/").headers["Content-Security-Policy"]
    assert api.http.get("/console/index.html").text == api.http.get("/").text
    assert [api.http.get(f"/console/{path}").status_code for path in ("%2E%2E/settings.py", "%00")] == [404, 404]
    links = re.findall(r'(?:src|href)="([^"]+)"', api.http.get("/docs").text)
    assert links
    assert all("//" not in link and api.http.get(link).is_success for link in links)

    document = api.get("/openapi.json")
    assert document["components"]["schemas"]["Draft"]["examples"]
    assert document["paths"]["/v1/recommendations/{user}"]["get"]["security"] == [{"key": []}]


def test_a_request_keeps_its_id_or_is_given_one(api):
    assert api.http.get("/healthz", headers={"X-Request-ID": "trace-1"}).headers["X-Request-ID"] == "trace-1"
    assert len({api.http.get("/healthz", headers={"X-Request-ID": "a b"}).headers["X-Request-ID"] for _ in "ab"}) == 2


def test_a_wrong_method_is_told_the_right_ones(api):
    assert api.http.put("/v1/items/a").headers["Allow"] == "DELETE, GET, PATCH"
