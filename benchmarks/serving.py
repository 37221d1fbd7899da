"""One worker's throughput, tail latency, cost of a write and restart, each beside its floor.

    python -m benchmarks.serving POSTS.jsonl[.xz] [--likes LIKES.csv[.xz]] [--postgres URL] [--redis URL]
        [--vectors MODEL]

The site is the oldest 80% of the posts, and the drafts are the rest. Readers ask as often as they have been active.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from secrets import token_hex
from statistics import median
from typing import NamedTuple

import numpy as np
import psycopg
from sqlalchemy import make_url

from app.settings import Settings
from app.store import Store
from benchmarks.client import ABSENT, Request, get, post, suggestion, uncached_list
from benchmarks.corpora import Json, read_rows, split_posts
from benchmarks.empty import serving_nothing
from benchmarks.load import paced_latencies, peak_rate
from benchmarks.report import duration, print_table
from benchmarks.servers import Installation, Server, Tagloom, installed, run

Row = tuple[str, str, str, str]

ROUNDS = 3
"""Routes take turns, so that a busy spell slows all of them. The median round counts."""
SAMPLES = 200
ORIGIN = "https://blog.example"


class Traffic(NamedTuple):
    suggestions: list[Request]
    uncached: list[Request]
    cached: list[Request]
    related: list[Request]
    public: list[Request]  # few enough to stay cached
    posts: list[Request]  # with no id, so each is new every time that it is sent
    likes: list[Request]  # with no time, likewise
    taggings: list[Request]  # of posts, by users whose lists are not asked for

    def mixed(self) -> list[Request]:
        """Suggestions and uncached lists in equal shares. Every twentieth request writes: a post or a like in turn."""
        pick = random.Random(0).choice
        reads, writes = (self.suggestions, self.uncached), (self.posts, self.likes)
        return [pick(writes[turn // 20 % 2] if turn % 20 == 19 else pick(reads)) for turn in range(10_000)]


def plan_traffic(posts: Sequence[Json], likes: Sequence[Json], drafts: Sequence[Json]) -> Traffic:
    rng = random.Random(0)
    active = [like["user"] for like in likes] + [each["author"] for each in posts if each.get("author")]
    readers = rng.choices(active, k=2000)
    new_likes = [{"user": user, "kind": "like", "item": rng.choice(posts)["id"]} for user in readers]
    pages = rng.choices(posts, k=2000)
    tags = [tag for each in posts for tag in each["tags"]]
    taggings = [
        {"user": f"tagger {number}", "kind": "tag", "item": page["id"], "tags": [rng.choice(tags)]}
        for number, page in enumerate(pages)
    ]
    return Traffic(
        suggestions=[suggestion(draft) for draft in drafts],
        uncached=[uncached_list(user) for user in readers],
        cached=[get(f"/v1/recommendations/{user}") for user in readers[:SAMPLES]],
        related=[get(f"/v1/similar/items/{page['id']}", exclude=ABSENT) for page in pages],
        public=[get("/public/related", url=page["url"]) for page in pages[:SAMPLES]],
        posts=[post("/v1/items", **draft | {"id": None}) for draft in drafts],
        likes=[post("/v1/events", events=[like]) for like in new_likes],
        taggings=[post("/v1/events", events=[tagging]) for tagging in taggings],
    )


def restart(site: Installation) -> Row:
    starts, imports = [], []
    for _ in range(ROUNDS):
        imports.append(run([sys.executable, "-c", "import fastapi, sqlalchemy, numba"]).seconds)
        with site.serving() as tagloom:
            starts.append(tagloom.start_seconds)
    ours, floor = median(starts), median(imports)
    return "restart to ready", duration(ours), f"the three imports, {duration(floor)}", f"{ours / floor:.1f}×"


def throughput(tagloom: Tagloom, empty: Server, traffic: Traffic, seconds: int) -> Iterator[Row]:
    def rate(requests: Sequence[Request], cached: bool) -> float:
        tagloom.times(requests[:SAMPLES])
        before = tagloom.metric('cache_requests_total{result="hit"}')
        found = peak_rate(tagloom.port, requests, seconds)
        share = (tagloom.metric('cache_requests_total{result="hit"}') - before) / (found * seconds)
        if share < 0.9 if cached else share > 0:
            raise SystemExit(f"The cache answered {share:.0%} of requests such as {requests[0].url}")
        return found

    routes = {
        "suggest": (traffic.suggestions, False),
        "recommendations, uncached": (traffic.uncached, False),
        "recommendations, cached": (traffic.cached, True),
        "related items, uncached": (traffic.related, False),
        "the public route, cached": (traffic.public, True),
    }
    rounds = [
        [peak_rate(empty.port, [get("/")], seconds), *(rate(*route) for route in routes.values())]
        for _ in range(ROUNDS)
    ]
    floor, *rates = np.median(rounds, axis=0)
    for name, found in zip(routes, rates, strict=True):
        yield name, f"{found:,.0f}/s", f"an empty route, {floor:,.0f}/s", f"{found / floor:.1%}"


def cache_hits(tagloom: Tagloom, traffic: Traffic) -> Row:
    """The first request for each list counts too."""
    rng, names = random.Random(0), [f'cache_requests_total{{result="{result}"}}' for result in ("hit", "miss")]
    lists = [request._replace(url=f"{request.url}?details=true&n=9") for request in traffic.cached]
    requests = [rng.choice(traffic.taggings if turn % 20 == 19 else lists) for turn in range(6000)]
    before = [tagloom.metric(name) for name in names]
    tagloom.times(requests)
    hits, misses = (tagloom.metric(name) - old for name, old in zip(names, before, strict=True))
    name = "cache hits for lists with details, with 5% of requests being others' taggings"
    return name, f"{hits:,.0f}", f"{misses:,.0f} misses", f"{hits / (hits + misses):.0%}"


def one_post(tagloom: Tagloom, site: Installation, traffic: Traffic) -> Row:
    pairs = zip(traffic.suggestions[:SAMPLES], traffic.posts, strict=False)
    times = tagloom.times([request for pair in pairs for request in pair])
    suggest, write, commit = median(times[::2]), median(times[1::2]), bare_commit(site, traffic.posts[:SAMPLES])
    floor = f"a suggestion, {duration(suggest)}; a commit, {duration(commit)}"
    return "a post stored and learnt", duration(write), floor, f"{(write - commit) / suggest:.1f}× plus the commit"


def bare_commit(site: Installation, posts: Sequence[Request]) -> float:
    """The driver's median time to store a post's bytes in the same database, just as durably."""
    settings = Settings.model_validate({"database_url": None} | site.settings)
    insert, times = f"INSERT INTO bare VALUES ({'%s' if settings.database_url else '?'})", []
    with Store.open(settings) as store, closing(store.database.bare_connection()) as connection:
        connection.execute("CREATE TABLE bare (post TEXT)")
        for request in posts:
            start = time.perf_counter()
            connection.execute(insert, [request.body.decode()])
            times.append(time.perf_counter() - start)
    return median(times)


def tails(tagloom: Tagloom, traffic: Traffic, seconds: int) -> Iterator[Row]:
    mixed, writes = traffic.mixed(), {*traffic.posts, *traffic.likes}
    rate = peak_rate(tagloom.port, mixed, seconds) / 2

    def reads(finished: Callable[[float], bool]) -> list[float]:
        latencies = paced_latencies(tagloom.port, mixed, rate, finished)
        return np.percentile([latency for request, latency in latencies if request not in writes], [50, 99]).tolist()

    usual, tail = reads(lambda passed: passed > ROUNDS * seconds)
    name = f"p99 of reads at {rate:,.0f}/s, half of peak, with 5% writes"
    yield name, duration(tail), f"their median, {duration(usual)}", f"{tail / usual:.1f}×"

    with ThreadPoolExecutor(1) as thread:
        retrain = thread.submit(tagloom.retrain)
        busy_usual, busy_tail = reads(lambda passed: retrain.done() or passed > 600)
    name = f"the same during a retrain of {duration(retrain.result())} (median {duration(busy_usual)})"
    yield name, duration(busy_tail), f"the p99 above, {duration(tail)}", f"{busy_tail / tail:.1f}×"


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    name = f"tagloom_benchmark_{token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(site: Installation, traffic: Traffic, parts: Sequence[str], seconds: int) -> Iterator[Row]:
    if "restart" in parts:
        yield restart(site)
    with site.serving() as tagloom:
        if "throughput" in parts:
            with serving_nothing() as empty:
                yield from throughput(tagloom, empty, traffic, seconds)
        if "cache" in parts:
            yield cache_hits(tagloom, traffic)
        if "write" in parts:
            yield one_post(tagloom, site, traffic)
        if "tails" in parts:
            yield from tails(tagloom, traffic, seconds)


def main() -> None:
    parts = ["restart", "throughput", "cache", "write", "tails"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--likes", type=Path, help="a CSV file of user, item and time")
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a database, and then drop it")
    parser.add_argument("--redis", metavar="URL")
    parser.add_argument("--vectors", metavar="MODEL", help="as TAGLOOM_WORD_VECTORS")
    parser.add_argument("--seconds", type=int, default=2, help="of each burst of load")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()

    posts, drafts = split_posts(options.posts)
    posts = [each | {"url": f"{ORIGIN}/posts/{number}/"} for number, each in enumerate(posts)]
    ids, rows = {each["id"] for each in posts}, read_rows(options.likes) if options.likes else []
    likes = [{"user": user, "kind": "like", "item": item, "at": at} for user, item, at in rows if item in ids]
    given = {"redis_url": options.redis, "word_vectors": options.vectors}
    with ExitStack() as stack:
        settings = {name: value for name, value in given.items() if value}
        if options.postgres:
            settings["database_url"] = stack.enter_context(scratch_database(options.postgres))
        site = stack.enter_context(installed(**settings, public_origins=ORIGIN, public_rate=str(10**9)))
        with site.serving() as tagloom:
            tagloom.store(posts, likes)
            tagloom.retrain()
        stores = ("Postgres" if options.postgres else "SQLite") + (" and Redis" if options.redis else "")
        print(f"{len(posts):,} posts and {len(likes):,} likes, on {stores}.\n")
        results = measure(site, plan_traffic(posts, likes, drafts), options.only, options.seconds)
        print_table(["what", "Tagloom", "beside", "ratio"], results)


if __name__ == "__main__":
    main()
