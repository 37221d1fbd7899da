"""The queue of missing tags."""

import pytest
from playwright.sync_api import expect

from tests.servers import eventually


@pytest.fixture
def queue(tab, site, request):
    """The first three proposals for untagged posts, with the view open on them."""
    ids = [f"{request.node.name}-{place}" for place in range(3)]
    titles = "A slow Postgres query needs an index", "Feeding a sourdough starter", "Postgres and sourdough bread"
    site.add_items(*({"id": id, "title": title} for id, title in zip(ids, titles, strict=True)))
    missing = site.get("/v1/admin/review", untagged=True, n=25)["missing"]
    tab.open("review")
    tab.field("Only posts that have no tags").check()
    expect(tab.page.locator(".proposal .chip")).to_have_text([each["tag"] for each in missing])
    expect(rows(tab).first).to_be_focused()
    yield [(each["item"]["id"], each["tag"]) for each in missing[:3]]
    for id in ids:
        site.call("DELETE", f"/v1/items/{id}")


def rows(tab):
    return tab.card("Missing tags").get_by_role("listitem")


def standing(site, id, tag):
    if tag in site.get(f"/v1/items/{id}")["tags"]:
        return "accepted"
    return "refused" if tag in site.get(f"/v1/admin/review/refused/{id}")["tags"] else "open"


def test_keys_accept_refuse_and_undo_without_waiting_for_the_service(tab, site, queue):
    def stored_as(*wanted):
        eventually(lambda: tuple(standing(site, *proposal) for proposal in queue) == wanted, 30)

    tab.page.keyboard.type("ara")
    expect(rows(tab).locator(".actions .badge")).to_have_text(["accepted", "refused", "accepted"])
    stored_as("accepted", "refused", "accepted")

    tab.page.keyboard.type("uu")
    stored_as("accepted", "open", "open")
    expect(rows(tab).nth(1)).to_be_focused()
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.type("kku")
    stored_as("open", "open", "open")


def test_a_decision_that_is_not_stored_is_taken_back_and_says_so(tab, site, queue):
    tab.foresee(503)
    tab.page.route("**/review/refuse", lambda route: route.fulfill(status=503), times=1)
    tab.page.keyboard.press("r")
    expect(rows(tab).first).to_contain_text("This was not stored.")
    rows(tab).first.get_by_role("button", name="Refuse").click()
    expect(rows(tab).first.get_by_role("alert")).to_have_count(0)
    eventually(lambda: tab.settle() or standing(site, *queue[0]) == "refused", 30)
