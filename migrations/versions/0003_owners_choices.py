"""The owner's choice of a version and of a number of topics is kept, and a job records how its model compared."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, Text, column, false, select, table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("site", Column("pinned", Integer))
    op.add_column("jobs", Column("comparison", JSON))
    op.add_column("jobs", Column("override", Text))
    op.add_column("models", Column("topics", Integer))
    op.add_column("models", Column("topics_chosen", Boolean, nullable=False, server_default=false()))

    jobs = table("jobs", column("id"), column("state"), column("topics", JSON), column("comparison", JSON))
    models = table("models", column("version"), column("topics"), column("topics_chosen"))
    unrecorded = {
        "verdict": "not compared",
        "reason": "An earlier release ran it, and kept no comparison.",
        "tasks": {},
    }
    op.execute(jobs.update().where(jobs.c.state.not_in(["queued", "running"])).values(comparison=unrecorded))
    for id, topics in op.get_bind().execute(select(jobs.c.id, jobs.c.topics)).all():
        if isinstance(topics, int):
            op.execute(models.update().where(models.c.version == id).values(topics=topics, topics_chosen=True))
