"""Checking input against a model, with errors that name the field at fault."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar, get_origin
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS = 20
_LISTABLE = 50_000
_LONGEST_FIELD = 100
_CAUSES = {
    "extra_forbidden": "there is no such field",
    "missing": "this field is required",
    "model_type": "Input should be an object",
}


class InvalidError(ValueError):
    """Some fields are not acceptable. Each fault is a field and a cause."""

    def __init__(self, *faults: tuple[str, str]) -> None:
        super().__init__("; ".join(f"{field}: {cause}" for field, cause in faults))
        self.faults = faults

    @classmethod
    def of(cls, error: ValidationError, whole: str) -> "InvalidError":
        """`whole` names what was validated, for the faults that are not in any one field."""
        if error.error_count() > _LISTABLE:  # even fetching the first would mean building them all
            return cls((whole, f"{error.error_count()} fields are unknown or invalid"))
        found = error.errors(include_url=False, include_context=False, include_input=False)[:_MOST_FAULTS]
        return cls(
            *(
                (_field(each["loc"]) or whole, _CAUSES.get(each["type"], each["msg"].removeprefix("Value error, ")))
                for each in found
            )
        )


def _field(location: Sequence[int | str]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return path.removeprefix(".")[:_LONGEST_FIELD]


def validate(validator: Callable[[Any], Any], value: Any, name: str) -> Any:
    try:
        return validator(value)
    except ValidationError as error:
        raise InvalidError.of(error, name) from None


def parse_query(model: type[Model], query: str) -> Model:
    """Read a URL's query. A parameter may be repeated if its field is a list."""
    values: dict[str, Any] = {}
    repeatable = _list_fields(model)
    for name, value in parse_qsl(query, keep_blank_values=True):
        if name in repeatable:
            values.setdefault(name, []).append(value)
        elif name in values:
            raise InvalidError((name, "this parameter may be given only once"))
        else:
            values[name] = value
    return validate(model.model_validate, values, "query")


@cache
def _list_fields(model: type[BaseModel]) -> set[str]:
    return {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}
