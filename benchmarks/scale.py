"""How time and memory grow with a site.

    python -m benchmarks.scale [POSTS ...] [--import-only]

Each site is made up by `benchmarks.sites`, then imported, trained and served by the `tagloom` command, on SQLite.
A site has 20 events a post, and 10 million at most. Above 100,000 posts they are short, but drafts never are.
Last, it grows by a tenth and is retrained, with the gate. Memory is measured as Linux does it.
"""

import argparse
import sys
import time
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import psutil

from benchmarks.client import Connection, Request, get, suggestion, uncached_list
from benchmarks.report import print_table
from benchmarks.servers import Installation, Server, Usage, compile_kernels, installed, run
from benchmarks.sites import WORDS, Site

MB = 2**20
SHORT_WORDS = 40


def measure(posts: int, requests: int, import_only: bool) -> dict[str, float]:
    events, words = min(20 * posts, 10_000_000), WORDS if posts <= 100_000 else SHORT_WORDS
    with installed() as site:

        def load(*options: str) -> Usage:
            files, sizes = site.folder / "files", [str(posts), str(events), f"--words={words}"]
            # In another process, since a child's peak memory counts from its parent's.
            run([sys.executable, "-m", "benchmarks.sites", files, *sizes, *options])
            return site.run("import", "--no-train", files / "posts.jsonl", files / "events.csv")

        found = {"events": events, "words in a post": words, **_costs("import", load())}
        if not import_only:
            found |= _costs("training", site.run("train", "--force")) | serving(site, posts, requests)
            load("--growth")
            found |= _costs("retrain beside an incumbent", site.run("train"))
        return found


def _costs(name: str, usage: Usage) -> dict[str, float]:
    return {f"{name}, s": usage.seconds, f"{name}, peak RSS, MB": usage.peak_bytes / MB}


def serving(site: Installation, posts: int, requests: int) -> dict[str, float]:
    """The first requests after a start map the model's pages, so they are timed apart. None is sent twice."""
    made_up, found = Site(posts), {}
    drafts = [suggestion(draft) for draft in made_up.drafts(4 * requests)]
    lists = [uncached_list(user) for user in made_up.readers(4 * requests)]
    with site.serving() as one:
        for name, some in ("suggestion", drafts), ("uncached list", lists):
            times = one.times(some)
            found[f"median {name}, first quarter, ms"] = median(times[:requests]) * 1000
            found[f"median {name}, last quarter, ms"] = median(times[-requests:]) * 1000
        resident, alone = psutil.Process(one.pid).memory_info().rss, proportional_memory(one)
    with site.serving(workers=2) as two:
        send_to_each_worker(two, 2, drafts + lists)
        added = proportional_memory(two) - alone
    return found | {
        "start to ready, s": one.start_seconds,
        "one worker's RSS, MB": resident / MB,
        "PSS added by a second worker and the supervisor, MB": added / MB,
    }


def proportional_memory(server: Server) -> int:
    """Of all its processes, with a shared page split among those that share it."""
    leader = psutil.Process(server.pid)
    return sum(process.memory_full_info().pss for process in [leader, *leader.children(recursive=True)])


def send_to_each_worker(server: Server, workers: int, requests: Sequence[Request]) -> None:
    """A connection stays with one worker, which the first part of a request's id names."""
    served: set[bytes] = set()
    deadline = time.monotonic() + 600
    while len(served) < workers:
        if time.monotonic() > deadline:
            raise SystemExit(f"Only {len(served)} of {workers} workers answered.")
        with Connection(server.port) as connection:
            connection.time(get("/healthz"))
            if (worker := connection.headers[b"x-request-id"].partition(b"-")[0]) not in served:
                connection.times(requests)
                served.add(worker)
        time.sleep(0.02)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000, 1_000_000], metavar="POSTS")
    parser.add_argument("--requests", type=int, default=1000, help="in each quarter, of each kind")
    parser.add_argument("--compiled", action="store_true", help="skip the small first run that compiles the kernels")
    parser.add_argument("--import-only", action="store_true", help="neither train nor serve")
    options = parser.parse_args()

    if not (options.compiled or options.import_only):
        compile_kernels()
    results = []
    for size in options.sizes:
        results.append(found := measure(size, options.requests, options.import_only))
        print(f"{size:,} posts:", "; ".join(f"{name}: {_figure(found[name])}" for name in found), file=sys.stderr)
    header = [f"{size:,} posts" for size in options.sizes] + [f"growth to {size:,}" for size in options.sizes[1:]]
    rows = (
        [name, *(_figure(each[name]) for each in results), *(f"{b[name] / a[name]:.1f}×" for a, b in pairwise(results))]
        for name in results[0]
    )
    print_table(["", *header], rows)
    for (small, a), (large, b) in pairwise(zip(options.sizes, results, strict=True)):
        times = b["import, s"] / a["import, s"]
        print(f"Importing {large / small:.3g}× the posts and {b['events'] / a['events']:.3g}× the events", end=" ")
        print(f"took {times:.1f}× the time.")


if __name__ == "__main__":
    main()
