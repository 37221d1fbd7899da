"""A worker's engine, kept up with the log and with the active model."""

import asyncio
import gc
import logging
import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

from app.serving import metrics
from app.serving.heads import Heads
from app.store import Store, StoreError
from app.store.head import POLL_SECONDS, Head
from app.training import engines
from core.changes import Entry
from core.engine import Engine, warm_up

logger = logging.getLogger(__name__)

# Both in events' worth of work.
_STRETCH = 50_000  # read from the database at a time
_SLICE = 1_000  # applied before other requests get a turn


class _Stretch(NamedTuple):
    """Whole transactions, up to a position."""

    entries: list[Entry]
    position: int
    last: bool


class LiveEngine:
    """Used from the event loop alone. After `sync`, `engine` reflects every write that has had its reply."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads = Heads(store.database)
        self._loaded = engines.Loaded(Engine(), None)
        self._stands_for: int | None = None  # the version that was asked for, even if it could not be had
        self._loading: asyncio.Task[None] | None = None
        self._following = asyncio.Lock()

    @property
    def engine(self) -> Engine:
        return self._loaded.engine

    @property
    def version(self) -> int:
        return self._loaded.model.version if self._loaded.model else 0

    @property
    def ready(self) -> bool:
        return self._stands_for is not None

    def damaged_version(self) -> int | None:
        return self._stands_for if self._loaded.damaged else None

    async def sync(self, own_writes: bool = False) -> None:
        """Catch up with the database.

        A write of this worker's gets no reply until it has been applied. Until then only its writer, who says
        `own_writes`, has to wait for it, and a large batch holds up nobody else.
        """
        head = await self.check()
        while self._stands_for != head.model and (head.staged is None or self._stands_for != head.staged):
            assert self._loading is not None
            await asyncio.shield(self._loading)
            head = await self.check()
        needed = head.position - (not own_writes and head.position == self._store.last_written)
        if self.engine.position < needed:
            metrics.LOG_LAG.set(head.position - self.engine.position)
            async with self._following:
                if self.engine.position < needed:
                    await self._follow(self.engine)
            metrics.LOG_LAG.set(0)

    async def check(self) -> Head:
        """Read the head, and start loading any other version that it asks for."""
        head = await self._heads.read()
        wanted = head.staged or head.model
        if wanted != self._stands_for and (self._loading is None or self._loading.done()):
            self._loading = asyncio.create_task(self._switch(wanted, staged=head.staged is not None))
            self._loading.add_done_callback(_log_failure)
        return head

    async def keep_up(self) -> None:
        """Follow the database while no request does, and work off the engine's backlog between requests."""
        available = True
        while True:
            try:
                await self.sync(own_writes=True)
                if not available:
                    logger.info("The database is back.")
                available = True
                await self._update()
            except StoreError as error:
                if available:
                    logger.error("%s", error)
                available = False
            except Exception:
                logger.exception("The engine could not follow the database.")
            self._measure()
            if not (available and self.engine.backlog):
                await asyncio.sleep(POLL_SECONDS)

    def close(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._heads.close()

    async def _update(self) -> None:
        until = time.monotonic() + POLL_SECONDS
        while self.engine.backlog and time.monotonic() < until:
            self.engine.update()
            await asyncio.sleep(0.002)

    def _measure(self) -> None:
        model = self._loaded.model
        metrics.MODEL_VERSION.set(self.version)
        metrics.MODEL_AGE.set(time.time() - model.created_at if model else 0)
        metrics.BACKLOG.set(self.engine.backlog)

    async def _follow(self, engine: Engine) -> None:
        stretches = _stretches(self._store, engine.position)
        while True:
            stretch = await asyncio.to_thread(next, stretches)
            for turn, entries in enumerate(engines.batches(stretch.entries, _SLICE)):
                if turn:
                    await asyncio.sleep(0)
                engine.apply(entries)
            engine.position = stretch.position
            if stretch.last:
                break
        engine.update()

    async def _switch(self, version: int, staged: bool) -> None:
        loaded = await asyncio.to_thread(self._load, version, staged)
        async with self._following:  # the old engine stands still, so the new one ends up no further back
            await self._follow(loaded.engine)
            self._loaded, self._stands_for = loaded, version
        self._measure()
        logger.info("Serving %s.", f"model {version}" if loaded.model else "from the tables, with no trained model")

    def _load(self, version: int, staged: bool) -> engines.Loaded:
        with self._store.models.loading(version) if staged else nullcontext():
            if not self.ready:
                warm_up()
                gc.freeze()  # or each full collection would pause requests to walk numba's objects
            return engines.load(self._store, version)


def _stretches(store: Store, since: int) -> Iterator[_Stretch]:
    """One view's changes, cut between transactions: if the database fails midway, none is left half applied."""
    entries: list[Entry] = []
    cost = 0
    with store.view() as view:
        for entry in view.changes(since):
            if cost >= _STRETCH and entry[0] != entries[-1][0]:
                yield _Stretch(entries, entries[-1][0], last=False)
                entries, cost = [], 0
            entries.append(entry)
            cost += engines.cost_of(entry)
    yield _Stretch(entries, view.head.position, last=True)


def _log_failure(loading: asyncio.Task[None]) -> None:
    if not loading.cancelled() and (error := loading.exception()):
        logger.error("A model could not be loaded.", exc_info=error)
