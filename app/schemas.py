"""Items and events as they come in, over HTTP or from a file, and the limits on them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, NamedTuple, Self
from uuid import uuid4

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainValidator,
    StrictBool,
    TypeAdapter,
    WithJsonSchema,
    model_validator,
)
from pydantic_core.core_schema import CoreSchema, no_info_after_validator_function

from core.changes import EventKind
from core.text.tags import fold, tidy

MAX_REQUEST_BYTES = 32 * 2**20
MAX_BODY = 2_000_000
MAX_TITLE = 10_000
MAX_URL = 8_192
MAX_ID = 2_048
MAX_TAG = 256
MAX_TAGS = 500
MAX_LANGUAGE = 64
MAX_ATTRIBUTES = 32
MAX_ATTRIBUTE_NAME = 64
MAX_ATTRIBUTE_VALUE = 8_192
MAX_ATTRIBUTE_VALUES = 64
MAX_ATTRIBUTE_CHARACTERS = 100_000
MAX_BATCH_ITEMS = 1_000
MAX_BATCH_EVENTS = 10_000
MAX_BATCH_VALUES = MAX_BATCH_ITEMS * MAX_TAGS
MAX_BATCH_TAGS = 20_000
MAX_BATCH_TAG_CHARACTERS = 1_000_000
MAX_N = 200

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = datetime(1, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_DATE_LIKE = re.compile(r"(\d{4,8}|\d{12}|\d{14})(\.\d*)?")  # from 2024 to 20240517093000
_LEAP_SECOND = re.compile(r"(?<=\d\d:\d\d:)60")
_LANGUAGE = re.compile(r"^([A-Za-z]{2,3}|[IXix](?=-))(-[A-Za-z0-9]{1,8})*$")
_TIME_FORMS = "a time must be RFC 3339, such as 2024-05-17T09:30:00Z, or Unix seconds"


def parse_time(value: object) -> float:
    """Unix seconds, to the microsecond. A time with no offset is UTC."""
    if isinstance(value, str):
        text = value.strip()
        if _DATE_LIKE.fullmatch(text):
            raise ValueError("these digits could be a date: write it as 2024-05-17, or send Unix seconds as a number")
        try:
            value = (
                float(text) if _NUMBER.fullmatch(text) else datetime.fromisoformat(_LEAP_SECOND.sub("59", text.upper()))
            )
        except ValueError:
            raise ValueError(_TIME_FORMS) from None
    if isinstance(value, datetime):
        value = (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(_TIME_FORMS)
    if not _EARLIEST <= value <= _LATEST:
        raise ValueError("a time must fall in the years 1 to 9999 (Unix time is in seconds, not milliseconds)")
    return float(round(value, 6))


def format_time(seconds: float) -> str:
    """RFC 3339, which `parse_time` reads back exactly."""
    return (_EPOCH + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text must not contain the NUL character")
    return text


def _digits(value: object) -> object:
    return str(value) if type(value) is int else value


def _distinct(tags: list[str]) -> list[str]:
    """Each tag once, as first spelt, and none blank."""
    spellings: dict[str, str] = {}
    for tag in tags:
        if folded := fold(tag):
            spellings.setdefault(folded, tidy(tag))
    return list(spellings.values())


def _not_blank(tag: str) -> str:
    if not fold(tag):
        raise ValueError("the tag must not be blank")
    return tidy(tag)


def _language(tag: str) -> str:
    """In BCP 47's usual case, as in `zh-Hant-TW`."""
    if not _LANGUAGE.fullmatch(tag):
        raise ValueError("a language must be a BCP 47 tag, such as en or pt-BR")
    parts = tag.lower().split("-")
    for i in range(1, len(parts)):
        if len(parts[i - 1]) == 1:  # an extension, which is all in lower case
            break
        parts[i] = {2: parts[i].upper(), 4: parts[i].capitalize()}.get(len(parts[i]), parts[i])
    return "-".join(parts)


def _attribute_name(name: str) -> str:
    if not name or ":" in name:
        raise ValueError("an attribute's name must not be empty or hold a colon")
    return name


def _one_or_many(value: object) -> str | list[str]:
    """Not a union, whose errors would name its branches in place of the field."""
    if not isinstance(value, str | list):
        raise ValueError("an attribute must be a string or a list of strings")
    return (_ONE_VALUE if isinstance(value, str) else _MANY_VALUES).validate_python(value)


def _not_too_long(attributes: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
    if sum(len("".join(value)) for value in attributes.values()) > MAX_ATTRIBUTE_CHARACTERS:
        raise ValueError(f"the values may have at most {MAX_ATTRIBUTE_CHARACTERS} characters in all")
    return attributes


def _new_id() -> str:
    return uuid4().hex


# The same rules, as the OpenAPI document states them.
_NO_NUL: dict[str, Any] = {"pattern": r"^[^\x00]*$"}
_NOT_BLANK = r"[^\x00\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_A_TAG: dict[str, Any] = {"type": "string", "maxLength": MAX_TAG, "pattern": rf"^[^\x00]*{_NOT_BLANK}[^\x00]*$"}
SOME_TAG: dict[str, Any] = {"minItems": 1, "contains": _A_TAG}
_ID_FORMS = [{"type": "string", "minLength": 1, "maxLength": MAX_ID, **_NO_NUL}, {"type": "integer"}]
_NEEDS: list[Any] = [
    {"properties": {"kind": {"enum": ["view", "like", "dismiss"]}, "item": {"anyOf": _ID_FORMS}}, "required": ["item"]},
    {
        "properties": {"kind": {"enum": ["tag", "untag"]}, "item": {"anyOf": _ID_FORMS}, "tags": SOME_TAG},
        "required": ["item", "tags"],
    },
    {"properties": {"kind": {"enum": ["search"]}, "item": {"type": "null"}, "tags": SOME_TAG}, "required": ["tags"]},
]


class Storable:
    """Marks a string that every database can hold."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return no_info_after_validator_function(_storable, handler(source))

    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | _NO_NUL


Id = Annotated[
    str,
    Field(min_length=1, max_length=MAX_ID),
    Storable,
    BeforeValidator(_digits),
    WithJsonSchema({"anyOf": _ID_FORMS}),
]
IdText = Annotated[str, Field(max_length=MAX_ID), Storable]
IdOrNew = Annotated[
    Id,
    BeforeValidator(lambda value: _new_id() if value is None else value),
    WithJsonSchema({"anyOf": [*_ID_FORMS, {"type": "null"}]}),
]
Time = Annotated[
    float,
    PlainValidator(parse_time),
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "string", "format": "date-time"},
                {"type": "number", "minimum": _EARLIEST, "maximum": _LATEST},
            ],
            "description": "RFC 3339 or Unix seconds. With no offset it is UTC.",
        }
    ),
]
Title = Annotated[str, Field(max_length=MAX_TITLE), Storable]
Body = Annotated[str, Field(max_length=MAX_BODY, description="Plain text, Markdown or HTML."), Storable]
Url = Annotated[str, Field(max_length=MAX_URL), Storable]
TagText = Annotated[str, Field(max_length=MAX_TAG), Storable]
Tag = Annotated[TagText, AfterValidator(_not_blank), WithJsonSchema(_A_TAG)]
Tags = Annotated[list[TagText], Field(max_length=MAX_TAGS, fail_fast=True), AfterValidator(_distinct)]
Language = Annotated[
    str, Field(max_length=MAX_LANGUAGE, json_schema_extra={"pattern": _LANGUAGE.pattern}), AfterValidator(_language)
]
AttributeName = Annotated[str, Field(max_length=MAX_ATTRIBUTE_NAME), Storable, AfterValidator(_attribute_name)]
AttributeValue = Annotated[str, Field(max_length=MAX_ATTRIBUTE_VALUE), Storable]
_AttributeValues = Annotated[list[AttributeValue], Field(max_length=MAX_ATTRIBUTE_VALUES, fail_fast=True)]
_ONE_VALUE: TypeAdapter[str] = TypeAdapter(AttributeValue)
_MANY_VALUES: TypeAdapter[list[str]] = TypeAdapter(_AttributeValues)
_ATTRIBUTE_NAMES: dict[str, Any] = {"propertyNames": {"maxLength": MAX_ATTRIBUTE_NAME, "pattern": r"^[^\x00:]+$"}}
Attributes = Annotated[
    dict[
        AttributeName,
        Annotated[
            str | list[str], PlainValidator(_one_or_many, json_schema_input_type=AttributeValue | _AttributeValues)
        ],
    ],
    Field(max_length=MAX_ATTRIBUTES, json_schema_extra=_ATTRIBUTE_NAMES),
    AfterValidator(_not_too_long),
]
Ignored = Annotated[Any, Field(exclude=True, description="Ignored, so that a reply's item can be sent back.")]


class Origin(NamedTuple):
    """The file that an item was imported from, if the item is the whole of that file; or a folder of them."""

    root: str
    """The absolute path of its site's root or, outside any site, of the folder that was named."""
    path: str
    """Below the root, with forward slashes: `content/posts/a.md`."""
    site: str = ""
    """What the site calls itself, such as its base URL. It tells apart sites that are mounted at one root in turn."""

    @property
    def top(self) -> "Origin":
        return self._replace(path="")

    @property
    def file(self) -> str:
        return f"{self.root}/{self.path}".rstrip("/")

    def holds(self, other: "Origin") -> bool:
        return other.file.startswith(f"{self.file}/")


class Input(BaseModel):
    """A misspelt field is an error, and an error never repeats what was sent."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class ItemPatch(Input):
    """The fields to change. Those left out keep their values."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"hidden": False, "tags": ["sourdough", "baking"]}]})

    title: Title = ""
    body: Body = ""
    author: Id | None = None
    tags: Tags = Field(default_factory=list)
    created_at: Time | None = Field(default=None, description="If left out: the stored time, or now for a new item.")
    url: Url | None = None
    hidden: StrictBool | None = Field(
        default=None, description="If left out: the stored value, or false for a new item."
    )
    language: Language | None = Field(default=None, description="A BCP 47 tag. If left out: the stored value.")
    attributes: Attributes = Field(
        default_factory=dict, description="Names, each with a string or a list of them. If left out: the stored ones."
    )
    held: Ignored = None
    source: Ignored = None


class ItemIn(ItemPatch):
    """An item to create or replace."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "id": "first-loaf",
                    "title": "My first sourdough loaf",
                    "body": "The starter took a week, and the **crumb** was worth it.",
                    "author": "ada",
                    "tags": ["sourdough", "baking"],
                    "created_at": "2024-05-17T09:30:00Z",
                    "url": "https://example.com/first-loaf",
                }
            ]
        }
    )

    id: IdOrNew = Field(default_factory=_new_id, description="Made up if left out.")


class EventIn(Input):
    """Something that a user did. A `search` has tags and no item; `tag` and `untag` have both."""

    model_config = ConfigDict(
        json_schema_extra={
            "anyOf": _NEEDS,
            "examples": [{"user": "grace", "kind": "tag", "item": "first-loaf", "tags": ["bread"]}],
        }
    )

    user: Id
    kind: EventKind
    item: Id | None = None
    tags: Tags = Field(default_factory=list)
    at: Time | None = Field(default=None, description="Now if left out. Give it, and a retry is stored only once.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "search":
            if self.item is not None:
                raise ValueError("a search event takes no `item`")
        elif self.item is None:
            raise ValueError(f"a {self.kind} event needs an `item`")
        if not self.tags and self.kind in ("tag", "untag", "search"):
            raise ValueError(f"a {self.kind} event needs at least one tag in `tags`")
        return self
