"""An engine is a snapshot, or nothing, plus the changes since."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from app.store import Store
from app.store.models import Model
from app.store.view import View
from app.training import snapshots
from core.changes import Entry, Event, Post
from core.engine import Engine, snapshot_format

logger = logging.getLogger(__name__)

_POST_COST = 50  # in events
_CHARACTERS_PER_COST = 1_000
_BULK = 200_000


class Loaded(NamedTuple):
    engine: Engine
    model: Model | None
    """None if the engine is untrained."""
    damaged: bool = False


def fresh_engine(store: Store) -> Engine:
    """An untrained engine that knows all that is in the tables."""
    with store.view() as view:
        return catch_up(Engine(), view)


def current_engine(store: Store) -> Engine:
    """The engine that the service answers with."""
    with store.view() as view:
        return catch_up(restore(store, view.head.model).engine, view)


def restore(store: Store, version: int) -> Loaded:
    """A version as it was trained. If it cannot be had, an empty engine stands in."""
    model = store.models.get(version)
    if model is None:
        return Loaded(Engine(), None)
    try:
        if model.format != snapshot_format():
            raise snapshots.DamagedError(f"it has format {model.format}, and not {snapshot_format()}")
        engine = Engine()
        engine.restore(snapshots.load(store, model))
    except (snapshots.DamagedError, KeyError) as error:
        logger.error("The snapshot of model %d is damaged or outdated (%s). It needs a retrain.", version, error)
        return Loaded(Engine(), None, damaged=True)
    engine.position = model.position
    return Loaded(engine, model)


def catch_up(engine: Engine, view: View) -> Engine:
    for batch in batches(view.changes(engine.position), _BULK):
        engine.apply(batch)
    engine.position = view.head.position
    return engine


def batches(entries: Iterable[Entry], budget: int) -> Iterator[list[Entry]]:
    """Entries in lists that each take about as long to apply, and as much memory, as `budget` events."""
    batch, cost = [], 0
    for entry in entries:
        batch.append(entry)
        cost += cost_of(entry)
        if cost >= budget:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def cost_of(entry: Entry) -> int:
    change = entry[1]
    if isinstance(change, Event):
        return len(change.tags) or 1
    if isinstance(change, Post):
        return _POST_COST + len(change.tags) + len(change.body) // _CHARACTERS_PER_COST
    return _POST_COST
