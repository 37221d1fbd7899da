"""`tagloom related` and `tagloom retag`, on an untrained site of a few posts."""

import json
import os
import pty
import shutil
import subprocess
import sys
import time
from functools import partial

import pytest

from app.settings import Settings
from app.store import Store
from app.store.refusals import all_refusals
from tests.app.sample import POSTS, SUBJECTS
from tests.app.test_cli import run

BARE = "baking-3", "cycling-3"


def write(path, body, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    path.write_text(f"---\n{''.join(lines)}---\n{body}\n")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.md")}


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    (tmp_path / "blog/hugo.toml").write_text('baseURL = "https://example.com/"')
    for day, post in enumerate(POSTS, 1):
        tags = [] if post["id"] in BARE else post["tags"]
        fields = {"title": post["title"], "date": f"2024-{day % 12 + 1:02}-01", "tags": tags}
        write(tmp_path / f"blog/content/posts/{post['id']}.md", post["body"], **fields)
    write(
        tmp_path / "blog/content/posts/secret.md", POSTS[0]["body"], title="Secret", draft=True, tags=POSTS[0]["tags"]
    )
    return tmp_path / "blog"


@pytest.fixture
def tagloom(blog, tmp_path):
    run(tmp_path / "data", "import", blog, "--no-train")
    return partial(run, tmp_path / "data")


@pytest.fixture
def stored(tagloom, tmp_path):
    with Store.open(Settings(data_dir=tmp_path / "data")) as store:
        yield store


def tags_of(store, id):
    with store.view() as view:
        return view.item(id).post.tags


def test_related_lists_every_visible_post_and_no_other(tagloom, blog):
    tagloom("related", "--output", output := blog / "data/related.json", "-n", 3)
    lists = json.loads(output.read_text())
    assert list(lists) == sorted(f"posts/{post['id']}" for post in POSTS)
    assert all(len(each) == 3 for each in lists.values())
    assert "ecret" not in output.read_text()
    first = lists["posts/baking-1"][0]
    assert list(first) == ["id", "path", "title", "url", "score"]
    assert first["id"].startswith("posts/baking")
    assert (first["path"], first["url"]) == (f"content/{first['id']}.md", f"https://example.com/{first['id']}/")
    assert tagloom("related", "-n", 3).stdout_bytes == output.read_bytes()


def test_related_takes_the_apis_filters(tagloom):
    lists = json.loads(tagloom("related", "--tag", "cycling", "--exclude", "posts/cycling-1").stdout)
    listed = {entry["id"] for each in lists.values() for entry in each}
    assert len(lists) == len(POSTS)
    assert listed
    assert all(id.startswith("posts/cycling") and id != "posts/cycling-1" for id in listed)
    assert "where" in tagloom("related", "--where", "recipes", status=2).stderr
    assert "needs a value" in tagloom("related", "--tag", "", status=2).stderr


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--where", "secton:posts", "no item has the attribute 'secton'"),
        ("--where-not", "secton:posts", "no item has the attribute 'secton'"),
        ("--where", "section:psots", "no visible post passes the filters"),
        ("--tag", "cylcing", "no visible post passes the filters"),
        ("--author", "nobody", "no visible post passes the filters"),
        ("--until", "1999-01-01", "no visible post passes the filters"),
    ],
)
def test_a_mistyped_filter_leaves_the_last_lists_alone(tagloom, blog, option, value, message):
    tagloom("related", "--output", output := blog / "related.json", "--where", "section:posts")
    good = output.read_bytes()
    assert message in tagloom("related", "--output", output, option, value, status=1).stderr
    assert output.read_bytes() == good


def test_related_empties_the_lists_of_a_site_that_shows_nothing(tmp_path):
    write(tmp_path / "secret.md", "Bread", draft=True)
    run(tmp_path / "data", "import", tmp_path / "secret.md", "--no-train")
    assert json.loads(run(tmp_path / "data", "related").stdout) == {}


def test_related_sees_a_post_whose_time_has_come(tagloom, blog, monkeypatch):
    soon = time.time() + 3600
    write(blog / "content/posts/soon.md", "Bread", title="Soon", date=time.strftime("%FT%TZ", time.gmtime(soon)))
    tagloom("import", blog, "--no-train")
    assert "posts/soon" not in tagloom("related").stdout
    monkeypatch.setattr(time, "time", lambda: soon)
    assert "posts/soon" in json.loads(tagloom("related").stdout)


def test_retag_only_prints_unless_told_to_write(tagloom, blog):
    before = files(blog)
    rows = json.loads(tagloom("retag", blog, "--json", "--min-score", 0).stdout)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert not [row for row in rows if row["tag"] in row["tags"]]
    rows = json.loads(tagloom("retag", blog, "--json", "--untagged", "--min-score", 0).stdout)
    assert {row["id"] for row in rows} == {f"posts/{id}" for id in BARE}
    assert "baking-3.md  (has no tags)" in tagloom("retag", blog).stdout
    assert "--min-score" in tagloom("retag", blog, "--write", status=2).stderr
    assert files(blog) == before


def test_what_is_written_is_learnt_even_if_the_site_has_moved(tagloom, blog, stored):
    blog = blog.rename(blog.with_name("moved"))
    before = files(blog)
    rows = json.loads(tagloom("retag", blog, "--write", "--untagged", "--min-score", 0, "--json").stdout)
    assert {path.stem for path, content in files(blog).items() if content != before[path]} == set(BARE)
    written = [row["tag"] for row in rows if row["id"] == "posts/baking-3"]
    assert "baking" in written
    assert tags_of(stored, "posts/baking-3") == written
    assert "Nothing has changed" in tagloom("import", blog, "--no-train").stdout


def test_a_file_counts_as_it_is_now_and_is_not_imported_by_the_way(tagloom, blog, stored):
    posts = blog / "content/posts"
    write(
        posts / "baking-3.md",
        next(post["body"] for post in POSTS if post["id"] == "cycling-2"),
        title="New",
        tags=["mine"],
    )
    shutil.copy(posts / "cycling-3.md", posts / "new.md")
    result = tagloom("retag", posts / "baking-3.md", posts / "new.md", "--write", "--min-score", 0)
    learnt = tags_of(stored, "posts/baking-3")
    assert learnt[0] == "mine"
    assert next(tag for tag in learnt if tag in SUBJECTS) == "cycling"
    assert "cycling" in (posts / "new.md").read_text().partition("tags:")[2].partition("\n")[0]
    assert "yet to learn of 1 post" in result.stderr


@pytest.mark.parametrize(("language", "named"), [("tr", True), ("en", False)])
@pytest.mark.parametrize("name", ["unimported", "baking-3"])
def test_a_file_is_read_in_the_language_that_it_names(tagloom, blog, name, language, named):
    """Only in Turkish is `kediler` a form of `kedi`."""
    write(blog / "content/posts/cat.md", "Miyav", title="Tekir", tags=["kedi"])
    tagloom("import", blog, "--no-train")
    write(post := blog / f"content/posts/{name}.md", "And this is what they were.", title="Kediler", language=language)
    [draft] = json.loads(tagloom("suggest", post, "--json").stdout)
    for rows in draft["tags"], json.loads(tagloom("retag", post, "--json", "--min-score", 0).stdout):
        assert any(row["tag"] == "kedi" and "in the title" in row["reasons"] for row in rows) == named


def test_one_unsafe_file_is_named_and_the_rest_are_written(tagloom, blog, stored):
    (blog / "content/posts/baking-3.md").chmod(0o444)
    result = tagloom("retag", blog, "--write", "--untagged", "--min-score", 0, status=1)
    assert "baking-3.md: left alone: it is read-only" in result.stderr
    assert tags_of(stored, "posts/baking-3") == []
    assert "cycling" in tags_of(stored, "posts/cycling-3")


def test_merges_are_written_only_when_asked_for(tagloom, blog):
    tagloom("tags", "merge", "cycling", "--into", "Bikes")
    tagloom("tags", "merge", "notes", "--into", "Notes")
    before = files(blog)
    tagloom("retag", blog, "--write", "--min-score", 1)
    assert files(blog) == before
    tagloom("retag", blog, "--write", "--merges")
    assert (
        files(blog)
        == {
            path: content.replace(b'"cycling"', b'"Bikes"').replace(b'"notes"', b'"Notes"')
            for path, content in before.items()
        }
        != before
    )


def test_a_terminal_is_asked_about_each_tag(tagloom, blog, stored):
    def proposed():
        rows = json.loads(tagloom("retag", blog, "--untagged", "--min-score", 0, "--json").stdout)
        return [(row["id"], row["tag"]) for row in rows]

    skipped, refused, accepted, *_ = proposed()
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from app.cli import main; main()", "retag", blog, "--untagged", "--min-score=0"]
    os.write(ours, b"s\nno\nnever\nA\nq\n")
    environment = os.environ | {"TAGLOOM_DATA_DIR": str(stored.settings.data_dir)}
    subprocess.run(command, stdin=theirs, stdout=theirs, env=environment, check=True, timeout=300)
    assert b"[a]ccept, [s]kip, [n]ever for this post, [q]uit?" in os.read(ours, 2**16)
    os.close(ours), os.close(theirs)
    assert [(id, tag) for id in sorted(f"posts/{id}" for id in BARE) for tag in tags_of(stored, id)] == [accepted]
    with stored.view() as view:
        assert list(all_refusals(view)) == [(refused[0], [refused[1]])]
    rows = json.loads(tagloom("retag", blog, "--min-score", 0, "--json").stdout)
    left = [(row["id"], row["tag"]) for row in rows]
    assert (skipped in left, refused in left, accepted in left) == (True, False, False)
