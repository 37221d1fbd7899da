"""MCTS beside its equations, written out with dense matrices."""

import numpy as np
import pytest

from core.changes import Event, Post
from core.models.markov.chain import interest
from core.models.markov.model import MarkovChain
from core.models.markov.satisfaction import fill_up, satisfaction
from core.queries import ItemQuery
from tests.core.sites import chaos, engine_of, tell


def dense(votes, size):
    values = np.zeros(size)
    values[votes[0]] = votes[1][:, 0]
    return values


def tallies(lines, rows, size):
    matrix = np.zeros((rows, size))
    for row in range(rows):
        matrix[row, lines[row]["id"]] = lines[row]["value"]
    return matrix


def interest_of(baskets, sources=None):
    starts, tags = np.cumsum([0, *map(len, baskets)]), np.concatenate(baskets)
    return dense(interest(starts, tags, np.array(sources or baskets[-1])), 7)[1:6]


def test_the_papers_first_figure():
    baskets = [[1], [2, 3, 4], [1, 3]]
    assert interest_of([*baskets, [1, 3]], [1]) == pytest.approx([1 / 2, 1 / 2, 1, 1 / 2, 0])
    assert interest_of([*baskets, [1, 3]], [2]) == pytest.approx([1, 0, 1, 0, 0])
    assert interest_of([*baskets, [1, 3]], [1, 2, 5]) == pytest.approx([1 / 2, 1 / 6, 2 / 3, 1 / 6, 0])


def test_the_papers_second_figure():
    assert interest_of([[4], [3, 4]]) == pytest.approx([0, 0, 1 / 2, 1 / 2, 0])


@pytest.mark.parametrize("seed", range(8))
def test_every_step_matches_its_equation(seed):
    site = engine_of(*chaos(seed, 300)).models.site
    size, counts = site.tags.size, site.counts
    by_item, by_user = (
        tallies(counts.item_tags, site.items.size, size),
        tallies(counts.user_tags, site.users.size, size) > 0,
    )
    lengths = np.linalg.norm(by_item, axis=0) + 1e-12
    cosines = by_item.T @ by_item / np.outer(lengths, lengths)
    given = (by_user.T @ by_user.astype(float)) / np.maximum(1, by_user.sum(axis=0))  # p(i|j) at [i, j]
    items = np.flatnonzero(by_item.any(axis=1))
    for user in range(1, site.users.size):
        chain = MarkovChain(site, counts.history[user])
        starts, tags = chain.baskets
        if not len(tags):
            continue
        baskets = np.array([np.bincount(some, minlength=size) for some in np.split(tags, starts[1:-1])])
        transitions = baskets[:-1].T @ baskets[1:] / np.maximum(1, baskets[:-1].sum(axis=0))[:, None]
        wanted = transitions[baskets[-1] > 0].mean(axis=0)
        wanted = wanted if wanted.any() else baskets.sum(axis=0) / baskets.sum()
        assert dense(chain.interest, size) == pytest.approx(wanted, abs=1e-5)
        assert dense(chain.completed, size) == pytest.approx(wanted @ cosines, abs=1e-5)

        scores = satisfaction(
            items,
            chain.interest,
            counts.item_tags.rows,
            counts.taggings.rows,
            site.interactions.user,
            counts.user_tags.rows,
            999,
        )
        sets = [set(np.flatnonzero(by_item[item])) for item in items]
        expected = [sum(wanted[j] + sum(given[i, j] * wanted[j] for i in own - {j}) for j in own) for own in sets]
        assert scores == pytest.approx(expected, abs=1e-4)
        jaccard = np.array([[len(a & b) / len(a | b) for b in sets[:3]] for a in sets[3:]]).reshape(-1, len(sets[:3]))
        assert fill_up(items[3:], items[:3], scores[:3], counts.item_tags.rows) == pytest.approx(
            jaccard @ scores[:3], abs=1e-4
        )


def test_baskets_come_from_taggings_views_and_searches():
    engine = engine_of(Post("a", tags=["x", "y"]), Post("b", tags=["z"]), Post("c", tags=["w"]))
    tell(engine, Event("u", "view", "a", at=1), Event("u", "search", None, ["z"], 2), Event("u", "tag", "b", ["x"], 2))
    tell(engine, Event("u", "dismiss", "c", at=3))
    site = engine.models.site
    starts, tags = MarkovChain(site, site.counts.history[site.users.ids.number("u")]).baskets
    assert [site.tags.spell(some) for some in np.split(tags, starts[1:-1])] == [["x", "y"], ["z"], ["x"]]


def test_a_users_habit_leads_to_the_next_item():
    engine = engine_of(*(Post(f"{tag}{i}", tags=[tag]) for tag in ("jazz", "soul", "metal") for i in range(5)))
    tell(
        engine,
        *(Event("u", "like", item, at=at) for at, item in enumerate(["jazz0", "soul0", "jazz1", "soul1", "jazz2"])),
    )
    assert {item.id for item in engine.recommend(ItemQuery("u", 3, method="mcts"))} == {"soul2", "soul3", "soul4"}
    tell(engine, Event("u", "like", "soul2", at=9))
    assert {item.id for item in engine.recommend(ItemQuery("u", 2, method="mcts"))} == {"jazz3", "jazz4"}
