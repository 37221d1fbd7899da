"""What stands before the public routes in place of a key."""

import logging

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.middleware import header
from app.api.problems import problem
from app.api.rate_limit import RateLimit
from app.settings import Settings

logger = logging.getLogger(__name__)

# A browser's or a proxy's copy would go on showing a post after it was hidden.
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class PublicGuard:
    """Limits each address's rate, and lets pages on the public origins read the replies, over either scheme."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._limit = RateLimit(settings.public_rate)
        self._may_miss_a_proxy = not settings.trusted_proxies
        hosts = [origin.partition("://")[2] for origin in settings.public_origins]
        origins = [f"{scheme}://{host}".encode() for scheme in ("http", "https") for host in hosts]
        self._headers = {origin: [*_HEADERS, (b"access-control-allow-origin", origin)] for origin in origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/public/"):
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *self._headers.get(header(scope, b"origin"), _HEADERS)]
            await send(message)

        app = self._app
        if wait := self._limit.wait(scope["client"][0] if scope["client"] else ""):
            app = problem(429, "This address has sent too many requests.", {"Retry-After": str(wait)})
            self._warn_of_proxy(scope)
        return await app(scope, receive, send_with_headers)

    def _warn_of_proxy(self, scope: Scope) -> None:
        if self._may_miss_a_proxy and header(scope, b"x-forwarded-for"):
            self._may_miss_a_proxy = False
            logger.warning(
                "A forwarded request was over the rate limit. All readers behind a proxy share one limit, "
                "unless TAGLOOM_TRUSTED_PROXIES names it."
            )
