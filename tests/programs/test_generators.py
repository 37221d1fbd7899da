"""Hugo and Jekyll judge their own rules: each builds random sites, and an import must list the same posts."""

import json
import os
import random
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

from tests.app.importers.helpers import found_in
from tests.servers import program

SEEDS = range(8)
POSTS = 120
ENVIRONMENT = os.environ | {"TZ": "UTC", "LC_ALL": "C.UTF-8"}
NAMES = ["salt", "Sea Salt", "v1.2", "crème brûlée", "盐", "a_b", "Q&A", "c++", "it's"]
TITLES = ["Salt", "Salt, & pepper", "C# - a tour", "Été 2020: 盐", "What's new?"]
DATES = ["2021-03-04", "2021-03-04T23:30:00", "2021-12-31T23:30:00-08:00", "2021-01-01 00:30:00", "2999-01-01"]


def hugo():
    """A current one, where `.ci/run` installs it."""
    return program("hugo", os.path.expanduser("~/.cache/tagloom-hugo/bin"))


def some(draw, chance, **choices):
    """Each key with that chance, and with one of its values."""
    return {key: draw.choice(values) for key, values in choices.items() if draw.random() < chance}


def write(root, name, fields, body=None):
    """Dates go unquoted, as people write them."""
    text = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False)
    for date in DATES:
        text = text.replace(f"'{date}'", date)
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text if body is None else f"---\n{text}---\n{body}", "utf-8")


def build(root, *command):
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, env=ENVIRONMENT, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


def imported(path):
    """What a stranger would be shown now, by the file that it came from."""
    found = found_in(path)
    assert found.problems == []
    assert len({item.id for item in found.items}) == len(found.items)
    return {
        origin.path: [item.url, item.created_at, sorted(item.tags)]
        for item, origin in zip(found.items, found.origins, strict=True)
        if not item.hidden and item.created_at <= time.time()
    }


def assert_same(root, published, inner):
    assert 10 < len(published) < POSTS
    assert imported(root) == published
    below = {path: post for path, post in published.items() if path.startswith(f"{inner}/")}
    assert imported(root / inner) == below
    for path in list(published)[:3]:
        assert imported(root / path) == {path: published[path]}


def hugo_fields(draw):
    return some(
        draw,
        0.06,
        draft=[True, False],
        headless=[True],
        build=[{"list": "never"}, {"list": "local"}, {"render": "never"}, {"render": "link"}, {"render": "always"}],
        publishDate=DATES,
        expiryDate=["2022-01-01", "2999-01-01"],
        unpublishdate=["2022-01-01"],
        lastmod=DATES,
        params=[{"url": "/elsewhere/"}, {"mood": "calm"}],
    ) | some(draw, 0.3, tags=[["salt", "sea salt"], ["盐"]])


def hugo_cascade(draw):
    targets = [
        {"path": "/notes/**"},
        {"path": "/posts/*"},
        {"path": "{/posts/2021/**,/Notes}"},
        {"path": "**salt**"},
        {"kind": "section"},
        {"kind": "page", "path": "/my-docs/**"},
        {"environment": "development"},
        {"environment": "production", "path": "/posts/2021/deep/*"},
        {"sites": {"matrix": {"languages": ["de"]}}},
    ]
    values = [{"draft": True}, {"draft": False}, {"build": {"list": "never"}}, {"tags": ["inherited"]}]
    return [draw.choice(values) | {"target": target} for target in draw.sample(targets, 2)]


def hugo_site(root, draw):
    patterns = ["/:year/:month/:slug/", "/:sections/:contentbasename", "/p/:06/:1/:2/:title", "/:sections[last]/:slug"]
    settings = some(
        draw,
        0.4,
        timeZone=["Asia/Tokyo", "America/Los_Angeles"],
        uglyURLs=[True, {"notes": True}],
        disablePathToLower=[True],
        removePathAccents=[True],
        defaultContentLanguageInSubdir=[True],
        disableLanguages=[["fr"]],
        ignoreFiles=[["content/notes/", r"-\d*7\.md$"], ["deep$"]],
        cascade=[hugo_cascade(draw)],
        frontmatter=[{"date": [":filename", ":default"]}, {"publishDate": ["date"]}],
        permalinks=[
            {"posts": draw.choice(patterns)},
            {"page": {"notes": draw.choice(patterns), "/": "/top/:slugorcontentbasename/"}},
            [{"target": {"path": "/posts/2021/**"}, "pattern": "/:sectionslugs/:yearday/:slug"}],
        ],
        module=[{"mounts": [{"source": "content", "target": "content", "files": ["! my docs/**"]}]}],
    ) | some(draw, 0.15, buildDrafts=[True], buildExpired=[True])
    settings["languages"] = {"en": {"weight": 1}, "de": {"weight": 2}, "fr": {"weight": 3}}
    for name in draw.sample(sorted(settings.keys() & {"permalinks", "cascade", "module"} | {"languages"}), 1):
        write(root, f"config/{draw.choice(['_default', 'production'])}/{name}.yaml", {name: settings.pop(name)})
    write(root, "config/development/hugo.yaml", {"buildDrafts": True})
    settings |= {"baseURL": "https://example.com/blog/", "disableKinds": ["rss"], "outputs": {"home": ["json"]}}
    write(root, "hugo.yaml", settings)

    folders = ["posts", "posts/2021", "posts/2021/deep", "notes", "my docs"]
    for folder in folders:
        for language in draw.sample(["", ".de"], draw.randrange(3)):
            fields = some(draw, 0.4, cascade=[hugo_cascade(draw), {"draft": True}, {"tags": ["section"]}], slug=["own"])
            write(root, f"content/{folder}/_index{language}.md", {"title": "A section"} | fields, "")
    for number in range(POSTS):
        name = f"{draw.choice(['', '', '2020-05-06-'])}{draw.choice(NAMES)}-{number}"
        path = f"content/{draw.choice([*folders, '.'])}/{name}"
        if draw.random() < 0.25:
            write(root, f"{path}/{draw.choice(['part', 'more/index'])}.md", {"title": "A resource"}, "Text")
            path += "/index"
        fields = {"title": f"{draw.choice(TITLES)} {number}"} | hugo_fields(draw) | some(draw, 0.9, date=DATES)
        fields |= some(draw, 0.1, slug=[f"My Slug {number}"], url=[f"/Own/{number}", f"own/{number}.html"])
        write(
            root, f"{path}{draw.choice(['', '', '', '.de', '.fr'])}.{draw.choice(['md', 'md', 'markdown'])}", fields, ""
        )

    (root / "layouts").mkdir()
    (root / "layouts/single.html").write_text("A page")
    (root / "layouts/home.json").write_text(
        '{{ range site.RegularPages }}{{ if .OutputFormats.Get "html" }}'
        "{{ slice .File.Path .RelPermalink (cond .PublishDate.IsZero 0 .PublishDate.Unix) .Params.tags"
        " | jsonify }}\n{{ end }}{{ end }}"
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_hugo(tmp_path, seed):
    hugo_site(tmp_path, random.Random(seed))
    build(tmp_path, hugo(), "--cacheDir", str(tmp_path / "cache"))
    public = tmp_path / "public"
    homes = (path.read_text("utf-8") for path in public.rglob("index.json"))
    pages = [json.loads(line) for home in homes for line in home.splitlines()]
    published = {
        f"content/{path}": [f"https://example.com{url}", date, sorted(tags or [])]
        for path, url, date, tags in pages
        if is_built(public, url.removeprefix("/blog/"))
    }
    assert_same(tmp_path, published, "content/posts")


def is_built(public, url):
    return url and Path(public, unquote(url), "index.html" if url.endswith("/") else "").is_file()


def jekyll_site(root, draw):
    scopes = [{"path": ""}, {"path": "_posts/private"}, {"path": "food", "type": "posts"}, {"path": "*/_posts/2021"}]
    scopes += [{"path": "", "type": "pages"}, {"path": "_posts/2021-03"}, {"path": "tech/"}]
    values = [{"tags": ["inherited"]}, {"categories": ["Usual"]}, {"permalink": "/d/:name/"}, {"published": True}]
    defaults = [{"scope": draw.choice(scopes), "values": draw.choice(values)} for _ in range(3)]
    defaults += [{"scope": scope, "values": {"published": False}} for scope in draw.sample(scopes[1:], 2)]
    settings = some(
        draw,
        0.6,
        timezone=["Asia/Tokyo", "America/Los_Angeles", "GMT+8", "Asia/Beijing"],
        baseurl=["/blog"],
        permalink=["pretty", "ordinal", "weekdate", "none", "/:slugified_categories/:short_year/:i_month/:slug"],
        exclude=[["old"], ["old/", "*7.md"], ["_posts/private"], ["tech/_posts/2021/*"]],
        include=[["_kept"]],
        defaults=[draw.sample(defaults, len(defaults))],
    ) | some(draw, 0.1, unpublished=[True])
    home = draw.choice(["", "", "", "all/"])
    write(root, "_config.yml", settings | {"collections_dir": home.rstrip("/")} | {"url": "https://example.com"})

    folders = ["_posts"] * 4 + [
        "_posts/private",
        "_posts/2021",
        "_posts/_parked",
        "_drafts",
        "food/_posts",
        "old/_posts",
    ]
    folders += ["tech/_posts/2021", "_kept/_posts", "vendor/bundle/gem/_posts", "vendor/_posts", "a/B c/_posts"]
    for number in range(POSTS):
        day = draw.choice(["2021-03-04-"] * 4 + ["2020-1-5-", "2999-01-01-", "_2021-03-04-", ""])
        name = f"{day}{draw.choice(NAMES)}-{number % 20}.{draw.choice(['md', 'md', 'mkd', 'html', 'markdown'])}"
        fields = some(draw, 0.3, date=[*DATES, "2021-03-04 23:30", "2021-03-04 23:30:00 +0800"], title=TITLES)
        fields |= some(draw, 0.3, tags=["salt pepper", ["sea salt", "盐"]], categories=["Food tech", ["Slow Food"]])
        fields |= some(
            draw, 0.1, published=[False, True, None], tag=["sea salt"], category=["One Two"], slug=["My Slug"]
        )
        fields |= some(draw, 0.1, permalink=[f"/own/{number}/", f"own/:year/{number}.html"])
        write(root, f"{home}{draw.choice(folders)}/{name}", fields, "Text")
    listing = (
        "{% for post in site.posts %}[{{ post.path | jsonify }}, {{ post.url | absolute_url | jsonify }},"
        " {{ post.date | date: '%s' }}, {{ post.tags | jsonify }}]\n{% endfor %}"
    )
    write(root, "posts.txt", {"published": True, "permalink": "/posts.txt"}, listing)
    return home


@pytest.mark.parametrize("seed", SEEDS)
def test_jekyll(tmp_path, seed):
    home = jekyll_site(tmp_path, random.Random(seed))
    build(tmp_path, program("jekyll"), "build", "--quiet", "--disable-disk-cache")
    posts = map(json.loads, (tmp_path / "_site/posts.txt").read_text("utf-8").splitlines())
    assert_same(tmp_path, {home + path: [url, date, sorted(tags)] for path, url, date, tags in posts}, f"{home}_posts")
