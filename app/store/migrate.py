"""Brings a database's schema up to date."""

from sqlalchemy import exc, inspect, text

import migrations
from app.store.database import Database, StoreError


def migrate(database: Database) -> None:
    if _revision(database) == migrations.HEAD:
        return

    from alembic import command, config, util

    with database.migration() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", migrations.__path__[0].replace("%", "%%"))
        try:
            command.upgrade(alembic, "head")
        except util.CommandError as error:
            raise StoreError(f"The database belongs to a newer Tagloom, or to another program: {error}") from error


def _revision(database: Database) -> str | None:
    try:
        with database.read() as connection:
            if inspect(connection).has_table("alembic_version"):
                return connection.scalar(text("SELECT version_num FROM alembic_version"))
            return None
    except exc.DatabaseError as error:
        raise StoreError(f"The database cannot be read: {error.orig}") from error
