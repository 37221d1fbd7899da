"""Finding items by their URLs, and keeping a list to some origins."""

import pytest

from core.changes import Deletion, Event, Post, key
from core.engine import Engine
from core.queries import ItemFilter, RelatedQuery

BLOG = ItemFilter(origins=["https://blog.example", "http://xn--bcher-kva.example:8080"])


def engine_with(*changes):
    engine = Engine()
    engine.apply(enumerate(changes))
    return engine


@pytest.mark.parametrize(
    ("url", "is_on"),
    [
        ("https://blog.example/a", True),
        ("HTTP://Blog.Example:80/a", True),
        ("//blog.example/a", True),
        ("/a", True),
        ("a/b.html", True),
        ("https://Bücher.example:8080/a", True),
        ("https://bücher.example/a", False),
        ("https://www.blog.example/a", False),
        ("https://blog.example:8443/a", False),
        ("https://blog.example.org/a", False),
        ("https://blog.example@other.example/a", False),
        ("https://ada:secret@blog.example/a", False),
        ("/\t/other.example/a", False),
        ("https:other.example/a", False),
        ("ftp://blog.example/a", False),
        ("javascript:alert(1)", False),
        ("https://[blog.example/a", False),
        (None, False),
    ],
)
def test_which_urls_are_on_the_origins(url, is_on):
    assert engine_with(Post("a", url=url)).count(BLOG) == is_on


def test_a_url_finds_its_item_however_it_is_written():
    engine = engine_with(
        Post("relative", url="/café/"),
        Post("books", url="https://bücher.example:8080/café"),
        Post("query", url="https://blog.example/?p=7"),
        Post("elsewhere", url="https://other.example/café"),
    )
    expected = {
        "https://blog.example/caf%C3%A9": ["relative"],
        "http://blog.example/café/?utm_source=feed&fbclid=1#comments": ["relative"],
        "https://www.blog.example/café/index.html": ["relative"],
        "/café": ["relative"],
        "http://xn--bcher-kva.example:8080/caf%C3%A9/": ["books"],
        "https://blog.example/?p=7": ["query"],
        "https://blog.example/?p=8": [],
        "https://other.example/café": [],
        "ftp://blog.example/café": [],
    }
    assert engine.items_at(list(expected), BLOG) == list(expected.values())


def test_of_several_items_at_a_url_the_very_host_comes_first_and_then_the_newest():
    engine = engine_with(
        Post("old", url="https://blog.example/a", at=1),
        Post("new", url="/a/", at=2),
        Post("www", url="https://www.blog.example/a", at=3),
    )
    both = ItemFilter(origins=["https://blog.example", "https://www.blog.example"])
    assert engine.items_at(["https://blog.example/a"], both) == [["new", "old", "www"]]
    assert engine.items_at(["https://www.blog.example/a"], BLOG) == [["new", "old"]]


def test_a_list_is_full_though_the_nearest_items_are_elsewhere_and_follows_a_move():
    near = [Post(f"near{i}", f"Rye starter {i}", url=f"https://other.example/{i}", at=9) for i in range(300)]
    far = [Post(f"far{i}", f"Bicycle {i}", url=f"/{i}", at=1) for i in range(3)]
    engine = engine_with(Post("a", "Rye starter", url="/a"), *near, *far)
    assert {item.id for item in engine.related(RelatedQuery("a", 3, BLOG))} == {"far0", "far1", "far2"}
    engine.apply([(999, far[0]._replace(url="https://www.blog.example/0")), (999, far[1]._replace(hidden=True))])
    assert [item.id for item in engine.related(RelatedQuery("a", 3, BLOG))] == ["far2"]


def test_hidden_posts_and_their_attributes_exist_and_deleted_ones_do_not():
    engine = engine_with(
        Post("shown", attributes={"shown": "1"}),
        Post("hidden", attributes={"hidden": "1"}, hidden=True),
        Post("deleted", attributes={"deleted": "1"}),
        Deletion(key("deleted")),
        Event("ada", "tag", "bookmark", ["bread"], 1),
    )
    for name, exists in {"shown": True, "hidden": True, "deleted": False, "bookmark": False, "absent": False}.items():
        assert engine.has_post(name) == exists
        for conditions in ItemFilter(where=[(name, "x")]), ItemFilter(where_not=[(name, "x")]):
            assert engine.unknown_attribute(conditions) == (None if exists else name)
