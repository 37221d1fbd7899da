import asyncio

from app.serving.cache import LocalCache


def remembered(cache, keys):
    async def fill_and_read():
        for key in keys:
            await cache.put(key, bytes(10_000))
        return [key for key in keys if await cache.get(key)]

    return asyncio.run(fill_and_read())


def test_the_oldest_entries_make_room():
    assert remembered(LocalCache(capacity=25_000), "abcde") == ["d", "e"]


def test_entries_expire():
    assert remembered(LocalCache(lifetime=0), "ab") == []
