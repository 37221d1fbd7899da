"""Topics, tags and their upkeep."""

import re

from playwright.sync_api import expect


def test_topics_show_their_words_tags_and_authors_page_by_page(tab, site):
    tab.open("tags")
    rows = tab.card("Topics").locator("ol > li")
    expect(rows).to_have_count(12)
    tab.button("More topics").click()
    expect(rows.nth(12)).to_be_focused()

    rows.first.get_by_label("Tags").get_by_role("link").first.click()
    expect(tab.button("Block")).to_be_visible()
    tab.settle()
    assert rows.count() > 12

    largest = site.get("/v1/topics")["topics"][0]
    expect(rows.first).to_contain_text(largest["words"][0])
    expect(rows.first.get_by_label("Tags").get_by_role("link")).to_have_text(largest["tags"][:5])
    rows.first.get_by_label("Authors").get_by_role("link").first.click()
    expect(tab.field("User")).to_have_value(largest["users"][0])


def test_every_tag_can_be_paged_to(tab, site):
    site.add_items({"id": "many", "title": "Many", "tags": [f"numbered {number}" for number in range(70)]})
    tab.open("tags")
    tab.field("Find a tag").fill("bered")
    found = tab.card("Most used first").get_by_role("link")
    expect(found).to_have_text([re.compile("numbered")] * 60)
    tab.button("More tags").click()
    expect(found).to_have_count(70)
    expect(tab.button("More tags")).to_be_hidden()
    site.call("DELETE", "/v1/items/many")


def test_a_tag_is_found_by_any_part_and_shows_its_count_posts_and_neighbours(tab, site):
    tab.open("tags")
    tab.field("Find a tag").fill("rdough")
    found = tab.card("Most used first").get_by_role("link")
    expect(found).to_have_count(1)
    found.click()
    posts = [item["title"] for item in site.get("/v1/items", tag="sourdough", order="newest")["items"]]
    expect(tab.card("sourdough")).to_contain_text(f"On {len(posts)} posts.")
    expect(tab.field("Newest posts").get_by_role("link")).to_have_text(posts[:5])
    similar = site.get("/v1/similar/tags/sourdough", n=6)["tags"]
    expect(tab.field("Neighbours").get_by_role("link")).to_have_text([each["tag"] for each in similar])
    expect(tab.field("Neighbours").get_by_role("listitem").first).to_contain_text(f"{similar[0]['score']:.2f}")

    tab.link("See all its posts").click()
    expect(tab.page.get_by_role("heading", level=3)).to_have_text(posts)


def merge_into(tab, name):
    tab.field("Merge into").fill(name)
    tab.page.keyboard.press("Enter")


def test_a_merge_is_previewed_shown_on_going_back_and_undone(tab, site):
    site.add_items({"id": "kite", "title": "A box kite", "tags": ["kiting"]}, {"title": "Wind", "tags": ["kites"]})
    tab.open("tags", "kiting")
    merge_into(tab, "kites")
    expect(tab.dialog).to_contain_text("This changes 1 post, and “kites” will be on 2 posts.")
    expect(tab.button("Cancel")).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.dialog).to_have_count(0)
    assert site.get("/v1/items/kite")["tags"] == ["kiting"]

    tab.button("Merge").click()
    tab.confirm("Merge")
    expect(tab.card("kites")).to_contain_text("On 2 posts.")
    assert site.get("/v1/items/kite")["tags"] == ["kites"]

    tab.page.go_back()
    expect(tab.card("kiting")).to_contain_text("Merged into kites")
    expect(tab.button("Block")).to_have_count(0)
    tab.button("Undo “kiting” into “kites”").click()
    expect(tab.card("kiting")).to_contain_text("On 1 post.")
    assert site.get("/v1/items/kite")["tags"] == ["kiting"]


def test_a_tag_merged_elsewhere_meanwhile_cannot_block_its_survivor(tab, site):
    site.add_items({"title": "Boats", "tags": ["rowing"]}, {"title": "Oars", "tags": ["sculling"]})
    tab.open("tags", "rowing")
    expect(tab.button("Block")).to_be_visible()
    site.post("/v1/admin/tags/merge", tags=["rowing"], into="sculling")
    tab.button("Block").click()
    expect(tab.card("rowing")).to_contain_text("Merged into sculling")
    expect(tab.dialog).to_have_count(0)


def test_merging_into_a_blank_half_typed_or_blocked_name_warns_with_counts(tab, site):
    site.add_items({"title": "Wasps", "tags": ["insects", "junk"]}, {"title": "Hives", "tags": ["beekeeping", "junk"]})
    site.post("/v1/admin/tags/block", tags=["junk"])
    tab.open("tags", "insects")
    merge_into(tab, "  ")
    expect(tab.toast).to_have_text("Name another tag to merge “insects” (1 post) into.")

    merge_into(tab, "beekee")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("There is no tag “beekee”")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("Did you mean “beekeeping” (1 post)?")
    tab.confirm("Cancel")

    merge_into(tab, "junk")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("“junk” (2 posts) is blocked.")
    tab.confirm("Merge and unblock")
    expect(tab.card("junk")).to_contain_text("On 2 posts.")


def test_a_proposed_duplicate_is_merged(tab, site):
    site.add_items({"id": "hyphen", "title": "Wrens", "tags": ["bird-song"]})
    site.add_items(*({"title": title, "tags": ["bird song"]} for title in ("Larks", "Robins")))
    tab.open("tags")
    tab.button("Merge bird-song into bird song").click()
    tab.confirm("Merge")
    expect(tab.card("Merges")).to_contain_text("“bird-song” into “bird song”")
    expect(tab.card("Likely duplicates")).not_to_contain_text("bird")
    assert site.get("/v1/items/hyphen")["tags"] == ["bird song"]


def test_blocking_asks_first_and_is_undone(tab, site):
    site.add_items({"title": "Odds and ends", "tags": ["misc"]})
    tab.open("tags", "misc")
    tab.button("Block").click()
    expect(tab.dialog).to_contain_text("Block “misc” (1 post)?")
    assert "misc" not in site.get("/v1/admin/tags/blocked")["tags"]
    tab.confirm("Block")
    expect(tab.card("misc")).to_contain_text("This tag is blocked")
    assert "misc" in site.get("/v1/admin/tags/blocked")["tags"]

    tab.button("Unblock misc").click()
    expect(tab.button("Block")).to_be_visible()
    assert "misc" not in site.get("/v1/admin/tags/blocked")["tags"]
