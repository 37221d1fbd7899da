"""The examples of docs/embedding.md, run behind a real nginx. Only the addresses in them are changed."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from playwright.sync_api import expect

from tests.programs.browser import chromium
from tests.programs.console.tab import Tab
from tests.servers import Api, SocketServer, Tagloom, client, free_port, program, usual_settings

GUIDE = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text(encoding="utf-8")
POSTS = {
    "first-loaf": ("My first sourdough loaf", "tags: [sourdough]", "The starter took a week."),
    "rye": ("Rye sourdough", "tags: [sourdough]\nsummary: A wetter dough.", "The same starter, with rye."),
    "slow-query": ("A slow query", "tags: [postgres]", "One index made it fast."),
    "secret-loaf": ("A sourdough loaf for members", "tags: [sourdough, members]", "The starter took a day."),
    "rota": ("Who feeds the starter", "categories: [Internal]", "A week each."),
}
# The other common way: the proxy takes the prefix off, and Tagloom is not told of it.
STRIPPING = "location /stripped/ { proxy_pass http://127.0.0.1:8000/; }"


class Nginx(SocketServer):
    def __init__(self):
        self.program = program("nginx", "/usr/sbin")
        super().__init__()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def configure(self, locations):
        scratch = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}"
            f"http {{ access_log off; default_type text/html; {scratch}"
            f"server {{ listen 127.0.0.1:{self.port}; root public; {locations} }} }}"
        )

    def spawn(self, **streams):
        return subprocess.Popen([self.program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"], **streams)

    def answers(self):
        with suppress(httpx.TransportError), client(self.url) as http:
            return http.get("/")
        return False


class Guided(Tagloom):
    """Tagloom as the guide's commands start it."""

    def __init__(self, nginx):
        super().__init__(usual_settings(data_dir=nginx.folder / "data", public_rate=30), nginx.folder / "tagloom.log")
        self.nginx = nginx
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        variables = os.environ | self.settings.environment() | {"PATH": path, "no_proxy": "*"}
        self.shell = {"shell": True, "cwd": nginx.folder, "env": variables}

    def here(self, text):
        return text.replace("https://example.org", self.nginx.url).replace(":8000", f":{self.port}")

    def examples(self, language):
        return re.findall(rf"^```{language}\n(.*?)^```", self.here(GUIDE), re.DOTALL | re.MULTILINE)

    def spawn(self, **streams):
        start, _, narrow = self.examples("sh")
        script = narrow + start.replace("tagloom serve", f"exec tagloom serve --port {self.port}")
        return subprocess.Popen(script, **self.shell, **streams)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def site():
    with Nginx() as nginx, Guided(nginx) as site:
        write(nginx.folder / "my-site/hugo.toml", f'baseURL = "{nginx.url}/"')
        for name, (title, fields, body) in POSTS.items():
            post = f"---\ntitle: {title}\ndate: 2024-05-17\n{fields}\n---\n{body}\n"
            write(nginx.folder / f"my-site/content/posts/{name}.md", post)
            write(nginx.folder / f"public/posts/{name}/index.html", "".join(site.examples("html")))
        nginx.configure(site.examples("nginx")[0] + site.here(STRIPPING))
        nginx.start()
        site.start()
        yield site


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_the_check_gives_what_the_guide_shows(site):
    reply = subprocess.check_output(site.examples("sh")[1], **site.shell)
    assert json.loads(reply) == json.loads(site.examples("json")[0])


def test_both_forms_are_drawn_without_the_posts_that_the_filter_keeps_back(site, browser):
    with browser.new_page() as page:
        page.goto(f"{site.nginx.url}/posts/first-loaf/")
        for heading in "Related posts", "Read next":
            links = page.get_by_role("navigation", name=heading).get_by_role("link")
            expect(links).to_have_text(["Rye sourdough", "A slow query"])
        expect(page.get_by_role("paragraph")).to_have_text(["A wetter dough."])


@pytest.mark.parametrize("prefix", ["tagloom", "stripped"])
def test_the_console_and_the_api_pages_stay_under_the_prefix(site, browser, prefix):
    with browser.new_page() as page:
        tab = Tab(page, f"{site.nginx.url}/{prefix}")
        tab.open("model")
        tab.settle()
        assert tab.faults == []

        page.get_by_role("link", name="API reference").click()
        route = page.locator("#operations-Health-alive")
        route.get_by_text("/healthz", exact=True).click()
        route.get_by_text("Try it out").click()
        with page.expect_response("**/healthz") as tried:
            route.get_by_text("Execute").click()
        assert (tried.value.url, tried.value.status) == (f"{tab.origin}/healthz", 200)


def test_ids_and_keys_pass_through_as_they_are(site):
    with client(f"{site.nginx.url}/tagloom") as http:
        assert [http.get(path).status_code for path in ("/v1/items", "/metrics", "/readyz")] == [401, 401, 200]
        api, id = Api(http), "https://other.example//a/../b?c#d"
        api.post("/v1/items", id=id, body="word " * 300_000, hidden=True)
        assert api.get(f"/v1/items/{quote(id, safe='')}")["id"] == id
    assert site.http.get("/tagloom").headers["Location"] == "/tagloom/"


def test_each_reader_behind_the_proxy_has_a_limit_that_no_header_lifts(site):
    def clicks(address, count):
        with client(site.nginx.url, transport=httpx.HTTPTransport(local_address=address)) as http:
            claims = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(count))
            return [http.post("/tagloom/public/click", headers=claim).status_code for claim in claims]

    assert 429 in clicks("127.0.0.2", 61)  # more than two windows' worth, lest one end meanwhile
    assert clicks("127.0.0.3", 1) == [204]
    assert "127.0.0.2" not in site.log.read_text()
