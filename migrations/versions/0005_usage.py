"""Daily counts of use."""

from alembic import op
from sqlalchemy import BigInteger, Column, Date, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "usage",
        Column("day", Date, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("count", BigInteger, nullable=False),
    )
