import asyncio

import pytest

from app.serving.cache import CacheError, LocalCache, open_cache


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


def test_a_reply_larger_than_the_cache_is_not_kept():
    assert remembered(LocalCache(capacity=5_000), "a") == []


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://:hunter2@127.0.0.1?ssl_cert_reqs=none", "ssl_cert_reqs"),
        ("redis://:hunter2@127.0.0.1?pool=5", "pool"),
        ("redis://:hunter2@127.0.0.1?socket_timeout=soon", "socket_timeout"),
        ("rediss://:hunter2@127.0.0.1?ssl_ca_certs=/missing.pem", "No such file"),
    ],
)
def test_a_redis_url_that_cannot_work_is_explained(make_settings, url, cause):
    with pytest.raises(CacheError, match=f"TAGLOOM_REDIS_URL .*{cause}") as refusal:
        open_cache(make_settings(redis_url=url))
    assert "hunter2" not in str(refusal.value)
