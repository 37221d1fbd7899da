import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from app.schemas import EventIn, ItemIn, format_time, parse_time
from app.settings import Settings


@pytest.mark.parametrize(
    "time",
    [
        1483228799,
        "1483228799",
        "2016-12-31T23:59:59Z",
        "2016-12-31 23:59:59",
        "2017-01-01t07:59:59+08:00",
        "2016-12-31T23:59:60z",
    ],
)
def test_the_spellings_of_a_time_agree(time):
    assert parse_time(time) == 1483228799


@pytest.mark.parametrize("time", [True, "soon", "nan", float("nan"), float("inf"), 1.7e12, 10**400, "2023-02-30", [1]])
def test_an_absurd_time_is_refused(time):
    with pytest.raises(ValueError, match="a time must"):
        parse_time(time)


@pytest.mark.parametrize("time", ["2024", "2024.05", "240517", " 20240517", "17052024", "45429.5", "202405170930"])
def test_digits_that_could_be_a_date_are_refused(time):
    with pytest.raises(ValueError, match="could be a date"):
        parse_time(time)


@given(st.floats(-62135596800, 253402300799))
def test_a_time_survives_being_written_and_read(seconds):
    stored = parse_time(seconds)
    assert parse_time(format_time(stored)) == stored


def test_tags_are_tidied_and_kept_once():
    item = ItemIn(tags=["Machine \n Learning", "machine learning", " ", "C", "C++", "Ｃ#", "c#", "no"])
    assert item.tags == ["Machine Learning", "C", "C++", "Ｃ#", "no"]


@pytest.mark.parametrize("tag", ["de", "pt-BR", "zh-Hant-TW", "es-419", "en-US-x-twain-ab", "x-pirate"])
def test_a_language_gets_its_usual_case(tag):
    assert ItemIn(language=tag.upper()).language == ItemIn(language=tag.lower()).language == tag


@pytest.mark.parametrize(
    "fields",
    [
        *({"language": tag} for tag in ("", "German", "en_US", "en-", "en\n", "x", 7)),
        *({"attributes": {"name": value}} for value in (7, None, [7], {}, "\0", ["a"] * 65, "a" * 8193)),
        *({"attributes": {name: "value"}} for name in ("", "a:b", "\0", "a" * 65)),
        {"attributes": {f"name{number}": "" for number in range(33)}},
        {"attributes": ["name"]},
    ],
    ids=lambda fields: ascii(fields)[:40],
)
def test_a_bad_language_or_attribute_is_refused_by_name(fields):
    with pytest.raises(ValidationError) as refusal:
        ItemIn(**fields)
    assert [error["loc"][0] for error in refusal.value.errors()] == list(fields)


def test_an_id_may_be_an_integer_or_left_out():
    assert ItemIn(id=10**30).id == str(10**30)
    assert len({ItemIn().id, ItemIn().id, ItemIn(id=None).id}) == 3


@pytest.mark.parametrize("id", ["", True, 1.5, "a\0", "\ud800", "x" * 2049], ids=ascii)
def test_what_is_no_id(id):
    with pytest.raises(ValidationError):
        ItemIn(id=id)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"kind": "like"}, "needs an `item`"),
        ({"kind": "search", "item": "a", "tags": ["x"]}, "takes no `item`"),
        ({"kind": "tag", "item": "a", "tags": [" "]}, "at least one tag"),
    ],
)
def test_an_event_must_fit_its_kind(event, cause):
    with pytest.raises(ValidationError, match=cause):
        EventIn(user="ada", **event)


def test_a_child_process_reads_the_same_settings(make_settings, monkeypatch):
    settings = make_settings(cors_origins="https://a.example, https://b.example", erasure_delay=0.5)
    monkeypatch.setenv("TAGLOOM_REDIS_URL", "redis://not-for-the-child")
    for name, value in settings.environment().items():
        monkeypatch.setenv(name, value)
    assert Settings().model_dump() == settings.model_dump()
    assert settings.cors_origins == ["https://a.example", "https://b.example"]


def test_settings_do_not_show_secrets():
    assert "hunter2" not in repr(Settings(api_key="hunter2", database_url="postgresql://ada:hunter2@db/site"))
    with pytest.raises(ValidationError, match="no spaces") as refusal:
        Settings(api_key="hunter2 hunter2")
    assert "hunter2" not in str(refusal.value)
