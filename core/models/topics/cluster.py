"""Where the sampler's shards live: on this process's threads, or on other machines."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any

Resident = Callable[..., Future[Any]]
"""An object that stays on a worker: `resident(function, *args)` runs `function(the object, *args)` there."""


class Cluster(Executor, ABC):
    """An executor whose workers can keep an object between calls."""

    @abstractmethod
    def workers(self) -> int:
        """How many there are now."""

    @abstractmethod
    def keep(self, worker: int, build: Callable[..., Any], *args: Any) -> Resident:
        """Run `build(*args)` on a worker (counted modulo their number), and keep the result while it is referred to.

        If that worker is lost, the object is built again on another: it forgets whatever calls had changed in it.
        """


class Threads(ThreadPoolExecutor, Cluster):
    def __init__(self, threads: int) -> None:
        super().__init__(threads, "topics")
        self.threads = threads

    def workers(self) -> int:
        return self.threads

    def keep(self, worker: int, build: Callable[..., Any], *args: Any) -> Resident:
        kept = self.submit(build, *args)
        # The caller, who would only wait, runs the first resident. Two threads woken at once often land on one core.
        start = self.submit if worker else _Deferred
        return lambda function, *args: start(function, kept.result(), *args)


class _Deferred(Future[Any]):
    """Runs when its result is asked for, on the thread that asks."""

    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        super().__init__()
        self._run = partial(function, *args)

    def result(self, timeout: float | None = None) -> Any:
        if not self.done():
            self.set_result(self._run())
        return super().result()
