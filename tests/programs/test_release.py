"""An upgrade in place from the last release, which is taken from this repository's history."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.app.sample import START
from tests.programs.test_wheel import Installed
from tests.servers import eventually, program

ROOT = Path(__file__).parents[2]
RELEASE = "d074399"
PACKAGES = ["app", "core", "migrations"]
SUBJECTS = {"baking": "sourdough starter flour oven", "cycling": "gravel saddle tyres climb"}


def install_release(folder):
    archive = subprocess.run([program("git"), "archive", RELEASE, *PACKAGES], cwd=ROOT, check=True, capture_output=True)
    folder.mkdir()
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)


def upgrade(folder):
    """As pip does: it removes the files that it installed, and so leaves the compiled kernels."""
    for file in [*folder.rglob("*.py"), *folder.rglob("*.pyc")]:
        file.unlink()
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
        )


def fill(server):
    """Something of all that the release stores."""
    posts = [
        {"id": f"{tag}/{n}", "title": f"第{n}篇", "body": words, "author": tag, "tags": [tag], "created_at": START + n}
        for tag, words in SUBJECTS.items()
        for n in range(8)
    ]
    server.add_items(*posts, {"id": "draft", "hidden": True, "tags": ["secret"]}, {"id": "hers", "author": "eve"})
    server.add_events(
        {"user": "ada", "kind": "like", "item": "baking/0"},
        {"user": "ada", "kind": "tag", "item": "link", "tags": ["bread", "spam"]},
    )
    server.post("/v1/admin/tags/merge", tags=["bread"], into="baking")
    server.post("/v1/admin/tags/block", tags=["spam"])
    server.call("DELETE", "/v1/items/cycling/7")
    server.call("DELETE", "/v1/users/eve")
    assert server.retrain(topics=3)["state"] == "succeeded"


def contents(server):
    paths = "/v1/items", "/v1/items/baking/1", "/v1/users", "/v1/users/ada", "/v1/tags", "/v1/admin/tags/blocked"
    return [server.get(path) for path in paths] + [sorted(server.recommend("ada", n=50))]


def shaped_like(new, old):
    """`new`, without the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {name: shaped_like(new[name], value) for name, value in old.items()}
    if isinstance(old, list):
        return [shaped_like(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_the_releases_sites_open_whole_beside_its_compiled_kernels(make_settings, postgres, tmp_path, monkeypatch):
    """One test covers both databases, so that the release is compiled once."""
    install_release(folder := tmp_path / "installed")
    sites = [
        make_settings(data_dir=tmp_path / "sqlite"),
        make_settings(data_dir=tmp_path / "postgres", database_url=postgres.new_database()),
    ]
    before = []
    with monkeypatch.context() as release:
        for name in [name for name in os.environ if name.startswith("NUMBA_")]:
            release.delenv(name)
        for settings in sites:
            with Installed(folder, settings, tmp_path / "log") as server:
                server.start()
                fill(server)
                before.append(contents(server))

    upgrade(folder)
    assert list(folder.rglob("*.nbc"))
    for settings, old in zip(sites, before, strict=True):
        with Installed(folder, settings, tmp_path / "log") as server:
            server.start()
            assert shaped_like(contents(server), old) == old
            eventually(lambda: server.model() in [version for version, active in server.versions() if active])
            assert server.get("/v1/admin/models")["models"][0]["topics"] == 3
            assert [server.suggest(body=words)[0] for words in SUBJECTS.values()] == list(SUBJECTS)
