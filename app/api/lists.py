"""What the routes that give lists of items take and give."""

from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict, Field

from app.api.requests import Count, Cursor, Explain
from app.filters import Filters, repeatable
from app.schemas import (
    Body,
    IdText,
    Tags,
    Title,
    format_time,
)
from core.engine import Engine
from core.queries import ItemMethod, Recommendation

MAX_VIEWED = 50


class ItemList(Filters):
    n: Count = 10
    viewed: list[IdText] = repeatable("Items just viewed, the latest last. They steer the list.", MAX_VIEWED)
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
    return [item | details_of(item["id"], engine) for item in shown] if details else shown


def details_of(item: str, engine: Engine) -> dict[str, Any]:
    details = engine.details(item)._asdict()
    details["created_at"] = format_time(details.pop("at"))
    return details
