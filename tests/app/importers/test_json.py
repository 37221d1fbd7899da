import json

import pytest

from core.changes import Event
from tests.app.importers.helpers import MAY_17

POSTS = [
    {"id": 1, "title": "Salt", "author": None, "tags": ["a, b", 2024], "created_at": "2024-05-17T09:30:00Z"},
    {"ID": "2.0", "Title": "Sugar", "Tags": "c, d", "Date": MAY_17},
]
LINES = "\n".join(map(json.dumps, POSTS))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.jsonl", LINES),
        ("posts.jsonl", "\ufeff" + LINES.replace("\n", "\r\n \r\n")),
        ("posts.json", LINES),
        ("posts", LINES),
        ("posts.jsonl", json.dumps(POSTS, indent=2)),
        ("posts.json", json.dumps({"items": POSTS})),
    ],
    ids=range(6),
)
def test_items(read, name, content):
    found = read(name, content)
    assert [(item.id, item.title, item.tags, item.created_at) for item in found.items] == [
        ("1", "Salt", ["a, b", "2024"], MAY_17),
        ("2.0", "Sugar", ["c", "d"], MAY_17),
    ]
    assert found.problems == []


def test_events_among_items(read):
    event = {"user": 7, "kind": "tag", "item": 1, "tags": ["salt"], "at": MAY_17}
    found = read("site.jsonl", f"{LINES}\n{json.dumps(event)}")
    assert (len(found.items), found.events) == (2, [Event("7", "tag", "1", ["salt"], MAY_17)])


def test_a_misspelt_field_is_noted(read):
    assert read("a.jsonl", '{"title": "Salt", "tgas": ["a"], "date": 5}').notes[-1].endswith("a.jsonl: tgas")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"title": ', "the line is not JSON"),
        ('{"title": "\\ud800"}', "the line is not JSON"),
        ("3", "a record must be a JSON object"),
        ('{"colour": "red"}', "neither an item nor an event"),
        ('{"title": ["Salt"]}', "title: Input should be a valid string"),
        ('{"title": "Salt", "tags": [true]}', "tags.0: Input should be a valid string"),
        ('{"user": {"age": 3}, "item": "a"}', "user: Input should be a valid string"),
        ('{"tagloom": "merge", "tags": ["a"]}', "into: Field required"),
        ('{"tagloom": "item", "title": "Salt"}', "id: Field required"),
        ('{"tagloom": "spell"}', "tagloom: 'spell' is not item"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_read(read, line, cause):
    found = read("a.jsonl", f"\n{line}\n{LINES}")
    [problem] = found.problems
    assert problem.startswith(f"a.jsonl:2: {cause}")
    assert len(found.items) == 2


def test_lines_are_counted_through_a_large_file(read):
    found = read("a.jsonl", (json.dumps({"title": "x" * 9_000}) + "\n") * 200 + "}")
    assert found.problems[0].startswith("a.jsonl:201: ")
