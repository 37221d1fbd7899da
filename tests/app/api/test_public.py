"""The routes that need no key."""

import logging
from urllib.parse import urlsplit

import pytest
from pydantic import ValidationError

from app.api.rate_limit import RateLimit
from tests.app.sample import POSTS
from tests.servers import client

BLOG = "https://blog.example"
NOTHING = b'{"items":[]}'


@pytest.fixture
def open_blog(open_api):
    """The sample's posts, each at /ID/ and in the section of its subject."""

    def open_blog(**settings):
        api = open_api(**{"public_origins": [BLOG, "https://shop.example"]} | settings)
        api.add_items(
            *(post | {"url": f"/{post['id']}/", "attributes": {"section": post["tags"][0]}} for post in POSTS)
        )
        return api

    return open_blog


def ask(api, url, **query):
    return api.http.get("/public/related", params={"url": url, **query}, headers={"Authorization": ""})


def related(api, url, **query):
    return [urlsplit(item["url"]).path.strip("/") for item in ask(api, url, **query).json()["items"]]


def test_there_are_no_public_routes_unless_origins_are_named(api):
    with client(api.http.base_url) as http:
        assert [http.get("/public/related?url=/a").status_code, http.post("/public/click").status_code] == [404, 404]
    assert not any(path.startswith("/public") for path in api.get("/openapi.json")["paths"])


def test_the_list_is_the_apis_and_follows_what_was_viewed(open_blog):
    blog = open_blog()
    for viewed in [], ["cycling-1", "baking-5"]:
        expected = [item["id"] for item in blog.get("/v1/similar/items/baking-0", n=12, viewed=viewed)["items"]]
        urls = [f"{BLOG}/{each}" for each in viewed]
        assert related(blog, "http://blog.example/baking-0?utm_source=feed#top", n=12, viewed=urls) == expected
    assert len(related(blog, f"{BLOG}/baking-0/")) == 5


def test_an_item_is_four_fields_with_absolute_web_addresses(open_api):
    api = open_api(public_origins=[BLOG, "https://shop.example"])
    posts = {
        "/rye/": {"image": "loaf.jpg", "summary": " Wetter. ", "secret": "x"},
        "https://shop.example/oven": {"image": ["/oven.png", "/other.png"], "summary": []},
        "//blog.example/salt": {"image": "//cdn.example/salt.png"},
        "/\\other.example/a": {"image": "javascript:alert(1)"},
        "yeast.html": {"image": "http://[broken"},
        "/": {},
    }
    api.add_items(*({"title": url, "url": url, "body": "Members only", "attributes": posts[url]} for url in posts))
    assert {tuple(item.values()) for item in ask(api, BLOG).json()["items"]} == {
        ("/rye/", f"{BLOG}/rye/", f"{BLOG}/rye/loaf.jpg", "Wetter."),
        ("https://shop.example/oven", "https://shop.example/oven", "https://shop.example/oven.png", None),
        ("//blog.example/salt", f"{BLOG}/salt", "https://cdn.example/salt.png", None),
        ("/\\other.example/a", f"{BLOG}/\\other.example/a", None, None),
        ("yeast.html", f"{BLOG}/yeast.html", None, None),
    }


def test_what_is_not_public_is_unknown_wherever_it_is_named(open_blog):
    blog = open_blog(public_filter="exclude_tag=private&where_not=access:paid")
    kinds = {
        "hidden": {"hidden": True},
        "held": {"created_at": "2999-01-01T00:00:00Z"},
        "tagged": {"tags": ["Private"]},
        "paid": {"attributes": {"access": "paid"}},
        "intranet": {"url": "https://intranet.example/intranet"},
        "www": {"url": "https://www.blog.example/www"},
        "deleted": {},
    }
    ride = {"title": "A gravel ride", "body": "bicycle chain saddle"}
    posts = [ride | {"id": name, "url": f"{BLOG}/{name}"} | more for name, more in kinds.items()]
    blog.add_items(*posts)
    blog.call("DELETE", "/v1/items/deleted")
    blog.post("/v1/admin/tags/block", tags=["private"])  # as an owner would, lest it be suggested

    def seen(reply):
        headers = {name: value for name, value in reply.headers.items() if name not in ("date", "x-request-id")}
        return reply.status_code, headers, reply.content

    unknown, everything = ask(blog, f"{BLOG}/unknown"), related(blog, "/baking-0", n=50)
    assert unknown.content == NOTHING
    assert sorted(everything) == sorted({post["id"] for post in POSTS} - {"baking-0", "baking-5"})  # 5 is a copy
    for post in posts:
        assert seen(ask(blog, post["url"])) == seen(unknown)
        assert related(blog, "/baking-0", n=50, viewed=post["url"]) == everything
    assert related(blog, "/baking-0", n=50, viewed="/cycling-0") != [each for each in everything if each != "cycling-0"]
    for widening in "tag=private", "where=access:paid", "details=true", "language=*", "n=51":
        assert blog.http.get(f"/public/related?url=/baking-0&{widening}").status_code == 422


def test_a_page_that_is_stored_twice_is_not_related_to_itself(open_blog):
    blog = open_blog()
    blog.add_items({"id": "from-the-feed", "title": "Oven notes", "tags": ["baking"], "url": f"{BLOG}/baking-0"})
    assert "baking-0" not in related(blog, "/baking-0", n=50) + related(blog, "/baking-1", n=50, viewed="/baking-0")


def test_a_filter_of_languages_does_not_mix_them(open_api):
    api = open_api(public_origins=[BLOG], public_filter="language=en&language=de-AT")
    languages = "en", "en-GB", "de-AT", "de-CH", "fr"
    api.add_items(*({"url": f"/{each}/{i}{i}", "language": each} for each in languages for i in range(2)))
    assert sorted(related(api, "/en/00")) == ["en-GB/00", "en-GB/11", "en/11"]
    assert (related(api, "/de-AT/00"), related(api, "/fr/00")) == (["de-AT/11"], [])


@pytest.mark.parametrize(
    ("settings", "cause", "cure"),
    [
        ({"public_filter": "where_not=acess:paid"}, "'acess', which no item has", {"attributes": {"acess": "paid"}}),
        ({"public_filter": "tag=news"}, "passes TAGLOOM_PUBLIC_FILTER", {"tags": ["news"]}),
    ],
)
def test_the_log_says_once_why_nothing_is_served(open_blog, caplog, settings, cause, cure):
    blog = open_blog(**settings)
    for number in range(3):
        assert ask(blog, f"/baking-{number}").content == NOTHING
        blog.add_items({"title": "Another"})
    assert [cause in each.message for each in caplog.records if each.levelno == logging.WARNING] == [True]
    blog.add_items(*({"url": f"/{name}", **cure} for name in "ab"), {"url": "/c", "tags": ["news"]})
    assert related(blog, "/c")


def test_a_cached_list_loses_a_hidden_post_at_once_and_is_for_like_settings_only(open_api, open_blog, redis_server):
    shared = {"redis_url": redis_server.url, "public_origins": [BLOG]}
    replica, narrower = open_api(**shared), open_api(**shared, public_filter="where=section:cycling")
    blog = open_blog(**shared)
    first, hits = related(blog, "/baking-0"), blog.cache_hits()
    assert (related(replica, "/baking-0"), blog.cache_hits()) == (first, hits + 1)
    assert related(narrower, "/baking-0") == []
    blog.call("PATCH", f"/v1/items/{first[0]}", {"hidden": True})
    assert first[0] not in related(replica, "/baking-0")
    blog.call("PATCH", "/v1/items/baking-0", {"hidden": True})
    assert related(replica, "/baking-0") == []
    assert ask(blog, "/baking-1").headers["Cache-Control"] == "no-store"


def test_only_pages_on_the_public_origins_may_read_and_only_the_public_routes(open_blog):
    blog = open_blog()

    def allowed(origin, path="/public/related?url=/a"):
        return blog.http.get(path, headers={"Origin": origin}).headers.get("Access-Control-Allow-Origin")

    for origin in BLOG, "http://blog.example", "https://shop.example":
        assert allowed(origin) == origin
    assert [allowed("https://other.example"), allowed("null"), allowed(BLOG, "/v1/tags")] == [None] * 3


@pytest.mark.parametrize(("proxies", "statuses"), [([], [204, 429, 429]), (["127.0.0.0/8"], [204, 204, 429])])
def test_the_rate_is_limited_and_only_a_trusted_proxy_says_who_calls(open_api, caplog, proxies, statuses):
    api = open_api(public_origins=[BLOG], public_rate=1, trusted_proxies=proxies)
    forwarded = "192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1"
    replies = [api.http.post("/public/click", headers={"X-Forwarded-For": each}) for each in forwarded]
    assert [reply.status_code for reply in replies] == statuses
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert sum(day["clicks"] for day in api.get("/v1/admin/usage")["days"]) == statuses.count(204)
    assert caplog.text.count("TAGLOOM_TRUSTED_PROXIES") == (not proxies)


def test_a_limit_ends_with_its_window_and_covers_a_whole_ipv6_subscriber():
    now = 0
    limit = RateLimit(2, lambda: now)
    assert [limit.wait(f"2001:db8::{last}") for last in range(3)] == [0, 0, 60]
    now = 59.5
    assert limit.wait("2001:db8::ffff") == 1
    now = 60
    assert limit.wait("2001:db8::1") == 0
    now = 120
    assert [limit.wait(each) for each in ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1")] == [0, 0, 60]
    assert sum(limit.wait(f"2001:db8:{number:x}::1") > 0 for number in range(1000)) < 10


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("public_origins", "*", "is not an origin"),
        ("public_origins", "blog.example", "is not an origin"),
        ("public_origins", "ftp://blog.example", "must start with https://"),
        ("public_origins", "https://example.org/blog", "give https://example.org, and"),
        ("public_filter", "exclude_tags=private", "exclude_tags: there is no such field"),
        ("path_prefix", "https://example.org/tagloom", "must be a path"),
        ("trusted_proxies", "nginx", "does not appear to be an IPv4 or IPv6 network"),
    ],
)
def test_a_setting_that_cannot_be_right_is_refused(make_settings, setting, value, cause):
    with pytest.raises(ValidationError, match=cause):
        make_settings(**{setting: value})


def test_a_readers_tagging_takes_a_post_out_of_a_cached_list_at_once(open_blog):
    blog = open_blog(public_filter="exclude_tag=spam")
    first = related(blog, "/baking-0")[0]
    blog.add_events({"user": "bo", "kind": "tag", "item": first, "tags": ["spam"]})
    assert first not in related(blog, "/baking-0")
