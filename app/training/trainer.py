"""The training process: `python -m app.training.trainer JOB PIPE`. It reports to its runner through the pipe."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from app import logs
from app.settings import Settings
from app.store import Job, Store, StoreError
from app.store.models import Model
from app.training import snapshots
from app.training.engines import catch_up, restore
from app.training.runner import Setback
from core.engine import FORMAT, Engine
from core.training import train

_READ, _TRAINED = 0.15, 0.9  # progress at the end of those stages


def work(store: Store, job: Job, progress: Callable[[float], None]) -> Model | Setback:
    with store.view() as view:
        engine = catch_up(Engine(), view)
        serving = None if job.force else restore(store, view.head.model)
        incumbent = catch_up(serving.engine, view) if serving and serving.model else None
    progress(_READ)

    with ExitStack() as stack:
        cluster = None
        if store.settings.dask_scheduler:
            from app.cluster import connect

            cluster = stack.enter_context(connect(store.settings.dask_scheduler))
        outcome = train(
            engine,
            topics=job.topics,
            incumbent=incumbent,
            cluster=cluster,
            progress=lambda done: progress(_READ + done * (_TRAINED - _READ)),
        )
    if outcome.rejection_reason:
        return Setback("rejected", outcome.rejection_reason, outcome.scores)
    arrays = engine.to_arrays()
    return snapshots.save(store, arrays, version=job.id, position=engine.position, format=FORMAT, scores=outcome.scores)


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

    def report(message: float | Model | Setback) -> None:
        with sending:
            runner.send(message)

    try:
        store = Store.open(Settings())
        job = store.jobs.get(job_id)
        assert job is not None
        report(work(store, job, report))
    except MemoryError:
        report(Setback("failed", "The trainer ran out of memory."))
    except StoreError as error:
        report(Setback("failed", str(error)))
    except Exception as error:
        logs.logger.exception("Training failed.")
        report(Setback("failed", f"Training failed with {type(error).__name__}: {error}"))


if __name__ == "__main__":
    main(int(sys.argv[1]), Connection(int(sys.argv[2])))
