"""A user's history and list."""

from playwright.sync_api import expect


def titles(tab):
    return tab.card("Recommended").get_by_role("heading", level=3)


def served(site, user, **query):
    return site.get(f"/v1/recommendations/{user}", explain=True, **query)["items"]


def test_a_picked_user_shows_their_history_and_their_list_by_each_method(tab, site):
    tab.open("recommend")
    expect(tab.card("Recommended")).to_contain_text("Pick a user")
    tab.field("User").fill("may")
    tab.page.get_by_role("option", name="maya").click()

    items = served(site, "maya")
    expect(titles(tab)).to_have_text([item["title"] for item in items])
    expect(tab.card("Recommended")).to_contain_text(" · ".join(items[0]["reasons"]))
    expect(tab.card("History")).to_contain_text(site.get("/v1/users/maya")["posts"][0]["title"])

    for method in ("mcts", "tsm"):
        tab.field(method.upper()).check()
        expect(titles(tab)).to_have_text([item["title"] for item in served(site, "maya", method=method)])


def test_liking_and_dismissing_change_the_list_and_the_history(tab, site):
    tab.foresee(404)
    tab.open("recommend", "newcomer")
    expect(tab.card("History")).to_contain_text("No history")

    for verb, past in ("Like", "Liked"), ("Dismiss", "Dismissed"):
        title = titles(tab).first.inner_text()
        tab.button(f"{verb} {title}").press("Enter")
        expect(tab.card("History").get_by_role("listitem").first).to_contain_text(past)
        expect(titles(tab)).to_have_text([item["title"] for item in served(site, "newcomer")])
        assert title not in titles(tab).all_inner_texts()
        expect(tab.card("Recommended").get_by_role("button", name=f"{verb} ").first).to_be_focused()
    assert [event["kind"] for event in site.get("/v1/users/newcomer")["events"]] == ["dismiss", "like"]
