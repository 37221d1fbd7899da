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
    tab.settle()
    tab.page.evaluate("sessionStorage.setItem(sessionStorage.key(0), 'withdrawn')")
    tab.field("Title").fill("Half a thought")
    expect(tab.page.get_by_role("alert")).to_contain_text("no longer accepts your key")
    expect(tab.main).to_contain_text("admin-key")
    tab.enter_key(ADMIN_KEY)
    expect(tab.field("Title")).to_have_value("Half a thought")


def test_a_bad_gateway_on_loading_gives_a_retry_and_keeps_the_key(tab):
    tab.foresee(502)
    tab.open("write")
    tab.page.route("**/v1/admin/jobs*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), times=1)
    tab.page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("status 502")
    expect(tab.field("Key")).to_have_count(0)
    tab.button("Try again").click()
    expect(tab.field("Title")).to_be_visible()


def test_a_server_that_hangs_gives_a_message_and_a_live_button(tab):
    tab.page.clock.install()
    tab.page.goto(tab.origin)
    check = tab.hold("**/v1/admin/jobs*")
    tab.enter_key(ADMIN_KEY)
    check()
    tab.page.clock.fast_forward(20_000)
    expect(tab.page.get_by_role("alert")).to_contain_text("did not answer within 20 seconds")
    tab.button("Open the console").click()
    expect(tab.field("Title")).to_be_visible()


def test_with_the_api_key_admin_actions_ask_for_the_admin_key(tab):
    tab.foresee(403)
    tab.open("tags", "postgres", key=API_KEY)
    expect(tab.card("postgres")).to_contain_text("Merging and blocking need the admin key.")
    expect(tab.main).to_contain_text("Duplicates, merges and blocks need the admin key.")
    tab.go("review")
    expect(tab.main).to_contain_text("Proposals and refusals need the admin key.")

    tab.go("model")
    expect(tab.main).to_contain_text("Retraining, versions and accuracy need the admin key.")
    tab.button("Change key").click()
    tab.enter_key(ADMIN_KEY)
    expect(tab.button("Retrain now")).to_be_visible()
