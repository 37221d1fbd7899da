import pytest

from tests.app.importers.helpers import FILES, MAY_17, found_in

SALT = {"title": "Salt & pepper", "body": "<p>Season early.</p>", "author": "ada", "created_at": MAY_17}
SALT |= {"language": None, "attributes": {}}
URL = "https://example.com/salt/"
WORDPRESS, GHOST, RSS = ((FILES / name).read_text("utf-8") for name in ("wordpress.xml", "ghost.json", "rss.xml"))


def test_wordpress():
    found = found_in(FILES / "wordpress.xml")
    salt, draft, *others = found.items
    assert salt.model_dump() == SALT | {
        "id": "11",
        "tags": ["Q&A", "盐"],
        "url": URL,
        "hidden": False,
        "attributes": {"category": ["Basics"]},
    }
    assert (draft.hidden, draft.created_at) == (True, MAY_17)
    assert [(item.id, item.hidden) for item in others] == [("13", True), ("14", True), ("15", True)]
    left_out = [note.split()[-1] for note in found.notes if note.startswith("left out")]
    assert left_out == ["trash", "nav_menu_item", "attachment", "revision"]
    assert found_in(FILES / "wordpress.xml", categories=True).items[0].tags == ["Q&A", "盐", "Basics"]


def test_wordpress_as_plugins_and_pasting_leave_it(read):
    content = "\ufeff\n\n" + WORDPRESS.replace("Season early", "Season\x0bearly").replace("\n", "\r\n")
    assert read("export", content).items == found_in(FILES / "wordpress.xml").items


@pytest.mark.parametrize(
    "content", [WORDPRESS.partition("Half")[0], WORDPRESS.replace("Half", "<Half &")], ids=range(2)
)
def test_a_broken_wordpress_export_gives_what_came_before(read, content):
    found = read("export.xml", content)
    assert [item.id for item in found.items] == ["11"]
    assert found.problems[0].startswith("export.xml:26: the XML is broken")


@pytest.mark.parametrize("content", [WORDPRESS, RSS], ids=["WordPress", "RSS"])
def test_entities_are_never_expanded(read, write, content):
    declared = f'<!DOCTYPE rss [<!ENTITY secret SYSTEM "{write("secret.txt", "nutmeg").as_uri()}">]>\n<rss'
    found = read("a.xml", content.replace("<rss", declared).replace("Salt &amp;", "&secret;"))
    assert found.items == []
    assert "declares XML entities" in found.problems[0]


def test_ghost():
    found = found_in(FILES / "ghost.json")
    salt, draft, *others = found.items
    assert salt.model_dump() == SALT | {"id": "p1", "tags": ["盐", "C#"], "url": "/salt/", "hidden": False}
    assert (draft.body, draft.author, draft.created_at, draft.hidden) == ("Perhaps.", "grace", MAY_17, True)
    assert [(item.id, item.hidden) for item in others] == [("p3", True), ("p4", True)]
    assert found.notes.count("left out: Ghost pages") == 2


def test_ghost_keywords_in_another_case(read):
    assert read("ghost.json", GHOST.replace('"public"', '" Public"')).items == found_in(FILES / "ghost.json").items


def test_a_damaged_ghost_export(read):
    assert "the Ghost export is damaged" in read("ghost.json", GHOST.replace('"post_id"', '"post"')).problems[0]


@pytest.mark.parametrize("name", ["rss.xml", "atom.xml"])
def test_feeds(name):
    assert found_in(FILES / name).item.model_dump() == SALT | {
        "id": URL,
        "tags": ["basics", "盐"],
        "url": URL,
        "hidden": None,
    }


def test_a_feed_in_the_encoding_that_it_declares(read):
    assert read("a.rss", RSS.replace("UTF-8", "GB2312").encode("gb2312")).item.tags == ["basics", "盐"]


def test_a_cut_feed_is_a_problem(read):
    assert "the XML is broken" in read("a.rss", RSS.partition("</item>")[0]).problems[0]


def test_other_xml_is_refused(read):
    assert read("sitemap.xml", "<urlset/>").problems == ["sitemap.xml: the file is not a WordPress export, RSS or Atom"]
