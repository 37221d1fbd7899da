"""The filters on a list of items, as the API, the commands and the settings take them."""

from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import AfterValidator, Field, TypeAdapter, WithJsonSchema, WrapValidator

from app.schemas import (
    MAX_ATTRIBUTE_NAME,
    MAX_ATTRIBUTE_VALUE,
    IdText,
    Input,
    Language,
    Storable,
    Tags,
    Time,
)
from app.validation import InvalidError, parse_query
from core.queries import ItemFilter

MAX_EXCLUDED = 1_000
MAX_ALTERNATIVES = 100


def _condition(text: str) -> str:
    name, colon, _ = text.partition(":")
    if not (name and colon):
        raise ValueError("must be an attribute's name, a colon and a value, as in category:Recipes")
    return text


def _any_language(value: object, validate: Any) -> object:
    return value if value == "*" else validate(value)


def repeatable(description: str, most: int = MAX_ALTERNATIVES) -> Any:
    return Field(default_factory=list, max_length=most, description=description)


Condition = Annotated[
    str,
    Field(max_length=MAX_ATTRIBUTE_NAME + 1 + MAX_ATTRIBUTE_VALUE),
    Storable,
    AfterValidator(_condition),
    WithJsonSchema({"type": "string", "pattern": r"^[^\x00:]+:[^\x00]*$"}),
]
LanguageRange = Annotated[
    Language,
    WrapValidator(_any_language),
    WithJsonSchema({"anyOf": [{"const": "*"}, TypeAdapter(Language).json_schema()]}),
]


class Filters(Input):
    tag: Tags = Field(default_factory=list, description="Only items with one of these tags.")
    exclude_tag: Tags = Field(default_factory=list, description="No item with one of these tags.")
    author: list[IdText] = repeatable("Only posts by one of these.")
    exclude_author: list[IdText] = repeatable("No post by one of these.")
    language: list[LanguageRange] = repeatable("Only items in one of these languages, or in none. `*` is any.")
    since: Time | None = Field(default=None, description="Only items created then or later.")
    until: Time | None = Field(default=None, description="Only items created then or earlier.")
    where: list[Condition] = repeatable("`NAME:VALUE`. Each attribute named must have one of its values.")
    where_not: list[Condition] = repeatable("`NAME:VALUE`. No item with such an attribute.")
    exclude: list[IdText] = repeatable("Items to leave out.", MAX_EXCLUDED)
    min_score: float = Field(default=0, ge=0, allow_inf_nan=False, description="Leave out items that score lower.")

    def conditions(self, served: Sequence[int] = ()) -> ItemFilter:
        return ItemFilter(
            tuple(self.tag),
            tuple(self.exclude_tag),
            tuple(self.author),
            tuple(self.exclude_author),
            tuple(self.language),
            self.since,
            self.until,
            tuple(text.partition(":")[::2] for text in self.where),
            tuple(text.partition(":")[::2] for text in self.where_not),
            tuple(self.exclude),
            tuple(served),
        )


def parse_filters(query: str) -> Filters:
    """Read filters in the API's syntax, such as `tag=bread&where=section:posts`. Raises `InvalidError`.

    A blank value, as an unset shell variable leaves, is an error here: dropping it would let more through.
    """
    query = query.strip().removeprefix("?")
    filters = parse_query(Filters, query)
    if blank := [name for name, value in parse_qsl(query, keep_blank_values=True) if not value.strip()]:
        raise InvalidError((blank[0], "this parameter needs a value"))
    return filters
