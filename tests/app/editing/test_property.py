"""Whatever the front matter looks like, its tags change and not one other byte does."""

import json
import tomllib
from typing import NamedTuple

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from app.editing import PostFile
from app.importers import sources
from app.importers.options import Options
from core.text.tags import fold, tidy

AWKWARD = ["no", "On", "3.10", "1e3", "0x1F", "2024-01-01", "12:30", "a: b", "a #b", "#x", "c#", "null", "~", "a, b"]
AWKWARD += [
    "it's",
    '"q"',
    "[x]",
    "{y}",
    "- z",
    "*s",
    "&t",
    "!u",
    "a\\b",
    "盐",
    "😀",
    "e\u0301",
    "<<",
    "=",
    ".inf",
    "---",
]
TAGS = st.sampled_from(AWKWARD) | st.text(st.characters(categories="LMNPS", include_characters=" "), max_size=6).map(
    tidy
)
OTHERS = {
    "yaml": ["# tags: [x] 😀", "", "title:   'É: tags'  # c", "a: |\n  tags: [x]\n", "b:\n  tags:\n  - x", "c: 010"],
    "toml": ["# tags = ['x'] 😀", "", "title='É'  # c", 'a = """\ntags = ["x"]\n"""', "b.tags = ['x']", "c = 1_0"],
    "json": ['"title":"É 😀 \\ud83d\\ude00"', '"a" : "\\"tags\\": []"', '"b": {"tags": ["x"]}', '"c": 1.50'],
}
PARSERS = {"yaml": yaml.safe_load, "toml": tomllib.loads, "json": json.loads}
FENCES = {"yaml": "---\n", "toml": "+++\n", "json": ""}
BODY = "\ntags: [x]\n\n---\nText  \n\ttabbed"


class Sample(NamedTuple):
    """A file in three parts, of which the second is its list of tags."""

    syntax: str
    before: str
    listed: str
    after: str

    def fields(self, text):
        inner = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix(BODY)
        return PARSERS[self.syntax](inner.removeprefix(FENCES[self.syntax]).removesuffix(FENCES[self.syntax])) or {}


@st.composite
def samples(draw, tags):
    def one_of(*choices):
        return draw(st.sampled_from(choices))

    def spelt(tag):
        forms = [json.dumps(tag, ensure_ascii=False)]
        forms += [f"'{tag}'"] * (syntax != "json" and "'" not in tag)
        forms += [tag] * (syntax == "yaml" and tag.isalpha() and yaml.safe_load(tag) == tag)
        return one_of(*forms)

    syntax = one_of(*OTHERS)
    comment = "" if syntax == "json" else one_of("", "  # keep, me]")
    members, last_comma = list(map(spelt, tags)), one_of("", ",") if tags and syntax != "json" else ""
    layouts = [
        f"[{one_of(',', ', ', ' , ').join(members)}{last_comma}]",
        f"[ {', '.join(members)} ]",
        "[\n  " + f",{comment}\n  ".join(members) + f"{last_comma}{comment}\n ]",
        "[" + f",{comment}\n       ".join(members) + "]",
    ]
    if syntax == "yaml" and tags:
        dash = one_of("- ", "  - ", "    -   ")
        layouts += ["".join(f"\n{dash}{member}{comment}" for member in members)] * 3
    listed, is_there = one_of(*layouts), bool(tags) or draw(st.booleans())
    others = draw(st.lists(st.sampled_from(OTHERS[syntax]), unique=True, min_size=1))
    place = draw(st.integers(0, len(others)))
    key = {"yaml": one_of("tags: ", '"tags":  '), "toml": one_of("tags = ", "'tags'="), "json": '"tags": '}[syntax]
    lines = [*others[:place], *[f"{key}\0{comment}"] * is_there, *others[place:]]
    if syntax == "json":
        text = one_of("{" + ", ".join(lines) + "}", "{\n  " + ",\n  ".join(lines) + "\n}")
    else:
        table = one_of("", "\n[menu]\ntags = ['x']\n") if syntax == "toml" else ""
        text = FENCES[syntax] + "".join(f"{line}\n" for line in lines) + table + FENCES[syntax]
    before, _, after = (one_of("", "\ufeff") + text + BODY).partition("\0")
    line_end = one_of("\n", "\r\n")
    return Sample(syntax, *(part.replace("\n", line_end) for part in (before, listed * is_there, after)))


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / "post.md"

    def edit(sample, added, respelt, expected):
        old = "".join(sample[1:])
        path.write_bytes(old.encode())
        new = PostFile(*sources.find([path]), Options()).retagged(added, respelt).decode()
        assert sample.fields(new) == sample.fields(old) | {"tags": expected}
        assert new.count("\r\n") == new.count("\r") == (new.count("\n") if "\r" in old else 0)
        assert new.count("# keep, me]") == old.count("# keep, me]")
        if sample.listed:
            assert new.startswith(sample.before)
            assert new.endswith(sample.after.lstrip(" ").removeprefix("# keep, me]"))
        return old, new

    return edit


def tag_lists(least):
    return st.lists(TAGS.filter(fold), min_size=least, max_size=7, unique_by=fold)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(tag_lists(1), st.data())
def test_adding_tags_only_inserts(edit, tags, data):
    count = data.draw(st.integers(0, len(tags) - 1))
    old, new = edit(data.draw(samples(tags[:count])), tags[count:], {}, tags)
    characters = iter(new)
    assert all(character in characters for character in old)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(tag_lists(3), st.data())
def test_respelling_touches_only_the_list(edit, tags, data):
    present, (merged, into, *_) = tags[:-1], data.draw(st.permutations(tags))
    expected = (
        [tag for tag in present if tag != merged]
        if into in present
        else [into if tag == merged else tag for tag in present]
    )
    edit(data.draw(samples(present)), [], {fold(merged): into}, expected)
