"""The examples in the blog guide, run as they are written against a real server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

GUIDE = (Path(__file__).parents[2] / "docs" / "blog-guide.md").read_text(encoding="utf-8")
ARCHIVE = {
    "first-loaf": ("My first sourdough loaf", "sourdough, baking", "The starter took a week, and the bread rose."),
    "slow-query": ("A slow query", "postgres", "One index made the query fast."),
}
RYE = {"title": "Rye sourdough", "body": "A wetter bread, with the same starter.", "author": "ada"}
RYE_POST = {"id": "posts/rye", **RYE, "tags": ["sourdough", "rye"], "url": "https://blog.example/rye"}


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


def write_archive(folder):
    folder.mkdir(parents=True)
    for name, (title, tags, body) in ARCHIVE.items():
        (folder / f"{name}.md").write_text(f"---\ntitle: {title}\ndate: 2024-05-17\ntags: [{tags}]\n---\n{body}\n")


def ids(items):
    return [item["id"] for item in items]


def test_a_blog_that_follows_the_guide(serve, tmp_path, monkeypatch):
    server = serve()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {"TAGLOOM_URL": server.url, "PATH": path, "no_proxy": "127.0.0.1"}
    for name, value in (server.settings.environment() | variables).items():
        monkeypatch.setenv(name, value)

    write_archive(tmp_path / "content" / "posts")
    *_, listing = (subprocess.check_output(command, shell=True, cwd=tmp_path) for command in examples("sh"))
    assert ids(json.loads(listing)["items"]) == ["posts/first-loaf", "posts/slow-query"]

    blog = SimpleNamespace()
    exec("\n".join(examples("python")), vars(blog))
    assert blog.suggest_tags(**RYE)[0] == "sourdough"
    assert "sourdough" not in blog.suggest_tags(**RYE, chosen=["sourdough"])
    assert blog.suggest_tags(**RYE, prefix="bak") == ["baking"]

    blog.post_saved(**RYE_POST, published=False)
    assert "posts/rye" not in ids(blog.posts_for("grace"))
    blog.post_saved(**RYE_POST, published=True)
    assert "posts/rye" in ids(blog.posts_for("grace"))
    assert blog.related_posts("posts/first-loaf")[0]["url"] == RYE_POST["url"]

    for _ in range(2):
        blog.reader_reacted("grace", "like", "posts/rye", "2024-06-01T12:00:00Z")
    assert len(server.get("/v1/users/grace")["events"]) == 1
    assert "posts/rye" not in ids(blog.posts_for("grace"))

    blog.reader_left("grace")
    blog.post_deleted("posts/rye")
    assert "grace" not in ids(server.get("/v1/users")["users"])
    assert blog.related_posts("posts/rye") == []

    server.stop()
    assert blog.posts_for("grace") == []
