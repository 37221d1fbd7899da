"""Topics, tags and their upkeep."""

from playwright.sync_api import expect


def test_topics_show_their_words_tags_and_authors_page_by_page(tab, site):
    tab.open("topics")
    rows = tab.card("Topics").locator("ol > li")
    expect(rows).to_have_count(12)
    tab.button("More topics").click()
    expect(rows.nth(12)).to_be_focused()

    largest = site.get("/v1/topics")["topics"][0]
    expect(rows.first).to_contain_text(largest["words"][0])
    expect(rows.first.get_by_label("Tags").get_by_role("link")).to_have_text(largest["tags"][:5])
    rows.first.get_by_label("Authors").get_by_role("link").first.click()
    expect(tab.field("User")).to_have_value(largest["users"][0])


def test_a_tag_is_found_and_shows_its_neighbours(tab, site):
    tab.open("topics")
    tab.field("Find a tag").fill("sourd")
    found = tab.card("Tags").get_by_role("link")
    expect(found).to_have_count(1)
    found.click()
    neighbours = [each["tag"] for each in site.get("/v1/similar/tags/sourdough", n=6)["tags"]]
    expect(tab.field("Neighbours").get_by_role("link")).to_have_text(neighbours)


def test_merging_asks_first(tab, site):
    site.add_items({"id": "kite", "title": "A box kite", "tags": ["kiting"]}, {"title": "Wind", "tags": ["kites"]})
    tab.open("topics", "kiting")
    tab.field("Merge into").fill("kites")
    tab.button("Merge").click()
    expect(tab.button("Cancel")).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    assert site.get("/v1/items/kite")["tags"] == ["kiting"]

    tab.button("Merge").click()
    tab.confirm("Merge")
    expect(tab.card("kites")).to_be_visible()
    assert site.get("/v1/items/kite")["tags"] == ["kites"]


def test_a_tag_is_blocked_and_unblocked(tab, site):
    tab.foresee(404)
    site.add_items({"title": "Odds and ends", "tags": ["misc"]})
    tab.open("topics", "misc")
    tab.button("Block").click()
    expect(tab.card("misc")).to_contain_text("This tag is blocked")
    assert site.get("/v1/admin/tags/blocked")["tags"] == ["misc"]

    tab.button("Unblock misc").click()
    expect(tab.button("Block")).to_be_visible()
    assert site.get("/v1/admin/tags/blocked")["tags"] == []
