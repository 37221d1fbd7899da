"""What a pipeline may expect of any signal, tried on every signal of every task."""

import json
from importlib.resources import files
from typing import get_args

import numpy as np
import pytest

from core.changes import Block, Event, Post
from core.engine import Engine
from core.models.vectors import WordVectors
from core.queries import ItemFilter, ItemQuery, RelatedQuery, TagQuery, Task
from core.ranking.pipeline import Pipeline
from core.training import train
from tests.core.sites import DAY, SUBJECTS, blog, chaos, engine_of, tell

PIPELINES = Engine().pipelines
SIGNALS = [(task, signal) for task in get_args(Task) for signal in PIPELINES[task].signals]
OLDER = ItemFilter(until=60 * DAY)
SECRET = "zanzibar"


@pytest.fixture(scope="module")
def site():
    """It has something for every signal, a hidden post and a blocked tag."""
    changes = blog(120, 30)
    changes[:120] = [
        post._replace(body=f"{post.body} [it](/{i // 2})", url=f"/{i}", tags=[*post.tags, SECRET])
        for i, post in enumerate(changes[:120])
    ]
    engine = engine_of(*changes, *chaos(0), Block([SECRET]))
    words = WordVectors.wanted(engine.models.site)
    engine.models.word_vectors = WordVectors.of(words, np.random.default_rng(0).normal(size=(len(words), 8)))
    train(engine, gate=False)
    latest = [("dismiss", "p7", ()), ("view", "hidden", ()), ("search", None, ["baking", SECRET]), ("tag", "p9", ["x"])]
    tell(engine, *(Event("reader0", *event, at=400 * DAY) for event in latest))
    tell(engine, Post("hidden", SECRET, SUBJECTS["baking"], "author1", ["baking"], url="/5", hidden=True))
    return engine


def contexts(engine, task):
    """Some with much to go by, and one with nothing."""
    if task in ("tags", "bookmarks"):
        text = {"title": "Baking with Apache Kafka", "body": SUBJECTS["baking"]}
        queries = TagQuery(**text, user="author1", tags=["oven"]), TagQuery(user="reader0", item="p9"), TagQuery()
        return list(map(engine.draft, queries))
    if task == "items":
        return [engine.user_context(ItemQuery(user, filter=OLDER)) for user in ("reader0", "author1", "stranger")]
    queries = RelatedQuery("p10", viewed=["p3"]), RelatedQuery(body=SUBJECTS["sailing"]), RelatedQuery()
    return [engine.item_context(query._replace(filter=OLDER)) for query in queries]


@pytest.mark.parametrize(("task", "signal_type"), SIGNALS, ids=[f"{task}-{one.__name__}" for task, one in SIGNALS])
def test_a_signal_keeps_the_contract(site, task, signal_type):
    before, names, evidence = site.to_arrays(), [feature.name for feature in signal_type.FEATURES], 0
    before = {name: array.copy() for name, array in before.items()}
    for context, again in zip(contexts(site, task), contexts(site, task), strict=True):
        signal, candidates = signal_type(context), site.pipelines[task].candidates(again, 10).ids
        retrieved = signal.retrieve()
        assert (retrieved.dtype, retrieved.ndim) == (np.int64, 1)
        if task in ("items", "related"):
            assert context.filter.allowed[retrieved].all(), "a retriever applies the filter while it searches"

        features = signal.features(candidates)
        assert signal.features(candidates[:0]) is None or not len(signal.features(candidates[:0]))
        if features is None:
            continue
        assert features.shape == (len(candidates), len(names))
        assert np.isfinite(features).all()
        assert (features >= 0).all()
        assert signal_type(again).features(candidates[::-1].copy())[::-1] == pytest.approx(features, abs=1e-5)
        evidence += np.count_nonzero(features)

        for candidate, row in zip(candidates.tolist(), features.tolist(), strict=True):
            reason = signal.reason(candidate, dict(zip(names, row, strict=True)))
            assert reason is None or (reason and SECRET not in reason)
    assert evidence
    assert all(np.array_equal(array, before[name]) for name, array in site.to_arrays().items())


@pytest.mark.parametrize("task", get_args(Task))
def test_the_default_weights_were_fitted_for_these_features(task):
    names = PIPELINES[task].feature_names
    assert len(set(names)) == len(names)
    assert set(json.loads(files("core.ranking.defaults").joinpath(f"{task}.json").read_text())["features"]) == set(
        names
    )


def test_reasons_follow_the_fitted_ranker(site):
    pipeline = Pipeline("items", PIPELINES.items.signals)
    ranker = pipeline.ranker
    for feature, expected in ("recent_tags", "tagged alike"), ("recent_text", "worded alike"):
        ranker.output[:], ranker.linear[:] = 0, np.equal(pipeline.feature_names, feature)
        (reason,) = pipeline.rank(site.user_context(ItemQuery("reader1")), 1, explain=True).reasons[0]
        assert reason.endswith(expected)
