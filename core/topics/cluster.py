"""Where the sampler's shards live: on this process's threads, or on other machines."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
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
        return lambda function, *args: self.submit(function, kept.result(), *args)
