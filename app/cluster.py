"""Training on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from core.models.topics.cluster import Cluster, Resident

PATIENCE = 60.0
"""Seconds to wait for a scheduler, or for a cluster to have any worker."""


@contextmanager
def connect(address: str, patience: float = PATIENCE) -> Iterator[Cluster]:
    """The cluster of the scheduler at this address. Its workers must have the same version of Tagloom installed."""
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise RuntimeError("Training on a cluster needs Dask: install tagloom[dask]") from error

    # Tasks carry their data with them, so that the scheduler can run them again when a worker is lost.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        ThreadPoolExecutor(thread_name_prefix="cluster") as waiters,
        Client(address, timeout=patience, set_as_default=False) as client,
    ):
        yield _DaskCluster(client, waiters, patience)


class _DaskCluster(Cluster):
    def __init__(self, client: Any, waiters: ThreadPoolExecutor, patience: float) -> None:
        self._client, self._waiters, self._patience = client, waiters, patience

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._watch(self._client.submit(_task(function, *args, **kwargs), pure=False))

    def workers(self) -> int:
        return len(self._addresses())

    def keep(self, worker: int, build: Callable[..., Any], *args: Any) -> Resident:
        addresses = self._addresses()
        home = addresses[worker % len(addresses)]
        submit_there = partial(self._client.submit, workers=[home], allow_other_workers=True, pure=False)
        kept = submit_there(_task(build, *args))
        return lambda function, *args: self._watch(submit_there(partial(_call, function, args), kept))

    def _addresses(self) -> list[str]:
        self._client.wait_for_workers(1, timeout=self._patience)
        return sorted(self._client.nthreads())

    def _watch(self, task: Any) -> Future[Any]:
        return self._waiters.submit(self._result, task)

    def _result(self, task: Any) -> Any:
        """Wait for as long as the cluster has a worker."""
        while not task.done():
            try:
                return task.result(timeout=self._patience)
            except TimeoutError:
                self._addresses()
        return task.result()


def _task(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """In a partial, the arguments are opaque: Dask would otherwise search them for keys of its own.

    Unpickling `_run` imports `app` before `core`, which gives a worker the right cache of kernels.
    """
    return partial(_run, partial(function, *args, **kwargs))


def _run(work: Callable[[], Any]) -> Any:
    return work()


def _call(function: Callable[..., Any], args: tuple[Any, ...], kept: Any) -> Any:
    return function(kept, *args)
