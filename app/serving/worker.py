"""All that one serving process holds, with its start and its end."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from hashlib import blake2b
from typing import Concatenate, ParamSpec, TypeVar

from app.serving import metrics
from app.serving.cache import open_cache
from app.serving.live import LiveEngine
from app.serving.public import PublicSite
from app.serving.usage import Usage
from app.settings import Settings
from app.store import Store
from app.store.view import View
from app.training.scheduler import Scheduler

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.store = Store.open(settings)
        self.live = LiveEngine(self.store)
        self.cache = open_cache(settings)
        self.public = PublicSite(settings, self.live)
        self.usage = Usage(self.store.database)
        self.scheduler = Scheduler(self.store, self.live.damaged_version)
        # Writers take turns in the database anyway. Queued here, they hold no connection and no reader's thread.
        self._writer = ThreadPoolExecutor(1, "writer")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        keeping_up = asyncio.create_task(self.live.keep_up())
        saving_usage = asyncio.create_task(self.usage.keep_saving())
        self.scheduler.start()
        try:
            yield
        finally:
            keeping_up.cancel()
            saving_usage.cancel()
            self.live.close()
            await self.usage.save()
            await asyncio.to_thread(self.scheduler.stop)
            await self.cache.close()
            self._writer.shutdown()
            self.store.close()

    async def cached(
        self, user: str | None, question: object, answer: Callable[[], bytes], still_holds: Callable[[bytes], bool]
    ) -> bytes:
        """A list for the user, or with no `user` for anyone. The `question`'s repr says all that was asked.

        A reply from before someone else's tagging is served only if it `still_holds`.
        """
        stamp = self.live.stamp(user)
        digest = blake2b(repr((stamp.facts, question)).encode(), digest_size=16)
        key = f"tagloom:{self.store.site}:{digest.hexdigest()}"
        taggings, _, reply = (await self.cache.get(key) or b"").partition(b"\n")
        if reply and (taggings == stamp.taggings or still_holds(reply)):
            metrics.CACHE_HITS.inc()
            return reply
        metrics.CACHE_MISSES.inc()
        reply = answer()
        await self.cache.put(key, b"%s\n%s" % (stamp.taggings, reply))
        return reply

    async def read(
        self, query: Callable[Concatenate[View, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        def run() -> Result:
            with self.store.view() as view:
                return query(view, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def write(
        self, change: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Call one of the store's methods, and return when the engine has learnt what it stored."""
        result = await asyncio.get_running_loop().run_in_executor(self._writer, partial(change, *args, **kwargs))
        await self.live.sync(own_writes=True)
        return result
