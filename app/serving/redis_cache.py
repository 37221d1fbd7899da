"""The cache that workers and replicas share. Losing it costs only time."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import Any

from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis, SSLConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from app.serving import metrics
from app.serving.cache import LIFETIME_SECONDS, CacheError

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 0.2
_RETRY_SECONDS = 1
_CONNECTIONS = 16  # a burst of requests shares these: a TLS handshake for each would outlast the patience
_FAULTS = RedisError, OSError


class RedisCache:
    """After one fault, requests bypass Redis until a probe in the background finds it well again."""

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_pool(_pool(url))
        self._recovery: asyncio.Task[None] | None = None

    async def get(self, key: str) -> bytes | None:
        return None if self._recovery else await self._attempt(self._redis.get(key))

    async def put(self, key: str, value: bytes) -> None:
        if not self._recovery:
            await self._attempt(self._redis.set(key, value, ex=LIFETIME_SECONDS))

    async def close(self) -> None:
        if self._recovery:
            self._recovery.cancel()
        await self._redis.aclose()

    async def _attempt(self, command: Awaitable[Any]) -> Any:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await command
        except _FAULTS as error:
            if not self._recovery:
                logger.warning("Redis has failed (%r). Answering without a cache until it is back.", error)
                self._recovery = asyncio.create_task(self._recover())
            return None

    async def _recover(self) -> None:
        metrics.CACHE_DOWN.set(1)
        # The probe is a write, since a Redis that is full or read-only still answers a ping.
        while not await self._attempt(self._redis.set("tagloom:probe", b"", ex=1)):
            await asyncio.sleep(_RETRY_SECONDS)
        logger.info("Redis is back.")
        metrics.CACHE_DOWN.set(0)
        self._recovery = None


def _pool(url: str) -> BlockingConnectionPool:
    """Connects to nothing yet, but tries the URL's options and certificates, which requests would trip over."""
    try:
        pool = BlockingConnectionPool.from_url(url, retry=Retry(NoBackoff(), 0), max_connections=_CONNECTIONS)
        pool.connection_kwargs["decode_responses"] = False
        if isinstance(connection := pool.make_connection(), SSLConnection):
            connection.ssl_context.get()
    except (TypeError, ValueError, *_FAULTS) as error:
        raise CacheError(f"TAGLOOM_REDIS_URL cannot be used: {error}") from None
    return pool
