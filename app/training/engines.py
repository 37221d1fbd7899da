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

_POST_COST = 50
_ANALYSED = 21_000  # characters of a post
_BULK = 200_000
_BATCHES_BETWEEN_SPILLS = 20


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
        with store.view() as view:
            if view.marks(model.position, model.position) != {model.position: engine.mark}:
                raise snapshots.DamagedError("it learnt from writes that a restore of the database has since lost")
    except (snapshots.DamagedError, KeyError) as error:
        logger.error("The snapshot of model %d is damaged or outdated (%s). It needs a retrain.", version, error)
        return Loaded(Engine(), None, damaged=True)
    engine.position = model.position
    return Loaded(engine, model)


def catch_up(engine: Engine, view: View) -> Engine:
    for number, batch in enumerate(batches(view.changes(engine.position), _BULK), 1):
        engine.apply(batch)
        if number % _BATCHES_BETWEEN_SPILLS == 0:
            engine.models.spill()  # which does nothing outside a trainer
    engine.position, engine.mark = view.head.position, view.head.mark
    return engine


def batches(entries: Iterable[Entry], budget: int) -> Iterator[list[Entry]]:
    """Entries in lists that each cost no more than `budget`, unless one entry does."""
    batch: list[Entry] = []
    total = 0
    for entry in entries:
        cost = cost_of(entry)
        if batch and total + cost > budget:
            yield batch
            batch, total = [], 0
        batch.append(entry)
        total += cost
    if batch:
        yield batch


def cost_of(entry: Entry) -> int:
    """The time that an entry takes to apply if all its tags and words are new, in units of one such tag."""
    change = entry[1]
    if isinstance(change, Event):
        return sum(1 + len(tag) // 32 for tag in change.tags) or 1
    if not isinstance(change, Post):
        return _POST_COST
    text = (change.title + change.body[:_ANALYSED])[:_ANALYSED]
    words = (len(text) + sum(map(len, change.tags))) // (50 if text.isascii() else 20)
    values = sum(1 if isinstance(value, str) else len(value) for value in change.attributes.values())
    return _POST_COST + len(change.tags) + words + len(change.body) // 1_000 + values // 20
