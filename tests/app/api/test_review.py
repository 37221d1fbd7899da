"""The queue of missing tags, and refusals."""

from functools import partial
from io import BytesIO

import pytest

from app.api.routes import review
from app.export import export
from app.importers import sources
from app.importers.loading import load
from app.importers.options import Options
from app.schemas import ItemIn
from app.store import Store
from app.store.refusals import Refusal, all_refusals
from tests.app.sample import POSTS
from tests.servers import eventually


def queue(api, **query):
    """All pages."""
    page = api.get("/v1/admin/review", **query)
    return page["missing"] + (queue(api, **query | {"cursor": page["next"]}) if page["next"] else [])


def pairs(missing):
    return [(each["item"]["id"], each["tag"]) for each in missing]


@pytest.fixture
def forgetful(site):
    """A site with a baking post that has no tags, and a hidden one."""
    post = next(post for post in POSTS if post["id"].startswith("baking")) | {"tags": []}
    site.add_items(post | {"id": "bare"}, post | {"id": "draft", "hidden": True})
    return site


def test_the_queue_holds_what_visible_posts_lack_with_the_surest_first(forgetful):
    missing = queue(forgetful, min_score=0)
    scores = [each["score"] for each in missing]
    assert scores == sorted(scores, reverse=True)
    assert not [each for each in missing if each["tag"] in each["item"]["tags"] or each["item"]["id"] == "draft"]
    bare = queue(forgetful, untagged=True)
    assert {id for id, _ in pairs(bare)} == {"bare"}
    assert next(each for each in bare if each["tag"] == "baking")["reasons"]


def test_pages_give_each_proposal_once_on_a_site_larger_than_the_window(forgetful, monkeypatch):
    forgetful.add_items(*(post | {"tags": []} for post in POSTS[::3]))
    paged = partial(queue, forgetful, min_score=0.02)
    eventually(lambda: paged(n=3) == paged(n=200))  # scores shift until the topics have absorbed the posts
    whole = pairs(paged(n=200))
    assert len(whole) > 6
    monkeypatch.setattr(review, "WINDOW", 7)
    assert sorted(pairs(paged(n=3))) == sorted(whole)
    assert forgetful.http.get("/v1/admin/review", params={"cursor": "cXh4"}).status_code == 422


def test_a_refusal_follows_merges_and_can_be_taken_back(forgetful):
    api = forgetful
    assert api.post("/v1/admin/review/refuse", item="bare", tags=["BAKING"]) == {"tags": ["BAKING"]}
    assert ("bare", "baking") not in pairs(queue(api, untagged=True, min_score=0))
    api.post("/v1/admin/tags/merge", tags=["baking"], into="bakery")
    assert ("bare", "bakery") not in pairs(queue(api, untagged=True, min_score=0))
    assert api.post("/v1/admin/review/allow", item="bare", tags=["bakery"]) == {"tags": []}
    assert ("bare", "bakery") in pairs(queue(api, untagged=True, min_score=0))
    assert api.http.post("/v1/admin/review/refuse", json={"item": "nothing", "tags": ["a"]}).status_code == 404


def test_refusals_outlast_edits_and_an_export_but_not_their_post(store, make_settings, tmp_path):
    store.put_items([ItemIn(id="a"), ItemIn(id="b")])
    assert store.refusals.add([Refusal("a", ["Rye", "salt"]), Refusal("b", ["rye"]), Refusal("c", ["rye"])]) == 3
    assert store.refusals.add([Refusal("a", ["rye"])]) == 0
    store.delete_item("b")
    store.put_items([ItemIn(id=id, title="Edited") for id in "abc"])
    export(store, exported := BytesIO())
    (path := tmp_path / "site.jsonl").write_bytes(exported.getvalue())
    with Store.open(make_settings(data_dir=tmp_path / "other")) as other:
        load(other, sources.find([path]), Options(), pytest.fail, lambda _: None)
        with other.view() as view:
            assert list(all_refusals(view)) == [Refusal("a", ["Rye", "salt"])]
