"""A worker's engine, kept up with the log and with the active model."""

import asyncio
import gc
import logging
import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

from app.compiling import compile_for_serving
from app.serving import metrics
from app.serving.heads import Heads
from app.serving.marks import RECENT, Marks, RewoundError
from app.store import Store, StoreError
from app.store.head import POLL_SECONDS, Head
from app.training import engines
from core.changes import Entry
from core.engine import Engine

logger = logging.getLogger(__name__)

# Both in the units of `engines.cost_of`.
_STRETCH = 50_000  # read from the database at a time
_SLICE = 1_000  # applied before other requests get a turn

_GARBAGE = 2_000  # new objects between collections, as in Python 3.13


class _Stretch(NamedTuple):
    """Whole transactions, up to the last of the positions that have `marks`."""

    entries: list[Entry]
    marks: dict[int, int]
    last: bool


class Stamp(NamedTuple):
    """Names all that a list depends on. Workers that have followed the same log give the same stamp."""

    facts: tuple[int | None, ...]  # the model, the user's own events, the posts and the rules
    taggings: bytes  # everyone's


class LiveEngine:
    """Used from the event loop alone. After `sync`, `engine` reflects every write that has had its reply."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads = Heads(store.database)
        self._loaded = engines.Loaded(Engine(), None)
        self._marks = Marks({0: 0})
        self._built_at = 0  # where an engine that has no snapshot was read from the tables
        self._warm = False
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

    def stamp(self, user: str | None) -> Stamp:
        # The tables show no trace of what was erased, and a transaction that is partly applied does not count yet.
        first, last = self._built_at, self.engine.position
        own, changed, retagged = [min(max(each, first), last) for each in self.engine.stamp(user)]
        facts = self.version, own, changed, self._marks.at(max(own, changed))
        return Stamp(facts, b"%d %d" % (retagged, self._marks.at(retagged) or 0))

    async def sync(self, own_writes: bool = False) -> Head:
        """Catch up with the database.

        A write of this worker's gets no reply until it has been applied. Until then only its writer, who says
        `own_writes`, has to wait for it, and a large batch holds up nobody else.
        """
        while True:
            reached = self.engine.position
            head = await self.check()
            if not self.ready or self._stands_for not in (head.model, head.staged):
                assert self._loading is not None
                await asyncio.shield(self._loading)
            elif (
                head.mark == self._marks.latest
                or (not own_writes and self._store.last_written == (self._marks.latest, head.mark))
                or await self._reach(head, reached)
            ):
                return head

    async def check(self) -> Head:
        """Read the head, and start loading any other version that it asks for."""
        head = await self._heads.read()
        wanted = head.staged or head.model
        if wanted != self._stands_for and (self._loading is None or self._loading.done()):
            self._loading = asyncio.create_task(self._switch(wanted, staged=head.staged is not None))
            self._loading.add_done_callback(_log_failure)
        return head

    async def keep_up(self) -> None:
        """Follow the database while no request does, release held posts, and work off the engine's backlog."""
        available = True
        while True:
            try:
                if (await self.sync(own_writes=True)).release_is_due():
                    await asyncio.to_thread(self._store.release)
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

    async def _reach(self, head: Head, reached: int) -> bool:
        """Follow the log to a head that was read after `reached`. False if the engine must be loaded again."""
        metrics.LOG_LAG.set(max(0, head.position - reached))
        async with self._following:
            if self.ready and (head.position < reached or self._marks.at(head.position) != head.mark):
                try:
                    await self._follow(self.engine, self._marks)
                except RewoundError:
                    logger.warning("The database has gone back to an earlier state. The engine is loaded again.")
                    self._stands_for = None
        metrics.LOG_LAG.set(0)
        return self.ready

    async def _follow(self, engine: Engine, marks: Marks) -> None:
        stretches = _stretches(self._store, marks.position, marks.latest)
        while True:
            stretch = await asyncio.to_thread(next, stretches)
            for turn, entries in enumerate(engines.batches(stretch.entries, _SLICE)):
                if turn:
                    await asyncio.sleep(0)
                for _ in engine.applying(entries):
                    await asyncio.sleep(0)
            marks.extend(stretch.marks)
            engine.position, engine.mark = marks.position, marks.latest
            if stretch.last:
                break
        engine.update()

    async def _switch(self, version: int, staged: bool) -> None:
        loaded, marks = await asyncio.to_thread(self._load, version, staged)
        built_at = 0 if loaded.model else marks.position
        async with self._following:  # the old engine stands still, so the new one ends up no further back
            try:
                await self._follow(loaded.engine, marks)
            except RewoundError:
                return  # the next check starts over
            self._loaded, self._marks, self._built_at, self._stands_for = loaded, marks, built_at, version
        self._measure()
        logger.info("Serving %s.", f"model {version}" if loaded.model else "from the tables, with no trained model")

    def _load(self, version: int, staged: bool) -> tuple[engines.Loaded, Marks]:
        with self._store.models.loading(version) if staged else nullcontext():
            if not self._warm:
                compile_for_serving()
                gc.freeze()  # or each full collection would pause requests to walk numba's objects
                gc.set_threshold(_GARBAGE)
                self._warm = True
            loaded = engines.restore(self._store, version)
            with self._store.view() as view:
                position = engines.catch_up(loaded.engine, view).position
                return loaded, Marks(view.marks(position - RECENT, position))


def _stretches(store: Store, since: int, mark: int) -> Iterator[_Stretch]:
    """One view's changes, cut between transactions: if the database fails midway, none is left half applied."""
    entries: list[Entry] = []
    cost = 0
    with store.view() as view:
        marks = view.marks(since, view.head.position)
        if marks.get(since) != mark:
            raise RewoundError
        for entry in view.changes(since):
            if cost >= _STRETCH and entry[0] != (until := entries[-1][0]):
                yield _Stretch(entries, {each: marks[each] for each in range(since, until + 1)}, last=False)
                entries, cost, since = [], 0, until
            entries.append(entry)
            cost += engines.cost_of(entry)
    yield _Stretch(entries, marks, last=True)


def _log_failure(loading: asyncio.Task[None]) -> None:
    if not loading.cancelled() and (error := loading.exception()):
        logger.error("A model could not be loaded.", exc_info=error)
