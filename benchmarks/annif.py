"""Tag suggestions beside Annif's: accuracy, requests a second and training time, with one worker each.

    python -m benchmarks.annif POSTS.jsonl[.xz] ... --annif ENV/bin/annif [--plot docs/accuracy-speed.png]

ENV is a virtual environment with `annif[omikuji]` and gunicorn. Both learn from the oldest 80% of the posts, and the
rest are the drafts. Annif is handed its text with the markup already stripped and Chinese already cut into words.
"""

import argparse
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

import rjieba

from benchmarks.client import HOST, Connection, Request, get, suggestion
from benchmarks.corpora import Json, name_of, split_posts
from benchmarks.load import peak_rate
from benchmarks.report import duration, print_table
from benchmarks.servers import PORT, Command, Server, installed, run, serving
from core.ranking.metrics import ndcg
from core.text.markup import prose
from core.text.tags import fold

N = 5
MLLM_POSTS = 2000  # it learns a few weights, and more posts would only slow it
PROJECTS = {
    "ensemble": ("Annif ensemble", "backend=ensemble\nsources=omikuji:2,mllm:1"),
    "omikuji": ("Annif Omikuji", "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3"),  # Bonsai
    "mllm": ("Annif MLLM", "backend=mllm"),
}
_HAN = re.compile("[\u4e00-\u9fff]+")


class Result(NamedTuple):
    name: str
    ndcg: float
    rate: float
    training_seconds: float


class Exam(NamedTuple):
    posts: list[Json]
    drafts: list[Json]
    seconds: int

    def sit(self, server: Server, ask: Callable[[Json], Request], read: Callable[[Json], list[str]]) -> list[float]:
        """nDCG, and requests a second: one at a time or many at once, whichever suits the server better."""
        requests = list(map(ask, self.drafts))
        with Connection(server.port) as connection:
            start = time.perf_counter()
            replies = list(map(connection.json, requests))
            one_at_a_time = len(requests) / (time.perf_counter() - start)
        truths = [set(map(fold, draft["tags"])) for draft in self.drafts]
        score = mean(ndcg(read(reply), truth, N) for reply, truth in zip(replies, truths, strict=True))
        return [score, max(one_at_a_time, peak_rate(server.port, requests, self.seconds))]


def examine_tagloom(exam: Exam) -> Iterator[Result]:
    with installed() as site, site.serving() as tagloom:
        tagloom.store(exam.posts)
        tagloom.retrain()  # compiles any kernels that need it
        training = tagloom.retrain()
        for name, method in ("Tagloom", "blend"), ("Tagloom tsm", "tsm"):
            ask = partial(suggestion, n=N, method=method)
            score, rate = exam.sit(tagloom, ask, lambda reply: [fold(each["tag"]) for each in reply["tags"]])
            yield Result(name, score, rate, training)


def examine_annif(exam: Exam, annif: Path) -> Iterator[Result]:
    tags = sorted({fold(tag) for post in exam.posts for tag in post["tags"]})
    uris = {tag: f"http://example.org/{number}" for number, tag in enumerate(tags)}
    tag_at = dict(zip(uris.values(), tags, strict=True))
    with TemporaryDirectory(prefix="annif-") as name:
        folder = Path(name)
        environment = _configure(folder, chinese=sum(bool(_HAN.search(tag)) for tag in tags) > len(tags) / 10)
        labels = (f"<{uri}>\t{_cut(tag.replace('-', ' '))}\n" for tag, uri in uris.items())  # as a text would say them
        (folder / "tags.tsv").write_text("".join(labels))
        run([annif, "load-vocab", "--language=en", "tags", folder / "tags.tsv"], environment)

        training = {}
        for project, posts in ("omikuji", exam.posts), ("mllm", exam.posts[-MLLM_POSTS:]):
            lines = (f"{_text(post)}\t{' '.join(f'<{uris[fold(tag)]}>' for tag in post['tags'])}\n" for post in posts)
            (folder / "posts.tsv").write_text("".join(lines))
            training[project] = run([annif, "train", project, folder / "posts.tsv"], environment).seconds
        training["ensemble"] = sum(training.values())

        options = ["--workers=1", "--worker-class=uvicorn.workers.UvicornWorker", "--timeout=600"]
        command: Command = [annif.with_name("gunicorn"), *options, f"--bind={HOST}:{PORT}", "annif:create_app()"]
        with serving(command, get("/v1/projects"), environment) as server:
            for project, (title, _) in PROJECTS.items():
                ask = partial(_annif_suggestion, project)
                score, rate = exam.sit(server, ask, lambda reply: [tag_at[each["uri"]] for each in reply["results"]])
                yield Result(title, score, rate, training[project])


def _configure(folder: Path, chinese: bool) -> dict[str, str]:
    """Write Annif's projects, and an untrained sentence splitter so that it downloads none. Gives its environment."""
    shared = f"language=en\nvocab=tags\nanalyzer=snowball(english,token_min_length={2 if chinese else 3})"
    sections = (f"[{project}]\nname={title}\n{shared}\n{own}\n" for project, (title, own) in PROJECTS.items())
    (folder / "projects.cfg").write_text("\n".join(sections))
    splitter = folder / "tokenizers/punkt_tab/english"
    splitter.mkdir(parents=True)
    for file in "collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab":
        (splitter / file).touch()
    paths = {"ANNIF_PROJECTS": folder / "projects.cfg", "ANNIF_DATADIR": folder / "data", "NLTK_DATA": folder}
    return dict(os.environ) | {name: str(path) for name, path in paths.items()}


def _annif_suggestion(project: str, draft: Json) -> Request:
    form = urlencode({"text": _text(draft), "limit": N}).encode()
    return Request("POST", f"/v1/projects/{project}/suggest", form, "application/x-www-form-urlencoded")


def _text(post: Json) -> str:
    return _cut(f"{post['title']}. {prose(post['body'])}")


def _cut(text: str) -> str:
    """On one line, with spaces between Chinese words."""
    return " ".join(_HAN.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", text).split())


def plot(results: dict[str, list[Result]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(results) + 1.8, 3.8), layout="constrained")
    for axes, (corpus, found) in zip(figure.subplots(1, len(results), squeeze=False)[0], results.items(), strict=True):
        for (name, score, rate, _), marker in zip(found, "osD^v", strict=True):
            colour = "tab:blue" if name.startswith("Tagloom") else "tab:orange"
            axes.scatter(rate, score, s=60, color=colour, marker=marker, label=name, zorder=2)
        axes.set(title=corpus, xscale="log", xlabel="requests a second, one worker", ylabel=f"nDCG@{N}")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.2, 0.15)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=120)


def compare(results: Sequence[Result]) -> Iterator[list[str]]:
    ensemble = next(result for result in results if result.name == PROJECTS["ensemble"][0])
    for name, score, rate, training in results:
        speed, haste = rate / ensemble.rate, ensemble.training_seconds / training
        yield [name, f"{score:.3f}", f"{rate:,.0f}", f"{speed:.1f}×", duration(training), f"{haste:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+", metavar="POSTS")
    parser.add_argument("--annif", type=Path, required=True, help="the executable, with gunicorn beside it")
    parser.add_argument("--seconds", type=int, default=4, help="of load on each")
    parser.add_argument("--drafts", type=int, help="use only so many")
    parser.add_argument("--plot", type=Path, help="where to draw accuracy against speed")
    options = parser.parse_args()

    results = {}
    for path in options.corpora:
        posts, drafts = split_posts(path)
        exam = Exam(posts, drafts[: options.drafts], options.seconds)
        found = results[name_of(path)] = [*examine_tagloom(exam), *examine_annif(exam, options.annif)]
        print(f"{name_of(path)}: {len(posts):,} posts, {len(exam.drafts):,} drafts. Ratios are to the ensemble.\n")
        print_table(["", f"nDCG@{N}", "requests/s", "ratio", "training", "times as fast"], compare(found))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
