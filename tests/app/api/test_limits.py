"""Bad input is refused with its cause, and nothing of it is stored."""

import json

from app.schemas import MAX_REQUEST_BYTES

LIKE = {"user": "ada", "kind": "like", "item": "a"}

BAD_BODIES = [
    ("items", {"titel": "x"}, "titel: there is no such field"),
    ("items", {"body": "x" * 2_000_001}, "body: String should have at most 2000000"),
    ("items", {"id": "x" * 2049}, "id: String should have at most 2048"),
    ("items", {"tags": ["x" * 257]}, "tags[0]: String should have at most 256"),
    ("items", {"tags": ["x"] * 501}, "tags: List should have at most 500"),
    ("items", dict.fromkeys(range(60_000)), "body: 60000 fields are unknown"),
    ("items", {"tags": "x"}, "tags: "),
    ("items", {"title": "a\0b"}, "title: text must not contain the NUL"),
    ("items", {"title": "\ud800"}, "body: Invalid JSON"),
    ("items", {"created_at": float("nan")}, "created_at: a time must"),
    ("items", {"created_at": 1e300}, "created_at: a time must fall in the years"),
    ("items", {"hidden": "no"}, "hidden: "),
    ("items", "[" * 100_000, "recursion limit"),
    ("items", "", "body: Invalid JSON"),
    ("items", [], "body: Input should be an object"),
    ("items/batch", {"items": [{}] * 1001}, "items: List should have at most 1000"),
    ("items/batch", {"items": [{"id": "good"}, {"id": ""}]}, "items[1].id: "),
    ("items", {"created_at": "20240517"}, "created_at: these digits could be a date"),
    ("items", {"language": "German"}, "language: a language must be a BCP 47 tag"),
    ("items", {"attributes": {"a": ["x" * 8_000] * 13}}, "attributes: the values may have at most 100000"),
    ("items/batch", {"items": [{"attributes": {name: ["x"] * 64 for name in "abcdefgh"}}] * 1000}, "at most 500000"),
    ("events", {"events": [LIKE | {"tags": [f"{n}a", f"{n}b", f"{n}c"]} for n in range(7000)]}, "20000 different tags"),
    ("events", {"events": [LIKE | {"tags": [f"{n:0256}"]} for n in range(4000)]}, "1000000 characters in all"),
    ("events", {"events": [LIKE] * 10_001}, "events: List should have at most 10000"),
    ("events", {"events": [LIKE, LIKE | {"kind": "love"}]}, "events[1].kind: "),
    ("events", {"events": [LIKE | {"item": None}]}, "events[0]: a like event needs an `item`"),
    ("tags/suggest", {"n": 201}, "n: Input should be less than or equal to 200"),
    ("tags/suggest", {"min_score": float("nan")}, "min_score: "),
    ("tags/suggest", {"method": "mcts"}, "method: "),
    ("tags/suggest?n=3", {}, "n: there is no such field"),
    ("admin/retrain", {"topics": 0}, 'topics: must be a number from 1 to 1024, "auto"'),
    ("admin/tags/merge", {"tags": ["a"], "into": " "}, "into: the tag must not be blank"),
    ("admin/tags/block", {"tags": [" "]}, "tags: give at least one"),
]
BAD_PATHS = [
    ("recommendations/ada?n=201", "n: Input should be less than or equal to 200"),
    ("recommendations/ada?n=0", "n: "),
    ("recommendations/ada?n=1&n=2", "n: this parameter may be given only once"),
    ("recommendations/ada?tags=x", "tags: there is no such field"),
    ("recommendations/ada?cursor=%C3%A9", "cursor: "),
    ("recommendations/" + "x" * 2049, "user: String should have at most 2048"),
    ("items?cursor=cgAAAAA", "cursor: "),
    ("users?prefix=%00", "prefix: text must not contain the NUL"),
    ("admin/jobs/" + "9" * 30, "id: "),
]


def test_each_refusal_names_its_field_and_cause(api):
    for path, body, cause in BAD_BODIES:
        reply = api.http.post(f"/v1/{path}", content=body if isinstance(body, str) else json.dumps(body))
        assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text
    for path, cause in BAD_PATHS:
        reply = api.http.get(f"/v1/{path}")
        assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text
    assert (api.get("/v1/items")["items"], api.get("/v1/users")["users"]) == ([], [])


def test_a_request_is_cut_off_at_its_limit_declared_or_not(api):
    too_much = b" " * (MAX_REQUEST_BYTES + 1)
    for content in (too_much, iter([too_much])):
        reply = api.http.post("/v1/items", content=content)
        assert (reply.status_code, reply.json()["detail"]) == (413, "A request may be at most 32 MB.")


def test_what_is_just_within_the_limits_is_stored(open_api, database_url):
    api = open_api(database_url=database_url)
    item = {"id": "界" * 2048, "body": "<div>" * 400_000, "tags": [f"{number:0256}" for number in range(500)]}
    assert api.post("/v1/items", **item, created_at="9999-12-31T23:59:59Z")["item"].items() >= item.items()
    assert api.add_items(*({"id": number} for number in range(1000))) == 1000
    assert (
        api.add_events(*({"user": number % 50, "kind": "view", "item": number} for number in range(10_000))) == 10_000
    )
    assert len(api.recommend("ada", n=200)) == 200
