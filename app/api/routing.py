"""Routes that are declared and documented as FastAPI's are, and answered with much less work.

An endpoint may take `worker`, `query` (a model), `body` (a model) and its path's parameters. It runs on the event loop
once the worker has caught up with the database. What it returns is sent as JSON unchecked: the tests check it against
the route's `response_model`.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import lru_cache
from inspect import signature
from typing import Annotated, Any, get_type_hints

import orjson
from fastapi import APIRouter, Depends, Path, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from app.api.excess import refuse_excess
from app.api.middleware import header
from app.api.problems import documented
from app.schemas import MAX_ID, MAX_REQUEST_BYTES, Input, Storable
from app.serving.worker import Worker
from app.validation import InvalidError, parse_query, validate

_PARSE_IN_THREAD_BEYOND = 2**16  # bytes
_TOO_LARGE = f"A request may be at most {MAX_REQUEST_BYTES // 2**20} MB."
_UNREADABLE: dict[int | str, Any] = {
    400: {"description": "Not valid HTTP, or a URL of more than 64 KB", "content": {"text/plain": {}}}
}

_SHORT_QUERY = 500  # bytes
_parse_short = lru_cache(2048)(parse_query)  # requests share what it gives, so no endpoint may change its `query`

Json = dict[str, Any]


class _Rest(PathConvertor):
    """The rest of the path, whatever is in it: an id may hold slashes and line breaks."""

    regex = "(?s:.+)"


register_url_convertor("rest", _Rest())


def _worker(request: Request) -> Worker:
    return request.app.state.worker


ThisWorker = Annotated[Worker, Depends(_worker)]
PathId = Annotated[str, Path(min_length=1, max_length=MAX_ID, description="Percent-encoded."), Storable]
PathNumber = Annotated[int, Path(ge=1, lt=2**31)]
KEYED = [Depends(HTTPBearer(scheme_name="key"))]
"""Documents the key, which `RequireKey` checks."""


def api_router(tag: str, prefix: str = "/v1", keyed: bool = True) -> APIRouter:
    problems = (401, 403, 404, 413, 422, 503, 507) if keyed else (422, 429, 503)
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=LeanRoute,
        dependencies=KEYED if keyed else [],
        responses=_UNREADABLE | documented(*problems),
        generate_unique_id_function=lambda route: route.name,
    )


def to_json(reply: Json | list[Json]) -> bytes:
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


async def stream_json(start: Json, **lists: AsyncIterator[list[Json]]) -> AsyncIterator[bytes]:
    """One JSON object: the fields of `start`, which has some, and then lists that each come in pieces."""
    yield to_json(start)[:-1]
    for name, pieces in lists.items():
        yield b',"%s":[' % name.encode()
        comma = b""
        async for piece in pieces:
            if piece:
                yield comma + to_json(piece)[1:-1]
                comma = b","
        yield b"]"
    yield b"}"


class LeanRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        types, annotated = get_type_hints(endpoint), get_type_hints(endpoint, include_extras=True)
        self._refuse_what_would_be_skipped(annotated)
        self._path_types = {name: TypeAdapter(annotated[name]) for name in self.param_convertors}
        self._query_type: type[BaseModel] = types.get("query", Input)
        self._takes_query = "query" in types
        self._body_type: type[BaseModel] | None = types.get("body")
        self._body_is_optional = "body" in types and isinstance(signature(endpoint).parameters["body"].default, Input)
        self.app = self._answer

    def _refuse_what_would_be_skipped(self, annotations: dict[str, Any]) -> None:
        """FastAPI would document other parameters and dependencies, and nothing here would ever fill or run them."""
        first, *others = signature(self.endpoint).parameters or [""]
        if annotations.get(first) != ThisWorker:
            raise TypeError(f"{self.name} must take `worker: ThisWorker` first.")
        skipped = [name for name in others if name not in ("query", "body", *self.param_convertors)]
        known = [_worker, *(keyed.dependency for keyed in KEYED)]
        skipped += [repr(each.call) for each in self.dependant.dependencies if each.call not in known]
        if skipped:
            raise TypeError(f"{self.name} is a LeanRoute, which would skip {', '.join(skipped)}.")

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        worker: Worker = scope["app"].state.worker
        arguments = {
            name: validate(adapter.validate_python, scope["path_params"][name], name)
            for name, adapter in self._path_types.items()
        }
        if self._takes_query or scope["query_string"]:  # a route that takes none refuses any
            parse = _parse_short if len(scope["query_string"]) < _SHORT_QUERY else parse_query
            arguments["query"] = parse(self._query_type, scope["query_string"].decode(errors="replace"))
            if not self._takes_query:
                del arguments["query"]
        if self._body_type:
            body = await _read(scope, receive)
            if len(body) > _PARSE_IN_THREAD_BEYOND:
                arguments["body"] = await asyncio.to_thread(validate, self._parse, body, "body")
            elif body or not self._body_is_optional:
                arguments["body"] = validate(self._parse, body, "body")

        await worker.live.sync()
        reply = await self.endpoint(worker, **arguments)
        # With the pause in `sync`, this has concurrent requests parsed, answered and sent in three runs, each of which
        # keeps its code in the processor's caches.
        await asyncio.sleep(0)
        if reply is None:
            response = Response(status_code=204)
        elif isinstance(reply, AsyncIterator):
            response = StreamingResponse(reply, media_type="application/json")
        else:
            content = reply if isinstance(reply, bytes) else to_json(reply)
            response = Response(content, self.status_code or 200, media_type="application/json")
        await response(scope, receive, send)

    def _parse(self, body: bytes) -> BaseModel:
        assert self._body_type is not None
        if len(body) > _PARSE_IN_THREAD_BEYOND:
            refuse_excess(body)
        try:  # in two steps, or each fault would copy the JSON around it while no other thread can run
            value = from_json(body)
        except ValueError as error:
            raise InvalidError(("body", f"Invalid JSON: {error}")) from None
        return self._body_type.model_validate(value, strict=True)


async def _read(scope: Scope, receive: Receive) -> bytes:
    if int(header(scope, b"content-length") or 0) > MAX_REQUEST_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    parts, size = [], 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The connection closed before the request was complete.")
        parts.append(message.get("body", b""))
        size += len(parts[-1])
        if size > MAX_REQUEST_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        if not message.get("more_body"):
            return b"".join(parts)
