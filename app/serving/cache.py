"""Replies kept for under a minute. A key names all that its reply depends on, so nothing is ever invalidated."""

from contextlib import suppress
from typing import Protocol

from cachetools import TTLCache

from app.settings import Settings

LIFETIME_SECONDS = 55


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...
    async def put(self, key: str, value: bytes) -> None: ...
    async def close(self) -> None: ...


class CacheError(Exception):
    """The cache's settings cannot work."""


class LocalCache:
    """Inside the process. `capacity` is in bytes."""

    _OVERHEAD = 500  # bytes for a key and its bookkeeping

    def __init__(self, capacity: int = 32 * 2**20, lifetime: float = LIFETIME_SECONDS) -> None:
        self._entries = TTLCache[str, bytes](capacity, lifetime, getsizeof=lambda value: len(value) + self._OVERHEAD)

    async def get(self, key: str) -> bytes | None:
        return self._entries.get(key)

    async def put(self, key: str, value: bytes) -> None:
        with suppress(ValueError):  # it is larger than the whole cache
            self._entries[key] = value

    async def close(self) -> None:
        self._entries.clear()


def open_cache(settings: Settings) -> Cache:
    if settings.redis_url is None:
        return LocalCache()
    from app.serving.redis_cache import RedisCache

    return RedisCache(settings.redis_url)
