import pytest

from tests.app.importers.helpers import MAY_17, found_in

YAML = "title: Salt\ndate: 2024-05-17 09:30:00\nauthor: ada\ntags: [no, 3.10, 盐]\n"
TOML = 'title = "Salt"\ndate = 2024-05-17T11:30:00+02:00\nauthors = ["ada", "grace"]\ntags = ["no", 3.10, "盐"]\n'
JSON = '"title": "Salt", "date": "2024-05-17T09:30:00Z", "author": {"name": "ada"}, "tags": ["no", 3.10, "盐"]'
FRONT_MATTER = {
    "YAML": f"---\n{YAML}---\n",
    "YAML after a blank line, with spaces": f"\n--- \n{YAML}--- \n",
    "YAML, loosely": "---\nTitle: Salt\nDate: 2024/5/17 9:30\nAuthor: ada\nTags: no, 3.10, 盐\n---\n",
    "TOML": f"+++\n{TOML}+++\n",
    "JSON": f"{{\n{JSON}\n}}\n",
    "Hexo's YAML": f"{YAML}---\n",
    "Hexo's JSON": f"{JSON}\n;;;\n",
}
BODY = "Season early.\n\n---\n\nTaste often."


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "Windows"])
@pytest.mark.parametrize("style", FRONT_MATTER)
def test_front_matter(read, style, save):
    item = read("salt.md", save(f"{FRONT_MATTER[style]}\n{BODY}\n")).item
    assert (item.id, item.title, item.body, item.author) == ("salt", "Salt", BODY, "ada")
    assert (item.tags, item.created_at, item.hidden) == (["no", "3.10", "盐"], MAY_17, False)


def test_a_post_with_no_front_matter(read):
    item = read("2024-05-17-salt.md", f"# Salt\n\n{BODY}").item
    assert (item.title, item.body, item.created_at) == ("Salt", BODY, MAY_17 - 9.5 * 3600)
    assert read("note.md", f"Note: {BODY}").item.body == f"Note: {BODY}"


@pytest.mark.parametrize(
    "line",
    [
        "draft: true",
        "published: false",
        "password: nutmeg",
        "unlisted: true",
        "publish: false",
        "dg-publish: false",
        "isPrivate: yes",
        "members_only: true",
        "hide: true",
        "paid: perhaps",
        "status: Draft",
        "visibility: friends",
        "access: members",
        "extra: {private: true}",
        "base: &base {draft: true}\n<<: *base",
        "permalink: false",
        "eleventyExcludeFromCollections: true",
        "build: {list: never}",
        "expiryDate: 2001-01-01",
    ],
)
def test_what_is_not_public_is_hidden(read, line):
    assert read("salt.md", f"---\ntitle: Salt\n{line}\n---\n").item.hidden is True


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("---\ntitle: Salt\ndraft: true\n", "a.md:1: the front matter is never closed"),
        ("---\ndraft: true\ntitle: Salt: a life\n---\n", "a.md:3: the front matter cannot be read"),
        ("draft: true\ntitle: Salt: a life\n---\n", "a.md:2: the front matter cannot be read"),
        ("+++\ndraft = true\ntitle = Salt\n+++\n", "a.md:3: the front matter cannot be read"),
        ('{\n"title": Salt\n}\n', "a.md:2: the front matter cannot be read"),
        (f"---\ntags: {'[' * 600}\n---\n", "a.md:2: the front matter cannot be read: it is nested too deeply"),
        ("---\ndate: soon\n---\n", "a.md: date: 'soon' is not a date"),
    ],
    ids=range(7),
)
def test_broken_front_matter_is_named_and_never_published(read, content, problem):
    found = read("a.md", content)
    assert found.items == []
    assert found.problems[0].startswith(problem)


@pytest.mark.parametrize(
    "line",
    [
        "status: evergreen",
        "user: ada\nrating: 4\ntype: review",
        "toc_hidden: true",
        "hide: [footer]",
        "share: false",
        "author: {twitter: ada}\ntime: 45 minutes",
    ],
)
def test_a_sites_own_keys_do_no_harm(read, line):
    assert read("salt.md", f"---\ntitle: Salt\n{line}\n---\n").item.hidden is False


def test_a_key_can_be_named_or_left_unread(read):
    content = "---\ntitle: Salt\npaid: true\ngeheim: true\ntags: [a]\nthemen: [b]\n---\n"
    item = read("salt.md", content, columns={"paid": "", "tags": "themen"}).item
    assert (item.hidden, item.tags) == (False, ["b"])
    assert read("salt.md", f"{content}Text", columns={"body": "Of a table"}).item.body == "Text"
    assert read("salt.md", content, columns={"paid": "", "hidden": "geheim"}).item.hidden is True


def test_a_post_is_dated_when_it_is_published(read):
    item = read("salt.md", "---\ndate: 2999-01-01\npublishDate: 2024-05-17 09:30\n---\n").item
    assert (item.created_at, item.hidden) == (MAY_17, False)


@pytest.mark.parametrize(
    "content", ["---js\nconst draft = true;\n---\nSalt", "export const meta = {draft: true}\n\nSalt"]
)
def test_front_matter_in_a_script_hides_the_post(read, content):
    found = read("salt.mdx", content)
    assert found.item.hidden is True
    assert "hidden: its front matter is a script" in found.notes


def test_tabs_and_nul(read):
    item = read("a.md", '---\ntitle:\t\t"Rye"\t# needed\ntags:\t\n\t- bread\t\n---\nA wet\0dough.').item
    assert (item.title, item.tags, item.body) == ("Rye", ["bread"], "A wet dough.")


def test_a_note_with_no_title_takes_its_files_name(read):
    assert read("Rye at home.mkd", "A wet dough.").item.title == "Rye at home"


def test_pelicans_headers(read):
    item = read("a.md", "Title: Rye: a life\nTags: bread, rye\nStatus: draft\n\nA wet dough\n\nMethod\n---\nMix.").item
    assert (item.title, item.tags, item.hidden) == ("Rye: a life", ["bread", "rye"], True)
    assert item.body == "A wet dough\n\nMethod\n---\nMix."


def test_only_the_public_descriptions_are_kept(read):
    fields = (
        "lang: pt_br\ncategories: [a, b]\ncover: {image: /a.png}\ndescription: Short.\nnote: mine\nattributes: {a: b}"
    )
    item = read("a.md", f"---\n{fields}\n---\nText").item
    assert (item.language, item.attributes) == (
        "pt-BR",
        {"category": ["a", "b"], "image": "/a.png", "summary": "Short."},
    )
    assert read("a.md", "Text").item.attributes == {}


def test_a_broken_post_is_retracted_if_it_may_have_been_meant_to_be_hidden(read):
    assert read("a.md", "---\ntitle: a: b\ndraft: true\n---\n").unpublished == ["a"]
    assert read("a.md", "---\ntitle: a: b\ndraft: false\n---\n").unpublished == []


def test_aliases_are_not_spelt_out(read):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    assert read("a.md", f"---\na0: &a0 x\n{levels}private: *a12\n---\n").item.hidden is True


def test_a_plain_folder(write):
    root = write("README.md", "# About").parent
    for name in ("2024/salt.md", ".git/a.md", "node_modules/b.md", "salt.png"):
        write(name, "# Salt")
    found = found_in(root)
    assert found.item.id == "2024/salt"
    assert "left out: .png files" in found.notes
