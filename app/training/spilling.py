"""Keeping a trainer's large arrays in temporary files, so that only the pages in use take up its memory.

Each stage of training reads much of a few arrays and little of the rest.
"""

import ctypes
import logging
import mmap
from tempfile import TemporaryFile

import numpy as np

from app.settings import Settings
from core.jit import Array

logger = logging.getLogger(__name__)

SMALLEST = 2**24
"""Bytes. A smaller array stays in memory, so a small site writes no file."""


class _Spilled(mmap.mmap):
    """A shared mapping of a file that has no name, and so goes when the process does."""


def spill(settings: Settings, array: Array) -> Array:
    """An equal array to use in its place, with no pages in memory; or the same, if it is small or the disk is full."""
    if array.nbytes < SMALLEST:
        return array
    _trim_heap()
    if isinstance(array.base, _Spilled):
        evict(array)
        return array
    try:
        with TemporaryFile(dir=settings.folder("models")) as file:
            file.write(np.ascontiguousarray(array).view(np.uint8).data)
            file.flush()
            memory = _Spilled(file.fileno(), 0)
    except OSError as error:
        logger.warning("An array cannot be written to the data folder (%s). It is kept in memory.", error)
        return array
    if isinstance(snapshot := getattr(array.base, "base", None), mmap.mmap):  # an engine holds views of its arrays
        _discard(array, snapshot)
    return np.ndarray(array.shape, array.dtype, memory)


def evict(array: Array) -> None:
    """Give up the pages of an array that was spilled. They come back from its file when they are next touched."""
    if isinstance(array.base, _Spilled):
        array.base.madvise(mmap.MADV_DONTNEED)


def _trim_heap() -> None:
    """glibc keeps what a stage's temporary arrays took, which comes to a gigabyte at a million posts."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _discard(array: Array, snapshot: mmap.mmap) -> None:
    """Give up the pages that lie wholly within one array of a snapshot, which its other arrays keep mapped."""
    start = array.ctypes.data - np.frombuffer(snapshot, np.uint8).ctypes.data
    first, end = start + -start % mmap.PAGESIZE, (start + array.nbytes) // mmap.PAGESIZE * mmap.PAGESIZE
    if first < end:
        snapshot.madvise(mmap.MADV_DONTNEED, first, end - first)
