"""Reading the log's head from the event loop."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor

from app.store import UnavailableError
from app.store.database import Database
from app.store.head import Head, Probe

_PATIENCE_SECONDS = 2


class Heads:
    """Gives a head no older than the call. Callers share the next check that has yet to start."""

    def __init__(self, database: Database) -> None:
        self._probe = Probe(database)
        self._embedded = database.embedded
        self._latest: Head | None = None  # each call discards it, as it is older than that call
        self._thread = ThreadPoolExecutor(1, "head")
        self._next: tuple[Future[Head], asyncio.Future[Head]] | None = None
        self._overdue: Future[Head] | None = None

    async def read(self) -> Head:
        if self._embedded:
            self._latest = None
            await asyncio.sleep(0)
            self._latest = self._latest or self._probe.read()
            return self._latest
        if self._overdue is None or self._overdue.done():
            check, ended = self._unstarted_check()
            await asyncio.wait([ended], timeout=_PATIENCE_SECONDS)
            if check.done():
                return check.result()
            self._overdue = check
        raise UnavailableError("The database is unavailable: it does not answer.")

    def close(self) -> None:
        self._thread.submit(self._probe.close)
        self._thread.shutdown(wait=False)

    def _unstarted_check(self) -> tuple[Future[Head], asyncio.Future[Head]]:
        if self._next is None or self._next[0].running() or self._next[0].done():
            check = self._thread.submit(self._probe.read)
            ended = asyncio.wrap_future(check)
            ended.add_done_callback(asyncio.Future.exception)  # or asyncio would log it as unseen
            self._next = check, ended
        return self._next
