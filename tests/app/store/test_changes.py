"""What is written is what the log tells, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from secrets import token_hex

import pytest
from sqlalchemy import select

from app.schemas import EventIn, ItemIn, ItemPatch
from app.store import Store
from app.store.listings import ItemFilter, list_items, list_users
from app.store.tables import metadata
from core.changes import Block, Deletion, Erasure, Event, Merge, Post, key


def event(user, kind, item=None, *tags, at=None):
    return EventIn(user=user, kind=kind, item=item, tags=list(tags), at=at)


def changes(store, since=0):
    return [change for _, change in store.changes(since)]


def item(store, id):
    with store.view() as view:
        return view.item(id)


def position(store):
    with store.view() as view:
        return view.head.position


def test_changes_come_in_the_order_of_their_writing(store):
    store.put_items(
        [ItemIn(id=id, title="T", body="B", author="ada", tags=["x"], created_at=5, url="u") for id in "ba"]
    )
    store.merge_tags(["x"], "y")
    store.add_events([event("bo", "like", "a", at=9), event("bo", "search", None, "x", at=1)])
    store.block_tags(["y"])
    store.block_tags(["y"], blocked=False)
    everything = [
        (1, Post("b", "T", "B", "ada", ["x"], 5, "u")),
        (1, Post("a", "T", "B", "ada", ["x"], 5, "u")),
        (2, Merge(["x"], "y")),
        (3, Event("bo", "like", "a", [], 9)),
        (3, Event("bo", "search", None, ["x"], 1)),
        (4, Block(["y"])),
        (5, Block(["y"], blocked=False)),
    ]
    assert list(store.changes()) == everything
    assert list(store.changes(since=2)) == everything[3:]


def test_repeating_a_write_changes_nothing(store):
    def write():
        return (
            store.put_items([ItemIn(id="a", title="T")]),
            store.add_events([event("bo", "tag", "a", "x", "y", at=1), event("bo", "tag", "a", "Y", "X", at=1)]),
            store.tombstone([7]),
            store.block_tags(["z"]),
        )

    assert write() == (1, 1, 1, True)
    assert write() == (0, 0, 0, False)
    assert position(store) == 4


def test_events_with_no_time_are_all_kept_in_order(store):
    assert store.add_events([event("bo", kind, "a", "x") for kind in ("tag", "untag", "tag")]) == 3
    first, second, third = (change.at for change in changes(store))
    assert first < second < third


def test_identical_events_with_no_time_are_never_taken_for_repeats(store):
    sizes = [1, 2_000, *[100] * 30]
    assert [store.add_events([event("bo", "view", "a")] * size) for size in sizes] == sizes
    times = [change.at for change in changes(store)]
    assert times == sorted(set(times))


def test_an_event_far_ahead_is_logged_as_long_ago_and_stored_as_given(store):
    times = [round(time.time()) + days * 86400 for days in (29, 31)]
    store.add_events([event("bo", "view", "a", at=at) for at in times])
    assert [change.at for change in changes(store)] == [times[0], 0]
    with store.view() as view:
        assert [each.at for each in view.events()] == times


def test_a_post_is_held_until_a_release_enters_the_log(store, monkeypatch):
    now = round(time.time())
    ahead = {"soon": 290, "later": 1_000, "draft": 1_000, "last": 9_000}
    store.put_items([ItemIn(id=id, created_at=now + by, hidden=id == "draft") for id, by in ahead.items()])
    store.release()
    assert [post.hidden for post in changes(store)] == [False, True, True, True]
    assert (item(store, "later").held, item(store, "later").post.hidden, position(store)) == (True, False, 1)

    monkeypatch.setattr(time, "time", lambda: now + 710)
    assert changes(store, since=1) == []
    Store.open(store.settings).close()  # as any command does
    assert {post.id: post.hidden for post in changes(store, since=1)} == {"later": False, "draft": True}
    with store.view() as view:
        assert (view.head.position, view.head.next_held) == (2, now + 9_000)


def test_language_and_attributes_are_kept_unless_they_are_given(store):
    def after(write, *arguments):
        post = write(*arguments).post
        assert changes(store) == [post]
        return post.language, post.attributes

    both = "de", {"section": "盐", "category": ["a", "b"]}
    assert after(store.put_item, ItemIn(id="a", language=both[0], attributes=both[1])) == both
    assert after(store.put_item, ItemIn(id="a", title="New")) == both
    assert after(store.patch_item, "a", ItemPatch(attributes={})) == ("de", {})
    assert after(store.put_item, ItemIn(id="a", language=None)) == (None, {})


def test_every_author_in_a_batch_becomes_a_user(store):
    store.put_items([ItemIn(id="a", author="ada"), ItemIn(id="a", author="bo")])
    assert store.erase_user("ada")
    assert item(store, "a").post.author == "bo"


def test_a_replacement_keeps_hidden_and_the_time(store):
    store.put_item(ItemIn(id="a", title="Old", url="u", hidden=True, created_at=5))
    assert store.put_item(ItemIn(id="a", body="New")).post == Post("a", body="New", tags=[], at=5, hidden=True)
    assert store.patch_item("a", ItemPatch(title="T")).post == Post("a", "T", "New", tags=[], at=5, hidden=True)
    assert changes(store) == [item(store, "a").post]
    assert store.patch_item("b", ItemPatch()) is None


def test_the_last_of_a_batch_wins_and_does_not_unhide(store):
    assert store.put_items([ItemIn(id="a", hidden=True), ItemIn(id="a", title="Second")]) == 1
    assert (item(store, "a").post.title, item(store, "a").post.hidden) == ("Second", True)


def test_only_a_tag_publishes_an_unknown_id(store):
    store.add_events([event("bo", "like", "liked"), event("bo", "tag", "tagged", "x", at=3)])
    assert item(store, "liked") is None
    assert not item(store, "tagged").posted
    assert store.put_items([ItemIn(id="tagged")]) == 1
    assert changes(store, since=1) == [Post("tagged", tags=[], at=3)]


def test_a_deleted_id_stays_deleted_until_it_is_posted(store):
    store.put_item(ItemIn(id="a"))
    store.add_events([event("bo", "like", "a")])
    assert store.delete_item("a")
    assert not store.delete_item("a")
    store.add_events([event("cy", "tag", "a", "x", at=1)])
    late = Event("cy", "tag", "a", ["x"], 1)
    assert item(store, "a") is None
    assert changes(store) == [Deletion(key("a")), late]

    post = store.put_item(ItemIn(id="a")).post
    assert changes(store, since=2) == [Deletion(key("a")), late, post]
    assert changes(store) == [late, post]
    assert store.tombstone([key("a")]) == 0


def test_an_authors_untag_edits_their_post(store):
    store.put_item(ItemIn(id="a", author="ada", tags=["JS", "web", "old"], created_at=10))
    store.merge_tags(["js"], "JavaScript")
    store.add_events([event("bo", "untag", "a", "web"), event("ada", "untag", "a", "old", at=5)])
    assert item(store, "a").post.tags == ["JS", "web", "old"]

    untag = event("ada", "untag", "a", "javascript", at=20)
    store.add_events([untag])
    assert changes(store, since=3)[0].tags == ["web", "old"]

    store.patch_item("a", ItemPatch(tags=["JS"]))
    store.add_events([untag, event("bo", "view", "a")])
    assert item(store, "a").post.tags == ["JS"]


def test_erasure_leaves_no_text_behind(store):
    store.put_items(
        [ItemIn(id="secret-post", title="secret", body="secret " * 5000, author="secret-user"), ItemIn(id="a")]
    )
    store.add_events(
        [
            event("secret-user", "tag", "secret-bookmark", "secret-tag"),
            event("secret-user", "view", "secret-page"),
            event("secret-user", "tag", "shared", "secret-tag"),
            event("bo", "tag", "shared", "x"),
            event("bo", "like", "secret-post"),
        ]
    )
    assert store.erase_user("secret-user")
    assert not store.erase_user("secret-user")
    assert changes(store, since=2) == [Deletion(key("secret-post")), Erasure(key("secret-user"))]
    assert item(store, "shared")
    with store.database.read() as connection:
        assert "secret" not in repr(
            [tuple(row) for table in metadata.sorted_tables for row in connection.execute(select(table))]
        )
    if store.database.embedded:
        database = Path(store.database.pool.url.database)
        assert not [file for file in database.parent.glob(f"{database.name}*") if b"secret" in file.read_bytes()]


def test_a_write_that_fails_midway_stores_nothing(store):
    with store.database.write() as connection:
        connection.exec_driver_sql("DROP TABLE users")
    with pytest.raises(Exception, match="users"):
        store.add_events([event("bo", "like", "a")])
    assert (changes(store), position(store)) == ([], 0)


def test_a_view_does_not_see_later_writes(store):
    store.put_item(ItemIn(id="a"))
    with store.view() as view:
        assert view.head.position == 1
        store.put_item(ItemIn(id="b"))
        assert [change.id for _, change in view.changes()] == ["a"]


def test_a_reader_skips_nothing_while_several_write(store):
    def write(user):
        with Store.open(store.settings) as own:
            for number in range(20):
                own.add_events([event(user, "view", number)])

    seen = []
    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, user) for user in "abc"]
        while not all(writer.done() for writer in writers):
            seen += store.changes(seen[-1][0] if seen else 0)
    seen += store.changes(seen[-1][0] if seen else 0)
    assert [position for position, _ in seen] == list(range(1, 61))
    assert seen == list(store.changes())


def test_listings_page_through_ids_of_any_length_and_script(store):
    stem = "z" + token_hex(1000)  # too random to be compressed into an index entry
    ids = ["a%", "a_", "ab", "B", "é", "中文" * 1024, 'q"{,}\\', "NULL", *(stem + end for end in "xyz")]
    store.put_items([ItemIn(id=id, author=id) for id in ids])
    with store.view() as view:
        listed, after = list_users(view, "", 2, None)
        while after:
            page, after = list_users(view, "", 2, after)
            listed += page
        assert sorted(listed) == sorted(ids)
        assert list_users(view, "a", 9, None) == (["a%", "a_", "ab"], None)
        assert list_users(view, "a%", 9, None)[0] == ["a%"]
        assert [found.post.id for found in list_items(view, ItemFilter(stem + "y"), "id", 9, None)[0]] == [stem + "y"]


def test_a_large_batch_that_overlaps_the_last_adds_only_what_is_new(store):
    events = [event(f"tab\t\\N {number}", "tag", number, "a\\b", "c", at=number + 0.1) for number in range(300)]
    assert (store.add_events(events[:200]), store.add_events(events[100:] * 2)) == (200, 100)
    assert changes(store) == [Event(**vars(each)) for each in events]
