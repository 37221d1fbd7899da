"""The editor and its suggestions."""

import re

from playwright.sync_api import expect

SUGGEST = "**/v1/tags/suggest"
ON_POSTGRES = "A slow Postgres query needs an index"
ON_BREAD = "Feeding a sourdough starter for better bread"


def suggestion(tab, tag):
    return tab.card("Suggested tags").get_by_role("button", name=f"Add {tag} ")


def test_suggestions_follow_the_text_and_are_accepted_by_click_or_key(tab):
    tab.open("write")
    expect(tab.card("Suggested tags")).to_contain_text("Start writing")
    tab.field("Title").fill(ON_POSTGRES)
    expect(suggestion(tab, "postgres")).to_contain_text(re.compile(r"\d+%.*in the title"))

    suggestion(tab, "postgres").click()
    expect(suggestion(tab, "postgres")).to_have_count(0)
    tab.page.keyboard.press("Enter")  # the focus has passed to the next suggestion
    expect(tab.field("Chosen tags").get_by_role("button")).to_have_count(2)

    tab.button("Remove postgres").click()
    expect(suggestion(tab, "postgres")).to_be_visible()


def test_type_ahead_completes_and_marks_a_tag_that_the_site_has_never_used(tab):
    tab.open("write")
    tab.field("Title").fill("Zeppelin")
    tab.field("Text").fill("A zeppelin is slow. I would still cross the sea by zeppelin.")
    expect(suggestion(tab, "zeppelin").get_by_text("new", exact=True)).to_be_visible()

    tab.field("Add a tag").fill("sourd")
    expect(tab.page.get_by_role("option").first).to_contain_text("sourdough")
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.press("Enter")
    expect(tab.field("Chosen tags")).to_have_text("sourdough")
    expect(tab.field("Add a tag")).to_have_value("")


def test_a_burst_of_typing_asks_once(tab):
    tab.page.clock.install(time=0)
    tab.open("write")
    tab.settle()
    tab.page.clock.pause_at(3600)
    asked = []
    tab.page.on("request", lambda request: request.post_data and asked.append(request.post_data_json["title"]))
    tab.field("Title").press_sequentially("Postgres")
    tab.page.clock.run_for(1000)
    expect(suggestion(tab, "postgres")).to_be_visible()
    assert asked == ["Postgres"]


def test_a_late_reply_does_not_replace_a_newer_one(tab):
    tab.open("write")
    late = tab.hold(SUGGEST)
    tab.field("Title").fill(ON_POSTGRES)
    late()
    tab.field("Title").fill(ON_BREAD)
    expect(suggestion(tab, "sourdough")).to_be_visible()

    with tab.page.expect_request_finished():
        late().continue_()
    tab.page.evaluate("fetch('/healthz').then(reply => reply.json())")  # the late reply is handled before this one
    expect(suggestion(tab, "sourdough")).to_be_visible()


def test_a_double_click_adds_one_suggestion(tab):
    tab.open("write")
    tab.field("Title").fill(ON_POSTGRES)
    tab.double_click(suggestion(tab, "postgres"), lambda: expect(suggestion(tab, "postgres")).to_have_count(0))
    expect(tab.field("Chosen tags")).to_have_text("postgres")


def test_commas_part_tags_but_a_completion_keeps_its_own(tab, site):
    site.add_items({"title": "A trip", "tags": ["Quito, Ecuador"]})
    tab.open("write")
    for typed in "bread, rye,, Bread ,baking", "面包\N{FULLWIDTH COMMA}黑麦":
        tab.field("Add a tag").fill(typed)
        tab.page.keyboard.press("Enter")
    tab.field("Add a tag").fill("quit")
    tab.page.get_by_role("option", name="Quito").click()
    chosen = tab.field("Chosen tags").get_by_role("button")
    expect(chosen).to_have_text(["bread", "rye", "baking", "面包", "黑麦", "Quito, Ecuador"])


def test_a_tag_past_the_limit_is_refused_in_plain_words_and_suggestions_go_on(tab):
    tab.foresee(422)
    tab.open("write")
    tab.field("Add a tag").fill("x" * 257)
    tab.page.keyboard.press("Enter")
    tab.field("Title").fill(ON_POSTGRES)
    expect(suggestion(tab, "postgres")).to_be_visible()
    expect(tab.page.get_by_role("alert")).to_have_text("A tag may have at most 256 characters, and this one has 257.")
    tab.button("Save").click()
    expect(tab.toast).to_contain_text("Nothing was saved.")


def test_completions_leave_the_save_button_clear(tab):
    tab.open("write")
    for label in "Add a tag", "Author":
        tab.field(label).click()
        options = tab.page.get_by_role("listbox").bounding_box()
        assert options["y"] + options["height"] < tab.button("Save").bounding_box()["y"]


def test_a_failure_is_explained_and_can_be_retried(tab):
    tab.foresee("net::ERR_INTERNET_DISCONNECTED", 422)
    tab.open("write")
    tab.page.context.set_offline(True)
    tab.field("Title").fill(ON_POSTGRES)
    expect(tab.page.get_by_role("alert")).to_contain_text("Tagloom did not answer.")
    tab.page.context.set_offline(False)
    tab.button("Try again").click()
    expect(suggestion(tab, "postgres")).to_be_visible()

    tab.field("Title").fill("x" * 10_001)
    expect(tab.page.get_by_role("alert")).to_contain_text("title: ")
