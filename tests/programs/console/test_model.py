"""Accuracy, retraining and rollback."""

import pytest
from playwright.sync_api import expect

from tests.servers import PATIENCE, eventually

JOBS = "**/v1/admin/jobs*"
JOB = {"id": 9, "reason": "activity", "progress": 0.4, "created_at": "2026-05-17T09:30:00Z", "comparison": None}


def test_the_chart_shows_each_methods_score_and_warns_of_few_cases(tab, site):
    scores = next(model for model in site.get("/v1/admin/models")["models"] if model["active"])["scores"]
    tab.open("model")
    for task, title, depth in ("tags", "Tags for posts", 5), ("items", "Recommendations", 10):
        chart = tab.page.get_by_role("table", name=title)
        expect(chart).to_contain_text(f"nDCG@{depth} on {scores[task]['cases']} cases")
        expect(chart).to_contain_text("few cases")
        methods, meanings, figures = (chart.locator(part).all_inner_texts() for part in ("th span", "th small", "td"))
        assert all(meanings)
        assert dict(zip(methods, map(float, figures), strict=True)) == pytest.approx(scores[task]["ndcg"], abs=0.001)


def test_a_retrain_shows_its_progress_and_can_be_rolled_back(tab, site):
    old = site.model()
    tab.open("model")
    tab.field("Serve it even if it scores worse").check()
    tab.button("Retrain now").click()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    expect(tab.toast).to_contain_text("is now serving", timeout=PATIENCE * 1000)
    new = site.model()
    assert new > old
    expect(tab.card("Retrain")).to_contain_text("Nothing was compared.")
    expect(tab.card("Retrain")).to_contain_text(site.get(f"/v1/admin/jobs/{new}")["comparison"]["reason"])
    together = tab.page.get_by_role("table", name="Tags for posts, by version")
    expect(together.locator("th span")).to_have_text([f"Version {new}", f"Version {old}"])
    expect(tab.card("Versions")).to_contain_text(f"{site.get('/v1/admin/models')['models'][0]['topics']} topics")

    chart = tab.card("Accuracy on this site")
    expect(chart).to_contain_text(f"Version {new},")
    tab.button(f"Version {old}").click()
    expect(chart).to_contain_text(f"Version {old},")

    tab.button(f"Roll back to version {old}").click()
    tab.confirm("Roll back")
    expect(tab.button(f"Switch to version {new}")).to_be_visible()
    assert site.model() == old
    expect(tab.card("Versions")).to_contain_text("Automatic retraining waits")
    tab.button(f"Unpin version {old}").click()
    expect(tab.button(f"Pin version {old}")).to_be_visible()
    assert not any(model["pinned"] for model in site.get("/v1/admin/models")["models"])


def test_progress_resumes_after_a_failed_poll_and_the_result_says_how_much_better(tab):
    tasks = {"related": {"cases": 80, "old": 0.5, "new": 0.625, "verdict": "better"}}
    done = JOB | {"state": "succeeded", "model": 9, "comparison": {"verdict": "better", "reason": "", "tasks": tasks}}
    jobs = [JOB | {"state": "running"}]
    tab.foresee(502)
    tab.page.route(JOBS, lambda route: route.fulfill(json={"jobs": jobs}))
    tab.open("model")
    expect(tab.card("Retrain")).to_contain_text("Training… 40%")

    tab.page.route(JOBS, lambda route: route.fulfill(status=502), times=1)
    expect(tab.card("Retrain")).to_contain_text("status 502")
    jobs[0] = done
    expect(tab.toast).to_contain_text("Version 9 is now serving. It is better")
    expect(tab.card("Retrain")).to_contain_text("Related posts: nDCG 0.500 → 0.625 (+0.125, better) on the same 80")
    expect(tab.card("Retrains")).to_contain_text("automatic: enough had changed")


def test_a_version_says_that_its_topics_were_chosen_and_that_it_will_be_pruned(tab, site):
    model = site.get("/v1/admin/models")["models"][0] | {"topics": 7, "topics_chosen": True, "pruned_next": True}
    tab.page.route("**/v1/admin/models*", lambda route: route.fulfill(json={"models": [model]}))
    tab.open("model")
    expect(tab.card("Versions")).to_contain_text("7 topics, a choice that retrains keep")
    expect(tab.card("Versions")).to_contain_text("The next retrain will delete it.")


def test_usage_is_charted_by_day(tab, site):
    site.post("/v1/items", title="Counted", tags=["counting"])
    eventually(lambda: sum(day["tags"] for day in site.get("/v1/admin/usage")["days"]))
    with tab.page.expect_response("**/v1/admin/usage*") as reply:
        tab.open("model")
    days = reply.value.json()["days"]
    columns = tab.field("Tags on new posts").get_by_role("listitem")
    expect(columns).to_contain_text([f"Tags given: {day['tags']}." for day in days])
    expect(tab.card("Usage")).to_contain_text("No list has been shown.")
