"""One pass through the console's views in Firefox. The tests in tests/programs/console go deeper, in Chromium."""

import pytest

from tests.programs.console.sample_site import sample_site
from tests.programs.firefox import ENTER, Firefox
from tests.servers import ADMIN_KEY, eventually

NOTE_ERRORS = """const note = (error) => (document.body.dataset.errors += error);
    document.body.dataset.errors = "";
    window.addEventListener("error", (event) => note(event.message));
    window.addEventListener("unhandledrejection", (event) => note(event.reason));
    window.addEventListener("securitypolicyviolation", (event) => note(event.violatedDirective));"""


@pytest.fixture
def firefox(tmp_path_factory):
    with Firefox(tmp_path_factory.mktemp("firefox")) as browser:
        browser.start()
        yield browser


@pytest.fixture
def site(firefox, tmp_path):
    with sample_site(tmp_path) as server:
        yield server


def field(label):
    return f"//*[@aria-label='{label}' or @id=//label[.='{label}']/@for]"


def button(text):
    return f"//button[.='{text}']"


def test_an_owner_goes_through_every_view(firefox, site):
    def see(text):
        firefox.find(f"//body[contains(., '{text}')][not(.//*[@aria-busy='true'])]")
        assert firefox.run("return document.querySelector('[role=alert]')?.textContent") is None
        assert firefox.run("return document.documentElement.scrollWidth <= window.innerWidth")

    def visit(view, text):
        firefox.click(f"//nav/a[.='{view}']")
        see(text)

    firefox.call("Navigate", url=site.url)
    firefox.run(NOTE_ERRORS)
    firefox.type(field("Key"), ADMIN_KEY + ENTER)

    firefox.type(field("Title"), "Postgres indexes for a fox")
    see("in the title")
    firefox.click("//button[@data-key='postgres']")
    firefox.type(field("Add a tag"), "foxes, vixens")
    firefox.click(button("Save"))
    see("Editing")
    [post] = site.get("/v1/items", q="for a fox")["items"]
    assert post["tags"] == ["postgres", "foxes", "vixens"]

    visit("Posts", "Postgres indexes for a fox")
    firefox.click("//a[.='Postgres indexes for a fox']")
    see("Related posts")
    firefox.click("//a[.='Posts']")
    see("Newest first")
    firefox.click("//a[.='vixens']")
    firefox.type(field("Merge into"), "foxes" + ENTER)
    firefox.click("//dialog" + button("Merge"))
    see("“vixens” into “foxes”.")
    assert site.get(f"/v1/items/{post['id']}")["tags"] == ["postgres", "foxes"]

    site.add_items({"title": "Feeding a sourdough starter"})
    [first] = site.get("/v1/admin/review", n=1)["missing"]
    visit("Review", first["item"]["title"])
    firefox.press("a")
    eventually(lambda: first["tag"] in site.get("/v1/items", prefix=first["item"]["id"])["items"][0]["tags"], 30)

    visit("Recommend", "Pick a user")
    firefox.type(field("User"), "maya" + ENTER)
    firefox.click(button("Like"))
    see("as maya.")

    visit("Model", "nDCG@5")
    assert "gradient" in firefox.run("return getComputedStyle(document.querySelector('.chart .bar')).backgroundImage")
    assert firefox.run("return document.body.dataset.errors") == ""
