"""What one worker is told, the next request on another reflects, with a warm cache too."""

import pytest

from tests.app.sample import POSTS, populate

EVERYTHING = {post["id"] for post in POSTS}


@pytest.fixture(params=["sqlite", "postgres and redis"])
def workers(request, open_api):
    settings = {}
    if request.param != "sqlite":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
        settings["redis_url"] = request.getfixturevalue("redis_server").url
    return populate(open_api(**settings)), open_api(**settings)


def test_lists_follow_every_write(workers):
    writer, reader = workers

    def offered():
        lists = [set(reader.recommend("ada", n=50, method=method)) for method in ("blend", "mcts", "tsm")]
        assert lists[0] == lists[1] == lists[2]
        return lists[0]

    hits = reader.cache_hits()
    assert offered() == offered() == EVERYTHING
    assert reader.cache_hits() == hits + 3

    expected = set(EVERYTHING)
    steps = [
        ("POST", "/v1/events", {"events": [{"user": "ada", "kind": "view", "item": "baking-0"}]}, {"baking-0"}),
        ("POST", "/v1/items", {"id": "new"}, {"new"}),
        ("POST", "/v1/items", {"id": "new", "author": "ada"}, {"new"}),
        ("POST", "/v1/events", {"events": [{"user": "bo", "kind": "like", "item": "unposted"}]}, set()),
        ("POST", "/v1/events", {"events": [{"user": "bo", "kind": "tag", "item": "link", "tags": ["x"]}]}, {"link"}),
        ("DELETE", "/v1/users/bo", None, {"link"}),
        ("PATCH", "/v1/items/baking-1", {"hidden": True}, {"baking-1"}),
        ("DELETE", "/v1/items/baking-2", None, {"baking-2"}),
        ("POST", "/v1/events", {"events": [{"user": "cy", "kind": "tag", "item": "baking-2", "tags": ["x"]}]}, set()),
        ("POST", "/v1/items", {"id": "baking-2"}, {"baking-2"}),
        ("DELETE", "/v1/users/cycling-writer", None, {id for id in EVERYTHING if id.startswith("cycling")}),
    ]
    for method, path, body, come_or_gone in steps:
        writer.call(method, path, body)
        expected ^= come_or_gone
        assert offered() == expected, (method, path, body)


def test_a_tag_is_learnt_at_once_and_never_from_a_hidden_item(workers):
    writer, reader = workers

    def known():
        suggested = "birding" in reader.suggest(title="Heron and kestrel through binoculars")
        assert suggested == bool(reader.get("/v1/tags", prefix="birding")["tags"])
        return suggested

    post = {"id": "birds", "title": "A heron, a kestrel", "body": "binoculars", "author": "ada", "tags": ["birding"]}
    writer.post("/v1/items", **post, hidden=True)
    assert not known()
    writer.call("PATCH", "/v1/items/birds", {"hidden": False})
    assert known()
    writer.add_events({"user": "ada", "kind": "untag", "item": "birds", "tags": ["birding"]})
    assert not known()


def test_sites_that_share_a_redis_never_mix(open_api, redis_server, tmp_path):
    sites = {name: open_api(data_dir=tmp_path / name, redis_url=redis_server.url) for name in "ab"}
    for name, api in sites.items():
        api.add_items({"id": name})
    assert [api.recommend("ada") for api in sites.values()] == [["a"], ["b"]]
    assert all(0 < redis_server.client.ttl(key) <= 60 for key in redis_server.client.scan_iter())
    assert redis_server.client.dbsize() == 2
