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


def reader(site, name):
    site.add_events({"user": name, "kind": "search", "tags": ["postgres"]})
    return name


def kinds(site, user):
    return [event["kind"] for event in site.get(f"/v1/users/{user}")["events"]]


def test_liking_and_dismissing_change_the_list_and_the_history(tab, site):
    tab.open("recommend", reader(site, "newcomer"))
    for verb, past in ("Like", "Liked"), ("Dismiss", "Dismissed"):
        title = titles(tab).first.inner_text()
        tab.button(f"{verb} {title}").press("Enter")
        expect(tab.card("History").get_by_role("listitem").first).to_contain_text(past)
        expect(titles(tab)).to_have_text([item["title"] for item in served(site, "newcomer")])
        assert title not in titles(tab).all_inner_texts()
        expect(tab.card("Recommended").get_by_role("button", name=f"{verb} ").first).to_be_focused()
    assert kinds(site, "newcomer") == ["dismiss", "like", "search"]


def test_a_double_click_dismisses_one_item(tab, site):
    tab.open("recommend", reader(site, "hasty"))
    sent = []
    tab.page.on("request", lambda request: request.method == "POST" and sent.append(request))
    dismiss = tab.page.get_by_role("button", name="Dismiss ").first
    tab.double_click(dismiss, lambda: expect(tab.card("History")).to_contain_text("Dismissed"))
    tab.page.evaluate("fetch('/healthz').then(reply => reply.json())")
    assert len(sent) == 1
    assert kinds(site, "hasty") == ["dismiss", "search"]


def test_nothing_can_be_liked_while_the_next_readers_list_is_on_its_way(tab, site):
    likes = tab.page.get_by_role("button", name="Like ")
    tab.open("recommend", reader(site, "earlier"))
    expect(likes.first).to_be_visible()
    slow = tab.hold("**/v1/recommendations/later*")
    tab.go("recommend", reader(site, "later"))
    slow()
    expect(likes).to_have_count(0)
    slow().continue_()
    likes.first.click()
    expect(tab.toast).to_contain_text("as later.")
    assert (kinds(site, "earlier"), kinds(site, "later")) == (["search"], ["like", "search"])


def test_a_mistyped_user_is_offered_the_real_one_and_cannot_like(tab, site):
    tab.foresee(404)
    tab.open("recommend", "Maya")
    expect(tab.card("Recommended")).to_contain_text("There is no user “Maya”.")
    expect(titles(tab).first).to_be_visible()
    expect(tab.card("Recommended").get_by_role("button")).to_have_count(0)
    tab.link("maya").click()
    expect(tab.card("Recommended")).to_contain_text("For maya.")


def test_a_history_marks_what_readers_cannot_see(tab, site):
    site.add_items(
        {"title": "A secret", "author": "shy", "hidden": True, "created_at": "2020-01-02T12:00:00Z"},
        {"title": "In the open", "author": "shy", "created_at": "2020-01-01T12:00:00Z"},
    )
    tab.open("recommend", "shy")
    expect(tab.card("History").locator("li p")).to_have_text(["A secret hidden", "In the open"])
