"""The time of every route, method and command, on a small site and on large inputs, the worst first.

    python -m benchmarks.corners

Both sites are made up by `benchmarks.sites`. The large one also has a post of two million characters, a user with
50,000 events and a tag on half its posts. A first call is shown apart, since it pays for whatever was put off.

It stops if a command or a route in the OpenAPI document is not timed, or the cache answers a row not named "cached".

A second table has the heaviest requests that the limits allow; `benchmarks.stalls` says how they are measured.
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, get_args

import orjson
from typer.main import get_command

from app.cli import cli
from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, MAX_BODY, MAX_N
from benchmarks import stalls
from benchmarks.client import ABSENT, Connection, Request, get, post, suggestion, uncached_list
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
ORIGIN = "https://example.com"


class Timing(NamedTuple):
    what: str
    called: str  # a method and a path, or a command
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


def ordinary(site: Site, folder: Path) -> Subjects:
    site.write(folder, 20 * site.size)
    posts = list(site.posts())
    write_posts(folder, posts)
    return Subjects(posts[-1], "u10", posts[-1]["tags"][0], n=10, items_at_once=10, events_at_once=10)


def extreme(site: Site, folder: Path) -> Subjects:
    site.write(folder, 20 * site.size)
    posts = [each | {"tags": each["tags"] + ["everywhere"] * (number % 2)} for number, each in enumerate(site.posts())]
    body = "\n\n".join(draft["body"] for draft in site.drafts(MAX_BODY // 400))[:MAX_BODY]
    posts.append(posts[-1] | {"id": "long", "body": body})
    write_posts(folder, posts)
    rng = random.Random(0)
    with (folder / "events.csv").open("a") as rows:
        for number in range(HEAVY_EVENTS):  # on the older half of the site, which leaves plenty to recommend
            kind, item = rng.choice(["view", "view", "like", "tag"]), rng.choice(posts[: site.size // 2])
            tag = item["tags"][0] if kind == "tag" else ""
            rows.write(f"heavy,{kind},{item['id']},{tag},{START + SPAN - HEAVY_EVENTS + number}\n")
    return Subjects(posts[-1], "heavy", "everywhere", MAX_N, MAX_BATCH_ITEMS, MAX_BATCH_EVENTS)


def write_posts(folder: Path, posts: Sequence[Json]) -> None:
    """As lines to import, with a URL, a language and an attribute to filter by, and as Markdown files to retag."""
    (folder / "posts").mkdir()
    with (folder / "posts.jsonl").open("wb") as lines:
        for number, each in enumerate(posts):
            more = {"url": f"{ORIGIN}/{each['id']}", "language": "en", "attributes": {"section": f"s{number % 3}"}}
            lines.write(orjson.dumps(each | more) + b"\n")
            fields = "".join(f"{name}: {each[name]!r}\n" for name in ("id", "title", "author", "tags"))
            (folder / f"posts/{each['id']}.md").write_text(f"---\n{fields}---\n{each['body']}")


def rankings(tagloom: Tagloom, about: Subjects, draft: Json) -> Iterator[tuple[str, Request]]:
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
    if cursor := tagloom.json(uncached_list(user, n=n))["next"]:  # a few hundred posts may not fill a page
        yield "recommend: the user's second page", uncached_list(user, n=n, cursor=cursor)
    yield "recommend: an unknown user", uncached_list("stranger", n=n)
    yield "recommend: cached", get(f"/v1/recommendations/{user}", n=n)

    related, text = f"/v1/similar/items/{item}", {name: about.post[name] for name in ("title", "body", "tags")}
    viewed = [f"p{number}" for number in range(min(n, 50))]
    wanted = {"tag": [tag], "language": ["en"], "where": ["section:s0", "section:s1"], "since": START + 1}
    unwanted = {"exclude_tag": draft["tags"], "exclude_author": ["u0"], "where_not": ["section:s2"]}
    variants: dict[str, Json] = {
        "plain": {},
        "filtered": wanted | unwanted | {"until": START + SPAN, "min_score": 0.001},
        "one author": {"author": ["u1"]},
        "viewed": {"viewed": viewed},
        "details": {"details": True},
    }
    for name, how in variants.items():
        yield f"recommend: {name}", uncached_list(user, n=n, **how)
        yield f"related: {name}", get(related, exclude=ABSENT, n=n, **how)
        yield f"related to a draft: {name}", post("/v1/similar/items", n=n, **text, **how)
    yield "related: cached", get(related, n=n)

    page = {"url": f"{ORIGIN}/{item}", "n": len(viewed)}
    yield "public related", get("/public/related", viewed=ABSENT, **page)
    urls = [f"{ORIGIN}/{id}" for id in (ABSENT, *viewed[1:])]
    yield "public related: viewed", get("/public/related", viewed=urls, **page)
    yield "public related: an unknown page", get("/public/related", url=f"{ORIGIN}/{ABSENT}")
    yield "public related: cached", get("/public/related", **page)


def listings(about: Subjects) -> Iterator[tuple[str, Request]]:
    item, user, tag, n = about.post["id"], about.user, about.tag, about.n
    ranked = f"similar/users/{user}", f"similar/tags/{tag}", f"audience/{item}"
    for path in *ranked, "items", "users", "tags", "topics", "admin/review":
        yield f"GET /v1/{path}", get(f"/v1/{path}", n=n)
    for path, name, value in (
        *(("items", *pair) for pair in {"prefix": "p1", "tag": tag, "author": "u1", "q": tag, "held": True}.items()),
        ("items", "order", "newest"),
        ("users", "prefix", "u1"),
        ("tags", "prefix", tag[0]),
        ("tags", "q", tag[1]),
        ("topics", "prefix", tag[0]),
        ("admin/review", "untagged", True),
        ("admin/review", "min_score", 0),
    ):
        yield f"GET /v1/{path} by {name}", get(f"/v1/{path}", n=n, **{name: value})
    yield "GET /v1/admin/tags/lookup", get("/v1/admin/tags/lookup", tag=tag)
    yield "GET /v1/admin/usage", get("/v1/admin/usage", days=5 * n)
    admin = (f"/v1/admin/{path}" for path in ("jobs", "jobs/1", "models", "tags/blocked", f"review/refused/{item}"))
    pages = "/", "/console/main.js", "/embed.js", "/docs", "/openapi.json", "/healthz", "/readyz", "/metrics"
    for path in f"/v1/items/{item}", f"/v1/users/{user}", *admin, *pages:
        yield f"GET {path}", get(path)


def writes(tagloom: Tagloom, about: Subjects, site: Site) -> Iterator[Probe]:
    """What changes the site, and what is worth timing only after a change. They leave one merge in force."""
    item, user, tag, drafts = about.post["id"], about.user, about.tag, site.drafts(about.items_at_once)
    likes = [{"user": reader, "kind": "like", "item": item} for reader in site.readers(about.events_at_once)]
    edits = [orjson.dumps({"title": f"Edit {number}"}) for number in range(REPEATS)]
    merge = {"tags": [tag], "into": next(other for draft in drafts for other in draft["tags"] if other != tag)}

    def drastic(name: str, request: Request) -> Iterator[Probe]:
        """The reads that follow would show any work that it put off."""
        yield name, [request]
        yield f"{name}, then suggest", [suggestion(drafts[0])] * REPEATS
        yield f"{name}, then recommend", [uncached_list("u20")] * REPEATS
        yield f"{name}, then related", [get("/v1/similar/items/p1", exclude=ABSENT)] * REPEATS

    yield "POST /public/click", [Request("POST", "/public/click")] * REPEATS
    yield "POST /v1/events: one by the user", [post("/v1/events", events=[likes[0] | {"user": user}])] * REPEATS
    yield "POST /v1/items: the post", [post("/v1/items", **about.post | {"id": None})] * REPEATS
    yield f"PATCH /v1/items/{item}", [Request("PATCH", f"/v1/items/{item}", edit) for edit in edits]
    for path in "/v1/admin/review/refuse", "/v1/admin/review/allow":
        yield f"POST {path}", [post(path, item=item, tags=[f"{tag}-{number}"]) for number in range(REPEATS)]
    yield "GET /v1/admin/tags/duplicates", [get("/v1/admin/tags/duplicates")]  # once, since the answer is kept
    yield "POST /v1/admin/tags/merge/preview", [post("/v1/admin/tags/merge/preview", **merge)] * REPEATS
    yield from drastic("block the tag", post("/v1/admin/tags/block", tags=[tag]))
    yield from drastic("unblock the tag", post("/v1/admin/tags/unblock", tags=[tag]))
    yield from drastic("merge the tag", post("/v1/admin/tags/merge", **merge))
    yield "GET /v1/admin/tags/merges", [get("/v1/admin/tags/merges")] * REPEATS
    yield from drastic("undo the merge", Request("DELETE", f"/v1/admin/tags/merges/{last_merge(tagloom)}"))
    yield "merge the tag again", [post("/v1/admin/tags/merge", **merge)]
    yield from drastic(f"store {len(likes):,} events", post("/v1/events", events=likes))
    yield from drastic(f"store {len(drafts):,} posts", post("/v1/items/batch", items=drafts))
    yield from drastic("delete the post", Request("DELETE", f"/v1/items/{item}"))
    yield from drastic("erase the user", Request("DELETE", f"/v1/users/{user}"))


def last_merge(tagloom: Tagloom) -> str:
    return str(tagloom.json(get("/v1/admin/tags/merges"))["merges"][0]["id"])


def time_probes(tagloom: Tagloom, probes: Iterable[Probe]) -> Iterator[Timing]:
    hits = 0.0
    with Connection(tagloom.port) as connection:
        for what, requests in probes:
            times: list[float] = []
            for request in requests:
                if len(times) < 2 or sum(times) < ENOUGH_SECONDS:
                    times.append(connection.time(request))
            before, hits = hits, tagloom.metric('cache_requests_total{result="hit"}')
            if (hits > before) != what.endswith(": cached"):
                raise SystemExit(f"The cache answered {hits - before:.0f} of the {len(times)} requests of {what!r}.")
            called = f"{request.method} {request.url.partition('?')[0]}"
            yield Timing(what, called, times[0], median(times[1:]) if times[1:] else None)


def time_commands(installation: Installation, commands: Mapping[str, Command]) -> Iterator[Timing]:
    """Each is a command with any options, perhaps a comma and a remark, and then the rest of its arguments."""
    for what, rest in commands.items():
        start = what.partition(",")[0]
        seconds = installation.run(*start.split(), *rest).seconds
        yield Timing(f"tagloom {what}", f"tagloom {start}".partition(" -")[0], seconds)


def survey(site: Site, installation: Installation, about: Subjects, quick: bool) -> list[Timing]:
    folder = installation.folder
    files, posts = [folder / "posts.jsonl", folder / "events.csv"], folder / "posts"
    timings = list(time_commands(installation, {"import --no-train": files, "train": []}))
    reading: dict[str, Command] = {
        "--help": [],
        "import --no-train, again": files,
        "import --dry-run": files,
        "evaluate": [],
        "export --output": [folder / "export.jsonl"],
        "suggest": [posts / f"{about.post['id']}.md"],
        "related": [],
        "related --where section:s0 --tag": [about.tag],
        "retag --json": [posts],
        "tags": [],
    }
    timings += time_commands(installation, {} if quick else reading)

    with installation.serving() as tagloom:
        timings.append(Timing("tagloom serve, until ready", "tagloom serve", tagloom.start_seconds))
        reads = chain(rankings(tagloom, about, site.drafts(1)[0]), listings(about))
        repeated = ((what, [request] * REPEATS) for what, request in reads)
        timings += time_probes(tagloom, chain(repeated, writes(tagloom, about, site)))
        if quick:
            return timings
        retrain, activate = "POST /v1/admin/retrain", post("/v1/admin/models/1/activate")
        timings.append(Timing(f"{retrain}, until it serves", retrain, tagloom.retrain()))
        timings.append(Timing("roll back", f"POST {activate.url}", tagloom.times([activate])[0]))
        merge, paths = last_merge(tagloom), tagloom.json(get("/openapi.json"))["paths"]

    changing: dict[str, Command] = {
        "tags merges": [],
        "tags undo": [merge],
        "tags merge --dry-run": [about.tag, "--into", "renamed"],
        "tags merge": [about.tag, "--into", "renamed"],
        "retag --write --merges --min-score 0.5": [posts],
    }
    timings += time_commands(installation, changing)
    if missing := untimed(paths, [timing.called for timing in timings]):
        raise SystemExit(f"Not timed: {', '.join(missing)}. Add a row for each to benchmarks/corners.py.")
    return timings


def untimed(paths: Mapping[str, Iterable[str]], called: Sequence[str]) -> list[str]:
    """The routes among an OpenAPI document's `paths`, and the commands, that were not `called`."""

    def commands(name: str, command: Any) -> Iterator[str]:
        for word, inner in getattr(command, "commands", {}).items():
            yield from (f"{name} {word}", *commands(f"{name} {word}", inner))

    routes = (f"{method.upper()} {path}" for path, methods in paths.items() for method in methods)
    patterns = {name: re.sub(r"{\w+}", "[^/]+", name) for name in (*routes, *commands("tagloom", get_command(cli)))}
    return [name for name, pattern in patterns.items() if not any(re.fullmatch(pattern, each) for each in called)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, default=10_000, help="on the large site")
    parser.add_argument("--quick", action="store_true", help="import and train once, and run no other command")
    parser.add_argument("--worst", type=int, help="print only so many rows")
    parser.add_argument("--compiled", action="store_true", help="skip the small first run that compiles the kernels")
    tables = parser.add_mutually_exclusive_group()
    tables.add_argument("--stalls", nargs="?", const="", metavar="WORD", help="only the second table, or rows of it")
    tables.add_argument("--no-stalls", action="store_true", help="only the first table")
    options = parser.parse_args()

    if not options.compiled:
        compile_kernels()
    if options.stalls is None:
        report_timings(options)
    if not options.no_stalls:
        stalls.report(options.stalls or "")


def report_timings(options: argparse.Namespace) -> None:
    timings = []
    for label, size, prepare in ("small", SMALL_POSTS, ordinary), ("large", options.posts, extreme):
        with installed(public_origins=ORIGIN, public_rate=str(10**6)) as installation:
            site = Site(size)
            found = survey(site, installation, prepare(site, installation.folder), options.quick)
            timings += [(timing, label) for timing in found]
    worst = sorted(timings, key=lambda pair: -max(pair[0].first, pair[0].usual or 0))[: options.worst]
    rows = ([row.what, label, duration(row.first), duration(row.usual) if row.usual else ""] for row, label in worst)
    print_table(["what", "inputs", "first call", "median of the rest"], rows)


if __name__ == "__main__":
    main()
