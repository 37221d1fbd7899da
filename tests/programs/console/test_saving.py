"""Saving loses nothing, stores nothing twice, and changes only what was edited."""

from playwright.sync_api import expect

ITEMS = "**/v1/items"


def begin(tab, title, author):
    tab.field("Author").fill(author)
    tab.field("Title").fill(title)


def posts_by(site, author):
    items = site.get("/v1/items", author=author)["items"]
    return sorted((item["title"], item["tags"], item["hidden"]) for item in items)


def save(tab, label="Save"):
    with tab.page.expect_request_finished(lambda request: "/v1/items" in request.url and request.method != "GET"):
        tab.button(label).click()
    expect(tab.button("Discard changes")).to_be_hidden()


def test_a_saved_post_is_plainly_being_edited_and_the_next_starts_afresh(tab, site):
    tab.open("write")
    tab.button("Save").click()
    expect(tab.toast).to_have_text("Write a title or some text first.")

    begin(tab, "Folding paper cranes", "scribe")
    tab.field("Keep hidden").check()
    tab.field("Add a tag").fill("origami")  # and no Enter
    save(tab)
    expect(tab.toast).to_contain_text("Saved as hidden.")
    assert posts_by(site, "scribe") == [("Folding paper cranes", ["origami"], True)]
    expect(tab.card("Editing “Folding paper cranes”")).to_contain_text("Saving changes this post.")
    expect(tab.button("Save changes")).to_be_visible()

    tab.page.reload()
    save(tab, "Publish")
    tab.button("New post").click()
    expect(tab.field("Title")).to_be_focused()
    expect(tab.field("Keep hidden")).not_to_be_checked()
    begin(tab, "Paper frogs", "scribe")
    save(tab)
    assert posts_by(site, "scribe") == [("Folding paper cranes", ["origami"], False), ("Paper frogs", [], False)]


def test_a_new_post_begun_during_a_save_is_another_post(tab, site):
    tab.open("write")
    slow = tab.hold(ITEMS)
    begin(tab, "First", "eager")
    tab.button("Save").click()
    tab.button("New post").click()
    begin(tab, "Second", "eager")
    slow().continue_()
    expect(tab.toast).to_contain_text("Saved.")
    expect(tab.main).not_to_contain_text("Not saved yet")
    save(tab)
    assert posts_by(site, "eager") == [("First", [], False), ("Second", [], False)]


def test_what_is_typed_during_a_save_stays_to_be_saved(tab, site):
    tab.open("write")
    slow = tab.hold(ITEMS)
    begin(tab, "Half", "typist")
    tab.button("Save").click()
    tab.field("Title").fill("Half, and the rest")
    slow().continue_()
    save(tab, "Save changes")
    assert posts_by(site, "typist") == [("Half, and the rest", [], False)]


def test_saving_again_after_a_lost_reply_stores_one_post(tab, site):
    tab.foresee("net::ERR_FAILED")
    tab.open("write")
    lost = tab.hold(ITEMS)
    begin(tab, "Only once", "unlucky")
    tab.button("Save").click()
    assert lost().fetch().ok
    lost().abort()
    expect(tab.toast).to_contain_text("did not answer")
    save(tab)
    assert posts_by(site, "unlucky") == [("Only once", [], False)]


def test_unsaved_text_outlives_links_and_new_post_and_a_reload_asks(tab):
    tab.open("write")
    tab.field("Title").press_sequentially("Idea")
    tab.link("Posts").click()
    expect(tab.main).to_contain_text("Not saved yet: Idea")
    tab.link("Write").click()
    expect(tab.field("Title")).to_have_value("Idea")
    tab.button("New post").click()
    expect(tab.field("Title")).to_have_value("")
    tab.link("Idea").click()

    with tab.page.expect_event("dialog") as question:
        tab.page.evaluate("setTimeout(() => location.reload())")
    assert question.value.type == "beforeunload"
    question.value.dismiss()
    expect(tab.field("Title")).to_have_value("Idea")

    tab.button("Discard changes").click()
    tab.confirm("Discard")
    expect(tab.field("Title")).to_have_value("")


def test_a_save_changes_only_what_was_edited(tab, site):
    post = {
        "id": "shared",
        "title": "Two\nlines",
        "body": "a\r\nb",
        "url": "https://example.com/a",
        "tags": ["x1", "x2"],
    }
    site.add_items(post)
    tab.open("write", "shared")
    tab.button("Remove x1").click()
    meanwhile = site.call("PATCH", "/v1/items/shared", {"hidden": True, "tags": ["x1", "x2", "x3"]})
    tab.field("Add a tag").fill("x4")
    save(tab, "Save changes")
    assert site.get("/v1/items/shared") == meanwhile | {"tags": ["x2", "x3", "x4"]}
    expect(tab.button("Publish")).to_be_visible()
    expect(tab.button("Remove x3")).to_be_visible()
