"""The embed in Chromium, on a blog that has an origin of its own and a strict Content Security Policy."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.app.sample import POSTS
from tests.app.served import served
from tests.programs.browser import chromium
from tests.servers import eventually, usual_settings

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
FILES = {
    "/style.css": ("text/css", "body { font-family: monospace; color: rgb(1, 2, 3) } a { color: rgb(4, 5, 6) }"),
    "/loaf.svg": ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
}


class Blog(ThreadingHTTPServer):
    """Every page has the same `body`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Pages)
        self.url = f"http://localhost:{self.server_port}"


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        tagloom = self.server.tagloom.http.base_url
        script = f'<script src="{tagloom.join("embed.js")}" defer></script>'
        page = f'<!doctype html><link rel="stylesheet" href="/style.css"><body>{script}{self.server.body}'
        kind, content = FILES.get(self.path, ("text/html; charset=utf-8", page))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Security-Policy", f"default-src 'self' {tagloom}; require-trusted-types-for 'script'")
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def blog(tmp_path_factory):
    with Blog() as blog:
        Thread(target=blog.serve_forever, daemon=True).start()
        settings = usual_settings(data_dir=tmp_path_factory.mktemp("embed"), public_origins=blog.url, access_log=False)
        with served(settings) as blog.tagloom:
            blog.tagloom.add_items(*(post | {"url": f"/{post['id']}/"} for post in POSTS))
            yield blog
        blog.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, blog):
    blog.body, errors = "<tagloom-related></tagloom-related>", []
    with browser.new_context() as profile:
        page = profile.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert (errors, profile.cookies()) == ([], [])


def visit(page, url):
    """Gives the query that the embed sent."""
    with page.expect_request("**/public/related?*") as sent:
        page.goto(url)
    return parse_qs(urlsplit(sent.value.url).query)


def answer(page, blog, body, status=200):
    headers = {"Access-Control-Allow-Origin": blog.url}
    page.route("**/public/related?*", lambda route: route.fulfill(status=status, body=body, headers=headers))


def test_the_script_is_small(blog):
    assert len(blog.tagloom.http.get("/embed.js").content) < 5000


def test_a_reader_follows_the_list_by_keyboard_and_is_not_led_back(page, blog):
    expected = blog.tagloom.get("/public/related", url="/baking-0")["items"]
    page.goto(f"{blog.url}/baking-0/?utm_source=feed#top")
    links = page.get_by_role("navigation", name="Related posts").get_by_role("listitem").get_by_role("link")
    expect(links).to_have_text([item["title"] for item in expected])
    expect(links.first).to_have_css("color", "rgb(4, 5, 6)")
    expect(page.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
    expect(links.first).to_have_css("font-family", "monospace")

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page).to_have_url(expected[0]["url"])
    expect(links).to_have_count(5)
    assert f"{blog.url}/baking-0/" not in [link.get_attribute("href") for link in links.all()]
    assert page.evaluate("[sessionStorage.length, localStorage.length]") == [1, 0]
    eventually(lambda: sum(day["clicks"] for day in blog.tagloom.get("/v1/admin/usage")["days"]) == 1, 30)


def test_the_canonical_url_names_the_post_and_the_page_sets_the_language(page, blog):
    blog.body = '<link rel="canonical" href="/cycling-0/"><p lang="ja-JP"><tagloom-related n="2"></tagloom-related>'
    assert visit(page, f"{blog.url}/print?id=7") == {"url": [f"{blog.url}/cycling-0/"], "n": ["2"]}
    expect(page.get_by_role("navigation", name="関連記事").get_by_role("link")).to_have_count(2)


def test_only_the_latest_pages_are_sent_and_only_as_many_as_a_proxy_takes(page, blog):
    def viewed_after(paths):
        page.goto(f"{blog.url}/loaf.svg")
        urls = [f"{blog.url}/{path}" for path in paths]
        page.evaluate("urls => sessionStorage.setItem('tagloom-viewed', JSON.stringify(urls))", urls)
        return [url.rpartition("/")[2] for url in visit(page, f"{blog.url}/here")["viewed"]]

    assert viewed_after([*range(15), "here"]) == list(map(str, range(5, 15)))
    assert viewed_after(letter * 1500 for letter in "abcd") == ["c" * 1500, "d" * 1500]


def test_it_works_where_storage_is_refused(page, blog):
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', { get() { throw new Error('denied'); } })")
    page.goto(f"{blog.url}/baking-0/")
    expect(page.get_by_role("link")).to_have_count(5)


def test_cards_keep_text_as_text_and_use_only_web_addresses(page, blog):
    blog.body = '<tagloom-related layout="cards" heading="<i>More</i>"></tagloom-related>'
    items = [
        {"title": MARKUP, "url": f"{blog.url}/a", "image": f"{blog.url}/loaf.svg", "summary": MARKUP},
        {"title": "", "url": f"{blog.url}/b", "image": "data:image/svg+xml,<svg/>", "summary": None},
        {"title": "x" * 500, "url": f"{blog.url}/c", "image": f"{blog.url}/no-image", "summary": None},
        {"title": "A script", "url": "javascript:alert(1)//https://", "image": None, "summary": None},
    ]
    answer(page, blog, json.dumps({"items": items}))
    page.set_viewport_size({"width": 320, "height": 1600})
    page.goto(f"{blog.url}/baking-0/")
    expect(page.get_by_role("link")).to_have_text([MARKUP, f"{blog.url}/b", "x" * 500])
    expect(page.get_by_role("heading")).to_have_text("<i>More</i>")
    expect(page.get_by_role("paragraph")).to_have_text([MARKUP])
    expect(page.get_by_role("list")).to_have_css("display", "grid")
    expect(page.locator("img")).to_have_count(1)
    expect(page.locator("img")).to_have_attribute("src", f"{blog.url}/loaf.svg")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("failure", ["unknown post", "other origin", "rate limit", "not JSON", "no connection"])
def test_nothing_is_drawn_on_any_failure(page, blog, failure):
    url, ending = f"{blog.url}/baking-0/", "requestfinished"
    match failure:
        case "unknown post":
            url = f"{blog.url}/about/"
        case "other origin":
            blog.body = f'<tagloom-related url="{url}"></tagloom-related>'
            url, ending = url.replace("localhost", "127.0.0.1"), "requestfailed"
        case "rate limit":
            answer(page, blog, '{"status": 429}', 429)
        case "not JSON":
            answer(page, blog, "<h1>Bad Gateway</h1>", 502)
        case "no connection":
            page.route("**/public/related?*", lambda route: route.abort())
            ending = "requestfailed"
    with page.expect_event(ending, lambda request: "public/related" in request.url):
        page.goto(url)
    page.wait_for_timeout(100)  # for the script to act on the reply
    element = page.locator("tagloom-related")
    assert (element.inner_html(), element.bounding_box()["height"]) == ("", 0)
