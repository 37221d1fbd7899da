"""A model's arrays as bytes: in the database, which replicas share, and in a local file, whose pages workers share."""

import fcntl
import logging
import mmap
import os
import sys
import time
from ast import literal_eval
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zlib import crc32

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from app.store import Store
from app.store.models import CHUNKS_PER_TRANSACTION, Chunk, Model
from app.training.spilling import evict

logger = logging.getLogger(__name__)

Arrays = Mapping[str, NDArray[Any]]

_CHUNK_BYTES = 2**18
_ALIGNMENT = 64


class DamagedError(Exception):
    """A snapshot cannot be used, now or later."""


def save(store: Store, arrays: Arrays, *, version: int, position: int, format: int, scores: dict[str, Any]) -> Model:
    """Store the arrays' chunks, and describe them. They are not a model until that description is stored too."""
    starts, size = {}, _ALIGNMENT
    for name, array in arrays.items():
        starts[name] = size
        size += array.nbytes + -array.nbytes % _ALIGNMENT
    layout = repr([(name, dtype_to_descr(array.dtype), array.shape, starts[name]) for name, array in arrays.items()])
    model = Model(version, position, time.time(), format, size, 0, layout, scores)

    def stored_chunks() -> Iterator[Chunk]:
        chunks = (chunk for name, array in arrays.items() for chunk in _cut(array, starts[name]))
        while some := list(islice(chunks, CHUNKS_PER_TRANSACTION)):
            store.models.add_chunks(version, some)
            yield from some

    return model._replace(checksum=reduce(_add_to_checksum, stored_chunks(), _first_checksum(model)))


def load(store: Store, model: Model) -> Arrays:
    """Map the model's arrays, copy-on-write, fetching them first if this machine has no sound copy."""
    try:
        memory = _map_copy(store, model)
    except OSError as error:
        logger.error("Model %d cannot be copied to the data folder (%s). It is kept in memory.", model.version, error)
        memory = mmap.mmap(-1, model.size, access=mmap.ACCESS_COPY)
        _fetch(store, model, memory)
    try:
        return {
            name: np.ndarray(shape, descr_to_dtype(descr), memory, start)
            for name, descr, shape, start in literal_eval(model.layout)
        }
    except (SyntaxError, TypeError, ValueError) as error:
        raise DamagedError("its layout cannot be read") from error


def tidy(store: Store) -> None:
    """Delete the chunks of versions that are neither kept nor being trained, and every other local copy.

    That includes the copies of a site that this folder served before, which no erasure would otherwise reach.
    """
    store.models.sweep()
    with _lock(store):
        wanted = {f"{store.site}-{version}" for version in store.models.wanted()}
        for path in _folder(store).glob("*-*"):
            if path.stem.rpartition("-")[0] not in wanted:
                path.unlink(missing_ok=True)


def _cut(array: NDArray[Any], start: int) -> Iterator[Chunk]:
    """The array's bytes in chunks, without those that are all zeros, as its spare room is."""
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    for offset in range(0, len(data), _CHUNK_BYTES):
        piece = data[offset : offset + _CHUNK_BYTES]
        if piece.max():
            yield Chunk(start + offset, piece.tobytes())
    evict(array)


def _map_copy(store: Store, model: Model) -> mmap.mmap:
    path = _path(store, model)
    with _lock(store):
        if not _is_sealed(path, model):
            _make_copy(store, model, path)
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _make_copy(store: Store, model: Model, path: Path) -> None:
    """The file is backdated once verified. Any later write resets its time, so it need not be read to be trusted."""
    draft = path.with_suffix(".draft")
    try:
        with draft.open("wb") as file:
            _allocate(file, model.size)
            _fetch(store, model, file)
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft, (_seal_time(model),) * 2)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _allocate(file: IO[bytes], size: int) -> None:
    """Leave no holes: tmpfs fills one when it is touched through a mapping, or sends SIGBUS if it has no room."""
    if sys.platform == "linux":
        os.posix_fallocate(file.fileno(), 0, size)
    else:
        file.truncate(size)


def _fetch(store: Store, model: Model, target: IO[bytes] | mmap.mmap) -> None:
    checksum = _first_checksum(model)
    for chunk in store.models.chunks(model.version):
        if not (isinstance(chunk.data, bytes) and 0 <= chunk.start <= model.size - len(chunk.data)):
            raise DamagedError("a chunk is malformed")
        target.seek(chunk.start)
        target.write(chunk.data)
        checksum = _add_to_checksum(checksum, chunk)
    if checksum != model.checksum:
        raise DamagedError("its checksum is wrong")


def _first_checksum(model: Model) -> int:
    return crc32(f"{model.size} {model.position} {model.layout}".encode())


def _add_to_checksum(checksum: int, chunk: Chunk) -> int:
    return crc32(chunk.data, crc32(b"%d" % chunk.start, checksum))


def _is_sealed(path: Path, model: Model) -> bool:
    with suppress(FileNotFoundError):
        status = path.stat()
        return (status.st_size, status.st_mtime) == (model.size, _seal_time(model))
    return False


def _seal_time(model: Model) -> int:
    return int(model.created_at) - 60 - model.checksum % 3600


@contextmanager
def _lock(store: Store) -> Iterator[None]:
    """So that of the workers on one machine, only the first fetches a snapshot."""
    with (_folder(store) / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _path(store: Store, model: Model) -> Path:
    """With the checksum, since a database that is restored from a backup gives out the same versions again."""
    return _folder(store) / f"{store.site}-{model.version}-{model.checksum:08x}.snapshot"


def _folder(store: Store) -> Path:
    return store.settings.folder("models")
