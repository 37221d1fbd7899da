"""What `tagloom related` and `tagloom retag` cost, beside the start-up of `tagloom suggest`.

    python -m benchmarks.static_site POSTS.jsonl.xz [--posts 2000] [--generator hugo|jekyll]

The latest posts are written out as a site, each tenth one without its tags, and imported. The times are CPU seconds of
whole commands, the least of three runs.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from app.schemas import format_time, parse_time
from benchmarks.corpora import Json, read_posts
from benchmarks.report import duration, print_table

_CONFIGS = {
    "hugo": ("hugo.toml", 'baseURL = "https://example.com/"'),
    "jekyll": ("_config.yml", "url: https://example.com"),
}
_RUNS = 3


def write_site(root: Path, posts: Sequence[Json], generator: str) -> None:
    folder = root / ("content/posts" if generator == "hugo" else "_posts")
    folder.mkdir(parents=True)
    name, config = _CONFIGS[generator]
    (root / name).write_text(f"{config}\n")
    for number, post in enumerate(posts):
        date = format_time(parse_time(post["created_at"]))
        fields = {"title": post["title"], "author": post["author"], "date": date}
        if number % 10:
            fields["tags"] = post["tags"]
        text = f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False)}---\n{post['body']}\n"
        (folder / f"{date[:10]}-{number}.md").write_text(text, "utf-8")


def cpu_seconds(folder: Path, *arguments: str) -> float:
    """Of one command, on the site in a folder."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith("TAGLOOM_")}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [str(Path(sys.executable).with_name("tagloom")), *arguments]
    subprocess.run(command, cwd=folder, env=settings, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--posts", type=int, default=2000)
    parser.add_argument("--generator", choices=list(_CONFIGS), default="hugo")
    options = parser.parse_args()
    commands = "suggest draft.md", "related --output related.json", "retag site", "retag site --write --min-score 0.5"
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_site(folder / "first", read_posts(options.corpus)[-options.posts :], options.generator)
        (folder / "draft.md").write_text("A short draft.")
        shutil.copytree(folder / "first", folder / "site")
        cpu_seconds(folder, "import", "site")
        shutil.copytree(folder / "tagloom-data", folder / "imported")
        times: dict[str, list[float]] = {command: [] for command in commands}
        for _ in range(_RUNS):
            for command, taken in times.items():
                taken.append(cpu_seconds(folder, *command.split()))
            for original, changed in ("first", "site"), ("imported", "tagloom-data"):
                shutil.rmtree(folder / changed)
                shutil.copytree(folder / original, folder / changed)
    start_up = min(times[commands[0]])
    rows = ((f"`{command}`", duration(min(taken)), f"{min(taken) / start_up:.1f}×") for command, taken in times.items())
    print_table(["command", "CPU time", "to `suggest`"], rows)


if __name__ == "__main__":
    main()
