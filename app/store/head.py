"""The question that precedes every answer: has anything changed?"""

import time
from typing import Any, NamedTuple

from app.store.database import Database
from app.store.items import CLOCK_ALLOWANCE


class Head(NamedTuple):
    position: int
    model: int
    staged: int | None
    mark: int
    next_held: float | None

    def release_is_due(self) -> bool:
        return self.next_held is not None and self.next_held <= time.time() + CLOCK_ALLOWANCE


POLL_SECONDS = 0.2
"""How often an idle worker looks at the head."""

HEAD_QUERY = "SELECT position, model, staged, mark, next_held FROM site"


class Probe:
    """Reads the head in a few microseconds, on a connection of its own. For one thread at a time."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: Any = None

    def read(self) -> Head:
        reused = self._connection is not None
        try:
            if not reused:
                self._connection = self._database.bare_connection()
            return Head(*self._connection.execute(HEAD_QUERY).fetchall()[0])
        except self._database.pool.dialect.loaded_dbapi.Error as error:
            self.close()
            if reused:  # the server may have restarted since
                return self.read()
            raise self._database.explain(error) from error

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
