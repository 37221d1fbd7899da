"""Finding a post, and what can be done with it."""

from playwright.sync_api import expect

from app.cli.transfer import import_into
from app.importers.options import Options
from app.store import Store


def titles(tab):
    return tab.card("Newest first").get_by_role("heading", level=3)


def test_posts_are_paged_searched_and_filtered_and_the_address_keeps_the_filters(tab, site):
    site.add_items(
        {"title": "Lichen on oak", "author": "fern", "tags": ["lichen"], "created_at": 3e8},
        {"title": "Lichen on stone", "author": "moss", "tags": ["lichen"], "created_at": 2e8, "hidden": True},
        {"id": "untitled", "body": "<p>No title, but a <b>text</b></p>", "author": "fern", "created_at": 1e8},
    )
    tab.open("posts")
    expect(titles(tab)).to_have_count(25)
    tab.button("More posts").click()
    expect(titles(tab)).to_have_count(50)

    tab.field("Search titles").fill("ON lich")
    expect(titles(tab)).to_have_text(["Lichen on oak", "Lichen on stone"])
    tab.page.get_by_role("combobox", name="Show").select_option("hidden")
    expect(titles(tab)).to_have_text(["Lichen on stone"])
    tab.page.reload()
    expect(titles(tab)).to_have_text(["Lichen on stone"])

    tab.field("Author").fill("fern")
    tab.page.keyboard.press("Enter")
    tab.link("Clear the filters").click()
    expect(titles(tab)).to_have_count(25)
    tab.field("Author").fill("fern")
    tab.page.keyboard.press("Enter")
    expect(titles(tab)).to_have_text(["Lichen on oak", "No title, but a text"])
    tab.field("Tag").fill("lichen")
    tab.page.keyboard.press("Enter")
    expect(titles(tab)).to_have_text(["Lichen on oak"])
    site.call("DELETE", "/v1/items/untitled")  # other tests know posts by their titles


def test_a_post_shows_its_related_posts_and_is_hidden_and_deleted(tab, site):
    tab.foresee(404)
    site.add_items({"id": "notes/vacuum?", "title": "Vacuum and the Postgres planner", "tags": ["postgres"]})
    route = "/v1/items/notes%2Fvacuum%3F"
    related = [item["title"] for item in site.get(route.replace("items", "similar/items"), n=5)["items"]]
    tab.open("write", "notes/vacuum?")
    expect(tab.card("Related posts").get_by_role("link")).to_have_text(related)

    tab.button("Hide").click()
    expect(tab.button("Publish")).to_be_visible()
    assert site.get(route)["hidden"]

    tab.button("Delete").click()
    tab.confirm("Delete")
    expect(titles(tab).first).to_be_visible()
    assert site.http.get(route).status_code == 404
    tab.go("write", "notes/vacuum?")
    expect(tab.main).to_contain_text("No such post")


def test_a_post_from_a_file_says_that_an_import_replaces_edits(tab, site, tmp_path):
    (tmp_path / "heron.md").write_text(
        "---\ntitle: A heron and a sourdough loaf\n---\nIt stood still while I fed my sourdough starter."
    )
    with Store.open(site.settings) as store:
        import_into(store, [tmp_path], Options(), train=False)
    tab.open("posts")
    tab.field("Search titles").fill("heron")
    expect(titles(tab)).to_have_count(1)
    expect(tab.card("Newest first")).to_contain_text("from a file")
    tab.link("A heron and a sourdough loaf").click()
    expect(tab.main).to_contain_text("came from the file heron.md. The next import will replace any edits")
    tab.go("review")
    expect(tab.main.get_by_text("The next import drops a tag that you accept")).to_be_visible()
    site.call("DELETE", f"/v1/items/{site.get('/v1/items', q='heron')['items'][0]['id']}")
