"""Where numba keeps compiled kernels: in one folder for each version of the source of `core/`.

A compiled kernel contains the kernels that it calls and the constants that it reads, but numba compiles it again only
when its own file changes. Left to itself, it would go on running old code after an upgrade.
"""

import hashlib
import inspect
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType

CORE = Path(__file__).parents[1] / "core"
ALWAYS_KEPT = 3
"""So many of the most recently used versions are never deleted."""
IDLE = 24 * 3600
"""Seconds without use after which any other version is deleted."""


def use_kernel_cache() -> None:
    """Have numba use `Locator`, in this process and its children. Call it before numba is imported."""
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = f"{__name__}.{Locator.__name__}"


class Locator:
    """Tells numba where one function is cached. The methods are those that `numba.core.caching` calls."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    @classmethod
    def from_function(cls, function: FunctionType, _file: str) -> "Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(kernel_folder() / self._function.__module__)

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)

    def get_source_stamp(self) -> bytes:
        """The folder's name vouches for `core/`, and this for a kernel outside it, such as a benchmark's."""
        return _digest(Path(inspect.getfile(self._function)))

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


def source_key() -> str:
    """A hash of the source of `core/`, which is the same wherever and whenever that was installed."""
    files = sorted((path.relative_to(CORE).as_posix(), _digest(path)) for path in CORE.rglob("[!.]*.py"))
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16]


@cache
def kernel_folder() -> Path:
    """This version's folder, in the first place that can be written to.

    Kernels that were compiled ahead of time in a read-only place, as in a container's image, are copied to it.
    """
    key, read_only = source_key(), []
    for place in _places():
        folder = place / key
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            read_only.append(folder)
            continue
        for compiled in read_only:
            _copy_missing(compiled, folder)
        with suppress(OSError):  # another process may be doing the same
            folder.touch()
            _delete_idle(place)
        return folder
    # This happens at the first call of any kernel, where no command expects an error.
    raise SystemExit(
        f"Tagloom cannot write its compiled kernels to {_data_folder()}. Set TAGLOOM_DATA_DIR or NUMBA_CACHE_DIR."
    )


def _places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "tagloom-kernels").absolute()
    if (home := Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))).is_absolute():
        yield home / "tagloom-kernels"
    yield _data_folder() / "kernels"


def _data_folder() -> Path:
    from app.settings import Settings

    settings = Settings()
    with suppress(OSError):
        settings.folder()
    return settings.data_dir.absolute()


def _copy_missing(source: Path, target: Path) -> None:
    """Copy each module's folder whole or not at all, since another process may already be reading the target."""
    with suppress(OSError):
        for module in source.iterdir():
            if not (target / module.name).exists():
                with tempfile.TemporaryDirectory(dir=target) as scratch, suppress(OSError):
                    for file in module.iterdir():
                        shutil.copyfile(file, Path(scratch, file.name))
                    os.rename(scratch, target / module.name)


def _delete_idle(place: Path) -> None:
    by_last_use = sorted((folder.stat().st_mtime, folder) for folder in place.iterdir())
    for used, folder in by_last_use[:-ALWAYS_KEPT]:
        if time.time() - used > IDLE:
            shutil.rmtree(folder)


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
