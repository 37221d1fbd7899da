import pytest

from app.filters import parse_filters
from app.validation import InvalidError
from core.queries import ItemFilter


def test_filters_are_read_as_a_query_is():
    filters = parse_filters(" ?tag=C%2B%2B&tag=rye bread&where=url:https://a.example&since=1970-01-02&min_score=.5\n")
    expected = ItemFilter(tags=("C++", "rye bread"), since=86400, where=(("url", "https://a.example"),))
    assert (filters.conditions(), filters.min_score) == (expected, 0.5)
    assert parse_filters("").conditions() == ItemFilter()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("tags=bread", "tags: there is no such field"),
        ("n=3", "n: there is no such field"),
        ("tag=a&where=section", r"where\[0\]: must be an attribute's name, a colon"),
        ("since=2024-01-01&since=2025-01-01", "since: this parameter may be given only once"),
        ("until=soon", "until: a time must be"),
        ("tag=", "tag: this parameter needs a value"),
        ("exclude_tag", "exclude_tag: this parameter needs a value"),
    ],
)
def test_an_error_names_the_parameter(query, message):
    with pytest.raises(InvalidError, match=f"^{message}"):
        parse_filters(query)
