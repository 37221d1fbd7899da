"""A post keeps what it takes to work out its tags again when a merge is undone."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("items", Column("tag_history", Text))
