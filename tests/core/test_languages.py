"""The sentences and their labels are model-written."""

import subprocess
import sys
from typing import NamedTuple

import pytest
import regex

from core.changes import Deletion, Post, key
from core.engine import Engine
from core.queries import TagQuery
from core.text.detection import detect, language_of
from core.text.languages import MAJOR
from core.text.tokens import STOP
from core.text.words import Text
from tests.core.sites import engine_of, tell


class Sample(NamedTuple):
    sentence: str
    stop_words: str  # some of the sentence's
    tags: str  # that it names, in their plain forms


SAMPLES = {
    "en": Sample("We rode our bicycles through the gardens, and it was raining.", "We our the", "bicycle garden"),
    "es": Sample("Ayer fuimos con las bicicletas por las ciudades, pero sin luces.", "con las", "bicicleta ciudad luz"),
    "de": Sample("Ich habe die Fahrräder und die Bücher in den Keller gebracht.", "Ich die und", "Fahrrad Buch"),
    "ja": Sample("昨日は自転車のチェーンを洗ってから、おにぎりを食べました。", "は の を まし", "自転車 おにぎり"),
    "fr": Sample(
        "Nous avons pris les vélos jusqu'à l'école, mais pas les chevaux.", "Nous l' les", "vélo école cheval"
    ),
    "pt": Sample("Nas minhas viagens eu não como pães, mas gosto muito dos animais.", "eu não", "viagem pão animal"),
    "ru": Sample("Мы были в Москве и в Киеве, где купили эти книги.", "Мы были где", "Москва Киев книга"),
    "it": Sample("Abbiamo parlato dell'olio e delle ricette che sono nei libri.", "dell' che", "olio ricetta libro"),
    "nl": Sample("Wij hebben de fietsen naar het bos gebracht, maar niet de boeken.", "Wij het", "fiets boek"),
    "pl": Sample("Byliśmy w Krakowie z rowerami, ale nie było nas w ogrodzie.", "w ale nie", "Kraków rower ogród"),
    "tr": Sample("Işık çok güzeldi ve İstanbul'da bu kitapları okudum.", "çok ve bu", "ışık istanbul kitap"),
    "zh": Sample("我们冬天喜欢吃火锅，也会在家里喝茶。", "我们 也 在", "火锅 茶 冬天"),
    "ar": Sample("ذهبت إلى المدرسة في الصباح مع الكتاب والقهوة.", "إلى في مع", "مدرسة كتاب قهوة"),
    "fa": Sample("من این کتاب‌ها را در زیر درختان با دوستم خواندم.", "این را در", "کتاب درخت"),
    "vi": Sample("Hôm nay tôi đã nấu phở và làm bánh cho các bạn.", "tôi đã và", "phở bánh"),
    "cs": Sample("Včera jsme byli na zahradě, kde jsem četl knihy a recepty.", "jsme kde", "zahrada kniha recept"),
    "id": Sample("Saya dan kucingku sudah bersepeda ke pasar dengan bukunya.", "Saya dan", "kucing sepeda buku"),
    "ko": Sample("서울에서 고양이와 함께 책을 읽고 파이썬으로 놀았습니다.", "에서 을 함께", "서울 고양이 책 파이썬"),
    "uk": Sample("Ми були у Львові, і там є дуже багато велосипедів та кави.", "Ми дуже та", "Львів велосипед кава"),
    "hu": Sample("A kertben voltunk, és nem láttuk a macskákat, csak a könyveket.", "és nem", "kert macska könyv"),
}


@pytest.mark.parametrize("language", MAJOR)
def test_a_sentence_is_enough_to_tell_the_language_and_its_stop_words(language):
    sentence, stop_words, _ = SAMPLES[language]
    assert language_of(None, "", sentence) == language
    text = Text("", sentence, language)
    stopped = {text.quote(i, i + 1) for i, token in enumerate(text.tokens) if token & STOP}
    assert stopped >= set(stop_words.split())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Docker Compose",
        "Die Hard",
        "for (var i = 0; i < de.length; i++) { total += de[i].price * rate; render(total, width, height, depth); }",
        "Ég fór út að hjóla í gær og veðrið var mjög gott, en það byrjaði svo að rigna á leiðinni heim.",  # Icelandic
    ],
)
def test_no_language_is_given_when_in_doubt(text):
    assert language_of(None, text, "") is None


@pytest.mark.parametrize("title", ["Die Hard", "Café review", "Car seats", "Pro tips"])
def test_one_foreign_looking_word_leaves_a_title_english(title):
    assert detect(title, "").language == "en"


def test_code_does_not_outvote_the_prose_around_it():
    code = "const server = createServer(options).listen(port, host); " * 30
    assert language_of(None, "サーバーを立ててみました", f"{code}これで動きます。") == "ja"


@pytest.mark.parametrize(("tag", "language"), [("pt-BR", "pt"), ("ZH_hant", "zh"), ("nb", "no"), ("is-IS", "is")])
def test_a_declared_language_is_believed(tag, language):
    assert language_of(tag, "", SAMPLES["de"].sentence) == language


@pytest.mark.parametrize("language", MAJOR)
def test_technical_words_are_stop_words_nowhere(language):
    text = Text("", "web test system design email data server Go R C open index log .NET local press", language)
    assert not (text.tokens & STOP).any()


def test_words_in_another_script_are_read_in_that_scripts_language():
    assert Text("containers", language="ru").key == Text("container").key
    assert Text("книги").key == Text("книга", language="ru").key


@pytest.mark.parametrize(("one", "other"), [("洗う", "洗った"), ("サーバー", "サーバ")])
def test_japanese_forms_share_a_stem(one, other):
    assert Text(one, language="ja").tokens[0] == Text(other, language="ja").tokens[0]


def site_with(*tags):
    return engine_of(*(Post(tag, "Note", "A note.", tags=[tag]) for tag in tags))


def named(engine, title, body="", **query):
    """The site's tags that are found in a draft."""
    draft = engine.draft(TagQuery(title, body, **query))
    return set(engine.models.site.tags.spell(draft.mentions.tags))


@pytest.mark.parametrize("language", MAJOR)
def test_tags_are_found_in_their_inflected_forms_and_no_stop_word_is_proposed(language):
    sentence, stop_words, tags = SAMPLES[language]
    engine = site_with("other", *tags.split(), "further")
    found = engine.suggest(TagQuery(body=sentence, n=50))
    assert named(engine, "", sentence) == set(tags.split())
    assert set([one.tag for one in found if not one.new][-2:]) == {"other", "further"}
    proposed = {word for one in found if one.new for word in regex.findall(r"[\w']+", one.tag)}
    assert not proposed & set(stop_words.split())


@pytest.mark.parametrize(
    ("title", "tag"),
    [
        ("Tomaten pflanzen", "Tomate"),
        ("Fahrräder winterfest machen", "Fahrrad"),
        ("Nieuwe boeken", "boek"),
        ("Ricette veloci", "ricetta"),
        ("IŞIK", "ışık"),
        ("Işık ve gölge", "Işık"),
        ("Kediler", "kedi"),
        ("冬天吃火锅", "火锅"),
        ("自転車通勤", "自転車"),
        ("부산여행", "여행"),
        ("Nothing without coffee", "Without"),
    ],
)
def test_a_title_too_short_to_detect_still_finds_its_tag(title, tag):
    assert named(site_with(tag, "other"), title) == {tag}


@pytest.mark.parametrize(("title", "tag"), [("ジャパン", "パン"), ("정책", "책"), ("Start", "art")])
def test_a_short_name_inside_another_word_is_no_mention(title, tag):
    assert named(site_with(tag), title) == set()


def test_a_mixed_site_reads_a_short_draft_in_one_of_its_own_languages():
    posts = (Post(f"{one}{i}", "", SAMPLES[one].sentence) for one in ("en", "de") for i in range(10))
    engine = engine_of(*posts, Post("tags", tags=["Tomate", "bicycle", "boek"]))
    assert named(engine, "Tomaten") == {"Tomate"}
    assert named(engine, "Bicycling") == {"bicycle"}
    assert engine.draft(TagQuery("Kediler")).text.language == "en"
    assert engine.draft(TagQuery("Kediler", language="tr-TR")).text.language == "tr"


def test_an_items_language_decides_how_it_and_its_drafts_are_read():
    engine = engine_of(Post("a", "Fahrräder", language="en"), Post("b", "Fahrrad", language="de"))
    words = engine.models.site.words
    assert words.bags[1]["id"][0] != words.bags[2]["id"][0]
    tell(engine, Post("a", "Fahrräder", language="de-AT"))
    assert words.postings[words.bags[2]["id"][0]]["id"].tolist() == [1, 2]
    assert words.usual_languages() == ["de"]
    assert engine.draft(TagQuery("Rosen", item="a")).text.language == "de"


def test_a_posts_words_do_not_depend_on_what_the_site_held_before():
    def keys(engine):
        site = engine.models.site
        return site.words.index.keys[site.words.bags[site.items.ids.number("short")]["id"]].tolist()

    short, engine = Post("short", "Tomaten"), Engine()
    tell(engine, *(Post(f"p{i}", "", SAMPLES["de"].sentence, tags=["Tomate"]) for i in range(20)))
    tell(engine, short, *(Deletion(key(f"p{i}")) for i in range(20)))
    assert keys(engine) == keys(engine_of(short))


def test_a_word_is_spelt_as_some_post_has_it():
    site = engine_of(Post("a", "Ovens", "Hot ovens"), Post("b", "冬天，吃了火锅")).models.site
    words = [word for item in (1, 2) for word, weight in site.words.bags[item].tolist() if weight >= 1]
    assert list(map(site.spell_word, words)) == ["ovens", "Hot", "冬天", "吃", "火锅"]


def test_a_dictionary_is_loaded_only_by_a_site_that_needs_it():
    script = """
import sys, app
from core.changes import Post
from core.engine import Engine
for title, tag in ("The garden", "garden"), ("自転車の手入れ", "自転車"):
    Engine().apply([(1, Post("a", title, tags=[tag]))])
    print(*sorted({"rjieba", "fugashi"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\nfugashi\n"
