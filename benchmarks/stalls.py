"""The heaviest requests that the limits allow, against two bars.

None may hold the event loop for more than 250 ms at a stretch, or add more than ten times its size plus 100 MB.

Each case has a new, untrained site. While its requests run, and until the topic model has caught up, another
connection asks for `/healthz` every few milliseconds. The stall is the longest that it waited, or the processor time
that the server used meanwhile if that is less, which keeps a busy machine's delays out of the figure.
"""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from string import ascii_lowercase
from typing import NamedTuple

import psutil

from app.schemas import MAX_BATCH_EVENTS, MAX_BATCH_ITEMS, MAX_BATCH_TAGS, MAX_BODY, MAX_N, MAX_TAG, MAX_TAGS, MAX_TITLE
from app.store.head import POLL_SECONDS
from benchmarks.client import Connection, Request, get, post
from benchmarks.corpora import Json
from benchmarks.report import duration, print_table
from benchmarks.servers import Tagloom, installed

LONGEST_STALL = 0.25
MB = 2**20
START = 1_700_000_000
TAGS = [f"tag{number}" for number in range(MAX_TAGS)]


class Case(NamedTuple):
    what: str
    requests: Callable[[], Sequence[Request]]
    before: Callable[[], Sequence[Request]] = list


class Cost(NamedTuple):
    seconds: float
    stall: float
    added_bytes: int


def items(count: int, fields: Callable[[int], Json]) -> list[Request]:
    return _batches("/v1/items/batch", "items", ({"id": f"i{n}"} | fields(n) for n in range(count)), MAX_BATCH_ITEMS)


def events(count: int, fields: Callable[[int], Json]) -> list[Request]:
    view = {"user": "u", "kind": "view", "item": "i0"}
    return _batches(
        "/v1/events", "events", (view | {"at": START + n} | fields(n) for n in range(count)), MAX_BATCH_EVENTS
    )


def _batches(path: str, name: str, records: Iterable[Json], size: int) -> list[Request]:
    every = list(records)
    return [post(path, **{name: every[start : start + size]}) for start in range(0, len(every), size)]


def new_tags(number: int, count: int = MAX_TAGS) -> Json:
    return {"tags": [f"{tag}x{number}" for tag in TAGS[:count]]}


def chinese(number: int, length: int = 20_000) -> Json:
    return {"body": "".join(map(chr, random.Random(number).choices(range(0x4E00, 0x9FA5), k=length)))}


def long_tags(number: int) -> Json:
    return {"tags": [chinese(number * MAX_TAGS + tag, MAX_TAG)["body"] for tag in range(MAX_TAGS)]}


def expanding_tags(number: int) -> Json:
    return {"tags": [tag.ljust(MAX_TAG, "\ufdfa") for tag in new_tags(number)["tags"]]}


def new_words(number: int) -> Json:
    return {"body": " ".join(f"w{number}x{word}" for word in range(2_000))}


def new_attributes(number: int) -> Json:
    return {"attributes": {f"name{name}": new_tags(number, 64)["tags"] for name in range(32)}}


def new_links(number: int) -> Json:
    return {"body": " ".join(f"[a](/{number}/{link})" for link in range(300))}


def made_up_name(number: int) -> str:
    choose = random.Random(number).choices
    return " ".join("".join(choose(ascii_lowercase, k=length)) for length in choose(range(5, 11), k=2))


def cases() -> Iterator[Case]:
    expanding = partial(items, 30, lambda n: {"body": str(n) + "\ufdfa" * 19_990})
    yield Case("30 posts of 20,000 × U+FDFA, then the topics", lambda: [*expanding(), get("/v1/topics")])
    yield Case("200 posts of 20,000 Chinese characters", partial(items, 200, chinese))
    yield Case("200 posts of 2,000 new words", partial(items, 200, new_words))
    yield Case(
        "14 posts of the longest markup", partial(items, 14, lambda _: {"body": "<b>a</b> *" * (MAX_BODY // 10)})
    )
    yield Case("1,000 posts with the longest titles", partial(items, 1_000, lambda n: {"title": f"a{n:03} " * 2_000}))
    yield Case("240 posts with 2,048 new attribute values each", partial(items, 240, new_attributes))
    yield Case("1,000 posts with 300 new links each", partial(items, 1_000, new_links))
    yield Case(
        "2,000 drafts of one long word", lambda: [post("/v1/tags/suggest", body=f"é{n}" * 5_000) for n in range(2_000)]
    )

    yield Case("40 posts with 500 new tags each", partial(items, MAX_BATCH_TAGS // MAX_TAGS, new_tags))
    yield Case("7 posts with 500 long tags in Chinese", partial(items, 7, long_tags))
    yield Case("7 posts with 500 long tags of U+FDFA", partial(items, 7, expanding_tags))
    yield Case("1,000 posts with the same 500 tags", partial(items, 1_000, lambda _: {"tags": TAGS}))
    yield Case(
        "10,000 events with 2 new tags each",
        partial(events, 10_000, lambda n: {"kind": "tag", "item": n} | new_tags(n, 2)),
    )
    yield Case(
        "a page of 200 posts with 500 tags each",
        lambda: [get("/v1/items", n=MAX_N)],
        partial(items, 200, lambda _: {"tags": TAGS}),
    )

    retagging = partial(events, 1_000, lambda _: {"kind": "tag", "tags": TAGS})
    yield Case("1,000 events with 500 tags, by one user on one item", retagging)
    view = partial(events, 1, lambda _: {"at": None})
    yield Case("one view after a million by that user on that item", view, partial(events, 1_000_000, lambda _: {}))

    titled = partial(items, 100, lambda _: {"title": "word " * (MAX_TITLE // 5), "tags": ["common"]})
    reading = partial(events, 100_000, lambda n: {"item": f"i{n % 100}"})
    yield Case("the profile of a user with 100,000 events", lambda: [get("/v1/users/u")], lambda: titled() + reading())
    tagging = partial(events, 100_000, lambda n: {"kind": "tag", "item": n, "tags": ["common"]})
    yield Case("erase a user with 100,000 bookmarks", lambda: [Request("DELETE", "/v1/users/u")], tagging)
    yield Case(
        "merge a tag of 100,000 bookmarks",
        lambda: [post("/v1/admin/tags/merge", tags=["common"], into="usual")],
        tagging,
    )
    vocabulary = partial(events, 50_000, lambda n: {"kind": "tag", "item": n, "tags": [made_up_name(n)]})
    yield Case("the duplicates among 50,000 tags", lambda: [get("/v1/admin/tags/duplicates")], vocabulary)
    crowd = partial(events, 100_000, lambda n: {"kind": "tag", "user": n, "tags": ["common"]})
    yield Case("delete an item of 100,000 users", lambda: [Request("DELETE", "/v1/items/i0")], crowd)


def measure(tagloom: Tagloom, requests: Sequence[Request]) -> Cost:
    def work() -> float:
        seconds = sum(tagloom.times(requests))
        catch_up(tagloom)
        return seconds

    process = psutil.Process(tagloom.pid)
    stall, peak = 0.0, (resident := process.memory_info().rss)
    with ThreadPoolExecutor(1) as thread, Connection(tagloom.port) as probe:
        working = thread.submit(work)
        while not working.done():
            used = sum(process.cpu_times()[:2])
            wait = probe.time(get("/healthz"))
            stall = max(stall, min(wait, sum(process.cpu_times()[:2]) - used))
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.003)
        return Cost(working.result(), stall, peak - resident)


def catch_up(tagloom: Tagloom, patience: float = 3) -> None:
    """Give the topic model a few seconds with its backlog. The rest of a long one is more of the same."""
    deadline = time.monotonic() + patience
    time.sleep(POLL_SECONDS)
    while tagloom.metric("topic_backlog") and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def run(case: Case) -> list[str]:
    requests = case.requests()
    with installed(access_log="false") as installation, installation.serving() as tagloom:
        tagloom.times(case.before())
        seconds, stall, added = measure(tagloom, requests)
    allowed = 100 * MB + 10 * max(len(request.body) for request in requests)
    verdict = "ok" if stall <= LONGEST_STALL and added <= allowed else "OVER"
    return [case.what, duration(seconds), duration(stall), f"{added // MB} of {allowed // MB} MB", verdict]


def report(word: str = "") -> None:
    chosen = (case for case in cases() if word in case.what)
    print_table(["request", "takes", "longest stall", "memory added", "bars"], map(run, chosen))
