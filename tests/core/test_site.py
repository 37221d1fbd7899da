"""The live counts, beside a ledger that works them out from scratch."""

from collections import Counter

import numpy as np
import pytest

from core.changes import Event, Merge, Post
from core.engine import Engine
from core.models.documents import documents
from core.queries import ItemQuery, RelatedQuery, TagQuery
from core.site import counts as counts_module
from core.site import interactions as interactions_module
from core.site import site as site_module
from core.site.interactions import DISMISS, LIKE, TAG, UNTAG, VIEW
from core.text.tags import fold
from core.training.holdout import plan
from core.training.replay import withhold
from tests.core.sites import Ledger, blog, chaos, engine_of, tell


def facts(site):
    items, users, tags, counts = site.items.ids, site.users.ids, site.tags.folded, site.counts

    def postings(lines, rows, ids):
        return sorted((rows[row], ids[m[2]], m[0], m[3]) for row in range(len(rows)) for m in lines[row].tolist())

    return {
        "visible": {items[item] for item in site.catalogue[0]["id"]},
        "item tags": {(item, tag): count for item, tag, _, count in postings(counts.item_tags, items, tags)},
        "user tags": {(user, tag): count for user, tag, _, count in postings(counts.user_tags, users, tags)},
        "taggings": postings(counts.taggings, tags, items),
        "history": postings(counts.history, users, items),
        "audience": postings(counts.audience, items, users),
        "uses": {tags[t]: (site.tags.uses[t], site.tags.square[t]) for t in np.flatnonzero(site.tags.uses)},
        "postings": sorted(
            (site.words.index.keys[word], items[item])
            for word in range(site.words.index.size)
            for item in site.words.postings[word]["id"]
        ),
        "totals": (counts.total, counts.tagged, site.words.texts),
    }


def in_batches(changes, size):
    engine = Engine()
    for start in range(0, len(changes), size):
        tell(engine, *changes[start : start + size])
    return engine


@pytest.mark.parametrize("seed", range(25))
def test_counts_are_those_of_the_facts_however_they_arrive(seed, monkeypatch):
    monkeypatch.setattr(counts_module, "RECENT", 3)
    changes = list(chaos(seed))
    site, ledger = in_batches(changes, 1).models.site, Ledger(changes)
    found, item_tags = facts(site), ledger.item_tags()
    assert found["visible"] == ledger.visible()
    assert found["item tags"] == item_tags
    assert found["user tags"] == Counter((u, t) for (u, _), tags in ledger.taggings().items() for t in tags if u)
    assert found["uses"] == {
        tag: (len(some := [n for (_, t), n in item_tags.items() if t == tag]), sum(n * n for n in some))
        for _, tag in item_tags
    }
    assert found == facts(in_batches(changes, 40).models.site)
    every = sorted(posting[:2] for item in range(site.items.size) for posting in site.counts.audience[item].tolist())
    recent = [posting[:2] for posting in site.counts.recent[0].tolist()]
    assert min(3, len(every)) <= len(recent) <= 12
    assert recent == every[len(every) - len(recent) :]


@pytest.mark.parametrize("seed", range(12))
def test_promises_hold_for_every_method(seed):
    changes = list(chaos(seed))
    engine, ledger = in_batches(changes, 10), Ledger(changes)
    offered = {tag for _, tag in ledger.item_tags()} - ledger.blocked
    assert {fold(tag) for tag, _ in engine.tags("", 200)} == offered
    assert {fold(tag) for topic in engine.topics(200) for tag in topic.tags} <= offered
    for user in [f"u{i}" for i in range(7)]:
        for method in "blend", "mcts", "tsm":
            listed = [item.id for item in engine.recommend(ItemQuery(user, 200, method=method, explain=True))]
            assert sorted(listed) == sorted(ledger.visible() - ledger.seen(user))
        for method in "blend", "tsm", "tsm-personal", "fusion-direct", "fusion-cut":
            suggested = engine.suggest(TagQuery("soul and jazz", user=user, n=200, method=method, explain=True))
            assert {fold(one.tag) for one in suggested if not one.new} == offered
            assert not {ledger.root(one.tag) for one in suggested} & ledger.blocked


@pytest.mark.parametrize("seed", range(5))
def test_a_snapshot_and_the_rest_of_the_log_come_to_the_same(seed):
    changes = list(chaos(seed))
    whole = engine_of(*changes[:80])
    whole.models.site.pack()
    restored = Engine().restore({name: array.copy() for name, array in whole.to_arrays().items()})
    for engine in whole, restored:
        tell(engine, *changes[80:])
    assert facts(restored.models.site) == facts(whole.models.site)
    assert restored.suggest(TagQuery("jazz oven", user="u1")) == whole.suggest(TagQuery("jazz oven", user="u1"))


def test_withholding_is_exact():
    changes = blog(40, 10, 5, fresh=True)
    site = engine_of(*changes).models.site
    before, rounds = facts(site), [round_ for stage in plan(site) for round_ in stage]
    withhold(site, rounds)
    held = {site.items.ids[site.interactions.item[interaction]] for round_ in rounds for interaction in round_.posts}
    assert len(held) == 24
    assert (
        facts(site)["postings"]
        == facts(engine_of(*[c for c in changes[:40] if c.id not in held]).models.site)["postings"]
    )
    withhold(site, rounds, withheld=False)
    assert facts(site) == before


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["view", "like", "view"], (LIKE, 1)),
        (["like", "dismiss", "view"], (DISMISS, 1)),
        (["dismiss", "like"], (LIKE, 1)),
        (["tag", "like"], (TAG, 0)),
        (["view", "tag", "untag"], (VIEW, 0)),
        (["tag", "untag"], (UNTAG, 1)),
    ],
)
def test_an_interaction_sums_up_its_events_in_time_order(kinds, expected):
    events = [Event("ann", kind, "a", ["x"] if "tag" in kind else (), at) for at, kind in enumerate(kinds)]
    site = engine_of(Post("a"), *reversed(events)).models.site
    ((at, interaction, _, _),) = site.counts.history[site.users.ids.number("ann")].tolist()
    assert (site.interactions.kind[interaction], at) == expected


def test_the_commonest_visible_spelling_is_shown():
    engine = engine_of(Post("a", tags=["SQL"]), Post("b", tags=["sql"]), Post("c", tags=["SQL", "db"]))
    assert engine.tags("s", 5) == [("SQL", 3)]
    tell(engine, Post("a", tags=["SQL"], hidden=True), Post("c", tags=["db"]))
    assert engine.spell(["Sql", "unheard of", "SQL"]) == ["sql", "unheard of"]
    tell(engine, Merge(["sql", "db"], "Databases"))
    assert engine.tags("", 5) == engine.tags("sq", 5) == [("Databases", 2)]
    assert engine.tags_of("b") == ["Databases"]


def test_a_document_has_its_words_taggings_and_users():
    events = Event("bo", "tag", "a", ["y"], 1), Event("cy", "view", "a", at=2), Event("di", "like", "a", at=3)
    site = engine_of(Post("a", "Oven", "the loaf", "ann", ["x"]), *events).models.site
    document = documents(site, np.array([1]))
    assert document.word_counts.tolist() == [3]  # the title's word weighs double
    assert [site.tags.folded[tag] for tag in document.tags] == ["x", "y"]
    assert [site.users.ids[user] for user in document.taggers] == ["ann", "bo"]
    assert [site.users.ids[user] for user in document.users] == ["ann", "bo", "di"]


@pytest.mark.parametrize("seed", range(20))
def test_dropping_superseded_events_and_recounting_in_steps_change_nothing(seed, monkeypatch):
    def outcome():
        site = in_batches(changes, 3).models.site
        taggings = site.interactions.taggings.gather(np.arange(site.interactions.size))[1].tolist()
        return facts(site), taggings, site.catalogue[0].tolist(), site.interactions.kind.tolist()

    changes = list(chaos(seed))
    for i, change in enumerate(changes):
        if isinstance(change, Event) and change.item and i % 4:
            changes[i] = change._replace(user=f"u{i % 2}", item="i0")
    monkeypatch.setattr(interactions_module, "_CROWDED", 10**9)
    plain = outcome()
    monkeypatch.setattr(interactions_module, "_CROWDED", 1)
    monkeypatch.setattr(site_module, "_RECOUNTED_AT_ONCE", 2)
    assert outcome() == plain


def test_repeated_events_leave_few_to_read_again():
    kinds = ["view", "tag", "like", "untag"] * 250
    site = in_batches([Event("u", kind, "a", ["x", "y"], at) for at, kind in enumerate(kinds)], 100).models.site
    assert len(site.interactions.events.of_interaction.members(np.array([1]))) == 5


def test_a_bookmark_is_born_with_its_earliest_tagging():
    site = in_batches([Event("u", "tag", "a", ["x"], 1000), Event("v", "tag", "a", ["x"], 1)], 1).models.site
    assert site.catalogue[0]["at"].tolist() == [1]


def test_an_untag_follows_its_tag_through_merges():
    changes = [
        Event("u", "tag", "a", ["x"], 1),
        Merge(["x"], "y"),
        Event("u", "untag", "a", ["y"], 2),
        Merge(["x"], "z"),
    ]
    assert in_batches(changes, 1).tags("", 5) == [("z", 1)]


@pytest.mark.parametrize("kind", ["view", "like", "dismiss"])
def test_tags_sent_with_another_kind_of_event_tag_nothing(kind):
    assert engine_of(Post("a", tags=["x"]), Event("u", kind, "a", ["y"], 1)).tags("", 5) == [("x", 1)]


@pytest.mark.parametrize("seed", range(3))
def test_what_queries_leave_in_the_memos_changes_no_later_answer(seed, monkeypatch):
    monkeypatch.setattr("core.ranking.filter.FEW", 0)
    monkeypatch.setattr("core.ranking.filter._SPARE", 0)

    def answers():
        shown = site.items.ids.strings.get_all(site.catalogue[0]["id"])
        return (
            [engine.suggest(TagQuery("Jazz, soul", "funk oven blues", "u1", item, n=9)) for item in (None, *shown[:1])],
            [engine.recommend(ItemQuery(user, 3)) for user in ("u1", "u2")],
            [engine.related(RelatedQuery(item, 3)) for item in shown[:3]],
        )

    site = (engine := Engine()).models.site
    for step, change in enumerate(chaos(seed)):
        if isinstance(change, Post):
            change = change._replace(url=f"/{change.id}", body=f"{change.body} [it](/i{step % 12})")
        tell(engine, change)
        remembered = answers()
        site.post_memo.clear(), site.tag_memo.clear()
        assert answers() == remembered
