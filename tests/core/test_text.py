import random

import pytest

from core.text import runs
from core.text.markup import LONGEST, prose
from core.text.tags import fold
from core.text.words import PAUSE, STOP, Text


def words(text):
    read = Text("", prose(text))
    return [read.quote(i, i + 1) for i, token in enumerate(read.tokens) if not token & (STOP | PAUSE)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I use C++, C#, .NET and R in the UK.", ["C++", "C#", ".NET", "R", "UK"]),
        ("IT is what it is", ["IT"]),
        ("Python 3.10 isn't old", ["Python", "3.10", "old"]),
        ("用Python做数据分析", ["Python", "数据分析"]),
        ("東京でラーメンを", ["東京", "ラーメン"]),
        ("Это новые книги", ["новые", "книги"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("ＦＵＬＬ width", ["FULL", "width"]),
        ("<p class='x'>Fish &amp; <b>chips</b></p><script>var secret</script><!-- aside -->", ["Fish", "chips"]),
        ("# Head\n\n**bold** [link](http://example.org/page) `code`", ["Head", "bold", "link", "code"]),
        ("Put a `<script>` tag first.\n\nWebpack <!-- bundles", ["Put", "tag", "first", "Webpack", "bundles"]),
        ("if a<b then kubernetes\n\n> quoted", ["b", "kubernetes", "quoted"]),
        ("学习C++编程，C#开发，.NET框架", ["学习", "C++", "编程", "C#", "开发", ".NET", "框架"]),
        ("C++11 issue#12 .network", ["C++", "11", "issue", "12", "network"]),
        ("x < y > z", ["x", "y", "z"]),
        ("![cat](data:image/png;base64," + "A" * 500_000 + ") purrs", ["cat", "purrs"]),
        ("<div>" * 10_000 + "deep", ["deep"]),
        ("&#" + "9" * 5000 + "; sequel", ["sequel"]),
    ],
    ids=range(18),
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [("start-up", "Startups"), ("E-mail", "email"), ("книга", "книги"), ("数据 可视化", "数据可视化")],
)
def test_phrases_that_share_a_key(one, other):
    assert Text(one).key == Text(other).key != 0


def test_languages_are_told_apart():
    assert len({Text(name).key for name in ["C", "C++", "C#", ".NET", "net", "R"]}) == 6


def test_a_thai_word_is_found_in_a_sentence():
    word, sentence = Text("", "ภาษาไทย").tokens[1:].tolist(), Text("", "ฉันเรียนภาษาไทยทุกวัน").tokens.tolist()
    assert any(sentence[i : i + len(word)] == word for i in range(len(sentence)))


def test_remembered_runs_are_those_of_a_plain_split(monkeypatch):
    monkeypatch.setattr(runs, "_MOST_TOKENS", 300)
    memory, rng = runs.Runs(lambda run: list(map(ord, run))), random.Random(0)
    for length in range(100):
        text = "".join(rng.choices("abé字 \n\t", k=length))
        bounds, sizes, tokens = memory.read(text.encode())
        assert [text.encode()[start:end].decode() for start, end in bounds] == text.split()
        assert sizes.tolist() == list(map(len, text.split()))
        assert "".join(map(chr, tokens)) == "".join(text.split())


def test_any_space_parts_words_and_stays_within_a_phrase():
    assert Text("Apache\u00a0Kafka\u3000log").quote(0, 3) == "Apache Kafka log"


def test_only_the_start_is_read():
    assert len(prose("word " * 400_000)) <= LONGEST


def test_tag_identity():
    assert fold("  Ｍachine\t LEARNING ") == "machine learning"
    assert fold("Straße") == fold("STRASSE")
    assert len({fold(tag) for tag in ["C", "C++", "C#", ".NET", "NA", "no", "3.10", "3.1"]}) == 8
