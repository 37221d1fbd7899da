"""The examples in docs/static-sites.md, built with Hugo and Jekyll. The generators also judge what `retag` writes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import lxml.html
import pytest

from app.editing import PostFile
from app.importers import sources
from app.importers.options import Options
from tests.app.sample import POSTS
from tests.app.test_cli import run
from tests.programs.test_generators import ENVIRONMENT, build, hugo
from tests.servers import program

GUIDE = (Path(__file__).parents[2] / "docs/static-sites.md").read_text("utf-8")
TITLE = "<b>Salt</b> & pepper"
AWKWARD = ["no", "3.10", "a: b", "sea salt", "it's", "盐"]


def example(heading):
    return re.search(rf"^#+ {heading}\n.*?^```\S*\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)[1]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def posts(names, fields):
    """The sample's posts, each with its own number and title. The first are named as given, and have more fields."""
    files = {}
    for number, post in enumerate(POSTS):
        name = names[number] if number < len(names) - 1 else names[-1].format(number)
        own = {"title": f"{TITLE} {number}", "date": "2024-01-01", "tags": post["tags"]} | fields.get(number, {})
        files[name] = f"---\n{json.dumps(own)}\n---\n{post['body']} number{number}\n"
    return files


def assert_links_follow(lists, built, visible):
    """Each page has the titles of one list, and each link leads to the page that has its title."""

    def page_at(href):
        path = built / unquote(href).removeprefix("/blog/")
        return lxml.html.fromstring((path / "index.html" if path.is_dir() else path).read_text("utf-8"))

    drawn = {}
    for path in built.rglob("*.html"):
        page = page_at(f"/blog/{path.relative_to(built)}")
        links = page.findall(".//ul[@class='related']//a")
        assert [page_at(link.get("href")).findtext(".//h1") for link in links] == [link.text for link in links]
        if links:
            drawn[page.findtext(".//h1")] = [link.text for link in links]
    assert len(drawn) == len(lists) == visible
    assert sorted(drawn.values()) == sorted([entry["title"] for entry in each] for each in lists.values())
    assert not [title for title, linked in drawn.items() if title in linked]


HUGO = {
    "hugo.toml": 'baseURL = "https://example.com/blog/"\ndisableKinds = ["taxonomy", "term", "rss", "sitemap"]',
    "layouts/_default/single.html": '<html><h1>{{ .Title }}</h1>{{ partial "related.html" . }}</html>',
    "layouts/_default/list.html": '<html>{{ partial "related.html" . }}</html>',
    "layouts/partials/related.html": example("Hugo"),
}
HUGO_NAMES = ["a/index.md", "Sea Salt.md", "v1.2.md", "盐.markdown", "2024/deep.md", "{}.md"]
JEKYLL = {
    "_config.yml": "baseurl: /blog\ndefaults:\n- {scope: {path: ''}, values: {layout: post}}",
    "_layouts/post.html": "<html><h1>{{ page.title | escape }}</h1>{% include related.html %}</html>",
    "_includes/related.html": example("Jekyll"),
}
JEKYLL_NAMES = [
    "_posts/2024-01-01-a.md",
    "tech/_posts/2024-01-01-a.md",
    "_posts/2024/2024-01-01-v1.2.markdown",
    "_posts/2024-01-01-Sea 盐.md",
    "_posts/2024-01-01-{}.md",
]


def test_the_ci_lines_give_the_same_bytes_on_another_machine_and_hugo_links_them(tmp_path):
    fields = {5: {"id": 77}, 6: {"slug": "moved"}, 7: {"draft": True}, 8: {"date": "2999-01-01"}, 9: {"date": None}}
    files = HUGO | posts([f"content/posts/{name}" for name in HUGO_NAMES], fields)
    write(here := tmp_path / "here", files)
    write(there := tmp_path / "there", dict(reversed(files.items())))
    write(tmp_path, {"other/sitecustomize.py": "import os\nos.cpu_count = lambda: 5"})
    another_machine = {"PYTHONPATH": str(tmp_path / "other"), "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    for root, machine in (here, {}), (there, another_machine):
        subprocess.run(["sh", "-ec", example("In CI")], cwd=root, env=ENVIRONMENT | path | machine, check=True)
    written = (here / "data/related.json").read_bytes()
    assert written == (there / "data/related.json").read_bytes()
    build(here, hugo(), "--panicOnWarning")
    assert_links_follow(json.loads(written), here / "public", len(POSTS) - 2)


def test_hugo_links_within_each_language(tmp_path):
    languages = "\n[languages.en]\ncontentDir = 'content/en'\n[languages.de]\ncontentDir = 'inhalt'"
    names = [f"{('content/en', 'inhalt')[number % 2]}/posts/{number // 2}.md" for number in range(len(POSTS) + 1)]
    write(root := tmp_path / "site", HUGO | {"hugo.toml": HUGO["hugo.toml"] + languages} | posts(names, {}))
    run(tmp_path / "data", "import", root, "--no-train")
    run(tmp_path / "data", "related", "--output", output := root / "data/related.json")
    build(root, hugo())
    assert_links_follow(json.loads(output.read_bytes()), root / "public", len(POSTS))


@pytest.mark.parametrize(("fields", "options"), [({}, []), ({5: {"id": 77}}, ["--by-path"])])
def test_jekyll_links_them(tmp_path, fields, options):
    write(root := tmp_path / "site", JEKYLL | posts(JEKYLL_NAMES, fields | {6: {"published": False}}))
    run(tmp_path / "data", "import", root, "--no-train")
    run(tmp_path / "data", "related", "--output", output := root / "_data/related.json", *options)
    build(root, program("jekyll"), "build")
    assert_links_follow(json.loads(output.read_bytes()), root / "_site", len(POSTS) - 1)


def test_the_data_folder_is_neither_published_nor_committed(tmp_path, monkeypatch):
    write(tmp_path, JEKYLL | posts(JEKYLL_NAMES, {}))
    monkeypatch.chdir(tmp_path)
    run("", "import", ".", "--no-train")
    assert list(tmp_path.rglob("tagloom.db"))
    build(tmp_path, program("jekyll"), "build")
    assert not list(tmp_path.glob("_site/**/tagloom.db"))
    build(tmp_path, program("git"), "init")
    assert b"tagloom" not in subprocess.check_output([program("git"), "status", "--porcelain"])


def assert_generator_sees_more(root, folder, added, *command):
    """Each page is the JSON of its tags."""

    def seen():
        shutil.rmtree(root / "out", ignore_errors=True)
        build(root, *command, "--destination", "out")
        return {path: json.loads(path.read_text("utf-8")) or [] for path in (root / "out").rglob("*.html")}

    before = seen()
    files = [PostFile(source, Options()) for source in sources.find(sorted((root / folder).rglob("[!_]*.md")))]
    for file in files:
        file.write(file.retagged(added, {}))
    assert len(before) == len(files)
    assert seen() == {path: [*([tags] if isinstance(tags, str) else tags), *added] for path, tags in before.items()}


def test_hugo_sees_the_old_tags_and_the_accepted(tmp_path):
    own = ["title: A", "tags: []", "Tags: [own]", "tags: two words", "params: {tags: [own]}", "tags:\n  - 'own'"]
    fronts = [*(f"---\n{each}\n---" for each in own), "+++\n[menu.main]\nweight = 1\n+++", '{"tags": ["own"]}']
    site = {
        "hugo.toml": 'disableKinds = ["taxonomy", "term", "rss", "sitemap", "home", "section"]',
        "layouts/_default/single.html": "{{ .Params.tags | jsonify }}",
        "content/cascaded/_index.md": "---\ncascade: {tags: [inherited]}\n---\n",
        "content/params/_index.md": "---\ncascade: {params: {tags: [inherited]}}\n---\n",
    }
    for section in "plain", "cascaded", "params":
        site |= {f"content/{section}/{number}.md": f"{front}\nText" for number, front in enumerate(fronts)}
    write(tmp_path, site)
    assert_generator_sees_more(tmp_path, "content", AWKWARD, hugo())


@pytest.mark.parametrize("added", [["no", "3.10"], AWKWARD])
def test_jekyll_sees_the_old_tags_and_the_accepted(tmp_path, added):
    own = [
        "title: A",
        "tags:",
        "tags: []",
        "tags: one two",
        "tags: 'one'",
        "tag: two words",
        "tag: a\ntags: [b]",
        "tags: [a]",
    ]
    scopes = {"": "layout: post", "_posts/list": "tags: [x y]", "_posts/words": "tags: x y", "_posts/one": "tag: x y"}
    defaults = "".join(f"- {{scope: {{path: '{path}'}}, values: {{{values}}}}}\n" for path, values in scopes.items())
    site = {"_config.yml": f"defaults:\n{defaults}", "_layouts/post.html": "{{ page.tags | jsonify }}"}
    for folder in "plain", "list", "words", "one":
        site |= {
            f"_posts/{folder}/2024-01-01-{folder}{number}.md": f"---\n{each}\n---\nText"
            for number, each in enumerate(own)
        }
    write(tmp_path, site)
    assert_generator_sees_more(tmp_path, "_posts", added, program("jekyll"), "build")
