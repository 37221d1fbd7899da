"""A model's arrays as bytes: in the database, which replicas share, and in a local file, whose pages workers share."""

import fcntl
import mmap
import os
import time
from ast import literal_eval
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from app.store import Store
from app.store.models import CHUNKS_PER_TRANSACTION, Chunk, Model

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

    with _draft(store, model) as draft:
        model = model._replace(checksum=_write(draft, model, stored_chunks()))
        _seal(draft, store, model)
    return model


def load(store: Store, model: Model) -> Arrays:
    """Map the model's arrays, copy-on-write, fetching them first if this machine has no sound copy."""
    path = _path(store, model.version)
    with _lock(store):
        if not _is_sealed(path, model):
            with _draft(store, model) as draft:
                if _write(draft, model, store.models.chunks(model.version)) != model.checksum:
                    raise DamagedError("its checksum is wrong")
                _seal(draft, store, model)
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    try:
        return {
            name: np.ndarray(shape, descr_to_dtype(descr), memory, start)
            for name, descr, shape, start in literal_eval(model.layout)
        }
    except (SyntaxError, TypeError, ValueError) as error:
        raise DamagedError("its layout cannot be read") from error


def discard_copies(store: Store) -> None:
    """Delete this machine's copies of the versions that are neither kept nor being trained."""
    with _lock(store):
        copies = list(_folder(store).glob(f"{store.site}-*"))
        wanted = {_path(store, version).stem for version in store.models.wanted()}
        for path in copies:
            if path.stem not in wanted:
                path.unlink(missing_ok=True)


def _cut(array: NDArray[Any], start: int) -> Iterator[Chunk]:
    """The array's bytes in chunks, without those that are all zeros, as its spare room is."""
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    for offset in range(0, len(data), _CHUNK_BYTES):
        piece = data[offset : offset + _CHUNK_BYTES]
        if piece.max():
            yield Chunk(start + offset, piece.tobytes())


def _write(path: Path, model: Model, chunks: Iterable[Chunk]) -> int:
    """Write a sparse file, and return the checksum of all that defines it."""
    checksum = crc32(f"{model.size} {model.position} {model.layout}".encode())
    with path.open("wb") as file:
        for start, data in chunks:
            if not (isinstance(data, bytes) and 0 <= start <= model.size - len(data)):
                raise DamagedError("a chunk is malformed")
            file.seek(start)
            file.write(data)
            checksum = crc32(data, crc32(b"%d" % start, checksum))
        file.truncate(model.size)
        file.flush()
        os.fsync(file.fileno())
    return checksum


def _seal(draft: Path, store: Store, model: Model) -> None:
    """Backdate a verified copy. Any later write resets its time, so it need not be read to be trusted."""
    os.utime(draft, (_seal_time(model),) * 2)
    draft.replace(_path(store, model.version))


def _is_sealed(path: Path, model: Model) -> bool:
    with suppress(FileNotFoundError):
        status = path.stat()
        return (status.st_size, status.st_mtime) == (model.size, _seal_time(model))
    return False


def _seal_time(model: Model) -> int:
    return int(model.created_at) - 60 - model.checksum % 3600


@contextmanager
def _draft(store: Store, model: Model) -> Iterator[Path]:
    draft = _path(store, model.version).with_suffix(".draft")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _lock(store: Store) -> Iterator[None]:
    """So that of the workers on one machine, only the first fetches a snapshot."""
    with (_folder(store) / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _path(store: Store, version: int) -> Path:
    return _folder(store) / f"{store.site}-{version}.snapshot"


def _folder(store: Store) -> Path:
    return store.settings.folder("models")
