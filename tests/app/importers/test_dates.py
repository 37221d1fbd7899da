import pytest

from app.importers.dates import read_time
from app.schemas import format_time
from tests.app.importers.helpers import MAY_17


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-05-17T09:30:00Z",
        "2024-05-17 09:30",
        "2024-5-17 9:30",
        "2024-05-17 17:30:00 +0800",
        "2024-05-17 09:30:00 UTC",
        "2024/05/17 09:30",
        "2024.05.17 09:30",
        "20240517093000",
        "17 May 2024 09:30",
        "17-May-24 09:30",
        "May 17th, 2024 at 9:30 am",
        "Fri, 17 May 2024 05:30:00 EDT",
        "Fri May 17 2024 17:30:00 GMT+0800",
        "2024年5月17日 09:30",
        " 1715938200.0 ",
        "1715938200000",
        1715938200,
        1715938200000,
    ],
)
def test_spellings(spelling):
    assert read_time(spelling, None) == MAY_17


@pytest.mark.parametrize(
    ("spelling", "style", "time"),
    [
        ("01/02/2024", "day-first", "2024-02-01T00:00:00Z"),
        ("1/2/24 3:04 PM", "month-first", "2024-01-02T15:04:00Z"),
        ("24-01-02", "year-first", "2024-01-02T00:00:00Z"),
        ("02.02.2024", None, "2024-02-02T00:00:00Z"),
        ("20240517", None, "2024-05-17T00:00:00Z"),
        ("45429.5", "spreadsheet", "2024-05-17T12:00:00Z"),
        ("86400", "unix", "1970-01-02T00:00:00Z"),
    ],
)
def test_styles(spelling, style, time):
    assert format_time(read_time(spelling, style)) == time


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("17 May", "not a date"),
        ("2024-02-30", "not a date"),
        ("2024-17-05", "not a date"),
        ("05/17/2024", "not a day-first date"),
        ("2024-05-17 09:30 CST", "time zone CST"),
        ("1.71594E+09", "lost digits"),
        (True, "a time must be"),
    ],
)
def test_what_is_not_a_date(spelling, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(spelling, "day-first")


def dated(*dates):
    return "id,title,date\n" + "".join(f"{number},Salt,{date}\n" for number, date in enumerate(dates))


@pytest.mark.parametrize(("telling", "first"), [("31/01/2024", "2024-02-01"), ("01/31/2024", "2024-01-02")])
def test_a_date_far_down_the_column_settles_it(read, telling, first):
    found = read("posts.csv", dated(*["01/02/2024"] * 250, telling))
    assert (len(found.items), found.problems) == (251, [])
    assert format_time(found.items[0].created_at).startswith(first)


@pytest.mark.parametrize(
    ("dates", "option"),
    [
        (["01/02/2024", "03/04/2024"], "--dates day-first or --dates month-first"),
        (["31/01/2024", "01/31/2024"], "--dates day-first or --dates month-first"),
        (["24/01/02"], "--dates year-first"),
        (["45429"], "--dates spreadsheet"),
    ],
)
def test_an_ambiguous_column_is_reported_once_with_the_option_that_settles_it(read, dates, option):
    found = read("posts.csv", dated(*dates))
    [problem] = found.problems
    assert problem.startswith("posts.csv:2: ")
    assert option in problem
    assert found.items == []
