import random
import subprocess
import sys

import numpy as np
import pytest

from core.changes import Block, Event, Post
from core.engine import Engine, LayoutError
from core.queries import ItemQuery, TagQuery
from core.ranking.fitting import QueryGroup
from core.ranking.ranker import Ranker
from core.ranking.signal import Feature
from core.training import evaluate, train
from core.training.gate import is_clearly_worse
from core.training.scoring import plain_measures
from tests.core.sites import DAY, SUBJECTS, blog, chaos, engine_of, prose_about, tell
from tests.core.test_site import facts


def test_the_blends_beat_the_baselines():
    report = evaluate(engine_of(*blog()))
    assert report["tags"]["ndcg"]["blend"] > 0.8 > 0.4 > report["tags"]["ndcg"]["most used"]
    assert report["items"]["ndcg"]["blend"] > 3 * report["items"]["ndcg"]["most popular"]
    assert report["bookmarks"] == {"cases": 0, "ndcg": {}}


def test_the_plain_measures_count_what_they_say():
    ranker = Ranker([Feature("signal", 1)], intercept=-1.0)
    ranker.linear[:] = 1  # so a feature above e - 1 scores above a half

    def group(features, relevant, answers):
        return QueryGroup(np.array(features, np.float32)[:, None], np.array(relevant, bool), answers)

    groups = [group([9, 5, 1, 0], [1, 0, 0, 1], 3), group([3, 1, 0], [0, 0, 1], 1)]
    expected = {"depth": 2, "recall": 0.25, "hit_rate": 0.5, "confident": 3, "precision": 0.3333}
    assert plain_measures(ranker, groups, 2) == expected
    assert plain_measures(ranker, [group([1], [1], 1)], 2)["precision"] is None


def test_scores_are_not_flattered_by_a_leak():
    rng = random.Random(0)
    noise = [
        Post(f"p{i}", f"unique{i}", prose_about("baking", rng), f"u{i}", [f"t{rng.randrange(50)}"], i)
        for i in range(400)
    ]
    assert max(evaluate(engine_of(*noise))["tags"]["ndcg"].values()) < 0.15


def test_the_ranker_finds_out_whether_freshness_matters(trained):
    forum = engine_of(*blog(fresh=True))
    train(forum)
    newest = {f"p{i}" for i in range(210, 240)}
    shares = [
        np.mean([i.id in newest for r in range(30) for i in e.recommend(ItemQuery(f"reader{r}", 2))])
        for e in (forum, trained)
    ]
    assert shares[0] > 0.8 > 0.4 > shares[1]


def test_a_bookmark_site_gets_its_own_ranker():
    rng, subjects = random.Random(0), list(SUBJECTS)
    events = [
        Event(f"u{user}", "tag", f"film{film}", [subjects[film % 6], f"mine{user}"], rng.uniform(0, 1e6))
        for user in range(80)
        for film in rng.sample(range(60), 10)
    ]
    engine = engine_of(*events)
    scores = train(engine).scores["bookmarks"]["ndcg"]
    assert scores["blend"] > 0.95 > max(scores["user's most used"], scores["item's most used"])
    for task, refitted in ("bookmarks", True), ("tags", False):
        pipeline = engine.pipelines[task]
        assert (pipeline.ranker.linear != pipeline.default_ranker().linear).any() == refitted


@pytest.mark.parametrize("length", [0, 1, 3, 10, 40, 300])
def test_training_any_site_changes_no_fact(length):
    changes = list(chaos(length, length))
    engine, heard = engine_of(*changes), []
    before = facts(engine.models.site)
    outcome = train(engine, incumbent=engine_of(*changes), progress=heard.append)
    assert facts(engine.models.site) == before
    assert outcome.rejection_reason is None
    assert heard == sorted(heard)
    assert heard[-1] == 1
    assert all(np.isfinite(one.score) for one in engine.suggest(TagQuery("jazz")) + engine.recommend(ItemQuery("u1")))


def test_the_number_of_topics_can_be_set_or_chosen():
    engine = engine_of(*blog(80, 0))
    train(engine, topics=5)
    assert engine.models.topics.count == 5
    tried = train(engine, topics="auto").scores["topics"]
    assert engine.models.topics.count == max(tried, key=lambda trial: trial["accuracy"])["topics"]


def spoil(monkeypatch, when):
    """Have the tags' ranker come out backwards, `when` a test of its number of groups holds."""

    def backwards(start, groups):
        if len(start.linear) == len(Engine().pipelines.tags.feature_names) and when(len(groups)):
            start.linear, start.output = -start.linear, -start.output
        return start

    monkeypatch.setattr("core.training.backtest.fit", backwards)


def test_the_gate_runs_the_model_that_would_ship(monkeypatch):
    sizes = []
    spoil(monkeypatch, sizes.append)
    train(engine_of(*blog(readers=0)))
    spoil(monkeypatch, lambda size: size == max(sizes))  # the final fit has the test set too
    outcome = train(engine_of(*blog(readers=0)))
    assert outcome.scores["tags"]["ndcg"]["blend"] > 0.7
    assert "On tags, the finished model scores" in outcome.rejection_reason
    assert train(engine_of(*blog(readers=0)), gate=False).rejection_reason is None


def test_blocked_tags_are_no_answers():
    posts = blog(readers=0)
    report = evaluate(engine_of(*posts, Block([tag for words in SUBJECTS.values() for tag in words.split()])))["tags"]
    assert report["ndcg"]["blend"] > 0.95
    everything = Block([tag for post in posts for tag in post.tags])
    assert evaluate(engine_of(*posts, everything))["tags"]["cases"] == 0


def test_a_snapshot_with_another_layout_is_refused(trained_arrays):
    name = "models.factors.vectors"
    for other in trained_arrays[name].astype(float), trained_arrays[name][:, :64]:
        with pytest.raises(LayoutError, match=name):
            Engine().restore(trained_arrays | {name: other})
    with pytest.raises(LayoutError, match="unheard"):
        Engine().restore(trained_arrays | {"unheard": np.zeros(1)})


@pytest.mark.parametrize(
    ("spoilt", "news", "verdict"), [(False, 200, "same"), (True, 200, "worse"), (True, 5, "not compared")]
)
def test_the_gate_compares_the_models_on_enough_new_cases(trained, monkeypatch, spoilt, news, verdict):
    rng = random.Random(3)
    later = [
        Post(f"n{i}", "", prose_about(s, rng), None, [s], (400 + i) * DAY)
        for i, s in enumerate(rng.choices(list(SUBJECTS), k=news))
    ]
    tell(trained, *later)
    if spoilt:
        spoil(monkeypatch, lambda groups: True)
    _, comparison, rejection_reason = train(engine_of(*reversed(later), *blog()), incumbent=trained)
    assert comparison.verdict == verdict
    assert ("needs 20 test cases" in comparison.reason) == (news == 5)
    assert (rejection_reason is not None) == spoilt
    assert ("and the serving model" in str(rejection_reason)) == (verdict == "worse")


def test_noise_is_not_clearly_worse():
    rng = np.random.default_rng(0)
    assert sum(is_clearly_worse(rng.random(30), rng.random(30)) for _ in range(200)) <= 4
    assert is_clearly_worse(rng.random(100) / 2, rng.random(100))


WARM = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from core.changes import *
from core.engine import *
from core.warming import *
from tests.core.sites import blog, chaos, tell

def loaded():
    kernels = [one for one in gc.get_objects() if isinstance(one, Dispatcher)]
    return {(kernel.py_func.__qualname__, str(types)) for kernel in kernels for types in kernel.signatures}

warm_up()
before, engine = loaded(), Engine().restore(dict(np.load(sys.argv[1])))
tell(engine, *chaos(0, 300), *blog(300)[240:300])
for user in "u1", "reader1", "stranger":
    for method in get_args(TagMethod):
        engine.suggest(TagQuery("oven jazz", user=user, item="p1", tags=["soul"], method=method, explain=True))
        engine.suggest(TagQuery(user=user, prefix="s", method=method))
    for method in get_args(ItemMethod):
        engine.recommend(ItemQuery(user, 200, method=method, explain=True))
        engine.recommend(ItemQuery(user, 3, ItemFilter(["oven"], served=[1]), ["p1", "p2"], method=method))
engine.related(RelatedQuery("p1", viewed=["p2"], explain=True)), engine.related(RelatedQuery(body="oven"))
engine.details("p1"), engine.similar_users("reader1", 5), engine.similar_tags("oven", 5)
engine.audience("p1", 5), engine.topics(5), engine.tags("", 5), engine.blocked_tags()
engine.spell(["oven"]), engine.tags_of("p1")
print(sorted(loaded() - before), sorted({"app.store", "fastapi", "sqlalchemy", "redis", "dask"} & set(sys.modules)))
"""


def test_warming_up_leaves_no_kernel_for_a_request_to_load(trained_arrays, tmp_path):
    np.savez(tmp_path / "model.npz", **trained_arrays)
    result = subprocess.run(
        [sys.executable, "-c", WARM, tmp_path / "model.npz"], capture_output=True, text=True, check=False
    )
    assert result.stdout.strip() == "[] []", result.stderr
