"""The training process: `python -m app.training.trainer JOB PIPE`. It reports to its runner through the pipe."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal, NamedTuple

from app import logs
from app.compiling import second_compiler
from app.settings import Settings
from app.store import Job, Store, StoreError
from app.store.jobs import not_compared
from app.store.models import Model
from app.training import snapshots
from app.training.engines import catch_up, restore
from app.training.runner import Setback, Success
from app.training.spilling import spill
from app.training.word_vectors import VectorsError, give_vectors
from core.engine import Engine, LayoutError, snapshot_format
from core.queries import ItemQuery, TagQuery
from core.training import train

_READ, _TRAINED = 0.15, 0.9  # progress at the end of those stages
_UNGATED = {
    "request": "The retrain was forced.",
    "erasure": "A retrain after an erasure replaces the serving model whatever it scores.",
    "repair": "The serving model is damaged or in another release's format.",
}


class _Saved(NamedTuple):
    success: Success
    answers: list[object]
    """The trained engine's `_sample_answers`."""


def work(store: Store, job: Job, progress: Callable[[float], None]) -> Success | Setback:
    saved = _train_and_save(store, job, progress)  # the engines end with it, and make room for the snapshot's copy
    if isinstance(saved, Setback):
        return saved
    if fault := _snapshot_fault(store, saved.success.model, saved.answers):
        return Setback("failed", f"The new model's snapshot cannot serve: {fault}.")
    return saved.success


def _train_and_save(store: Store, job: Job, progress: Callable[[float], None]) -> _Saved | Setback:
    to_disk = partial(spill, store.settings)
    with store.view() as view:
        serving = store.models.get(view.head.model)
        incumbent = _incumbent(store, job, serving)
        if isinstance(incumbent, Engine):
            incumbent.models.spill_with(to_disk)
            incumbent.models.spill()  # first, since a snapshot's pages stay in memory once they are written to
            catch_up(incumbent, view).models.spill()
        engine = Engine()
        engine.models.spill_with(to_disk)
        catch_up(engine, view)
    topics = _topics(job, serving)
    try:
        if store.settings.word_vectors:
            give_vectors(engine, store.settings.word_vectors)
    except VectorsError as error:
        if job.reason not in ("erasure", "repair"):
            return Setback("failed", str(error))
        logs.logger.warning("%s The %s goes ahead without them.", error, job.reason)
    progress(_READ)

    with ExitStack() as stack:
        cluster = None
        if store.settings.dask_scheduler:
            from app.cluster import connect

            cluster = stack.enter_context(connect(store.settings.dask_scheduler))
        outcome = train(
            engine,
            topics=topics,
            incumbent=incumbent if isinstance(incumbent, Engine) else None,
            gate=not job.force,
            cluster=cluster,
            progress=lambda done: progress(_READ + done * (_TRAINED - _READ)),
        )
    comparison = outcome.comparison._asdict() if isinstance(incumbent, Engine) else not_compared(incumbent)
    if outcome.rejection_reason:
        return Setback("rejected", outcome.rejection_reason, outcome.scores, comparison)
    del incumbent
    answers, arrays = _sample_answers(engine), engine.to_arrays()
    model = snapshots.save(
        store, arrays, version=job.id, position=engine.position, format=snapshot_format(), scores=outcome.scores
    )
    model = model._replace(topics=engine.models.topics.count, topics_chosen=topics is not None)
    return _Saved(Success(model, comparison), answers)


def _incumbent(store: Store, job: Job, serving: Model | None) -> Engine | str:
    """The engine that the new one must not be worse than, or why there is none."""
    if serving is None:
        return "It is the site's first model."
    if job.force:
        return _UNGATED[job.reason]
    loaded = restore(store, serving.version)
    return loaded.engine if loaded.model else _UNGATED["repair"]


def _topics(job: Job, serving: Model | None) -> int | Literal["auto"] | None:
    """None leaves the number to the size of the site."""
    if job.topics is None:
        return serving.topics if serving and serving.topics_chosen else None
    return None if job.topics == "default" else job.topics


def _snapshot_fault(store: Store, model: Model, answers: list[object]) -> str | None:
    """Load the snapshot from the database as a worker will, and see that it answers as the engine that was saved."""
    try:
        loaded = Engine().restore(snapshots.load(store, model))
    except (snapshots.DamagedError, LayoutError) as error:
        return str(error)
    return None if _sample_answers(loaded) == answers else "it answers otherwise than the model did"


def _sample_answers(engine: Engine) -> list[object]:
    answers: list[object] = [topics := engine.topics(3), engine.recommend(ItemQuery(""))]
    for topic in topics:
        answers.append(engine.suggest(TagQuery(body=" ".join(topic.words))))
        answers.extend(engine.recommend(ItemQuery(user)) for user in topic.users[:1])
    return answers


def _leave_with(runner: Connection) -> None:
    """The runner never writes, so a read ends only when it has gone."""
    with suppress(EOFError, OSError):
        runner.recv_bytes()
    os._exit(1)


def main(job_id: int, runner: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the runner's business
    threading.Thread(target=_leave_with, args=[runner], daemon=True).start()
    with suppress(OSError):  # when memory runs out, Linux should end this process rather than a worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    logs.configure()
    sending = threading.Lock()

    def report(message: float | Success | Setback) -> None:
        with sending:
            runner.send(message)

    try:
        store = Store.open(Settings())
        job = store.jobs.get(job_id)
        assert job is not None
        with second_compiler():
            outcome = work(store, job, report)
        report(outcome)
    except MemoryError:
        report(Setback("failed", "The trainer ran out of memory."))
    except StoreError as error:
        report(Setback("failed", str(error)))
    except Exception as error:
        logs.logger.exception("Training failed.")
        report(Setback("failed", f"Training failed with {type(error).__name__}: {error}"))


if __name__ == "__main__":
    main(int(sys.argv[1]), Connection(int(sys.argv[2])))
