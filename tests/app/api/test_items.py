"""Listing items, holding them, and reading a user's profile."""

import time
from typing import Annotated

import pytest
from fastapi import Depends, Header

from app.api.routing import ThisWorker, api_router
from app.store import profiles
from app.store.items import CLOCK_ALLOWANCE
from tests.app.sample import POSTS, populate
from tests.servers import eventually


def listed(api, **query):
    """The ids on all pages."""
    page = api.get("/v1/items", n=4, **query)
    later = listed(api, **query | {"cursor": page["next"]}) if page["next"] else []
    return [item["id"] for item in page["items"]] + later


def test_filters_and_orders_hold_across_pages(open_api, database_url):
    api = populate(open_api(database_url=database_url))
    newest = [post["id"] for post in reversed(POSTS)]
    baking = [id for id in newest if id.startswith("baking")]
    assert listed(api, order="newest") == newest
    assert listed(api, order="newest", tag="BAKING") == baking
    assert listed(api, author="baking-writer") == sorted(baking)
    assert listed(api, tag=["baking", "cycling"], q="  OVEN note") == ["baking-3", "baking-8"]
    assert listed(api, tag="unknown") == listed(api, q="%") == listed(api, prefix="cyc", tag="baking") == []

    api.add_items(*({"id": id, "title": "STRASSE 骑行记", "tags": ["Brot"], "created_at": 5} for id in "abcdef"))
    api.call("PATCH", "/v1/items/a", {"hidden": True})
    api.post("/v1/admin/tags/merge", tags=["brot"], into="baking")
    assert sorted(listed(api, order="newest", q="straße 骑行")) == list("abcdef")
    assert listed(api, tag="brot", hidden=False) == sorted([*baking, *"bcdef"])
    assert listed(api, tag="baking", hidden=True) == ["a"]

    api.add_events(*({"user": "bo", "kind": "tag", "item": id, "tags": [id]} for id in ("Brot", "maps")))
    assert listed(api, tag="baking", prefix="B") == ["Brot"]
    assert listed(api, tag="maps") == ["maps"]

    cursor = api.get("/v1/items", n=1)["next"]
    assert api.http.get("/v1/items", params={"order": "newest", "cursor": cursor}).status_code == 422


def test_a_post_is_held_until_its_time_and_then_released_by_itself(open_api):
    writer, reader = open_api(), open_api()
    post = {"title": "Launch", "tags": ["launch"], "created_at": time.time() + 7 * 86400}
    writer.add_items(post | {"id": "news"}, post | {"id": "draft", "hidden": True})
    writer.add_events({"user": "editor", "kind": "tag", "item": "news", "tags": ["embargo"]})
    assert (reader.recommend("stranger"), reader.get("/v1/tags")["tags"]) == ([], [])
    assert (listed(reader, hidden=False), listed(reader, held=False)) == (["news"], [])
    assert reader.get("/v1/users/editor")["events"][0]["hidden"]

    for id in "draft", "news":
        writer.call("PATCH", f"/v1/items/{id}", {"created_at": time.time() + CLOCK_ALLOWANCE + 1})
    assert eventually(lambda: reader.recommend("stranger"), seconds=60) == ["news"]
    assert (listed(reader, hidden=True), listed(reader, held=True)) == (["draft"], [])
    assert not reader.get("/v1/users/editor")["events"][0]["hidden"]


def test_an_item_can_be_sent_back_as_it_came(api):
    item = api.post("/v1/items", id="a", language="pt-br", attributes={"category": ["Pão"]})["item"]
    assert (item["language"], item["attributes"]) == ("pt-BR", {"category": ["Pão"]})
    forged = item | {"held": True, "source": {"root": "/", "path": "etc/passwd", "site": ""}}
    assert api.post("/v1/items", **forged)["item"] == item
    refusal = api.http.post("/v1/items", json={"attributes": {"category": [1]}})
    assert refusal.json()["errors"][0]["field"] == "attributes.category[0]"


def test_a_profile_is_the_same_however_it_is_cut_into_pages(open_api, database_url, monkeypatch):
    api = populate(open_api(database_url=database_url))
    api.call("PATCH", "/v1/items/cycling-1", {"hidden": True})
    api.add_events(*({"user": "baking-writer", "kind": "view", "item": f"cycling-{n}", "at": n} for n in range(12)))
    whole = api.get("/v1/users/baking-writer")
    assert [(event["item"], event["hidden"]) for event in whole["events"]] == [
        (f"cycling-{n}", n == 1) for n in reversed(range(12))
    ]
    monkeypatch.setattr(profiles, "_PAGE_CHARACTERS", 25_000)
    assert api.get("/v1/users/baking-writer") == whole


def test_a_lean_route_refuses_what_it_would_skip():
    def guard(): ...
    async def plain(worker: ThisWorker): ...
    async def guarded(worker: ThisWorker, allowed: Annotated[None, Depends(guard)]): ...
    async def with_header(worker: ThisWorker, token: Annotated[str, Header()] = ""): ...

    router = api_router("Test")
    router.add_api_route("/", plain)
    for endpoint, dependencies, name in (
        (plain, [Depends(guard)], "guard"),
        (guarded, [], "allowed"),
        (with_header, [], "token"),
    ):
        with pytest.raises(TypeError, match=f"would skip .*{name}"):
            router.add_api_route("/", endpoint, dependencies=dependencies)
