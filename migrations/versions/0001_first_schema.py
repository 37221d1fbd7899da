"""The first schema."""

from secrets import token_hex

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None

RowKey = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    site = op.create_table(
        "site",
        Column("name", Text, primary_key=True),
        Column("position", BigInteger, nullable=False),
        Column("activity", BigInteger, nullable=False),
        Column("model", Integer, nullable=False),
        Column("staged", Integer),
        Column("loading", Integer, nullable=False),
    )
    op.bulk_insert(site, [{"name": token_hex(8), "position": 0, "activity": 0, "model": 0, "loading": 0}])

    op.create_table(
        "users",
        Column("key", RowKey, primary_key=True, autoincrement=False),
        Column("id", Text, nullable=False),
        Column("label", LargeBinary, nullable=False, index=True),
    )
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
        Column("body", Text, nullable=False),
    )
    op.create_index("ix_items_position", "items", ["position", "ordinal"])
    op.create_table(
        "events",
        Column("position", BigInteger, primary_key=True),
        Column("ordinal", Integer, primary_key=True),
        Column("user_key", BigInteger, nullable=False),
        Column("digest", BigInteger, nullable=False),
        Column("item_key", BigInteger, index=True),
        Column("user_id", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("item_id", Text),
        Column("tags", Text, nullable=False),
        Column("at", Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_events_identity", "events", ["user_key", "digest"], unique=True)
    op.create_table(
        "log",
        Column("kind", Text, primary_key=True),
        Column("key", BigInteger, primary_key=True),
        Column("position", BigInteger, nullable=False, index=True),
        Column("rule", JSON(none_as_null=True)),
        Column("at", Double, nullable=False),
    )

    op.create_table(
        "jobs",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("state", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("force", Boolean, nullable=False),
        Column("topics", JSON(none_as_null=True)),
        Column("progress", Double, nullable=False),
        Column("error", Text),
        Column("model", Integer),
        Column("scores", JSON(none_as_null=True)),
        Column("activity", BigInteger, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
    )
    op.create_table(
        "models",
        Column("version", Integer, primary_key=True, autoincrement=False),
        Column("position", BigInteger, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("format", Integer, nullable=False),
        Column("size", BigInteger, nullable=False),
        Column("checksum", BigInteger, nullable=False),
        Column("layout", Text, nullable=False),
        Column("scores", JSON, nullable=False),
    )
    op.create_table(
        "chunks",
        Column("version", Integer, primary_key=True),
        Column("start", BigInteger, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
