"""Each baseline finds an answer that has been planted for it, against the pull of popularity."""

import numpy as np
import pytest

from benchmarks.baselines.counting import most_used_mix, tag_based_filtering
from benchmarks.baselines.folkrank import FolkRank
from benchmarks.baselines.folksonomy import Folksonomy
from benchmarks.baselines.fpmc import Fpmc
from benchmarks.baselines.hosvd import Hosvd
from benchmarks.contest import best_settings
from benchmarks.measures import accuracy
from core.changes import Event
from core.ranking.metrics import ndcg

SEEN = [f"jazz item {item}" for item in range(1, 5)]


@pytest.fixture(scope="module")
def data():
    """Two camps, of which rock is the larger. Everyone has tagged all of their camp's items, but for one gap."""
    events = [
        Event(f"{camp} fan {user}", "tag", f"{camp} item {item}", [f"{camp} {tag}" for tag in range(5)], item)
        for camp, fans in (("jazz", 5), ("rock", 9))
        for user in range(fans)
        for item in range(5)
    ]
    return Folksonomy(events[1:])


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(lambda data, *gap: FolkRank(data).tag_scores(*gap), id="FolkRank"),
        pytest.param(lambda data, *gap: Hosvd(data).tag_scores(*gap, kept=0.13), id="HOSVD"),
        pytest.param(lambda data, *gap: Hosvd(data, smoothed=True).tag_scores(*gap, kept=0.13), id="smoothed HOSVD"),
        pytest.param(lambda data, *gap: most_used_mix(data, *gap, user_share=0.5, norm=1), id="mix"),
    ],
)
def test_the_missing_tag_is_found(data, method):
    scores = method(data, data.users.numbers(["jazz fan 0"]), data.items.numbers(["jazz item 0"]))
    assert {tag.split()[0] for tag in data.tags.best(scores, 5)[0]} == {"jazz"}


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(lambda data, users: FolkRank(data).item_scores(users), id="FolkRank"),
        pytest.param(lambda data, users: Fpmc(data, decay=0.01).item_scores(users), id="FPMC"),
        pytest.param(lambda data, users: tag_based_filtering(data, users, neighbours=3), id="tag-based CF"),
    ],
)
def test_the_missing_item_is_found(data, method):
    assert data.items.best(method(data, data.users.numbers(["jazz fan 0"])), 1, [SEEN]) == [["jazz item 0"]]


def test_fpmc_learns_what_follows_what():
    ring = [Event(f"u{u}", "tag", f"i{(u + step) % 12}", ["t"], step) for u in range(120) for step in range(3)]
    data = Folksonomy(ring)
    scores = Fpmc(data, decay=0.03).item_scores(data.users.numbers(["u0"]))
    assert data.items.best(scores, 1, [["i0", "i1", "i2"]]) == [["i3"]]


def test_hosvd_with_every_vector_gives_the_tensor_back(data):
    users, items = data.users.numbers(["jazz fan 0", "rock fan 0"]), data.items.numbers(["jazz item 0", "rock item 0"])
    assert Hosvd(data).tag_scores(users, items, kept=1) == pytest.approx(
        np.array([[0] * 11, [0] * 6 + [1] * 5]), abs=1e-4
    )


def test_with_nothing_to_go_on_the_most_used_lead(data):
    scores = most_used_mix(data, data.users.numbers(["stranger"]), data.items.numbers([None]), 0.5, 1)
    assert [tag.split()[0] for tag in data.tags.best(scores, 20)[0]] == ["rock"] * 5 + ["jazz"] * 5


def test_measures():
    found = accuracy([["a", "b"], ["c"]], [{"a"}, {"c", "d", "e", "f"}], 2)
    assert (*found, found.f1) == pytest.approx((2 / 4, 2 / 5, 4 / 9))
    assert ndcg(["x", "a"], {"a"}, 5) == pytest.approx(1 / np.log2(3))


def test_a_peer_gets_its_best_setting():
    entries = {("peer", "poor"): [["x"]], ("peer", "good"): [["a"]], ("other", ""): [["x"]]}
    assert list(best_settings(entries, [{"a"}], 1)) == [("peer", "good"), ("other", "")]
