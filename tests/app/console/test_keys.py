"""Signing in and out, and what each key allows."""

from playwright.sync_api import expect

from tests.servers import ADMIN_KEY, API_KEY

STORED = "[Object.values(sessionStorage), Object.values(localStorage), document.cookie]"


def test_a_wrong_key_is_refused_and_not_kept(tab):
    tab.foresee(401)
    for key in ("wrong", "钥匙"):
        tab.page.goto(tab.origin)
        expect(tab.field("Key")).to_be_focused()
        tab.enter_key(key)
        expect(tab.page.get_by_role("alert")).to_have_text("That key is not valid.")
        assert tab.page.evaluate(STORED) == [[], [], ""]


def test_the_key_lasts_for_the_tab_or_until_signing_out(tab):
    tab.open("model")
    tab.page.reload()
    expect(tab.card("Versions")).to_be_visible()
    assert tab.page.evaluate(STORED) == [[ADMIN_KEY], [], ""]

    with tab.page.expect_event("load"):
        tab.button("Sign out").click()
    expect(tab.field("Key")).to_be_visible()
    assert tab.page.evaluate(STORED) == [[], [], ""]


def test_a_key_that_stops_working_is_asked_for_again_and_the_draft_survives(tab):
    tab.foresee(401)
    tab.open("write")
    tab.page.evaluate("sessionStorage.setItem(sessionStorage.key(0), 'withdrawn')")
    tab.field("Title").fill("Half a thought")
    tab.enter_key(ADMIN_KEY)
    expect(tab.field("Title")).to_have_value("Half a thought")


def test_with_the_api_key_admin_actions_ask_for_the_admin_key(tab):
    tab.foresee(403)
    tab.open("topics", "postgres", key=API_KEY)
    expect(tab.card("postgres")).to_contain_text("Merging and blocking need the admin key.")
    expect(tab.card("Blocked")).to_contain_text("need the admin key.")

    tab.go("model")
    expect(tab.page.get_by_role("main")).to_contain_text("Retraining, versions and accuracy need the admin key.")
    tab.button("Change key").click()
    tab.enter_key(ADMIN_KEY)
    expect(tab.button("Retrain now")).to_be_visible()
