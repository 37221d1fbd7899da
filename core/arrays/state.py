"""Objects whose whole state is arrays.

A snapshot holds those arrays with their spare room. Mapped copy-on-write, they are shared by every worker until one
writes to a page, so there is no separate "base" and "changes since" for a kernel to consult.
"""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from core.jit import Array


class State:
    """Saves and restores the public attributes that are arrays, numbers or other states.

    An attribute whose name starts with `_` is scratch, and is left as `__init__` made it.
    """

    def to_arrays(self, prefix: str = "") -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for name, value in self._parts():
            if isinstance(value, State):
                arrays |= value.to_arrays(f"{prefix}{name}.")
            else:
                arrays[prefix + name] = value if isinstance(value, np.ndarray) else np.array([value])
        return arrays

    def restore(self, arrays: Mapping[str, Array], prefix: str = "") -> Self:
        """Adopt `arrays` without copying them. Raises `KeyError` if one is missing."""
        for name, value in self._parts():
            if isinstance(value, State):
                value.restore(arrays, f"{prefix}{name}.")
            else:
                saved = arrays[prefix + name]
                # numba knows a record's dtype at once if it is the very same object, and otherwise compares fields.
                setattr(self, name, saved.view(value.dtype) if isinstance(value, np.ndarray) else saved.item())
        return self

    def move_arrays(self, move: Callable[[Array], Array]) -> None:
        """Replace each array with the equal one that `move` gives. Each is let go of before the next is moved."""
        for name in [name for name, _ in self._parts()]:
            if isinstance(value := getattr(self, name), State):
                value.move_arrays(move)
            elif isinstance(value, np.ndarray):
                setattr(self, name, move(value))

    def _parts(self) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in vars(self).items() if not name.startswith("_")]


def layout_of(arrays: Mapping[str, Array]) -> dict[str, tuple[str, tuple[int, ...]]]:
    """Each array's dtype and the shape of its rows, which is all that kernels take on trust."""
    return {name: (str(array.dtype), array.shape[1:]) for name, array in arrays.items()}


def zeros(shape: tuple[int, ...], dtype: np.dtype[Any] | type) -> Array:
    """Zeros that start on a cache line, as the arrays of a mapped snapshot do."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def with_room(array: Array, rows: int) -> Array:
    """`array` if it has that many rows, or else a copy that has them and some to spare. New rows are zero."""
    if rows <= len(array):
        return array
    grown = zeros((rows + rows // 4 + 16, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


class Table(State):
    """Columns that grow together. A subclass names them, with their dtypes, in `COLUMNS`."""

    COLUMNS: ClassVar[dict[str, Any]] = {}

    def __init__(self) -> None:
        self.size = 0
        for name, dtype in self.COLUMNS.items():
            setattr(self, name, np.zeros(0, dtype))

    def grow(self, size: int) -> None:
        """Have at least `size` rows. The columns may be longer; what lies past `size` is zero."""
        if size > self.size:
            self.size = size
            for name in self.COLUMNS:
                setattr(self, name, with_room(getattr(self, name), size))
