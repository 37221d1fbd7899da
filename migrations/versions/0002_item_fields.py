"""Items get a language, attributes and a source."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0002"
down_revision = "0001"

RowKey = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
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
        Column("language", Text),
        Column("attributes", Text, nullable=False),
        Column("source_root", Text),
        Column("source_path", Text),
        Column("source_site", Text),
        Column("body", Text, nullable=False),
    )
    kept = "key, id, label, position, ordinal, author_key, author, title, tags, created_at, url, hidden, body"
    op.execute(f"INSERT INTO items ({kept}, attributes) SELECT {kept}, '{{}}' FROM former_items")
    op.drop_table("former_items")
    op.create_index("ix_items_position", "items", ["position", "ordinal"])
