"""What every request passes through. Each layer is plain ASGI, and costs microseconds."""

import re
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from hmac import compare_digest
from http import HTTPMethod
from itertools import count
from secrets import token_hex
from time import perf_counter
from typing import Any

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.api.problems import EXPECTED, explain, problem
from app.serving import metrics

_REQUEST_ID = re.compile(rb"[\w.:-]{1,128}")
_METHODS = frozenset(HTTPMethod.__members__)

_latency = cache(metrics.LATENCY.labels)


def header(scope: Scope, name: bytes) -> bytes:
    for each, value in scope["headers"]:
        if each == name:
            return value
    return b""


class StripPrefix:
    """Takes a prefix off the paths that have it, so that the guards and routes within need not know of it."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, path = self._app, scope.get("path", "")
        if path == self._prefix:  # the console's links are relative to the slash
            app = RedirectResponse(f"{path}/")
        elif path.startswith(f"{self._prefix}/"):
            scope["path"] = path.removeprefix(self._prefix)
        await app(scope, receive, send)


class Shortcut:
    """Hands the busiest routes their requests at once, past FastAPI's own layers and its search of all routes."""

    def __init__(self, api: FastAPI, names: Sequence[str]) -> None:
        self._api = api
        self._routes = [
            route for name in names for route in api.routes if isinstance(route, APIRoute) and route.name == name
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._routes if scope["type"] == "http" else ():
            if (match := route.path_regex.match(scope["path"])) and scope["method"] in (route.methods or ()):
                scope.update(app=self._api, route=route, path_params=match.groupdict())
                try:
                    await route.app(scope, receive, send)
                except Exception as error:
                    await (await explain(Request(scope), error))(scope, receive, send)
                    if not isinstance(error, EXPECTED):
                        raise
                return
        await self._api(scope, receive, send)


class RequireKey:
    """Guards by path, so that a new route cannot be left open by mistake."""

    def __init__(self, app: ASGIApp, api_key: str, admin_key: str) -> None:
        self._app = app
        self._api, self._admin = (sha256(key.encode()).digest() for key in (api_key, admin_key))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"].startswith(("/v1", "/metrics")):
            scheme, _, key = header(scope, b"authorization").partition(b" ")
            offered = sha256(key.strip()).digest()  # of a fixed length, so that not even the key's length leaks
            is_admin, is_api = compare_digest(offered, self._admin), compare_digest(offered, self._api)
            if scheme.lower() != b"bearer" or not (is_admin or is_api):
                app = problem(401, "Send a valid key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
            elif not is_admin and scope["path"].startswith("/v1/admin"):
                app = problem(403, "This route needs the admin key.")
        await app(scope, receive, send)


class Observe:
    """Gives a request an id, times it and logs it. The log names the route and not the path, which may hold an id."""

    def __init__(self, app: ASGIApp, access_log: bool) -> None:
        self._app = app
        self._access_log = access_log
        self._ids = map(f"{token_hex(6)}-%d".encode().__mod__, count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = perf_counter(), 500
        request_id = header(scope, b"x-request-id")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = next(self._ids)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            await send(message)

        trouble: dict[str, Any] = {}
        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:  # it has been answered with a 500 already
            trouble = logs.describe(error)
        if "trouble" in scope:
            trouble["error"] = scope["trouble"]

        seconds = perf_counter() - start
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        _latency(method, route, status).observe(seconds)
        if self._access_log or trouble:
            logs.write(
                "error" if trouble else "info",
                "request",
                request_id=request_id.decode(),
                method=method,
                route=route,
                status=status,
                ms=round(seconds * 1000, 2),
                **trouble,
            )
        return None
