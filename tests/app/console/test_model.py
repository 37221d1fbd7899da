"""Accuracy, retraining and rollback."""

import pytest
from playwright.sync_api import expect

from tests.servers import PATIENCE


def test_the_chart_shows_each_methods_score_and_warns_of_few_cases(tab, site):
    scores = next(model for model in site.get("/v1/admin/models")["models"] if model["active"])["scores"]
    tab.open("model")
    for task, title, depth in ("tags", "Tags for posts", 5), ("items", "Recommendations", 10):
        chart = tab.page.get_by_role("table", name=title)
        expect(chart).to_contain_text(f"nDCG@{depth} on {scores[task]['cases']} cases")
        expect(chart).to_contain_text("few cases")
        methods, figures = (chart.get_by_role(role).all_inner_texts() for role in ("rowheader", "cell"))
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

    chart = tab.card("Accuracy on this site")
    expect(chart).to_contain_text(f"Version {new},")
    tab.button(f"Version {old}").click()
    expect(chart).to_contain_text(f"Version {old},")

    tab.button(f"Roll back to version {old}").click()
    tab.confirm("Roll back")
    expect(tab.button(f"Switch to version {new}")).to_be_visible()
    assert site.model() == old
