"""Editing a post's tags: each layout keeps its looks, and what is unsafe is left alone."""

import os

import pytest

from app.editing import PostFile, UnsafeError
from app.importers import sources
from app.importers.options import Options

HUGO = {"hugo.toml": 'baseURL = "https://example.com/"'}
JEKYLL = {"_config.yml": "url: https://example.com"}
ZOLA = {"config.toml": 'base_url = "https://example.com"\ntaxonomies = [{name = "tags"}]'}
CASCADE = HUGO | {"content/_index.md": "---\ncascade:\n  tags: [old]\n---\n"}
TOPICS = {"hugo.toml": 'baseURL = "/"\n[taxonomies]\ntag = "topics"'}


def defaults(values):
    return {"_config.yml": f"defaults:\n- scope: {{path: ''}}\n  values: {values}"}


@pytest.fixture
def post(tmp_path):
    def post(text, site=HUGO):
        name = "_posts/2024-01-01-a.md" if "_config.yml" in site else "content/a.md"
        for path, content in (site | {name: text}).items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_bytes(content.encode())
        return PostFile(*sources.find([tmp_path / name]), Options())

    return post


def fenced(fields):
    return fields if fields.startswith(("+++", "{")) else f"---\n{fields}\n---\nText\n"


@pytest.mark.parametrize(
    ("site", "before", "after"),
    [
        (HUGO, "tags: [a,b]  # why", "tags: [a,b,new]  # why"),
        (HUGO, "Tags: [ 'a' ]", "Tags: [ 'a', 'new' ]"),
        (HUGO, "tags: []", "tags: [new]"),
        (HUGO, "tags:  # none\nx: 1", "tags: [new]  # none\nx: 1"),
        (HUGO, "tags: ~", "tags: [new]"),
        (HUGO, "tags: sea salt", "tags: [sea salt, new]"),
        (HUGO, "x: |\n  tags: [a]", "x: |\n  tags: [a]\ntags: [new]"),
        (HUGO, 'tags:\n  -   "a" # why\n  # - b\nx: 1', 'tags:\n  -   "a" # why\n  -   "new"\n  # - b\nx: 1'),
        (HUGO, "tags:\n  -\nx: 1", "tags:\n  -\n  - new\nx: 1"),
        (HUGO, "tags:\n\t- a", "tags:\n\t- a\n\t- new"),
        (HUGO, "tags: [\n  a # why\n]", "tags: [\n  a, # why\n  new\n]"),
        (HUGO, "params:\n  tags: [a]", "params:\n  tags: [a, new]"),
        (HUGO, "keywords: [a]", "keywords: [a]\ntags: [new]"),
        (HUGO, "x: &x {tags: ~}\n<<: *x", "x: &x {tags: ~}\n<<: *x\ntags: [new]"),
        (HUGO, "+++\ntags = [\n  'a', # why\n]\n+++\n", "+++\ntags = [\n  'a', # why\n  'new',\n]\n+++\n"),
        (HUGO, "+++\nx = 'y'\n\n[menu]\nz = 1\n+++\n", "+++\nx = 'y'\ntags = ['new']\n\n[menu]\nz = 1\n+++\n"),
        (HUGO, '{\n\t"x":1\n}\nText', '{\n\t"x":1,\n\t"tags":["new"]\n}\nText'),
        (CASCADE, "x: 1", "x: 1\ntags: [old, new]"),
        (CASCADE, "tags: []", "tags: [new]"),
        (TOPICS, "x: 1", "x: 1\ntopics: [new]"),
        (JEKYLL, "tags: a  b # why", "tags: a  b new # why"),
        (JEKYLL, "tags: 'a'", "tags: 'a new'"),
        (JEKYLL, "tag: sea salt\ntags: [unseen]", "tag: [sea salt, new]\ntags: [unseen]"),
        (defaults("{tags: a b}"), "tags:", "tags: [a, b, new]"),
        (defaults("{tag: old}"), "tags: [unseen]", "tags: [unseen]\ntag: [old, new]"),
        (ZOLA, "+++\nx = 1\n+++\n", '+++\nx = 1\n\n[taxonomies]\ntags = ["new"]\n+++\n'),
        (
            ZOLA,
            "+++\n[taxonomies]\na = []\n[extra]\n+++\n",
            '+++\n[taxonomies]\na = []\ntags = ["new"]\n[extra]\n+++\n',
        ),
        (ZOLA, "taxonomies:\n  a: []", "taxonomies:\n  tags: [new]\n  a: []"),
        ({}, "tags: a, b", "tags: a, b, new"),
        ({}, "keywords: [a]", "keywords: [a, new]"),
    ],
)
def test_a_tag_is_added_in_the_files_own_way(post, site, before, after):
    assert post(fenced(before), site).retagged(["new"], {}).decode() == fenced(after)


def test_a_tag_with_a_space_makes_a_list_of_jekylls_words(post):
    edited = post(fenced("tags: no 3.10"), JEKYLL).retagged(["sea salt"], {})
    assert edited.decode() == fenced('tags: ["no", "3.10", sea salt]')


@pytest.mark.parametrize(
    ("site", "before", "after"),
    [
        (HUGO, "tags: [a, 'JS', b]", "tags: [a, 'JavaScript', b]"),
        (HUGO, "tags: [js, javascript, es]", "tags: [javascript]"),
        (HUGO, "tags:\n- js # why\n- es\n- a", "tags:\n- JavaScript # why\n- a"),
        (HUGO, "tags:\n- javascript\n- es # why", "tags:\n- javascript\n # why"),
        (HUGO, '{"tags": [\n  "js",\n  "es"\n]}', '{"tags": [\n  "JavaScript"\n]}'),
        (JEKYLL, "tags: a js es", "tags: a JavaScript"),
    ],
)
def test_merged_tags_are_respelt_and_never_repeated(post, site, before, after):
    edited = post(fenced(before), site).retagged([], {"js": "JavaScript", "es": "JavaScript"})
    assert edited.decode() == fenced(after)


@pytest.mark.parametrize(
    ("site", "text", "cause"),
    [
        (HUGO, fenced("tags: &t [a]\nkeywords: *t"), "cannot be changed by itself"),
        (HUGO, fenced("keywords: &t [a]\ntags: *t"), "cannot be changed by itself"),
        (HUGO, fenced("tags: [a]\nparams: {tags: [b]}"), "in two places"),
        (HUGO, fenced("tags: a, b"), "make it a list"),
        (JEKYLL, fenced("tags: a, b"), "make it a list"),
        (JEKYLL, fenced("Tags: [a]"), "lower case"),
        (HUGO, "Text alone", "no front matter"),
        ({}, "Title: A\nTags: a, b\n\nText", "no front matter in YAML"),
        ({"config.toml": 'base_url = "/"'}, "+++\nx = 1\n+++\n", "not set up"),
    ],
)
def test_what_cannot_be_edited_safely_is_refused(post, site, text, cause):
    with pytest.raises(UnsafeError, match=cause):
        post(text, site).retagged(["new"], {})


def test_a_file_is_replaced_whole_and_keeps_its_mode_and_its_link(post, tmp_path):
    path = post(fenced("x: 1"), {}).source.path
    path.rename(real := tmp_path / "real.md").chmod(0o640)
    path.symlink_to(real)
    with real.open() as reader:
        PostFile(*sources.find([path]), Options()).write(b"new")
        assert reader.read() == fenced("x: 1")
    assert (path.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)


@pytest.mark.parametrize(
    ("meddle", "cause"),
    [
        (lambda path: path.write_text(fenced("x: 2")), "has changed"),
        (lambda path: path.unlink(), "has gone"),
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: os.link(path, path.with_name("b.md")), "hard links"),
    ],
)
def test_a_file_that_is_not_ours_to_replace_is_left_alone(post, meddle, cause):
    file = post(fenced("x: 1"))
    meddle(file.source.path)
    before = {path: path.read_bytes() for path in file.source.path.parent.iterdir()}
    with pytest.raises(UnsafeError, match=cause):
        file.write(b"new")
    assert {path: path.read_bytes() for path in file.source.path.parent.iterdir()} == before
