"""Filters, details, sessions and drafts, on the routes that give lists of items."""

import pytest

from tests.app.sample import POSTS, START

LISTS = ["/v1/recommendations/ada", "/v1/similar/items/baking-0"]
RYE = {"id": "rye", "title": "Rye", "author": "bo", "tags": ["baking", "rye"], "created_at": "2020-01-01T00:00:00Z"}
FIELDS = {"language": "de-AT", "attributes": {"category": ["Recipes", "a:b"], "section": "food"}}


def ids(reply):
    return [item["id"] for item in reply["items"]]


def test_every_filter_holds_on_both_routes_and_on_a_cached_list(site):
    site.add_items(RYE | FIELDS)
    only = [
        {"tag": "RYE"},
        {"author": ["bo", "nobody"]},
        {"until": "2020-01-01"},
        {"where": ["category:a:b", "section:food"]},
    ]
    without = [{"exclude_tag": "rye"}, {"exclude_author": "bo"}, {"since": START}, {"where_not": "section:food"}]
    for path in LISTS:
        for filters in only:
            assert ids(site.get(path, **filters)) == ["rye"]
        for filters in [*without, {"language": "en"}, {"exclude": "rye"}]:
            assert "rye" not in (found := ids(site.get(path, n=200, **filters)))
            assert len(found) >= len(POSTS) - 2
        assert "rye" in ids(site.get(path, n=200, language="de"))
        assert ids(site.get(path, min_score=1)) == []
    assert site.http.patch("/v1/items/rye", json={"attributes": {"section": "food"}}).is_success
    assert ids(site.get(LISTS[0], **only[-1])) == []


def test_details_are_the_items_own(site):
    site.add_items(RYE | FIELDS)
    for path in LISTS:
        (plain,), (detailed,) = (site.get(path, author="bo", details=details)["items"] for details in (False, True))
        assert set(plain) == {"id", "title", "url", "score", "reasons"}
        assert detailed == plain | RYE | FIELDS


def test_an_anonymous_reader_is_steered_and_not_stored(site):
    found = site.recommend("anonymous", viewed=["cycling-0", "unheard of", "cycling-1"], n=5)
    assert all(id_.startswith("cycling") for id_ in found)
    assert not {"cycling-0", "cycling-1"} & set(found)
    assert site.http.get("/v1/users/anonymous").status_code == 404


def test_a_draft_takes_its_filters_in_the_body_or_the_url(site):
    draft = {"title": "Why is vacuum slow?", "body": "The planner ignores my index.", "n": 3}
    found = ids(site.post("/v1/similar/items", **draft))
    assert [id_[:8] for id_ in found] == ["Postgres"] * 3
    in_body = ids(site.post("/v1/similar/items", **draft, exclude=found))
    assert not set(in_body) & set(found)
    assert ids(site.http.post("/v1/similar/items", json=draft, params={"exclude": found}).json()) == in_body
    assert ids(site.http.post("/v1/similar/items?n=2", json=draft).json()) == found


@pytest.mark.parametrize("path", LISTS)
def test_a_bad_value_is_named(site, path):
    bad = {"since": "May", "until": "20240517", "where": "colour", "where_not": ":x", "language": "German"}
    for name, value in (bad | {"min_score": "nan", "details": "perhaps", "viewed": ["a"] * 51}).items():
        reply = site.http.get(path, params={name: value})
        assert reply.status_code == 422
        assert reply.json()["errors"][0]["field"].startswith(name)


@pytest.mark.parametrize("path", LISTS)
def test_a_list_stays_cached_through_others_taggings_unless_they_change_what_it_may_say(site, path):
    def ask(**query):
        hits, items = site.cache_hits(), site.get(path, explain=False, **query)["items"]
        return items, site.cache_hits() > hits

    def tag(item, name, kind="tag"):
        site.add_events({"user": "bo", "kind": kind, "item": item, "tags": [name]})

    queries = {"n": 3}, {"n": 3, "exclude_tag": "rye"}, {"n": 3, "details": True}, {"tag": "rye"}
    before = [ask(**query)[0] for query in queries]
    first = before[0][0]["id"]
    tag("a bookmark", "spelt")
    assert [ask(**query) for query in queries[:3]] == [(items, True) for items in before[:3]]

    tag(first, "rye")
    plain, without, _, only = (ask(**query) for query in queries)
    assert plain == (before[0], True)
    assert first not in ids({"items": without[0]})
    assert (len(without[0]), ids({"items": only[0]})) == (3, [first])
    tag(first, "rye", "untag")
    assert ask(tag="rye") == ([], False)


def test_a_cached_bookmarks_details_follow_its_taggings(api):
    api.add_events({"user": "bo", "kind": "tag", "item": "b", "tags": ["rye"], "at": START})
    assert api.get(LISTS[0], n=1, details=True)["items"][0]["tags"] == ["rye"]
    api.add_events({"user": "cy", "kind": "tag", "item": "b", "tags": ["spelt"], "at": START + 1})
    assert api.get(LISTS[0], n=1, details=True)["items"][0]["tags"] == ["rye", "spelt"]
