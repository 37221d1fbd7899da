"""Items get a language, attributes and a source; the log gets marks, and records what the clock used to decide."""

import time
from secrets import randbits

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, false, text

revision = "0002"
down_revision = "0001"

RowKey = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    now = time.time()
    _rebuild_items(held_after=now + 300)

    op.add_column("events", Column("misdated", Boolean, nullable=False, server_default=false()))
    op.execute(f"UPDATE events SET misdated = true WHERE at > {now + 30 * 86400}")
    earliest = (
        "SELECT min(CASE WHEN misdated THEN 0 ELSE at END) FROM events WHERE item_key = items.key AND kind = 'tag'"
    )
    op.execute(f"UPDATE items SET created_at = coalesce(({earliest}), created_at) WHERE position IS NULL")

    op.add_column("site", Column("mark", BigInteger, nullable=False, server_default="0"))
    op.add_column("site", Column("next_held", Double))
    op.execute(f"UPDATE site SET mark = {randbits(63)}, next_held = (SELECT min(created_at) FROM items WHERE held)")
    op.create_table(
        "commits",
        Column("position", RowKey, primary_key=True, autoincrement=False),
        Column("mark", BigInteger, nullable=False),
    )
    op.execute("INSERT INTO commits SELECT position, mark FROM site")


def _rebuild_items(held_after: float) -> None:
    """The table is made anew, because `body` must stay its last column."""
    op.execute("CREATE TABLE former_items AS SELECT * FROM items")
    op.drop_table("items")
    op.create_table(
        "items",
        Column("key", RowKey, primary_key=True, autoincrement=False),
        Column("id", Text, nullable=False),
        Column("label", LargeBinary, nullable=False, index=True),
        Column("position", BigInteger),
        Column("ordinal", Integer),
        Column("author_key", BigInteger, index=True),
        Column("author", Text),
        Column("title", Text, nullable=False),
        Column("tags", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("url", Text),
        Column("hidden", Boolean, nullable=False),
        Column("held", Boolean, nullable=False),
        Column("language", Text),
        Column("attributes", Text, nullable=False),
        Column("source_root", Text),
        Column("source_path", Text),
        Column("source_site", Text),
        Column("written_by", Text),
        Column("hidden_by", Text),
        Column("body", Text, nullable=False),
    )
    kept = "key, id, label, position, ordinal, author_key, author, title, tags, created_at, url, hidden, body"
    held = f"position IS NOT NULL AND created_at > {held_after}"
    op.execute(f"INSERT INTO items ({kept}, attributes, held) SELECT {kept}, '{{}}', {held} FROM former_items")
    op.drop_table("former_items")
    op.create_index("ix_items_position", "items", ["position", "ordinal"])
    op.create_index("ix_items_created_at", "items", ["created_at", "key"])
    op.create_index(
        "ix_items_held", "items", ["created_at"], sqlite_where=text("held = 1"), postgresql_where=text("held")
    )
