"""The schema's history, for Alembic. `Store.open` applies it."""

HEAD = "0005"
"""The newest revision, named here so that a database that is up to date opens without loading Alembic."""
