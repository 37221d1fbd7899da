"""Rows of different lengths in one pool."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays.simd import prefetch
from core.arrays.state import State, with_room
from core.jit import Array, kernel, leaf, threaded

SPAN = np.dtype([("start", np.int64), ("size", np.int32), ("room", np.int32)])

Rows = tuple[NDArray[np.void], Array]
"""A `Ragged` as kernels take it: its spans and its pool."""


@kernel
def row(rows: Rows, index: int) -> Array:
    """A view of one row. A row that was never written is empty."""
    spans, pool = rows
    start = size = 0
    if 0 <= index < len(spans):
        start, size = spans[index].start, spans[index].size
    return pool[start : start + size]


@leaf
def prefetch_rows(rows: Rows, indices: Array) -> None:
    """Ask for the rows' first values all at once, so that a loop over them does not wait for each in turn."""
    spans, pool = rows
    for index in indices:
        if index < len(spans):
            prefetch(pool, spans[index].start)
            prefetch(pool, spans[index].start + 8)


class Ragged(State):
    """A row that outgrows its room moves to the end of the pool, with room to spare, so waste stays in proportion."""

    def __init__(self, dtype: np.dtype[Any] | type) -> None:
        self.spans: Array = np.zeros(0, SPAN)
        self.pool: Array = np.zeros(0, dtype)
        self.used = 0

    @property
    def rows(self) -> Rows:
        return self.spans, self.pool

    def __getitem__(self, index: int) -> Array:
        if not 0 <= index < len(self.spans):
            return self.pool[:0]
        start, size, _ = self.spans.item(index)
        return self.pool[start : start + size]

    def sizes(self, indices: Array) -> Array:
        return _sizes(self.spans, _indices(indices))

    def gather(self, indices: Array) -> tuple[Array, Array]:
        """The rows' sizes, and their values end to end."""
        indices = _indices(indices)
        return _sizes(self.spans, indices), self.pool.take(_places(self.spans, indices))

    def put(self, indices: Array, sizes: Array, values: Array) -> None:
        """Replace distinct rows: the reverse of `gather`."""
        indices, sizes = _indices(indices), _indices(sizes)
        self.reserve(indices, sizes)
        self.spans["size"][indices] = sizes
        self.pool.put(_places(self.spans, indices), values)

    def reserve(self, indices: Array, sizes: Array) -> None:
        """Give distinct rows room for that many values each. Both arrays are int64."""
        done = 0
        while done < len(indices):
            pool = self.pool.view(np.uint8)
            done, self.used, wanted = _reserve(self.spans, pool, self.pool.itemsize, self.used, indices, sizes, done)
            if done < len(indices):
                self.spans = with_room(self.spans, int(indices.max()) + 1)
                more = max(wanted, int((sizes - self.sizes(indices))[done:].sum()))
                if self.used + more > len(self.pool):
                    self._enlarge(more)

    def pack(self, slack: float = 0.0) -> None:
        """Close the gaps that moved and emptied rows left behind, leaving each row a share of its size to grow in."""
        self._lay_out(self.spans["size"] + (self.spans["size"] * slack).astype(np.int64), 1)

    def _enlarge(self, more: int) -> None:
        self.pool = with_room(self.pool, self.used + more)

    def _lay_out(self, rooms: Array, more: int) -> None:
        """Copy the rows end to end, each with so much room, into a pool that has at least `more` to spare."""
        old, self.spans = self.spans, np.zeros(len(self.spans), SPAN)
        self.spans["size"], self.spans["room"] = old["size"], rooms
        self.spans["start"] = np.cumsum(rooms) - rooms
        self.used = int(rooms.sum())
        source, self.pool = self.pool, with_room(self.pool[:0], self.used + more)
        _copy(old, source.view(np.uint8), self.spans, self.pool.view(np.uint8), source.itemsize)


class GrowingRows(Ragged):
    """Rows that keep growing leave gaps of twice their size behind them. These are closed whenever the pool is full."""

    def _enlarge(self, more: int) -> None:
        self._lay_out(self.spans["room"], more)


class Strings(Ragged):
    """A string to a row."""

    def __init__(self) -> None:
        super().__init__(np.uint8)

    def get(self, index: int) -> str:
        return str(self[index].data, "utf-8")

    def get_all(self, indices: Array) -> list[str]:
        return list(map(bytes.decode, _ended(self.rows, _indices(indices)).tobytes().split(b"\xff")[:-1]))

    def set(self, indices: Array, strings: Sequence[str]) -> None:
        encoded = [string.encode() for string in strings]
        self.put(indices, np.array([len(one) for one in encoded]), np.frombuffer(b"".join(encoded), np.uint8))


def _indices(values: Array) -> Array:
    return np.ascontiguousarray(values, np.int64)


@kernel
def _sizes(spans: Array, indices: Array) -> Array:
    sizes = np.zeros(len(indices), np.int64)
    for i, index in enumerate(indices):
        if index < len(spans):
            sizes[i] = spans[index].size
    return sizes


@kernel
def _places(spans: Array, indices: Array) -> Array:
    """Where in the pool the rows' values lie."""
    sizes = _sizes(spans, indices)
    total = n = 0
    for size in sizes:
        total += size
    places = np.empty(total, np.int64)
    for i, index in enumerate(indices):
        for offset in range(sizes[i]):
            places[n] = spans[index].start + offset
            n += 1
    return places


@kernel
def _ended(strings: Rows, indices: Array) -> Array:
    """The rows end to end, each followed by the byte 0xFF, which UTF-8 never uses."""
    size = len(indices)
    for index in indices:
        size += len(row(strings, index))
    data, end = np.empty(size, np.uint8), 0
    for index in indices:
        string = row(strings, index)
        _move(string, data[end:], len(string))
        end += len(string) + 1
        data[end - 1] = 0xFF
    return data


@kernel
def _reserve(
    spans: Array, pool: Array, width: int, used: int, indices: Array, sizes: Array, done: int
) -> tuple[int, int, int]:
    """Move rows from the `done`th on. If an array runs out, stop and say how much pool the next row wants."""
    for i in range(done, len(indices)):
        if indices[i] >= len(spans):
            return i, used, 0
        span = spans[indices[i]]
        if sizes[i] > span.room:
            room = max(sizes[i], span.room + span.room // 2)
            if (used + room) * width > len(pool):
                return i, used, room
            _move(pool[span.start * width :], pool[used * width :], span.size * width)
            span.start, span.room = used, room
            used += room
    return len(indices), used, 0


@threaded
def _copy(spans: Array, pool: Array, new_spans: Array, new_pool: Array, width: int) -> None:
    for i in range(len(spans)):
        _move(pool[spans[i].start * width :], new_pool[new_spans[i].start * width :], spans[i].size * width)


@kernel
def _move(source: Array, target: Array, size: int) -> None:
    for byte in range(size):
        target[byte] = source[byte]
