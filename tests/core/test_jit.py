import gc
import sys
import weakref

import numpy as np

from core.jit import kernel


@kernel
def tail_and_double(pair):
    return pair[0][1:], pair[1] * 2, pair[1]


def test_what_a_kernel_returns_outlives_its_arguments():
    first, second = np.arange(100_000), np.ones(3, np.float32)
    gone = weakref.ref(first)
    tail, doubled, same = tail_and_double((first, second))
    assert not np.shares_memory(tail, first)
    del first
    assert gone() is None
    assert tail.tolist() == list(range(1, 100_000))
    assert (doubled.tolist(), same.tolist()) == ([2, 2, 2], [1, 1, 1])


def test_a_call_leaves_no_reference_behind():
    pair = np.arange(5), np.ones(3, np.float32)
    tail_and_double(pair)
    gc.collect()
    before = [sys.getrefcount(each) for each in (*pair, np.ndarray)]
    results = [weakref.ref(array) for _ in range(100) for array in tail_and_double(pair)]
    assert [sys.getrefcount(each) for each in (*pair, np.ndarray)] == before
    assert not any(result() is not None for result in results)
