"""The store and the engine reach the same merges and the same dates, each from what it holds."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.schemas import EventIn
from app.store.listings import ItemFilter, list_items
from app.training.engines import catch_up, fresh_engine
from core.changes import Merge
from core.engine import Engine
from core.site.tags import Tags
from core.text.tags import fold
from core.vocabulary import Vocabulary

SPELLINGS = ["a", "A", "b", "c", "d"]
spellings = st.sampled_from(SPELLINGS)


@pytest.mark.parametrize(
    ("merges", "merged"),
    [("aB bc", {"a": "c", "b": "c"}), ("ab ca", {"a": "b", "c": "b"}), ("ab cb ba", {"b": "a", "c": "a"}), ("aA", {})],
)
def test_merges_chain_and_turn_over(merges, merged):
    assert Vocabulary(Merge([source], into) for source, into in merges.split()).merged == merged


@settings(deadline=None, database=None, max_examples=200, derandomize=True)
@given(st.lists(st.builds(Merge, st.lists(spellings, min_size=1, max_size=3), spellings), max_size=6))
def test_the_store_and_the_engine_read_merges_alike(merges):
    merged, tags = Vocabulary(merges).merged, Tags()
    meaning = {tag: merged.get(fold(tag), fold(tag)) for tag in SPELLINGS}
    tags.add(SPELLINGS)
    for merge in merges:
        tags.follow(merge)
    for one, other in combinations(SPELLINGS, 2):
        assert (meaning[one] == meaning[other]) == (tags.number(one) == tags.number(other))


def test_a_bookmark_has_the_date_of_its_earliest_tagging_that_is_stored(store):
    following = Engine()

    def dates():
        with store.view() as view:
            stored = [item.post.at for item in list_items(view, ItemFilter(), "id", 9, None)[0]]
            engines = catch_up(following, view), fresh_engine(store)
        assert [engine.models.site.catalogue[0]["at"].tolist() for engine in engines] == [stored, stored]
        return stored

    def tag(**times):
        store.add_events([EventIn(user=user, kind="tag", item="a", tags=["x"], at=at) for user, at in times.items()])
        return dates()

    assert (tag(ada=30, bo=20), tag(cy=10), tag(di=40), tag(eve=2e11)) == ([20], [10], [10], [0])
    for user, date in ("eve", 10), ("bo", 10), ("cy", 30):
        store.erase_user(user)
        assert dates() == [date]
