"""Brings a database's schema up to date."""

from sqlalchemy import Connection, exc, inspect, text

import migrations
from app.store.database import Database, StoreError, first_line
from app.store.tables import metadata, site

_VERSIONS = "alembic_version"


def migrate(database: Database) -> None:
    try:
        with database.read() as connection:
            if _revision(connection) == migrations.HEAD:
                return
        with database.migration() as connection:
            if _revision(connection) is None:
                _check_vacant(connection)
                database.check_suitable(connection)
            _upgrade(connection)
    except exc.DatabaseError as error:
        raise StoreError(f"The database cannot be used: {first_line(error.orig)}") from error


def _revision(connection: Connection) -> str | None:
    """None if the database holds no site."""
    if {_VERSIONS, site.name} <= set(inspect(connection).get_table_names()):
        return connection.scalar(text(f"SELECT version_num FROM {_VERSIONS}"))
    return None


def _check_vacant(connection: Connection) -> None:
    if taken := sorted({_VERSIONS, *metadata.tables}.intersection(inspect(connection).get_table_names())):
        raise StoreError(
            f"The database has another program's tables under names that Tagloom needs: {', '.join(taken)}. "
            "Give Tagloom a database or a schema of its own."
        )


def _upgrade(connection: Connection) -> None:
    from alembic import command, config, util

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", migrations.__path__[0].replace("%", "%%"))
    try:
        command.upgrade(alembic, "head")
    except util.CommandError as error:
        raise StoreError(f"The database belongs to a newer Tagloom, or to another program: {error}") from error
