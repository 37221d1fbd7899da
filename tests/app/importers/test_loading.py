import io
import json
import tracemalloc

import pytest

from app.export import export
from app.importers.options import Options
from app.importers.reading import read
from app.importers.records import Problem
from app.importers.sources import Source
from app.schemas import EventIn, ItemIn
from app.store import Store
from app.store.listings import ItemFilter, list_items
from app.store.writer import Writer
from tests.app.importers.helpers import FILES, MAY_17, import_into


def exported(store):
    output = io.BytesIO()
    export(store, output)
    return output.getvalue()


def public(store):
    with store.view() as view:
        return {item.post.id for item in list_items(view, ItemFilter(), "id", 200, None)[0] if item.public}


def position(store):
    with store.view() as view:
        return view.head.position


def test_importing_again_does_not_put_back_what_an_author_untagged(store, write):
    post = {"id": "a", "title": "Salt", "author": "ada", "tags": ["salt", "sugar"], "created_at": MAY_17}
    untag = {"user": "ada", "kind": "untag", "item": "a", "tags": ["Sugar"], "at": MAY_17 + 1}
    path = write("site.jsonl", f"{json.dumps(post)}\n{json.dumps(untag)}\n")
    assert [import_into(store, path)[0].changed for _ in range(2)] == [2, 0]
    with store.view() as view:
        assert view.item("a").post.tags == ["salt"]

    store.put_item(ItemIn(**post))
    assert import_into(store, path)[0].changed == 0


def test_importing_again_changes_nothing_even_with_no_ids_or_times(store, write):
    paths = [FILES / "wordpress.xml", write("a.csv", "title\nSalt\nSugar\n"), write("b.csv", "user,item\nada,11\n")]
    first, complaints = import_into(store, *paths)
    assert (first.items.changed, first.hidden, first.events.changed, complaints) == (7, 4, 1, [])
    before = position(store)
    second, _ = import_into(store, *paths)
    assert (second.read, second.changed, position(store)) == (8, 0, before)


def test_a_draft_that_is_published_is_shown(store, write):
    import_into(store, write("salt.md", "---\ndraft: true\n---\nSalt"))
    import_into(store, write("salt.md", "---\n---\nSalt"))
    assert [post.hidden for _, post in store.changes()] == [False]


def test_two_items_under_one_id_are_a_problem_unless_they_are_the_same(store, write):
    path = write("a.csv", "id,title\n1,Salt\n1,Salt\n1,Sugar\n")
    summary, complaints = import_into(store, path)
    assert complaints == [f"{path}:4: the id '1' already belongs to another item, at {path}:2"]
    assert (summary.problems, summary.notes["exact repeats of an item, stored once"]) == (1, 1)
    assert [post.title for _, post in store.changes()] == ["Salt"]


def test_transactions_are_large_only_on_an_sqlite_file_that_nobody_else_has_open(store, make_settings, write, tmp_path):
    pairs = [(str(n % 101), str(n % 103)) for n in range(10_050)]
    items = write("items.csv", "id,title\n" + "".join(f"{n},Salt\n" for n in range(1_050)))
    events = write("events.csv", "user,item\n" + "".join(f"{user},{item}\n" for user, item in pairs + pairs[:9]))
    import_into(store, items, events)
    assert position(store) == (2 if store.database.embedded else 4)
    with store.view() as view:
        assert [item.post.id for item in view.posts()] == list(map(str, range(1_050)))
        assert [(event.user, event.item) for event in view.events()] == pairs

    settings = make_settings(data_dir=tmp_path / "served")
    with Store.open(settings) as service, Store.open(settings) as importer:
        import_into(importer, items, events)
        assert (position(service), exported(service)) == (4, exported(store))


@pytest.fixture
def lived_in(store):
    """A site on which every kind of change has happened."""
    salt = ItemIn(id=" 1.0 ", title=" 盐 ", body="a\r\nb\u2028", author="ada", tags=["salt", "a|b"], created_at=MAY_17)
    store.put_items([salt, ItemIn(id="draft", hidden=True), ItemIn(id="gone"), ItemIn(id="theirs", author="eve")])
    store.add_events(
        [
            EventIn(user="ada", kind="untag", item=salt.id, tags=["salt"]),
            EventIn(user="bob", kind="tag", item="bookmark", tags=["seasoning"], at=2e11),
            EventIn(user="bob", kind="search", tags=["salt"], at=-0.000001),
            EventIn(user="eve", kind="like", item=salt.id),
        ]
    )
    store.put_item(salt)
    store.delete_item("gone")
    store.erase_user("eve")
    store.add_events([EventIn(user="bob", kind="tag", item="gone", tags=["late"])])
    store.block_tags(["spam", "ham"])
    store.merge_tags(["seasoning"], "salt")
    store.block_tags(["ham"], blocked=False)
    return store


def test_an_export_is_read_back_whole(lived_in, make_settings, write):
    first = exported(lived_in)
    kinds = [json.loads(line)["tagloom"] for line in first.split(b"\n")[:-1]]
    assert kinds == ["block", "merge", "block", "deletion", "deletion", "item", "item", *["event"] * 4]
    with Store.open(make_settings()) as copy:
        assert import_into(copy, write("site.jsonl", first))[1] == []
        assert exported(copy) == first
        with copy.view() as view:
            assert view.item(" 1.0 ").post.tags == ["salt", "a|b"]
            assert view.item("bookmark")
            assert view.item("gone") is None


def test_no_part_of_an_export_shows_what_the_whole_hides(store, make_settings, write, tmp_path):
    store.add_events([EventIn(user="bo", kind="tag", item=id, tags=["layoffs"]) for id in ("plan", "soon", "gone")])
    store.put_items([ItemIn(id="plan", hidden=True), ItemIn(id="soon", created_at=2e11)])
    store.delete_item("gone")
    store.add_events([EventIn(user="bo", kind="tag", item="gone", tags=["late"])])
    lines = exported(store).splitlines(keepends=True)
    for size in range(1, len(lines) + 1):
        with Store.open(make_settings(data_dir=tmp_path / str(size))) as copy:
            import_into(copy, write("site.jsonl", b"".join(lines[:size])))
            assert public(copy) == set()


def test_no_transaction_of_an_import_shows_what_the_whole_hides(store, write, monkeypatch):
    seen, finish = [], Writer.finish
    monkeypatch.setattr(Writer, "finish", lambda writer: seen.append(public(store)) or finish(writer))
    events = write("events.csv", "user,item,tag\nbo,plan,layoffs\nbo,link,bread\n")
    import_into(store, events, write("posts.csv", "id,title,hidden\nplan,Plan,true\n"))
    assert (seen, public(store)) == ([set(), set()], {"link"})


def test_an_export_with_its_events_first_keeps_a_tag_that_was_put_back(store, write):
    untag = {"tagloom": "event", "user": "ada", "kind": "untag", "item": "a", "tags": ["salt"], "at": 9}
    post = {"tagloom": "item", "id": "a", "author": "ada", "tags": ["salt"], "hidden": False, "created_at": 1}
    import_into(store, write("site.jsonl", f"{json.dumps(untag)}\n{json.dumps(post)}\n"))
    with store.view() as view:
        assert view.item("a").post.tags == ["salt"]


def test_an_export_changes_nothing_in_the_site_that_it_came_from(lived_in, write):
    before = position(lived_in)
    summary, _ = import_into(lived_in, write("site.jsonl", exported(lived_in)))
    assert (summary.read, summary.changed, position(lived_in)) == (11, 0, before)


def test_a_later_export_adds_only_its_later_rules(store, write):
    block, unblock = ({"tagloom": "block", "tags": ["ham"], "blocked": blocked} for blocked in (True, False))
    for rules in [block], [block, unblock, block], [block, unblock, block]:
        import_into(store, write("site.jsonl", "\n".join(map(json.dumps, rules))))
    assert [rule.blocked for _, rule in store.changes()] == [True, False, True]


def test_from_sqlite_to_postgres(make_settings, postgres, write):
    with Store.open(make_settings()) as old, Store.open(make_settings(database_url=postgres.new_database())) as new:
        import_into(old, FILES / "ghost.json", write("a.csv", "user,item,tag\nbob,p1,salt\nbob,p9,sugar\n"))
        old.block_tags(["spam", "eggs"])
        import_into(new, write("site.jsonl", exported(old)))
        assert exported(new) == exported(old)


@pytest.mark.parametrize(
    ("name", "start", "record", "end"),
    [
        ("a.csv", "title,body\n", "Salt,%s\n", ""),
        ("a.jsonl", "", '{"body": "%s"}\n', ""),
        (
            "a.xml",
            '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>',
            "<item><title>%s</title></item>",
            "</channel></rss>",
        ),
    ],
    ids=["CSV", "JSON Lines", "WordPress"],
)
def test_reading_streams(write, name, start, record, end):
    path = write(name, start + record % ("x" * 5_000) * 3_000 + end)
    tracemalloc.start()
    try:
        problems = sum(isinstance(record, Problem) for record in read(Source(path), Options()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert problems == 0
    assert peak < path.stat().st_size / 3
