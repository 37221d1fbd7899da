"""Puts the routes, the pages and the middleware together."""

from importlib.metadata import version
from typing import Any, cast

from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from app.api import problems
from app.api.middleware import Observe, RequireKey, Shortcut, StripPrefix
from app.api.public_guard import PublicGuard
from app.api.routes import admin, health, items, pages, public, recommendations, review, tags, usage, users, vocabulary
from app.keys import find_key
from app.serving.worker import Worker
from app.settings import Settings

_DESCRIPTION = """
Tag suggestions and recommendations for blogs, forums and bookmark sites.

Send a key as `Authorization: Bearer KEY`. The routes under `/v1/admin` need the admin key, which also opens the rest.
Those under `/public` need none, and exist only if `TAGLOOM_PUBLIC_ORIGINS` is set.
Errors are RFC 9457 problem documents.
"""


def create_app(settings: Settings) -> ASGIApp:
    worker = Worker(settings)
    modules = [recommendations, tags, items, users, admin, vocabulary, review, usage, health, pages]
    if settings.public_origins:
        modules.insert(0, public)
    api = FastAPIOffline(
        title="Tagloom",
        version=version("tagloom"),
        description=_DESCRIPTION,
        routes=[route for module in modules for route in module.router.routes],
        exception_handlers=problems.HANDLERS,
        lifespan=lambda _: worker.running(),
        redirect_slashes=False,
        servers=[{"url": "."}],  # beside the OpenAPI document, whatever path a proxy serves that under
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    api.state.worker = worker

    app: ASGIApp = Shortcut(api, ["public_related", "suggest_tags", "recommend", "similar_items"])
    app = RequireKey(app, find_key(settings, "api").secret, find_key(settings, "admin").secret)
    if settings.public_origins:
        app = PublicGuard(app, settings)
    if settings.trusted_proxies:
        app = cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, app), settings.trusted_proxies))
    if settings.path_prefix:
        app = StripPrefix(app, settings.path_prefix)
    if settings.cors_origins:
        app = CORSMiddleware(
            app,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "PATCH", "DELETE"],
            allow_headers=["Authorization", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return Observe(app, settings.access_log)
