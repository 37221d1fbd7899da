from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from app.store.rules import meaning_after
from core.changes import Merge
from core.site.tags import Tags

SPELLINGS = ["a", "A", "b", "c", "d"]
spellings = st.sampled_from(SPELLINGS)


@settings(deadline=None, database=None, max_examples=200)
@given(st.lists(st.builds(Merge, st.lists(spellings, min_size=1, max_size=3), spellings), max_size=6))
def test_the_store_and_the_engine_read_merges_alike(merges):
    meaning, tags = meaning_after(merges), Tags()
    tags.add(SPELLINGS)
    for merge in merges:
        tags.merge(*merge)
    for one, other in combinations(SPELLINGS, 2):
        assert (meaning(one) == meaning(other)) == (tags.number(one) == tags.number(other))
