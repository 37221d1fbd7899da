"""The owner can refuse a tag for a post."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "refusals",
        Column("item_key", BigInteger, primary_key=True),
        Column("tag_key", BigInteger, primary_key=True),
        Column("tag", Text, nullable=False),
    )
