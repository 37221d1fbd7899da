"""Compiling the engine on two cores. `python -m app.compiling` does it ahead of time, as an image's build does."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, Popen

from app.kernels import kernel_folder
from core.warming import warm_up


@contextmanager
def second_compiler() -> Iterator[None]:
    """For work that compiles kernels as it goes. The first time, another process compiles from the other end."""
    if (os.cpu_count() or 1) == 1 or not _is_first():
        yield
        return
    command = [sys.executable, "-P", "-m", __spec__.name, "backwards"]
    with Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as process:  # any error will be met here too
        try:
            yield
        finally:
            process.kill()


def compile_for_serving() -> None:
    with second_compiler():
        warm_up()


def _is_first() -> bool:
    try:
        (kernel_folder() / "started").mkdir()
    except OSError:
        return False
    return True


if __name__ == "__main__":
    if sys.argv[1:] == ["backwards"]:
        warm_up(backwards=True)
    else:
        compile_for_serving()
