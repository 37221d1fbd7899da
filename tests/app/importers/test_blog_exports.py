import json

import pytest

from app.importers.formats import xml_records
from core.changes import Event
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
        "attributes": {"category": ["Basics"], "summary": "In short"},
    }
    assert (draft.hidden, draft.created_at) == (True, MAY_17)
    assert [(item.id, item.hidden) for item in others] == [("13", True), ("14", True), ("15", True)]
    assert found.unpublished == ["16"]
    left_out = [note.split()[-1] for note in found.notes if note.startswith("left out")]
    assert left_out == ["trash", "nav_menu_item", "attachment", "revision"]
    assert found_in(FILES / "wordpress.xml", categories=True).items[0].tags == ["Q&A", "盐", "Basics"]


def test_wordpress_as_plugins_and_pasting_leave_it(read):
    content = "\ufeff\n\n" + WORDPRESS.replace("Season early", "Season\x0bearly").replace("\n", "\r\n")
    assert read("export", content).items == found_in(FILES / "wordpress.xml").items


def wordpress(*items):
    return WORDPRESS.partition("  <item>")[0] + "\n".join(items) + "\n</channel>\n</rss>\n"


def wordpress_post(id, body="Text", more="", title=None, status="publish"):
    return (
        f"<item><title>{title or f'Post {id}'}</title><content:encoded><![CDATA[{body}]]></content:encoded>"
        f"<wp:post_id>{id}</wp:post_id><wp:status><![CDATA[{status}]]></wp:status>{more}</item>"
    )


def meta(key, value):
    return f"<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>"


def test_a_post_that_is_cut_off_anywhere_is_named_and_costs_no_other(read):
    secret = wordpress_post(2, "nutmeg", "<wp:post_password>x</wp:post_password>")
    for end in range(len("<item>"), len(secret)):
        found = read("a.xml", wordpress(wordpress_post(1), secret[:end], wordpress_post(3), wordpress_post(4)))
        assert [(item.id, item.body) for item in found.items] == [(id, "Text") for id in "134"], secret[:end]
        [problem] = found.problems
        assert problem.startswith("a.xml:9: the post ")


def test_an_export_that_is_cut_off_anywhere_says_so(read):
    whole = wordpress(wordpress_post(1), wordpress_post(2, more="<wp:post_password>x</wp:post_password>"))
    for end in range(whole.index("</item>") + len("</item>"), whole.index("</channel>")):
        found = read("a.xml", whole[:end])
        assert [item.id for item in found.items if not item.hidden] == ["1"]
        assert len(found.problems) == 1


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (b"Salt & pepper &amp; more", "Salt & pepper & more"),
        (b"Salt&nbsp;&hellip; &nonsense;", "Salt … &nonsense;"),
        (b"I <3 salt, 1 < 2", "I <3 salt, 1 < 2"),
        (b"Salt\xef\xbf\xbfand\xffpepper&#11;too", "Salt and pepper too"),
        (b"<![CDATA[Why <em>salt</em> &lt;b&gt; List<T>]]>", "Why salt <b> List<T>"),
        (b"Salt</title><media:title>Unbound</media:title><title>", "Salt"),
    ],
)
def test_wordpress_is_mended_where_its_meaning_is_plain(read, written, title):
    content = wordpress(wordpress_post(1, title="@"), wordpress_post(2, title="R&amp;D")).encode()
    found = read("a.xml", content.replace(b"@", written))
    assert ([item.title for item in found.items], found.problems) == ([title, "R&D"], [])


def test_a_post_about_rss_is_one_post(read):
    sample = "<channel><item><title><![CDATA[x]]></title></item></channel> or <item>"
    assert read("a.xml", wordpress(wordpress_post(1, sample.replace("]]>", "]]]]><![CDATA[>")))).item.body == sample


def test_records_are_found_wherever_a_read_ends(read, monkeypatch):
    expected = found_in(FILES / "wordpress.xml").items
    for size in 1, 7, 100:
        monkeypatch.setattr(xml_records, "_CHARACTERS_AT_ONCE", size)
        assert found_in(FILES / "wordpress.xml").items == expected


@pytest.mark.parametrize("encoding", ["UTF-16", "GB18030"])
def test_wordpress_in_the_encoding_that_it_declares(read, encoding):
    assert read("a.xml", WORDPRESS.replace("UTF-8", encoding).encode(encoding)).items[0].tags == ["Q&A", "盐"]


@pytest.mark.parametrize(
    ("more", "hidden"),
    [
        (meta("_jetpack_newsletter_access", "paid_subscribers"), True),
        (meta("_jetpack_newsletter_access", "subscribers"), True),
        (meta("_jetpack_newsletter_access", "everybody"), False),
        (meta("_members_access_role", "editor"), True),
        (meta("is_paid_content", "1"), True),
        ("<wp:post_password>\x01</wp:post_password>", True),
    ],
)
def test_wordpress_posts_for_members(read, more, hidden):
    assert read("a.xml", wordpress(wordpress_post(1, more=more))).item.hidden is hidden


@pytest.mark.parametrize(
    "body",
    [
        "AB<!-- wp:jetpack/paywall /-->nutmeg",
        "A<!-- wp:premium-content/subscriber-view --><!-- wp:p -->nut<!-- /wp:p -->meg"
        "<!-- /wp:premium-content/subscriber-view -->B",
        'A<!-- wp:group {"metadata":{"blockVisibility":false}} -->nutmeg<!-- /wp:group -->B',
        'A[restrict paid="true"]nut[hide]m[/hide]eg[/restrict]B',
        'A<!--kg-gated-block:begin nonMember:false memberSegment:"status:-free" -->nutmeg<!--kg-gated-block:end-->B',
        "A<!--kg-gated-block:begin nonMember:true -->B<!--kg-gated-block:end--><!--kg-gated-block:begin -->nutmeg",
    ],
)
def test_paid_parts_of_a_public_post_are_dropped(read, body):
    assert read("a.xml", wordpress(wordpress_post(1, body))).item.body == "AB"


def test_wordpress_gives_a_language_and_an_image(read):
    image = "<wp:post_type>attachment</wp:post_type><wp:attachment_url><![CDATA[/a.png]]></wp:attachment_url>"
    posts = wordpress_post(1, more=meta("_thumbnail_id", 2)), wordpress_post(2, more=image)
    item = read("a.xml", wordpress("<language>de-DE</language>", *posts)).item
    assert (item.language, item.attributes) == ("de-DE", {"image": "/a.png"})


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


def ghost(settings=(), **fields):
    post = {"id": "p", "slug": "salt", "html": "Text", "status": "published", "visibility": "public"} | fields
    return json.dumps({"data": {"posts": [post], "settings": [{"key": k, "value": v} for k, v in settings]}})


def test_ghosts_own_urls_become_relative(read):
    fields = {
        "canonical_url": "__GHOST_URL__/a/",
        "html": '<a href="__GHOST_URL__/b/">',
        "feature_image": "__GHOST_URL__/c",
    }
    item = read("a.json", ghost([("locale", "de")], **fields)).item
    assert (item.url, item.body, item.attributes, item.language) == ("/a/", '<a href="/b/">', {"image": "/c"}, "de")


@pytest.mark.parametrize("content", [ghost(visibility="product:gold"), ghost([("is_private", "true")])])
def test_what_ghost_hides(read, content):
    assert read("a.json", content).item.hidden is True


def test_ghosts_plain_text_is_not_used_where_it_may_hold_a_gated_card(read):
    content = ghost(html=None, plaintext="nutmeg", lexical='{"visibility": {"web": {"nonMember": false}}}')
    assert read("a.json", content).item.body == ""


def test_a_damaged_ghost_export(read):
    assert "the Ghost export is damaged" in read("ghost.json", GHOST.replace('"post_id"', '"post"')).problems[0]


@pytest.mark.parametrize(("name", "attributes"), [("rss.xml", {"summary": "In short"}), ("atom.xml", {})])
def test_feeds(name, attributes):
    expected = SALT | {"id": URL, "tags": ["basics", "盐"], "url": URL, "hidden": None, "attributes": attributes}
    assert found_in(FILES / name).item.model_dump() == expected


def atom(*entries, root=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {root}>{"".join(entries)}</feed>'


def entry(id, more=""):
    return f"<entry><id>{id}</id><title>Salt</title><published>2024-05-17T09:30:00Z</published>{more}</entry>"


@pytest.mark.parametrize("namespace", ["http://www.w3.org/2007/app", "http://purl.org/atom/app#"])
@pytest.mark.parametrize("prefix", ["app", "ns1", ""])
def test_atom_drafts_under_any_prefix(read, prefix, namespace):
    name, declared = (f"{prefix}:", f"xmlns:{prefix}") if prefix else ("", "xmlns")
    control = f'<{name}control {declared}="{namespace}"><{name}draft>yes</{name}draft></{name}control>'
    found = read("a.atom", atom(entry(1, control), entry(2), root='xml:lang="de"'))
    assert [(item.hidden, item.language) for item in found.items] == [(True, "de"), (None, "de")]


def test_a_broken_feed_keeps_its_drafts_hidden_and_drops_an_entry_that_is_cut_off(read):
    control = '<a:control xmlns:a="http://www.w3.org/2007/app"><a:draft>yes</a:draft></a:control>'
    content = atom(entry(1, "<summary>R & D</summary>"), entry(2, control), entry(3))
    assert [item.hidden for item in read("a.atom", content).items] == [None, True, None]
    assert [item.id for item in read("a.atom", content.partition("<a:control")[0]).items] == ["1"]


def kind(name):
    scheme, term = "http://schemas.google.com/g/2005#kind", f"http://schemas.google.com/blogger/2008/kind#{name}"
    return f'<category scheme="{scheme}" term="{term}"/>'


@pytest.mark.parametrize(("access", "hidden"), [("PUBLIC", False), ("AUTHORS", True)])
def test_bloggers_classic_backup(read, access, hidden):
    draft = '<app:control xmlns:app="http://purl.org/atom/app#"><app:draft>yes</app:draft></app:control>'
    links = f'<link rel="edit" href="/edit"/><link rel="alternate" href="{URL}"/>'
    setting = "b.settings.BLOG_READ_ACCESS_MODE"
    entries = entry("salt", f'{kind("post")}<category term="basics"/>{links}'), entry("draft", kind("post") + draft)
    others = entry("spam", kind("comment")), entry(setting, f"{kind('settings')}<content>{access}</content>")
    found = read("blog.xml", atom(*entries, *others))
    assert [(item.id, item.tags, item.url, item.hidden) for item in found.items] == [
        ("salt", ["basics"], URL, hidden),
        ("draft", [], None, True),
    ]
    assert found.unpublished == ["spam", setting]


def test_bloggers_takeout(write):
    def of(id, type, status, more=""):
        author = "<author><name>ada</name><b:type>BLOGGER</b:type></author>"
        return entry(id, f"{author}<b:type>{type}</b:type><b:status>{status}</b:status>{more}")

    entries = [
        of("salt", "POST", "LIVE", "<b:filename>/salt.html</b:filename><b:trashed/>"),
        of("soon", "POST", "SCHEDULED"),
    ]
    entries += [
        of("a", "POST", "SOFT_TRASHED"),
        of("b", "POST", "LIVE", "<b:trashed>2024</b:trashed>"),
        of("c", "COMMENT", "LIVE"),
    ]
    write("Blogger/Blogs/Kitchen/feed.atom", atom(*entries, root='xmlns:b="http://schemas.google.com/blogger/2018"'))
    write(
        "Blogger/Blogs/Kitchen/settings.csv", "blog_subdomain,blog_locale,blog_read_access_mode\nkitchen,en_GB,PUBLIC\n"
    )
    found = found_in(write("Blogger/Profile/profile.csv", "name,about\nAda,Mine\n").parents[2])
    assert [(item.id, item.author, item.url, item.language, item.hidden) for item in found.items] == [
        ("salt", "ada", "https://kitchen.blogspot.com/salt.html", "en-GB", False),
        ("soon", "ada", None, "en-GB", True),
    ]
    assert found.unpublished[:3] == ["a", "b", "c"]


def test_json_feed(read):
    salt = {"id": URL, "url": URL, "title": SALT["title"], "content_html": SALT["body"], "summary": "In short"}
    items = [salt | {"date_published": "2024-05-17T11:30:00+02:00", "tags": ["a, b"]}, {"id": 2, "content_text": "Hi"}]
    feed = {
        "items": items,
        "authors": [{"name": "ada"}],
        "language": "de",
        "version": "https://jsonfeed.org/version/1.1",
    }
    first, second = read("feed.json", "\ufeff" + json.dumps(feed)).items
    described = {"hidden": None, "language": "de", "attributes": {"summary": "In short"}}
    assert first.model_dump() == SALT | {"id": URL, "url": URL, "tags": ["a, b"]} | described
    assert (second.id, second.title, second.body) == ("2", "", "Hi")
    assert "is not JSON" in read("feed.json", json.dumps(feed)[:-9]).problems[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_stack_exchange(read, encoding):
    rows = [
        'Id="1" PostTypeId="1" OwnerUserId="7" Title="Salt?" Body="&lt;p&gt;A&#xA;B&#x0;" Tags="&lt;a&gt;&lt;b&gt;"',
        'Id="2" PostTypeId="2" OwnerUserId="8" ParentId="1"',
        'Id="3" PostTypeId="2" ParentId="1"',
        'Id="4" PostTypeId="1" Title="Cut',
        'Id="5" PostTypeId="1" Title="Gone" Tags="|a|c|" DeletionDate="2024-06-01T00:00:00"',
        'Id="6" PostTypeId="5" Body="A wiki"',
    ]
    lines = "".join(f'  <row CreationDate="2024-05-17T09:30:00.000" {row} />\r\n' for row in rows)
    found = read(
        "Posts.xml",
        f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n<posts>\r\n{lines}</posts>'.encode(
            encoding
        ),
    )
    assert [(item.id, item.author, item.body, item.tags, item.hidden) for item in found.items] == [
        ("1", "7", "<p>A\nB ", ["a", "b"], False),
        ("5", None, "", ["a", "c"], True),
    ]
    assert found.events == [Event("8", "like", "1", [], MAY_17)]
    assert found.problems == ["Posts.xml:6: the row was not stored: its XML is broken or cut off"]


def test_a_feed_in_the_encoding_that_it_declares(read):
    assert read("a.rss", RSS.replace("UTF-8", "GB2312").encode("gb2312")).item.tags == ["basics", "盐"]


def test_a_cut_feed_is_a_problem(read):
    assert "the XML is broken" in read("a.rss", RSS.partition("</item>")[0]).problems[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<recipes/>", "not RSS, Atom, or an export of"),
        (
            "a.xml",
            '<?xml version="1.0"?>\n<!DOCTYPE en-export SYSTEM "a.dtd">\n<en-export/>',
            "an Evernote export; convert",
        ),
        ("Users.xml", '<users>\n <row Id="1"/></users>', "import its Posts.xml"),
        ("a.xml", '<posts user="ada">\n<post href="/" shared="no"/></posts>', "Pinboard's XML"),
        (
            "a.json",
            '{"guid": "a", "title": "", "type": "text/x-moz-place-container"}',
            "Firefox's bookmark backup; export",
        ),
        ("Bookmarks", '{"checksum": "a",\n "roots": {\n "bookmark_bar": {}}}', "Chrome's own bookmark file"),
        ("a.txt", "AUTHOR: ada\nTITLE: Salt\nSTATUS: Draft\n-----\nBODY:\nnutmeg\n", "a Movable Type export"),
        ("a.txt", "My diary\n\nDescription\nnutmeg\n", "format is not known"),
        ("a.html", "<html><body><a href='/clinic'>My clinic</a></body></html>", "neither a post"),
        ("a.7z", "7z", "an archive; unpack"),
    ],
)
def test_other_formats_are_refused_by_name(read, name, content, cause):
    found = read(name, content)
    assert found.items == []
    assert cause in found.problems[0]


def test_an_export_in_another_encoding_than_it_declares_is_not_blanked(read):
    found = read("a.xml", wordpress(wordpress_post(1, "crème brûlée " * 9)).encode("cp1252"))
    assert (found.items, "not UTF-8" in found.problems[0]) == ([], True)
