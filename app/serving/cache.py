"""Replies kept for under a minute. A key names all that its reply depends on, so nothing is ever invalidated."""

import time
from collections import OrderedDict
from typing import Protocol

from app.settings import Settings

LIFETIME_SECONDS = 55


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...
    async def put(self, key: str, value: bytes) -> None: ...
    async def close(self) -> None: ...


class LocalCache:
    """Inside the process. All entries live equally long, so the oldest is always the one to go."""

    _OVERHEAD = 300  # bytes for a key and its bookkeeping

    def __init__(self, capacity: int = 32 * 2**20, lifetime: float = LIFETIME_SECONDS) -> None:
        self._entries: OrderedDict[str, tuple[float, bytes]] = OrderedDict()
        self._room = capacity
        self._lifetime = lifetime

    async def get(self, key: str) -> bytes | None:
        self._evict()
        entry = self._entries.get(key)
        return entry[1] if entry else None

    async def put(self, key: str, value: bytes) -> None:
        if key not in self._entries:
            self._entries[key] = time.monotonic() + self._lifetime, value
            self._room -= len(value) + self._OVERHEAD

    async def close(self) -> None:
        self._entries.clear()

    def _evict(self) -> None:
        now = time.monotonic()
        while self._entries and (self._room < 0 or next(iter(self._entries.values()))[0] <= now):
            _, (_, value) = self._entries.popitem(last=False)
            self._room += len(value) + self._OVERHEAD


def open_cache(settings: Settings) -> Cache:
    if settings.redis_url is None:
        return LocalCache()
    from app.serving.redis_cache import RedisCache

    return RedisCache(settings.redis_url)
