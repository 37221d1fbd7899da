"""Finding the links in a post, and the posts that they lead to."""

import random

import pytest

from core.changes import Deletion, Post, key
from core.site.link_graph import sources_of, targets_of
from core.text.links import address, links
from tests.core.sites import engine_of, tell

HOME = "https://example.org"


def linked_from(engine, item):
    site = engine.models.site
    return set(site.items.ids.strings.get_all(targets_of(site.link_graph, site.items.ids.number(item))))


@pytest.mark.parametrize("own_url", [f"{HOME}/posts/wheat/", "/posts/wheat/"])
@pytest.mark.parametrize("their_url", [f"{HOME}/posts/grün/", "/posts/gr%C3%BCn", f"{HOME}/posts/grün/index.html"])
@pytest.mark.parametrize(
    "body",
    [
        f"See [this]({HOME}/posts/grün/).",
        'See [this](/posts/grün/#crumb "A title").',
        "See [this](../grün/).",
        'See <a class="x" href="http://www.example.org/posts/gr%C3%BCn?utm_source=feed&amp;fbclid=1">this</a>.',
        f"See {HOME}/posts/grün/.",
        "See [this][1].\n\n[1]: /posts/grün/",
        "See link:/posts/grün/[this].",
        'See [this]({{< ref "/posts/2020-01-01-Grün.md#crumb" >}}).',
        "See [this]({% post_url 2020-01-01-grün %}).",
        "See [this]({{ site.baseurl }}/posts/grün/).",
        "See [this](./2020-01-01-grün.md).",
        "See [[2020-01-01-grün|this]].",
    ],
)
def test_a_link_finds_its_post_however_it_is_written(body, their_url, own_url):
    others = Post("posts/2020-01-01-grün", url=their_url), Post("other", url=f"{HOME}/posts/other/")
    assert linked_from(engine_of(Post("wheat", body=body, url=own_url), *others), "wheat") == {others[0].id}


def test_a_link_to_another_host_or_page_finds_nothing():
    body = "[a](https://elsewhere.org/about/) [b](/?p=2) [c](mailto:/about) [d](#about) [e](/)"
    pages = [Post(page, url=HOME + page) for page in ("/about/", "/?p=1", "/")]
    engine = engine_of(Post("a", body=body, url=f"{HOME}/a/"), *pages)
    assert linked_from(engine, "a") == set()
    tell(engine, Post("saved", url="https://elsewhere.org/about"), Post("second", url=f"{HOME}/?p=2"))
    assert linked_from(engine, "a") == {"saved", "second"}


def test_a_links_text_is_kept_as_prose():
    found = links('[Rye &amp; wheat](/a) <a href="/b">A <em>wet</em> dough</a> [far](https://far.org/c)', HOME)
    assert [link.text for link in found] == ["Rye & wheat", "A wet dough", ""]


def test_an_address_keeps_what_chooses_the_page():
    assert address("HTTPS://Example.org:443/a/./b/?z=1&utm_medium=x&p=2#c") == ("example.org", "/a/b?p=2&z=1")
    assert address("javascript:alert(1)") is None


@pytest.mark.parametrize("seed", range(5))
def test_the_graph_follows_every_edit(seed):
    rng, engine, posts = random.Random(seed), engine_of(), {}
    for at in range(60):
        id_, page = f"p{rng.randrange(8)}", rng.randrange(10)
        if rng.random() < 0.15:
            tell(engine, Deletion(key(id_)))
            posts.pop(id_, None)
        elif all(other[0] != page or name == id_ for name, other in posts.items()):
            posts[id_] = page, rng.sample(range(10), rng.randrange(4)), rng.random() < 0.2
            body = " ".join(f"[it](/{target}/)" for target in posts[id_][1])
            tell(engine, Post(id_, body=body, at=at // 30, url=f"/{page}/", hidden=posts[id_][2]))
    shown, site = {id_: post for id_, post in posts.items() if not post[2]}, engine.models.site
    for id_, (page, pages, _) in shown.items():
        assert linked_from(engine, id_) == {other for other in shown if shown[other][0] in pages}
        sources = site.items.ids.strings.get_all(sources_of(site.link_graph, site.items.ids.number(id_), 0.0))
        assert sorted(sources) == sorted(other for other in shown if page in shown[other][1] and other != id_)


def test_a_link_in_every_posts_footer_is_no_link():
    posts = [Post(f"p{i}", body="[Our rules](/rules/)") for i in range(30)]
    engine = engine_of(Post("rules", url="/rules/"), *posts[:29])
    assert linked_from(engine, "p0") == {"rules"}
    tell(engine, posts[29])
    assert linked_from(engine, "p0") == set()
