"""The time of every route, method and command, on a small site and on large inputs, the worst first.

    python -m benchmarks.corners

Both sites are made up by `benchmarks.sites`. The large one also has a post of two million characters, a user with
50,000 events and a tag on half its posts. A first call is shown apart, since it pays for whatever was put off.

A second table has the heaviest requests that the limits allow; `benchmarks.stalls` says how they are measured.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import median
from typing import NamedTuple, get_args

import orjson

from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, MAX_BODY, MAX_N
from benchmarks import stalls
from benchmarks.client import Connection, Request, get, post, suggestion, uncached_list
from benchmarks.corpora import Json
from benchmarks.report import duration, print_table
from benchmarks.servers import Command, Installation, Tagloom, compile_kernels, installed
from benchmarks.sites import SPAN, START, Site
from core.queries import ItemMethod, TagMethod

Probe = tuple[str, Sequence[Request]]

REPEATS = 9
ENOUGH_SECONDS = 1.0
HEAVY_EVENTS = 50_000
SMALL_POSTS = 500


class Timing(NamedTuple):
    what: str
    first: float
    usual: float | None = None


class Subjects(NamedTuple):
    """What the probes ask about."""

    post: Json
    user: str
    tag: str
    n: int
    items_at_once: int
    events_at_once: int


def ordinary(site: Site, installation: Installation) -> Subjects:
    site.write(installation.folder, 20 * site.size)
    *_, latest = site.posts()
    return Subjects(latest, "u10", latest["tags"][0], n=10, items_at_once=10, events_at_once=10)


def extreme(site: Site, installation: Installation) -> Subjects:
    site.write(installation.folder, 20 * site.size)
    posts = [each | {"tags": each["tags"] + ["everywhere"] * (number % 2)} for number, each in enumerate(site.posts())]
    body = "\n\n".join(draft["body"] for draft in site.drafts(MAX_BODY // 400))[:MAX_BODY]
    posts.append(posts[-1] | {"id": "long", "body": body})
    (installation.folder / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, posts)))
    rng = random.Random(0)
    with (installation.folder / "events.csv").open("a") as rows:
        for number in range(HEAVY_EVENTS):  # on the older half of the site, which leaves plenty to recommend
            kind, item = rng.choice(["view", "view", "like", "tag"]), rng.choice(posts[: site.size // 2])
            tag = item["tags"][0] if kind == "tag" else ""
            rows.write(f"heavy,{kind},{item['id']},{tag},{START + SPAN - HEAVY_EVENTS + number}\n")
    return Subjects(posts[-1], "heavy", "everywhere", MAX_N, MAX_BATCH_ITEMS, MAX_BATCH_EVENTS)


def reads(tagloom: Tagloom, about: Subjects, draft: Json) -> Iterator[tuple[str, Request]]:
    item, user, tag, n = about.post["id"], about.user, about.tag, about.n
    for method, explain in product(get_args(TagMethod), (False, True)):
        name, how = f"suggest, {method}{', explained' * explain}", {"method": method, "explain": explain}
        yield f"{name}: the post's text", suggestion(about.post, **how)
        yield f"{name}: the user", suggestion(draft | {"author": user}, **how)
    yield "suggest: the stored post", post("/v1/tags/suggest", item=item, user=user)
    yield "suggest: the tag chosen", suggestion(draft, tags=[tag], n=n)
    yield "suggest: a prefix", suggestion(draft, prefix=tag[0], n=n)

    for method, explain in product(get_args(ItemMethod), (False, True)):
        name, how = f"recommend, {method}{', explained' * explain}", {"method": method, "explain": explain}
        yield f"{name}: the user", uncached_list(user, **how)
        yield f"{name}: within the tag", uncached_list("u20", tag=tag, n=n, **how)
    cursor = tagloom.json(uncached_list(user, n=n))["next"]
    yield "recommend: the user's second page", uncached_list(user, n=n, cursor=cursor)
    yield "recommend: an unknown user", uncached_list("stranger", n=n)
    yield "recommend: cached", get(f"/v1/recommendations/{user}", n=n)

    ranked = f"similar/items/{item}", f"similar/users/{user}", f"similar/tags/{tag}", f"audience/{item}"
    for path in *ranked, "items", "users", "tags", "topics":
        yield f"GET /v1/{path}", get(f"/v1/{path}", n=n)
    for path, prefix in ("items", "p1"), ("users", "u1"), ("tags", tag[0]), ("topics", tag[0]):
        yield f"GET /v1/{path} by prefix", get(f"/v1/{path}", prefix=prefix, n=n)
    admin = (f"/v1/admin/{path}" for path in ("jobs", "jobs/1", "models", "tags/blocked"))
    pages = "/", "/docs", "/openapi.json", "/healthz", "/readyz", "/metrics"
    for path in f"/v1/items/{item}", f"/v1/users/{user}", *admin, *pages:
        yield f"GET {path}", get(path)


def writes(about: Subjects, site: Site) -> Iterator[Probe]:
    """Each changes something. The drastic ones are followed by reads, which would show any work that they put off."""
    item, user, tag, drafts = about.post["id"], about.user, about.tag, site.drafts(about.items_at_once)
    likes = [{"user": reader, "kind": "like", "item": item} for reader in site.readers(about.events_at_once)]
    edits = [orjson.dumps({"title": f"Edit {number}"}) for number in range(REPEATS)]
    yield "POST /v1/events: one by the user", [post("/v1/events", events=[likes[0] | {"user": user}])] * REPEATS
    yield "POST /v1/items: the post", [post("/v1/items", **about.post | {"id": None})] * REPEATS
    yield f"PATCH /v1/items/{item}", [Request("PATCH", f"/v1/items/{item}", edit) for edit in edits]
    for name, request in {
        "block the tag": post("/v1/admin/tags/block", tags=[tag]),
        "unblock the tag": post("/v1/admin/tags/unblock", tags=[tag]),
        "merge the tag": post("/v1/admin/tags/merge", tags=[tag], into=drafts[0]["tags"][0]),
        f"store {len(likes):,} events": post("/v1/events", events=likes),
        f"store {len(drafts):,} posts": post("/v1/items/batch", items=drafts),
        "delete the post": Request("DELETE", f"/v1/items/{item}"),
        "erase the user": Request("DELETE", f"/v1/users/{user}"),
    }.items():
        yield name, [request]
        yield f"{name}, then suggest", [suggestion(drafts[0])] * REPEATS
        yield f"{name}, then recommend", [uncached_list("u20")] * REPEATS


def time_probe(connection: Connection, what: str, requests: Sequence[Request]) -> Timing:
    times: list[float] = []
    for request in requests:
        if len(times) < 2 or sum(times) < ENOUGH_SECONDS:
            times.append(connection.time(request))
    return Timing(what, times[0], median(times[1:]) if times[1:] else None)


def survey(site: Site, installation: Installation, about: Subjects, every_command: bool) -> Iterator[Timing]:
    folder = installation.folder
    files, draft = [folder / "posts.jsonl", folder / "events.csv"], folder / "draft.md"
    draft.write_text(about.post["body"])
    commands: dict[str, Command] = {"import": ["import", "--no-train", *files], "train": ["train"]}
    if every_command:
        commands |= {
            "import, again": commands["import"],
            "evaluate": ["evaluate"],
            "export": ["export", "--output", folder / "export.jsonl"],
            "suggest": ["suggest", draft],
            "--help": ["--help"],
        }
    for name, arguments in commands.items():
        yield Timing(f"tagloom {name}", installation.run(*arguments).seconds)

    with installation.serving() as tagloom:
        yield Timing("tagloom serve, until ready", tagloom.start_seconds)
        with Connection(tagloom.port) as connection:
            for what, request in reads(tagloom, about, site.drafts(1)[0]):
                yield time_probe(connection, what, [request] * REPEATS)
            for what, requests in writes(about, site):
                yield time_probe(connection, what, requests)
        if every_command:
            yield Timing("POST /v1/admin/retrain, until it serves", tagloom.retrain())
            yield Timing("POST /v1/admin/models/1/activate", tagloom.times([post("/v1/admin/models/1/activate")])[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, default=10_000, help="on the large site")
    parser.add_argument("--quick", action="store_true", help="import and train once, and run no other command")
    parser.add_argument("--worst", type=int, help="print only so many rows")
    parser.add_argument("--compiled", action="store_true", help="skip the small first run that compiles the kernels")
    parser.add_argument("--stalls", nargs="?", const="", metavar="WORD", help="only the second table, or rows of it")
    options = parser.parse_args()

    if not options.compiled:
        compile_kernels()
    if options.stalls is None:
        report_timings(options)
    stalls.report(options.stalls or "")


def report_timings(options: argparse.Namespace) -> None:
    timings = []
    for label, size, prepare in ("small", SMALL_POSTS, ordinary), ("large", options.posts, extreme):
        with installed() as installation:
            site = Site(size)
            found = survey(site, installation, prepare(site, installation), not options.quick)
            timings += [(timing, label) for timing in found]
    worst = sorted(timings, key=lambda pair: -max(pair[0].first, pair[0].usual or 0))[: options.worst]
    rows = ([what, label, duration(first), duration(usual) if usual else ""] for (what, first, usual), label in worst)
    print_table(["what", "inputs", "first call", "median of the rest"], rows)


if __name__ == "__main__":
    main()
