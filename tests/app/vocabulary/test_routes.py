import pytest

from tests.app.served import served

TAGS = "/v1/admin/tags"
POSTS = {"a": ["clients", "go"], "b": ["client", "go"], "c": ["client", "clients", "Go"], "d": ["client", "spam"]}


@pytest.fixture
def api(make_settings):
    with served(make_settings(access_log=False)) as api:
        api.add_items(*({"id": id, "tags": tags} for id, tags in POSTS.items()))
        api.add_items({"id": "draft", "tags": ["secret", "clients"], "hidden": True})
        yield api


def counts(api, **query):
    return {each["tag"]: each["count"] for each in api.get("/v1/tags", **query)["tags"]}


def state(tag, count=0, known=True, blocked=False, merged_into=None):
    return {"tag": tag, "count": count, "known": known, "blocked": blocked, "merged_into": merged_into}


def test_from_a_proposal_to_a_merge_and_back(api):
    before, asked = counts(api), {"tags": ["clients"], "into": "client"}
    assert api.get(f"{TAGS}/duplicates") == {
        "duplicates": [{"tag": "clients", "count": 2, "into": "client", "into_count": 3, "reason": "plural"}],
        "used_once": ["spam"],
    }
    preview = api.post(f"{TAGS}/merge/preview", **asked)
    states = {"sources": [state("clients", 2)], "target": state("client", 3), "result": state("client", 4)}
    assert (preview, counts(api)) == (asked | states | {"posts": 2, "hides": [], "unblocks": []}, before)

    merged = api.post(f"{TAGS}/merge", **asked)
    assert merged == preview | {"id": api.post(f"{TAGS}/merge", **asked)["id"]}
    assert (counts(api, q="LIEN"), api.get(f"{TAGS}/duplicates")["duplicates"]) == ({"client": 4}, [])
    assert api.get(f"{TAGS}/lookup", tag="Clients") == state("clients", 4, merged_into="client")
    [listed] = api.get(f"{TAGS}/merges")["merges"]
    assert listed.items() >= (asked | {"id": merged["id"], "posts": 2}).items()

    assert api.call("DELETE", f"{TAGS}/merges/{merged['id']}") == listed | {"hides": [], "unblocks": []}
    assert (counts(api), api.get(f"{TAGS}/merges")["merges"]) == (before, [])
    assert api.http.delete(f"{TAGS}/merges/{merged['id']}").status_code == 404


def test_search_lookup_and_paging(api):
    assert (counts(api, q="ts"), counts(api, prefix="ts"), counts(api, prefix="s", q="e")) == ({"clients": 2}, {}, {})
    for unknown in "secret", "..":
        assert api.get(f"{TAGS}/lookup", tag=unknown) == state(unknown, known=False)
    first = api.post(f"{TAGS}/merge", tags=["clients", "client"], into="customers")
    assert (first["target"], first["posts"]) == (state("customers", known=False), 4)
    second = api.post(f"{TAGS}/merge", tags=["clients"], into="go")
    assert (second["posts"], second["result"]["count"]) == (2, counts(api)["go"])
    page = api.get(f"{TAGS}/merges", n=1)
    rest = api.get(f"{TAGS}/merges", n=1, cursor=page["next"])
    assert ([each["id"] for each in page["merges"] + rest["merges"]], rest["next"]) == (
        [second["id"], first["id"]],
        None,
    )


def test_a_merge_of_capitals_alone_sets_the_spelling(api):
    merged = api.post(f"{TAGS}/merge", tags=["go"], into="GO")
    api.add_items({"id": "e", "tags": ["go"]})
    assert (merged["posts"], merged["result"]["tag"], counts(api, prefix="g")) == (3, "GO", {"GO": 4})
    assert api.get("/v1/items/e")["tags"] == api.suggest(prefix="g") == ["GO"]
    api.call("DELETE", f"{TAGS}/merges/{merged['id']}")
    assert counts(api, prefix="g") == {"go": 4}


@pytest.mark.parametrize(
    ("source", "into", "effect", "cause"),
    [("go", "spam", {"hides": ["go"]}, "hide 'go'"), ("spam", "go", {"unblocks": ["spam"]}, "block on 'spam'")],
)
def test_a_merge_with_a_blocked_tag_must_say_what_is_wanted(api, source, into, effect, cause):
    api.post(f"{TAGS}/block", tags=["spam"])
    before, asked = counts(api), {"tags": [source], "into": into}
    assert api.post(f"{TAGS}/merge/preview", **asked).items() >= effect.items()
    refusal = api.http.post(f"{TAGS}/merge", json=asked)
    assert (refusal.status_code, cause in refusal.json()["detail"], counts(api)) == (409, True, before)

    for blocked in True, False:
        merged = api.post(f"{TAGS}/merge", **asked, blocked=blocked)
        assert (api.get(f"{TAGS}/blocked")["tags"], into in counts(api)) == ([into] * blocked, not blocked)
        undone = api.call("DELETE", f"{TAGS}/merges/{merged['id']}")
        assert (undone["hides"], undone["unblocks"]) == (merged["unblocks"], merged["hides"])
        assert (api.get(f"{TAGS}/blocked")["tags"], counts(api)) == (["spam"], before)
