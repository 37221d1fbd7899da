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
        "date: 2999-01-01",
        "date: 31/01/2999",
        "publishDate: 2999-01-01",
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
        ("---\ndate: soon\n---\n", "a.md: created_at: 'soon' is not a date"),
    ],
    ids=range(7),
)
def test_broken_front_matter_is_named_and_never_published(read, content, problem):
    found = read("a.md", content)
    assert found.items == []
    assert found.problems[0].startswith(problem)


def test_a_hugo_site_gives_the_same_ids_from_any_of_its_folders(write):
    root = write("hugo.toml", 'title = "Kitchen"').parent
    for name in ("content/posts/_index.md", "content/posts/salt/index.md", "archetypes/default.md", "themes/a/b.md"):
        write(name, FRONT_MATTER["TOML"])
    for path in (root, root / "content/posts", root / "content/posts/salt/index.md"):
        assert found_in(path).item.id == "posts/salt"


def test_a_jekyll_site(write):
    root = write("_config.yml", "title: Kitchen").parent
    write("_posts/2024-05-17-salt.md", "---\ntags: salt pepper\ncategory: basics\n---\n")
    write("_drafts/sugar.html", "---\ntags:\n---\n<p>Later.</p>")
    write("_site/index.html", "<p>Built.</p>")
    write("about.md", "---\ntitle: About\n---\n")
    assert [(item.id, item.tags, item.hidden) for item in found_in(root, categories=True).items] == [
        ("sugar", [], True),
        ("2024-05-17-salt", ["salt", "pepper", "basics"], False),
    ]


def test_hexo_keeps_a_tag_with_spaces_whole(read):
    assert read("source/_posts/salt.md", "title: Salt\ntags: sea salt\n---\n").item.tags == ["sea salt"]


def test_a_plain_folder(write):
    root = write("README.md", "# About").parent
    for name in ("2024/salt.md", ".git/a.md", "node_modules/b.md", "salt.png"):
        write(name, "# Salt")
    found = found_in(root)
    assert found.item.id == "2024/salt"
    assert "left out: .png files" in found.notes
