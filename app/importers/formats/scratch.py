"""A mapping in a temporary file, for what a reader must remember of each record without its memory growing."""

import sqlite3


class Scratch:
    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.execute("CREATE TABLE kept (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")

    def add(self, key: str, value: str = "") -> bool:
        """Whether the key is new. If not, it keeps its first value."""
        return bool(self._file.execute("INSERT OR IGNORE INTO kept VALUES (?, ?)", (key, value)).rowcount)

    def get(self, key: str) -> str | None:
        row = self._file.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def close(self) -> None:
        self._file.close()
