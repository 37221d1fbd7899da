"""What the routes that give lists of items take and give."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, WithJsonSchema, WrapValidator

from app.api.requests import Count, Cursor, Explain, IdText
from app.schemas import (
    MAX_ATTRIBUTE_NAME,
    MAX_ATTRIBUTE_VALUE,
    Body,
    Input,
    Language,
    Storable,
    Tags,
    Time,
    Title,
    format_time,
)
from core.engine import Engine
from core.queries import ItemFilter, ItemMethod, Recommendation

MAX_EXCLUDED = 1_000
MAX_ALTERNATIVES = 100
MAX_VIEWED = 50


def _condition(text: str) -> str:
    name, colon, _ = text.partition(":")
    if not (name and colon):
        raise ValueError("must be an attribute's name, a colon and a value, as in category:Recipes")
    return text


def _any_language(value: object, validate: Any) -> object:
    return value if value == "*" else validate(value)


def _repeatable(description: str, most: int = MAX_ALTERNATIVES) -> Any:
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
    author: list[IdText] = _repeatable("Only posts by one of these.")
    exclude_author: list[IdText] = _repeatable("No post by one of these.")
    language: list[LanguageRange] = _repeatable("Only items in one of these languages, or in none. `*` is any.")
    since: Time | None = Field(default=None, description="Only items created then or later.")
    until: Time | None = Field(default=None, description="Only items created then or earlier.")
    where: list[Condition] = _repeatable("`NAME:VALUE`. Each attribute named must have one of its values.")
    where_not: list[Condition] = _repeatable("`NAME:VALUE`. No item with such an attribute.")
    exclude: list[IdText] = _repeatable("Items to leave out.", MAX_EXCLUDED)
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


class ItemList(Filters):
    n: Count = 10
    viewed: list[IdText] = _repeatable("Items just viewed, the latest last. They steer the list.", MAX_VIEWED)
    details: bool = Field(default=False, description="Add each item's author, date, tags, language and attributes.")


class Feed(ItemList):
    cursor: Cursor = ""
    method: ItemMethod = "blend"
    explain: Explain = False


class Related(ItemList):
    explain: Explain = True


class RelatedDraft(Related):
    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Why is my rye loaf so dense?", "n": 3}]})

    title: Title = ""
    body: Body = ""
    tags: Tags = Field(default_factory=list, description="The draft's own.")


def show(items: Sequence[Recommendation], engine: Engine, details: bool) -> list[dict[str, Any]]:
    shown = [item._asdict() for item in items]
    for item in shown if details else ():
        item |= engine.details(item["id"])._asdict()
        item["created_at"] = format_time(item.pop("at"))
    return shown
