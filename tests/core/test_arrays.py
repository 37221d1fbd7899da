"""Each container beside the list or dictionary that it stands for."""

from collections import Counter, defaultdict

import numpy as np
import pytest

from core.arrays.chains import Chains
from core.arrays.index import Index, find_all
from core.arrays.ragged import Strings
from core.arrays.scores import distinct, scores_of, sum_by_id, top, top_ids, top_positive
from core.arrays.sparse import largest_by_row
from core.arrays.timelines import Timelines, around, newest, place


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


def test_strings(rng):
    strings, twin = Strings(), {}
    for step in range(100):
        rows = rng.permutation(50)[:3]
        values = ["é" * rng.integers(40) + str(step) for _ in rows]
        strings.set(rows, values)
        twin |= zip(rows.tolist(), values, strict=True)
        if step % 30 == 0:
            strings.pack(0.1)
    assert strings.get_all(np.arange(60)) == [twin.get(row, "") for row in range(60)]
    assert [strings.get(row) for row in twin] == list(twin.values())


def test_rewriting_a_row_takes_no_more_room():
    strings = Strings()
    for size in [100, 10] * 500:
        strings.set(np.array([0]), ["x" * size])
    assert strings.used == 100


def test_timelines_that_keep_growing_leave_few_gaps():
    timelines, rows = Timelines(), np.arange(50)
    for step in range(500):
        timelines.add(rows, rows + step, np.ones(50), at=step)
        assert len(timelines.pool) <= 2 * 50 * (step + 2)
    assert [timelines[row]["id"].tolist() for row in rows] == [list(range(row, row + 500)) for row in rows]


def test_index(rng):
    index, twin = Index(), {}
    for _ in range(20):
        keys = rng.integers(-300, 300, 40) * 0x1234567
        assert index.add(keys).tolist() == [twin.setdefault(key, len(twin)) for key in keys.tolist()]
    assert index.get(5) == -1
    wanted = rng.integers(-400, 400, 200) * 0x1234567
    assert find_all(index.lookup, wanted).tolist() == [twin.get(key, -1) for key in wanted.tolist()]
    assert list(map(index.get, twin)) == list(twin.values())


def test_chains(rng):
    chains, groups = Chains(), rng.integers(10, size=100)
    for some in np.split(groups, 5):
        chains.join(some)
    assert chains.members(np.array([3, 99, 1])).tolist() == [
        *np.flatnonzero(groups == 3)[::-1],
        *np.flatnonzero(groups == 1)[::-1],
    ]


def test_timelines(rng):
    lines, twin = Timelines(), defaultdict(Counter)
    for _ in range(60):
        rows, times, ids = rng.integers(4, size=(3, 12))
        values = rng.choice([-1, 1, 2], 12)
        lines.add(rows, ids, values, times)
        for row, at, id_, value in zip(rows.tolist(), times.tolist(), ids.tolist(), values.tolist(), strict=True):
            twin[row][at, id_] += value
        for row in twin:
            twin[row] = +twin[row]
            assert lines[row].tolist() == [(at, id_, id_, value) for (at, id_), value in sorted(twin[row].items())]
    postings = lines[0]
    assert place(postings, 2.0, 1) == sum(posting < (2, 1) for posting in twin[0])
    assert newest(postings, 3).tolist() == postings.tolist()[-3:]
    assert around(postings, 99.0, 3).tolist() == postings.tolist()[-3:]
    assert around(postings, -1.0, 3).tolist() == postings.tolist()[:3]


def test_largest_by_row(rng):
    rows, values = rng.integers(5, size=60), rng.normal(size=60).astype(np.float32)
    matrix = largest_by_row(rows, np.arange(60), values, 4)
    for row in range(5):
        assert matrix[row]["id"].tolist() == sorted(np.flatnonzero(rows == row), key=lambda i: -abs(values[i]))[:4]


def test_sparse_scores(rng):
    ids, values = rng.integers(30, size=200), rng.integers(-1, 4, (200, 2)).astype(np.float32)
    order = list(dict.fromkeys(ids.tolist()))
    sums = np.array([values[ids == id_].sum(axis=0) for id_ in range(31)])
    assert distinct(ids).tolist() == order
    assert sum_by_id(ids, values)[1].tolist() == sums[order].tolist()
    assert scores_of((ids, values), np.array([30, 4, 2])).tolist() == sums[[30, 4, 2]].tolist()
    best = sorted((id_ for id_ in order if id_ % 2 and sums[id_, 1] > 0), key=lambda id_: -sums[id_, 1])
    assert top_ids(sum_by_id(ids, values), 5, np.arange(30) % 2 == 1, 1).tolist() == best[:5]


@pytest.mark.parametrize("n", [0, 1, 7, 100, 300])
def test_top(rng, n):
    spread = (rng.normal(size=200) * 10.0 ** rng.integers(-20, 20, 200)).astype(np.float32)
    for scores in spread, rng.integers(-1, 3, 200).astype(np.float32), spread[:0], np.append(spread, np.float32("inf")):
        assert top(scores, n).tolist() == np.argsort(-scores, kind="stable")[:n].tolist()
        assert top_positive(scores, n).tolist() == [i for i in top(scores, n).tolist() if scores[i] > 0]
