import json

import pytest

from tests.app.importers.helpers import MAY_17

RYE = "https://example.com/rye?a=1&copy=2"
ADDED = int(MAY_17)
NETSCAPE = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<!-- This is an automatically generated file. -->
<TITLE>Bookmarks</TITLE>
<DL><p>
<DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Toolbar</H3>
<DL><p>
    <DT><H3>Food</H3>
    <DD>About the folder
    <DL><p>
        <DT><A HREF="{RYE}" ADD_DATE="{ADDED}" PRIVATE="0" TAGS="slow food,.mine,.NET,linkding:archived">Rye &amp; I</A>
        <DD>A <a href="/wet">wet</a> dough.[linkding-notes]nutmeg
        [/linkding-notes]
        <DT><A HREF="https://example.com/clinic" PRIVATE="1">My clinic</A>
    </DL><p>
    <DT><A HREF="javascript:alert(1)">A script</A>
    <DT><A HREF="file:///home/ada/taxes.pdf">Taxes</A>
    <DT><A HREF="{RYE}">Rye again</A>
    <DT><A HREF="https://example.com/chain" ADD_DATE="{ADDED}000000">Chain care</A>
</DL><p>
<DT><H3>Trash</H3>
<DL><p><DT><A HREF="https://example.com/old">Old</A></DL><p>
</DL><p>
"""
PINBOARD = [
    {"href": RYE, "description": "Rye", "extended": "Wet.", "time": "2024-05-17T09:30:00Z", "tags": "a .mine b"},
    {"href": "https://example.com/clinic", "description": False, "extended": "", "shared": "no", "tags": ""},
]


@pytest.mark.parametrize("name", ["bookmarks.html", "bookmarks.txt"])
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("DT>", "dt>")])
def test_the_netscape_file(read, name, save):
    found = read(name, save(NETSCAPE))
    rye, _, chain, _ = found.items
    assert [(item.title, item.hidden) for item in found.items] == [
        ("Rye & I", False),
        ("My clinic", True),
        ("Chain care", None),
        ("Old", True),
    ]
    assert (rye.id, rye.url, rye.body, rye.tags) == (RYE, RYE, "A wet dough.", ["slow food", ".NET"])
    assert (rye.created_at, chain.created_at) == (MAY_17, MAY_17)
    assert (rye.attributes, chain.attributes) == ({"category": ["Food"]}, {})
    assert (found.unpublished, found.problems) == (["bookmarks"], [])


def test_a_private_bookmark_that_is_cut_off_is_never_shown(read):
    start = NETSCAPE.index('<A HREF="https://example.com/clinic')
    for end in range(start, NETSCAPE.index("My clinic")):
        shown = [item for item in read("a.html", NETSCAPE[:end]).items if not item.hidden]
        assert [(item.url, item.body) for item in shown] == [(RYE, "A wet dough.")]
    assert "ends inside a tag" in read("a.html", NETSCAPE[: start + 9]).problems[0]


def test_a_link_too_long_for_an_id(read):
    item = read("a.html", f'<DL><DT><A HREF="{RYE}{"x" * 3000}" ADD_DATE="1">Rye</A>').item
    assert (len(item.id), len(item.url)) == (32, len(RYE) + 3000)


def test_pinboard(read):
    found = read("pinboard_export", json.dumps(PINBOARD))
    rye, clinic = found.items
    assert (rye.id, rye.title, rye.body, rye.tags, rye.created_at) == (RYE, "Rye", "Wet.", ["a", "b"], MAY_17)
    assert (clinic.title, clinic.hidden) == ("", True)
    as_a_plain_list = read("a.json", json.dumps([{"description": "Rye", "time": PINBOARD[0]["time"]}]))
    assert as_a_plain_list.item.id in found.unpublished


def test_pocket(read):
    row = f'Rye,{RYE},{ADDED},"a, b|c",unread\n'
    found = read("part_000000.csv", f"title,url,time_added,tags,status\n{row}{row.replace('unread', 'archive')}")
    assert (found.item.id, found.item.tags, found.item.created_at) == (RYE, ["a, b", "c"], MAY_17)
    assert any("taken as public" in note for note in found.notes)


def test_raindrop(read):
    header = "id,title,note,excerpt,url,folder,tags,created,cover,highlights,favorite"
    rows = [
        f'7,Rye,Mine.,Theirs.,{RYE},Food / Bread,"a|b, c",2024-05-17T09:30:00.000Z,/a.png,,true',
        "8,Old,,,/old,Trash,,,,,",
    ]
    rye, old = read("export.csv", "\n".join([header, *rows])).items
    assert (rye.id, rye.url, rye.body, rye.tags, rye.created_at) == ("7", RYE, "Mine.\n\nTheirs.", ["a|b", "c"], MAY_17)
    assert rye.attributes == {"category": ["Food", "Bread"], "image": "/a.png", "summary": "Theirs."}
    assert (rye.hidden, old.hidden) == (None, True)
