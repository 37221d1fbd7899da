import bz2
import gzip
import lzma

import pytest

from core.changes import Event
from tests.app.importers.helpers import MAY_17, found_in

CLEAN = 'userId,movieId,tag,timestamp\n7,12,"slow, but good",1715938200\n7,13,NA,1715938260\n'
EVENTS = [Event("7", "tag", "12", ["slow, but good"], MAY_17), Event("7", "tag", "13", ["NA"], MAY_17 + 60)]


def separated_by(separator):
    return CLEAN.replace(",", separator).replace(f"slow{separator}", "slow,")


SAVED_AS = {
    "clean": CLEAN,
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "bars": separated_by("|"),
    "spaces after commas": separated_by(", "),
    "header in words": CLEAN.replace("userId,movieId,tag", "User ID,MOVIE_ID , Tag"),
    "title above": "Taggings\n\nExported by,ada\n" + CLEAN,
    "separator line": "sep=;\n" + separated_by(";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n   \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header repeated": CLEAN + CLEAN.partition("\n")[0],
    "ids as floats": CLEAN.replace("7,12", "7.0,12.0"),
    "milliseconds": CLEAN.replace("1715938200", "1715938200000"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    found = read("tags.CSV", SAVED_AS[how])
    assert (found.events, found.problems) == (EVENTS, [])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert read(f"tags.csv.{suffix}", packed).events == EVENTS
    assert "the file cannot be read" in read(f"cut.csv.{suffix}", packed[:-20]).problems[0]


def test_a_movielens_folder(write):
    write("movies.csv", 'movieId,title,genres\n12,"Loom, The (1999)",Drama|Sci-Fi\n13,Untitled,(no genres listed)\n')
    write("ratings.csv", "userId,movieId,rating,timestamp\n1,12,4.0,1715938200\n2,12,3.5,5\n3,12,2.0,6\n")
    write("links.csv", "movieId,imdbId,tmdbId\n12,0000001,2\n")
    write("README.txt", "About this data")
    found = found_in(write("tags.csv", CLEAN).parent)
    assert [(item.id, item.title, item.tags) for item in found.items] == [
        ("12", "Loom, The (1999)", ["Drama", "Sci-Fi"]),
        ("13", "Untitled", []),
    ]
    assert [event.kind for event in found.events] == ["like", "view", "dismiss", "tag", "tag"]
    assert any("links.csv" in note for note in found.notes)
    assert found.problems == []


@pytest.mark.parametrize(
    "cell",
    [
        "C#, no, 3.10",
        "C#|no|3.10",
        "C#; no; 3.10;",
        "C#，no、3.10",
        "['C#', 'no', '3.10']",
        "{C#,no,3.10}",
        "<C#><no><3.10>",
    ],
)
def test_tags_in_one_string(read, cell):
    assert read("posts.csv", f'title,tags\nHello,"{cell}"\n').item.tags == ["C#", "no", "3.10"]


def test_bad_rows_are_named_by_line_and_the_rest_are_read(read):
    rows = ['1,"two\nlines",2024-05-17', "2,Late,soon", "3,Short", "4,Too,many,2024-05-17", "5,Fine,", '6,"Open,']
    found = read("posts.csv", "\n".join(["My posts", "id,title,date", *rows]))
    assert [item.id for item in found.items] == ["1", "5"]
    assert sorted(found.problems) == [
        "posts.csv:5: created_at: 'soon' is not a date; write it like 2024-05-17 or 2024-05-17T09:30:00Z",
        "posts.csv:6: the header has 3 columns, but this row has 2",
        "posts.csv:7: the header has 3 columns, but this row has 4",
        "posts.csv:9: a quotation mark is out of place, or never closed, by line 9: unexpected end of data",
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",a,like,,", "user: an event needs a user"),
        ("ada,,like,,", "a like event needs an `item`"),
        ("ada,a,tag,,", "a tag event needs at least one tag"),
        ("ada,a,buy,,", "kind: 'buy' is not one of tag, untag"),
        ("ada,a,,,NaN", "rating: 'NaN' is not from 0 to 5 stars"),
        ("ada,a\0,like,,", "item: text must not contain the NUL character"),
        (f"ada,a,tag,{'x' * 257},", "at most 256 characters"),
    ],
)
def test_a_bad_event_names_its_cause(read, row, cause):
    found = read("events.csv", f"user,item,kind,tags,rating\n{row}\nada,,Search,salt,\n")
    [problem] = found.problems
    assert problem.startswith("events.csv:2: ")
    assert cause in problem
    assert found.events == [Event("ada", "search", None, ["salt"], 0)]


def test_other_columns_can_be_named(read):
    content = "Wer;Was;Wann\nada;salt;2024-05-17 09:30\n"
    assert "--column" in read("log.csv", content).problems[0]
    found = read("log.csv", content, columns={"user": "wer", "item": "Was", "at": "Wann"}, kind="like")
    assert found.events == [Event("ada", "like", "salt", [], MAY_17)]


def test_a_named_column_must_exist(read):
    assert read("posts.csv", "title,topics\nA,b\n", columns={"tags": "topic"}).problems == [
        "posts.csv:1: there is no column 'topic' among title, topics"
    ]


def test_columns_that_are_not_read_are_noted(read):
    found = read("posts.csv", "post_id,user_id,title,mood,category\n1,ada,Salt,calm,basics\n")
    assert (found.item.id, found.item.author, found.item.tags) == ("1", "ada", [])
    assert found.notes[0].endswith("posts.csv: mood")
    assert found.item.attributes == {"category": ["basics"]}


@pytest.mark.parametrize(
    ("column", "value", "hidden"),
    [
        ("draft", "TRUE", True),
        ("hidden", "0", False),
        ("published", "no", True),
        ("status", "Private", True),
        ("status", "published", False),
        ("password", "nutmeg", True),
        ("draft", "", None),
        ("is_hidden", "true", True),
        ("Members only", "Y", True),
        ("isPublic", "false", True),
        ("paywalled", "0", False),
        ("deleted_at", "2024-05-17", True),
        ("deleted_at", "NULL", None),
        ("access", "subscribers", True),
        ("paid_subscribers_only", "1", True),
        ("hiddenByModerator", "yes", True),
        ("privacyStatus", "unlisted", True),
        ("private_notes", "Ask Ada", None),
        ("not_private", "yes", None),
        ("shared", "152", False),
    ],
)
def test_what_hides_an_item(read, column, value, hidden):
    assert read("posts.csv", f"title,{column}\nSalt,{value}\n").item.hidden is hidden


def test_any_of_several_columns_hides_an_item(read):
    assert read("posts.csv", "title,hidden,is_hidden,unlisted\nSalt,no,yes,no\n").item.hidden is True


def test_a_table_that_says_nothing_of_publishing_is_noted(read):
    assert any("taken as public" in note for note in read("posts.csv", "title\nSalt\n").notes)


def test_an_unknown_status_is_not_guessed(read):
    content = "title,status\nSalt,embargoed\n"
    assert "status: 'embargoed' is not a state" in read("posts.csv", content).problems[0]
    assert read("posts.csv", content, columns={"status": ""}).item.title == "Salt"


def test_a_nul_in_a_text_is_blanked(read):
    assert read("posts.csv", "title\nSea\0salt\n").item.title == "Sea salt"


def test_a_long_body(read):
    assert len(read("posts.csv", f"title,body\nSalt,{'x' * 500_000}\n").item.body) == 500_000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "title\nCafé\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "title\nCafé\n".encode("utf-16"), "not UTF-8"),
        ("a.csv", b"", "the file is empty"),
        ("a.xlsx", b"PK", "save a spreadsheet as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    [problem] = read(name, content).problems
    assert cause in problem
