"""A site's merges and blocks, oldest first."""

from sqlalchemy import select

from app.store.database import Database
from app.store.tables import log
from app.store.view import is_rule
from core.changes import Block, Merge


def rules_so_far(database: Database) -> list[Merge | Block]:
    with database.read() as connection:
        rows = connection.execute(select(log.c.kind, log.c.rule).where(is_rule).order_by(log.c.position))
        return [Merge(**rule) if kind == "merge" else Block(**rule) for kind, rule in rows]
