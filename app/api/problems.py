"""Errors, as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from app.store import DiskFullError, StoreError
from app.validation import InvalidError
from core.queries import UnknownError

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER = {"Retry-After": "2"}


class Fault(BaseModel):
    field: str = Field(examples=["events[3].at"])
    cause: str = Field(examples=["a time must be RFC 3339, such as 2024-05-17T09:30:00Z, or Unix seconds"])


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[Fault] = Field(default=[], description="With a 422: each field at fault, up to twenty.")


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}
    return Response(orjson.dumps(document), status, headers, MEDIA_TYPE)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's entries for the problems that a route may answer with."""
    content = {MEDIA_TYPE: {"schema": _SCHEMA}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


_SCHEMA = Problem.model_json_schema()
_SCHEMA["properties"]["errors"]["items"] = _SCHEMA.pop("$defs")["Fault"]


async def explain(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreError):
        request.scope["trouble"] = str(error)  # for the log
    match error:
        case InvalidError(faults=faults):
            return problem(422, str(error), errors=[{"field": field, "cause": cause} for field, cause in faults])
        case HTTPException(status_code=405) if isinstance(request.scope.get("route"), APIRoute):
            path = request.scope["route"].path  # the router names the methods of only one of its routes
            methods = [method for route in request.app.routes if route.path == path for method in route.methods]
            return problem(405, "This path does not take that method.", {"Allow": ", ".join(sorted(methods))})
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case UnknownError():
            return problem(404, str(error))
        case DiskFullError():
            return problem(507, str(error))
        case StoreError():  # the cause may name hosts and accounts, so it is for the log alone
            return problem(503, "The database is unavailable. Try again shortly.", RETRY_AFTER)
    return problem(500, "Tagloom met an error of its own. Its log has the details, under this reply's X-Request-ID.")


EXPECTED = InvalidError, HTTPException, UnknownError, StoreError
HANDLERS: dict[Any, Any] = dict.fromkeys([*EXPECTED, Exception], explain)
