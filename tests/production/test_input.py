"""Input that is huge, or odd."""

import json
import time
from urllib.parse import quote

import pytest

from tests.app.sample import START, populate
from tests.app.served import served
from tests.production.traffic import meanwhile
from tests.servers import API_KEY

MB = 2**20
ODD_TEXTS = ["\\", "\\N", "\\.", "'; --", "%_", "\t\r\n.", "\x01\x7f", "\ufeff\uffff", "\U0010ffff", "ﷺ" * 256, "İß"]
ODD_TIMES = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2016-12-31T23:59:60Z", -0.0, 5e-324, -1.5, "1e3"]
ODD_TIMES += ["0001-01-01T00:00:00+14:00", "2023-02-30", 1e18, float("inf"), float("nan")]
ODD_MARKUP = ["<div>" * 400_000, "<" * 2_000_000, "<!--" * 500_000, "<script " * 250_000, "](" * 10**6, "&#1" * 600_000]
ODD_PATHS = ["/v1/items/%00", "/v1/items/%ED%A0%80", "/v1/users?prefix=%FF", "/v1/similar/tags/%20", "/console/%00"]
ODD_PATHS += ["/console/" + "x" * 5000, "/v1/tags?cursor=b____w", "/v1/topics?cursor=b____w", "/v1/admin/jobs/-1"]


def test_others_are_answered_during_a_huge_request(serve):
    server = populate(serve())
    words = " ".join(f"word{number}" for number in range(250_000))[:2_000_000]
    posts = [{"id": n, "body": words[n * 1000 :][:8_000], "tags": [f"tag{n % 50}"]} for n in range(1000)]
    events = [{"user": n, "kind": "search", "tags": [f"{n} {tag}" for tag in range(60)]} for n in range(300)]
    misnamed = b'{"event": [' + b",".join([b'{"tags": [' + b'"abc",' * 499 + b'"abc"]}'] * 1_000) + b"]}"
    excess = "more than a request can hold: 1000 items"
    huge = [
        ("events", misnamed, "event: there is no such field"),
        ("tags/suggest", json.dumps({"body": words}), '"tags":'),
        ("items/batch", json.dumps({"items": posts}), '"stored":1000'),
        ("events", json.dumps({"events": events}), '"stored":300'),
        ("events", b'{"events": [' + b"[]," * 10 * MB + b"0]}", excess),
        ("items", b'{"tags": [' + b"0," * 15 * MB + b"0]}", excess),
        ("items", b"{" + b'"a":0,' * 5 * MB + b'"a":0}', excess),
    ]
    for path, body, answer in huge:
        waits = []
        with meanwhile(
            lambda _, waits=waits: waits.append(server.http.get("/v1/tags").raise_for_status().elapsed), pause=0.02
        ):
            start = time.monotonic()
            reply = server.http.post(f"/v1/{path}", content=body)
            taken = time.monotonic() - start
        assert answer in reply.text
        assert max(waits).total_seconds() < max(2, taken / 2), path

    assert not any(secret in server.log.read_text() for secret in ("word1", "sourdough", API_KEY))


@pytest.mark.parametrize("filler", ['{[:,"', "\\", '\\",', ',\\\\"'])
def test_what_looks_like_json_inside_a_text_is_no_excess(make_settings, filler):
    with served(make_settings(access_log=False)) as api:
        assert api.add_items(*({"title": filler, "body": filler * 150_001 + "[" * 100_001} for _ in range(2))) == 2


def odd_requests():
    for text in ODD_TEXTS:
        path = quote(text, safe="")
        yield "POST", "/v1/items", {"id": text, "title": text, "author": text, "tags": [text], "created_at": START}
        # So many events take the bulk path into Postgres.
        tagging = {"user": text, "kind": "tag", "item": f"{text}!", "tags": [text]}
        yield "POST", "/v1/events", {"events": [tagging | {"at": at} for at in range(60)]}
        yield "POST", "/v1/admin/tags/merge", {"tags": [f"!{text[:9]}"], "into": text}
        for route in ("users/", "similar/items/", "similar/tags/", "items?prefix=", "users?prefix=", "tags?prefix="):
            yield "GET", f"/v1/{route}{path}", None
    for at in ODD_TIMES:
        yield "POST", "/v1/items", {"id": repr(at), "tags": ["timed"], "created_at": at}
        yield "POST", "/v1/events", {"events": [{"user": "ada", "kind": "like", "item": repr(at), "at": at}]}
        yield "GET", "/v1/users/ada", None
        yield "GET", "/v1/recommendations/bo?explain=true", None
    for text in [*ODD_MARKUP, "\0", "\ud800"]:
        yield "POST", "/v1/tags/suggest", {"body": text}
    for path in ODD_PATHS:
        yield "GET", path, None


def test_odd_input_gets_the_same_answer_from_both_databases(make_settings, postgres):
    with (
        served(make_settings(access_log=False)) as one,
        served(make_settings(access_log=False, database_url=postgres.new_database())) as other,
    ):
        for method, path, body in odd_requests():
            content = body and json.dumps(body)
            first, second = (api.http.request(method, path, content=content) for api in (one, other))
            assert first.status_code < 500, (path, body)
            assert (first.status_code, first.json()) == (second.status_code, second.json()), path
            assert '"score":null' not in first.text
