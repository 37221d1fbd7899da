import random
import subprocess
import sys

import numpy as np
import pytest

from core.changes import Event, Post
from core.engine import Engine
from core.queries import ItemQuery, TagQuery
from core.training import evaluate, train
from core.training.gate import is_clearly_worse
from tests.core.sites import DAY, SUBJECTS, blog, chaos, engine_of, prose_about, tell
from tests.core.test_site import facts


def test_the_blends_beat_the_baselines():
    report = evaluate(engine_of(*blog()))
    assert report["tags"]["ndcg"]["blend"] > 0.8 > 0.4 > report["tags"]["ndcg"]["most used"]
    assert report["items"]["ndcg"]["blend"] > 3 * report["items"]["ndcg"]["most popular"]
    assert report["bookmarks"] == {"cases": 0, "ndcg": {}}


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
    assert engine.tagger.bookmarks.outer.any()
    assert not engine.tagger.texts.outer.any()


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


@pytest.mark.parametrize(("spoilt", "news", "refused"), [(False, 200, False), (True, 200, True), (True, 5, False)])
def test_the_gate_refuses_a_worse_model_on_enough_new_cases(trained, monkeypatch, spoilt, news, refused):
    rng = random.Random(3)
    later = [
        Post(f"n{i}", "", prose_about(s, rng), None, [s], (400 + i) * DAY)
        for i, s in enumerate(rng.choices(list(SUBJECTS), k=news))
    ]
    tell(trained, *later)
    if spoilt:
        backwards = Engine().tagger.texts
        backwards.linear *= -1
        monkeypatch.setattr(
            "core.training.backtest.fit", lambda *_: backwards if len(_[0].linear) == len(backwards.linear) else _[0]
        )
    rejection_reason = train(engine_of(*reversed(later), *blog()), incumbent=trained).rejection_reason
    assert "recent cases of tags" in rejection_reason if refused else rejection_reason is None


def test_noise_is_not_clearly_worse():
    rng = np.random.default_rng(0)
    assert sum(is_clearly_worse(rng.random(30), rng.random(30)) for _ in range(200)) <= 4
    assert is_clearly_worse(rng.random(100) / 2, rng.random(100))


WARM = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from core.changes import *
from core.engine import *
from tests.core.sites import blog, chaos, tell

def loaded():
    kernels = [one for one in gc.get_objects() if isinstance(one, Dispatcher)]
    return {(kernel.py_func.__qualname__, str(types)) for kernel in kernels for types in kernel.signatures}

warm_up()
before, engine = loaded(), Engine().restore(dict(np.load(sys.argv[1])))
tell(engine, *chaos(0, 300))
for user in "u1", "reader1", "stranger":
    for method in get_args(TagMethod):
        engine.suggest(TagQuery("oven jazz", user=user, item="p1", tags=["soul"], method=method, explain=True))
        engine.suggest(TagQuery(user=user, prefix="s", method=method))
    for method in get_args(ItemMethod):
        engine.recommend(ItemQuery(user, 200, method=method, explain=True))
        engine.recommend(ItemQuery(user, tags=["oven"], method=method))
engine.similar_items("p1", 5), engine.similar_users("reader1", 5), engine.similar_tags("oven", 5)
engine.audience("p1", 5), engine.topics(5), engine.tags("", 5), engine.blocked_tags()
engine.spell(["oven"]), engine.tags_of("p1")
print(sorted(loaded() - before), sorted({"app", "fastapi", "sqlalchemy", "redis", "dask"} & set(sys.modules)))
"""


def test_warming_up_leaves_no_kernel_for_a_request_to_load(trained_arrays, tmp_path):
    np.savez(tmp_path / "model.npz", **trained_arrays)
    result = subprocess.run(
        [sys.executable, "-c", WARM, tmp_path / "model.npz"], capture_output=True, text=True, check=False
    )
    assert result.stdout.strip() == "[] []", result.stderr
