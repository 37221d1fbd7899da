"""What holds throughout: stored text stays text, and it all works by keyboard, on a phone and in the dark."""

from itertools import combinations

from playwright.sync_api import expect

from tests.servers import ADMIN_KEY

MARKUP = '<img src=x onerror="alert(1)"></a>/?#%'
VIEWS = {"write": "", "posts": "", "review": "", "tags": "postgres", "recommend": "maya", "model": ""}
UNNAMED = """[...document.querySelectorAll("a, button, input, select, textarea")]
    .filter((control) => !(control.ariaLabel || control.labels?.length || control.textContent))
    .map((control) => control.outerHTML)"""
TAB_LABELS = """[...document.querySelectorAll("nav a")].map((link) => {
    const text = document.createRange();
    text.selectNode(link.lastChild);
    return text.getBoundingClientRect().toJSON();
})"""


def test_markup_is_text_and_only_web_addresses_are_links(tab, site):
    user, tag, title = (f"{kind} {MARKUP}" for kind in ("user", "tag", "title"))
    address = f"{tab.origin}/a-post"
    site.add_items(
        {"id": f"script/{MARKUP}", "title": title, "tags": [tag], "url": "javascript:alert(1)"},
        {"id": "linked", "title": "Safely linked", "tags": [tag], "url": address},
    )
    site.add_events({"user": user, "kind": "search", "tags": [tag]})
    images = tab.page.locator("img:not(.brand img)")

    tab.open("recommend", user)
    expect(tab.field("User")).to_have_value(user)
    expect(tab.card("History")).to_contain_text(tag)
    tab.field("MCTS").check()  # it goes by tags alone, so the post is sure to be listed
    expect(tab.page.get_by_role("heading", name=title)).to_be_visible()
    tab.button(f"Like {title}").click()
    expect(tab.toast).to_contain_text(title)
    expect(tab.card("History")).to_contain_text(title)
    expect(images).to_have_count(0)

    tab.go("write", "linked")
    expect(tab.link("See it on the site")).to_have_attribute("href", address)
    tab.go("posts")
    tab.field("Search titles").fill("title <img")
    expect(tab.page.get_by_role("heading", level=3)).to_have_text([title])
    expect(images).to_have_count(0)
    tab.link(title).click()
    expect(tab.card(f"Editing “{title}”")).to_be_visible()
    expect(tab.link("See it on the site")).to_have_count(0)
    expect(images).to_have_count(0)

    tab.go("tags")
    tab.field("Find a tag").fill("tag <")
    tab.card("Most used first").get_by_role("link", name=tag).click()
    tab.button("Block").click()
    expect(tab.dialog).to_contain_text(tag)
    expect(images).to_have_count(0)
    tab.confirm("Cancel")

    tab.go("write")
    tab.field("Add a tag").fill("tag <")
    tab.page.get_by_role("option", name=tag).click()
    expect(tab.field("Chosen tags")).to_have_text(tag)
    expect(images).to_have_count(0)


def test_the_keyboard_alone_signs_in_and_moves_between_views(tab):
    keyboard = tab.page.keyboard
    tab.page.goto(tab.origin)
    expect(tab.field("Key")).to_be_focused()
    keyboard.insert_text(ADMIN_KEY)
    keyboard.press("Enter")
    expect(tab.page.get_by_role("heading", name="Write")).to_be_focused()
    tab.settle()
    for label in ("Title", "Text", "Add a tag", "Author", "Keep hidden"):
        keyboard.press("Tab")
        expect(tab.field(label)).to_be_focused()

    link = tab.page.get_by_role("link", name="Recommend")
    link.press("Enter")
    expect(tab.page.get_by_role("heading", name="Recommend", exact=True)).to_be_focused()
    expect(link).to_have_attribute("aria-current", "page")
    keyboard.press("Tab")
    keyboard.press("ArrowDown")
    expect(tab.field("User")).to_have_attribute("aria-expanded", "true")
    keyboard.press("Escape")
    expect(tab.page.get_by_role("listbox")).to_be_hidden()


def test_every_view_fits_a_phone_with_large_text_and_names_its_controls(tab, site):
    tab.page.set_viewport_size({"width": 320, "height": 640})
    tab.open("write")
    tab.page.evaluate("document.documentElement.style.fontSize = '200%'")
    for view, subject in [*VIEWS.items(), ("write", site.get("/v1/users/maya")["posts"][0]["id"])]:
        tab.go(view, subject)
        expect(tab.page.locator("[aria-current]")).to_have_attribute("href", f"#/{view}")
        tab.settle()
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 320, view
        assert tab.page.evaluate(UNNAMED) == []

    for one, other in combinations(tab.page.evaluate(TAB_LABELS), 2):
        assert one["right"] <= other["left"] or one["bottom"] <= other["top"]


def test_an_empty_site_says_how_to_add_posts_and_offers_no_retrain(serve, tab):
    """`serve` comes first, so that the page closes before its server stops."""
    tab.origin = serve().url
    tab.open("write")
    for view in VIEWS:
        tab.go(view)
        expect(tab.page.locator("[aria-current]")).to_have_attribute("href", f"#/{view}")
        expect(tab.main).to_contain_text("tagloom import PATH")
    expect(tab.button("Retrain now")).to_have_count(0)

    tab.link("write a post").click()
    tab.field("Title").fill("Hello")
    tab.button("Save").click()
    expect(tab.main).not_to_contain_text("tagloom import")
    tab.go("model")
    expect(tab.button("Retrain now")).to_be_visible()


def test_the_colours_follow_the_system(tab):
    def brightness(scheme):
        tab.page.emulate_media(color_scheme=scheme)
        return int(tab.page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))

    tab.page.goto(tab.origin)
    assert brightness("dark") < 64 < 192 < brightness("light")
