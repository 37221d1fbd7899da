"""What the routes take, beyond the items and events of `app.schemas`."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from app.schemas import (
    MAX_BATCH_EVENTS,
    MAX_BATCH_ITEMS,
    MAX_BATCH_TAG_CHARACTERS,
    MAX_BATCH_TAGS,
    MAX_BATCH_VALUES,
    MAX_N,
    SOME_TAG,
    Body,
    EventIn,
    Id,
    IdText,
    Input,
    ItemIn,
    Language,
    Tag,
    Tags,
    TagText,
    Title,
)
from app.store.listings import Order
from core.queries import MAX_TOPICS, TagMethod

Whole = BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value)
"""To JSON, 5.0 is an integer."""
Count = Annotated[int, Field(ge=1, le=MAX_N, description="How many to return."), Whole]
Cursor = Annotated[str, Field(description="The `next` of the page before.")]
Explain = Annotated[bool, Field(description="Whether to fill in `reasons`.")]


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Draft(Input):
    model_config = _example(
        title="Rye sourdough", body="A wetter dough, and the same starter.", user="ada", explain=True
    )

    title: Title = ""
    body: Body = ""
    language: Language | None = Field(default=None, description="If left out: the item's, or else it is detected.")
    user: Id | None = Field(default=None, description="Who is tagging.")
    item: Id | None = Field(default=None, description="A stored item, alone or with text.")
    tags: Tags = Field(default_factory=list, description="Those chosen so far. They steer the rest.")
    prefix: TagText = Field(default="", description="Only tags that start like this.")
    n: Count = 5
    min_score: float = Field(default=0, ge=0, le=1, allow_inf_nan=False)
    method: TagMethod = "blend"
    explain: Explain = False


def _not_too_many(batch: list[Any]) -> list[Any]:
    """Every worker must learn a batch before it answers again, and a new tag costs it as much as many events."""
    lists = [each.tags for each in batch]
    different = {tag for tags in lists for tag in tags}
    if len(different) > MAX_BATCH_TAGS or sum(map(len, different)) > MAX_BATCH_TAG_CHARACTERS:
        raise ValueError(
            f"a batch may hold at most {MAX_BATCH_TAGS} different tags, "
            f"of {MAX_BATCH_TAG_CHARACTERS} characters in all; send it in parts"
        )
    lists += [value for each in batch for value in getattr(each, "attributes", {}).values() if isinstance(value, list)]
    if sum(map(len, lists)) > MAX_BATCH_VALUES:
        raise ValueError(f"a batch may hold at most {MAX_BATCH_VALUES} tags and attribute values; send it in parts")
    return batch


class ItemBatch(Input):
    items: Annotated[list[ItemIn], Field(max_length=MAX_BATCH_ITEMS), AfterValidator(_not_too_many)]


class EventBatch(Input):
    events: Annotated[list[EventIn], Field(max_length=MAX_BATCH_EVENTS), AfterValidator(_not_too_many)]


class Top(Input):
    n: Count = 10


class Paging(Input):
    n: Count = 50
    cursor: Cursor = ""


class Listing(Paging):
    prefix: IdText = ""


class TagListing(Listing):
    q: TagText = Field(default="", description="Only tags with this anywhere in their name.")


class OneTag(Input):
    tag: Tag


class ItemListing(Listing):
    tag: Tags = Field(default_factory=list, description="Only items with one of these tags.")
    author: list[IdText] = Field(default_factory=list, max_length=MAX_N, description="Only posts by one of these.")
    hidden: SkipJsonSchema[None] | bool = Field(default=None, description="Only those that are hidden, or are not.")
    held: SkipJsonSchema[None] | bool = Field(default=None, description="Only those that are held, or are not.")
    q: TagText = Field(default="", description="Only items whose title holds all these words, or parts of words.")
    order: Order = "id"


class History(Input):
    n: int = Field(
        default=0, ge=0, le=MAX_N, description="Only so many of the latest posts and events. With 0, all of them."
    )


class Retraining(Input):
    model_config = _example(force=False, topics="auto")

    force: bool = Field(default=False, description="Skip the quality gate.")
    topics: Annotated[int, Field(ge=1, le=MAX_TOPICS), Whole] | Literal["auto", "default"] | None = Field(
        default=None,
        description="`auto` searches for a number, and `default` goes by the site's size. Later retrains keep it.",
    )

    @field_validator("topics", mode="wrap")
    @classmethod
    def _in_one_sentence(cls, value: object, validate: Any) -> object:
        try:
            return validate(value)
        except ValueError:
            raise ValueError(f'must be a number from 1 to {MAX_TOPICS}, "auto" or "default"') from None


class Activation(Input):
    model_config = _example(pin=True)

    pin: bool | None = Field(
        default=None, description="Hold off automatic retraining. If left out, any version but the newest is pinned."
    )


class SomeTags(Input):
    model_config = _example(tags=["uncategorized"])

    tags: Tags = Field(json_schema_extra=SOME_TAG)

    @field_validator("tags")
    @classmethod
    def _at_least_one(cls, tags: list[str]) -> list[str]:
        if not tags:
            raise ValueError("give at least one tag that is not blank")
        return tags


class Merging(SomeTags):
    model_config = _example(tags=["js", "ecmascript"], into="JavaScript")

    into: Tag
    blocked: bool | None = Field(
        default=None, description="Whether the merged tag is blocked. Needed if only some of the tags are."
    )
