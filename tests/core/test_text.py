import random
import tracemalloc

import pytest

from core.text import runs
from core.text.markup import LONGEST, prose
from core.text.tags import fold
from core.text.tokens import PAUSE, STOP
from core.text.words import Text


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
        ("Daten&shy;schutz, Haus\u00adtier, Regen<wbr>schirm", ["Datenschutz", "Haustier", "Regenschirm"]),
        ("\ufeffzero\u200bwidth \u200emarks\u2060", ["zerowidth", "marks"]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "markup",
    [
        '[et_pb_section fb_built="1"][et_pb_text _builder_version="4.9"]rye dough[/et_pb_text][/et_pb_section]',
        '[vc_row][vc_separator]rye [gallery ids="1,2"] [contact-form-7 id=3 /] dough [vc_raw_html]JTND[/vc_raw_html]',
        '[caption id="attachment_1" width="300"]<img src="a.jpg"> rye[/caption] [embed]youtu.be/x[/embed] dough',
        '[quote="ann"][B]rye[/b][/quote][list][*][url=/a]dough[/url][/list][img]/photo.jpg[/img]',
        '<!-- wp:paragraph {"align":"wide"} --><p>rye dough</p><!-- /wp:paragraph -->',
        '{{< figure src="a.jpg" >}} rye {{% note %}}dough{{% /note %}} {{< comment >}}aside{{< /comment >}}',
        "{% include a.html %} rye {%- comment -%}aside {{ x }}{%- endcomment -%} {{ page.title }} dough {# aside #}",
        "## rye {#anchor}\n\ndough\n{: .notice}\n{/* aside */}",
        '[rye](/a "tooltip") [dough][a]\n\n[a]: /posts/elsewhere',
        "---\r\nlayout: post\r\n---\r\nrye dough",
        'rye <div hidden><b>aside</b></div><span style="display: none">aside</span><noscript>aside</noscript> dough',
        "<ruby>rye<rp>(</rp><rt>reading</rt><rp>)</rp></ruby> dough",
        "rye $\\alpha + \\beta$ $$x_i^2$$ \\(\\frac{p}{q}\\) \\[\n\\sum_k\n\\] dough",
    ],
)
def test_what_a_reader_never_sees_is_dropped(markup):
    assert words(markup) == ["rye", "dough"]


@pytest.mark.parametrize(
    "text", ["[Solved] it was so [sic]", "from $5 to $10 in C:\\Users", "rows[first] and {braces}", "a hidden <b hat"]
)
def test_what_only_looks_like_markup_stays(text):
    assert prose(text) == text


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\r\r", "\n  \n"])
def test_a_blank_line_ends_a_phrase(gap):
    assert prose(f"rye{gap}dough") == "rye | dough"


@pytest.mark.parametrize("text", ["\ufdfa" * LONGEST, "\ufdfa " * (LONGEST // 2), "\u3316" * LONGEST], ids=range(3))
def test_normalising_cannot_multiply_a_text(text):
    assert len(Text("", text).units) <= 2.1 * LONGEST


def test_long_words_are_not_kept():
    Text("", "warm up")
    tracemalloc.start()
    for number in range(100):
        Text("", str(number) + "\U00010428" * 5000)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 500_000  # the words come to 2 MB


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
    memory, rng = runs.Runs(lambda run, _: list(map(ord, run))), random.Random(0)
    for length in range(100):
        text = "".join(rng.choices("abé字 \n\t", k=length))
        bounds, sizes, tokens = memory.read(text.encode(), "en")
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
