"""After an undo, a site cannot be told from a twin that had the same writes but never that merge."""

import io
import random
from itertools import count

import pytest

from app.export import export
from app.schemas import EventIn, ItemIn, ItemPatch
from app.store import Store
from app.store.items import Arrival
from app.training.engines import catch_up, fresh_engine
from core.changes import Merge
from core.engine import Engine
from core.vocabulary import merge_of
from tests.app.importers.helpers import import_into

SPELLINGS = ["js", "JS", "Js", "javascript", "JavaScript", "es", "web", "Web", "css"]
ITEMS, AUTHORS = ["p0", "p1", "p2", "bookmark"], ["u0", "u1", "u0", "u2"]


def writes(rng):
    """Each is a merge, or a function of a store. There are so few names that they keep colliding."""
    for at in count(1):
        tags, number, dice = rng.sample(SPELLINGS, rng.randint(1, 3)), rng.randrange(3), rng.random()
        post = ItemIn(id=ITEMS[number], author=AUTHORS[number], tags=tags, created_at=0, hidden=rng.random() < 0.1)
        event = EventIn(user=rng.choice(AUTHORS), kind=rng.choice(["tag", "untag"]), item="bookmark", tags=tags, at=at)
        if dice < 0.25:
            yield merge_of(tags[:2], rng.choice(SPELLINGS), rng.choice([None, None, True, False]))
        elif dice < 0.3:
            yield Merge(tags[:1], rng.choice(SPELLINGS))  # as the first release stored them
        else:
            own = EventIn(user=post.author, kind="untag", item=post.id, tags=tags[:1], at=at)
            yield rng.choice(
                [
                    *[lambda store, post=post: store.put_items([post])] * 2,
                    *[lambda store, own=own: store.add_events([own])] * 3,
                    *[lambda store, event=event: store.add_events([event])] * 3,
                    lambda store, post=post: store.import_items([Arrival(post)]),
                    lambda store, post=post: store.patch_item(post.id, ItemPatch(hidden=post.hidden)),
                    lambda store, tags=tags, dice=dice: store.block_tags(tags[:1], dice < 0.75),
                ]
            )


def make(store, write):
    store.add_rule(write) if isinstance(write, Merge) else write(store)


def follow(engine, store):
    with store.view() as view:
        return catch_up(engine, view)


def snapshot_of(engine):
    return Engine().restore({name: array.copy() for name, array in engine.to_arrays().items()})


def seen(engine, store):
    """What users can see of the tags. A bookmark's have no order among equals."""
    with store.view() as view:
        posts = {item.post.id: (item.post.tags, engine.spell(item.post.tags)) for item in view.posts()}
    given = {item: sorted(engine.tags_of(item)) for item in ITEMS}
    return engine.tags("", 99), engine.blocked_tags(), list(map(engine.look_up, SPELLINGS)), posts, given


def lines(store):
    export(store, output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def new_store(make_settings, tmp_path):
    stores = []

    def new_store():
        stores.append(Store.open(make_settings(data_dir=tmp_path / str(len(stores)))))
        return stores[-1]

    yield new_store
    for store in stores:
        store.close()


@pytest.mark.parametrize("seed", range(8))
def test_an_undo_leaves_the_site_as_if_the_other_merges_alone_had_been_made(seed, new_store, tmp_path):
    rng = random.Random(seed)
    script = [write for _, write in zip(range(50), writes(rng), strict=False)]
    past, future = script[:40], [write for write in script[40:] if not isinstance(write, Merge)]
    places = [place for place, write in enumerate(past) if isinstance(write, Merge)]
    undone = rng.sample(range(len(places)), 2)

    site, twin, running, twin_running, snapshots = new_store(), new_store(), Engine(), Engine(), []
    for place, write in enumerate(past):
        make(site, write)
        follow(running, site)
        if place in (10, 25, 39):
            snapshots.append(snapshot_of(running))
        if place not in [places[index] for index in undone]:
            make(twin, write)
            follow(twin_running, twin)

    def copy_of(store):
        (file := tmp_path / "site.jsonl").write_bytes(lines(store))
        copy = new_store()
        assert import_into(copy, file)[1] == []
        return copy

    moved = copy_of(site)
    for store in site, moved:
        with store.view() as view:
            merges = view.merges()
        for index in undone:
            store.undo_merge(merges[index].id)
    assert sorted(lines(site).splitlines()) == sorted(lines(moved).splitlines()) == sorted(lines(twin).splitlines())

    for write in lambda _: None, *future:
        write(site), write(twin)
        assert seen(follow(running, site), site) == seen(follow(twin_running, twin), twin)

    # Equally common spellings go by which an engine met first, which depends on how it read the log, merges or none.
    def caseless(engine, store):
        tags, *rest = seen(engine, store)
        return repr([sorted((tag.lower(), uses) for tag, uses in tags), *rest]).lower()

    for engine in *snapshots, snapshot_of(running), fresh_engine(site):
        assert caseless(follow(engine, site), site) == caseless(twin_running, twin)


def test_a_tag_that_its_author_took_off_under_another_name_comes_back(store):
    def tags():
        with store.view() as view:
            return view.item("a").post.tags

    store.put_items([ItemIn(id="a", author="ada", tags=["js", "web", "javascript"], created_at=0)])
    id = store.merge_tags(["js"], "javascript")
    store.add_events([EventIn(user="ada", kind="untag", item="a", tags=["javascript"])])
    running = fresh_engine(store)
    assert tags() == ["web"]
    store.undo_merge(id)
    assert (tags(), follow(running, store).tags("", 9)) == (["js", "web"], [("web", 1), ("js", 1)])
    assert store.jobs.situation().erased_at is None


def test_an_export_of_the_first_release_keeps_its_meaning(store, tmp_path):
    """There, a merge lifted a block or hid a tag without a word, and one of capitals alone only settled a tie."""
    (file := tmp_path / "site.jsonl").write_text(
        """{"tagloom": "block", "tags": ["spam", "junk"], "blocked": true}
        {"tagloom": "merge", "tags": ["spam"], "into": "ham"}
        {"tagloom": "merge", "tags": ["eggs"], "into": "junk"}
        {"tagloom": "merge", "tags": ["toast"], "into": "Toast"}
        {"tagloom": "item", "id": "a", "tags": ["spam", "eggs", "toast"]}"""
    )
    assert import_into(store, file)[1] == []
    engine = fresh_engine(store)
    assert (sorted(engine.tags("", 9)), engine.blocked_tags()) == ([("ham", 1), ("toast", 1)], ["junk"])
