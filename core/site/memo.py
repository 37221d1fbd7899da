"""Values that many queries need and that only a write can change, such as the length of an item's vector."""

from collections.abc import Hashable

import numpy as np

from core.jit import Array


class Memo:
    """Tables that start as zeros, and that kernels fill in as they go. No result depends on what they hold."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, Array] = {}

    def table(self, name: Hashable, rows: int, *columns: int, dtype: type = np.float32) -> Array:
        """The table of that name, with at least so many rows."""
        table = self._tables.get(name)
        if table is None or len(table) < rows:
            table = self._tables[name] = np.zeros((rows + rows // 8, *columns), dtype)
        return table

    def clear(self) -> None:
        self._tables.clear()
