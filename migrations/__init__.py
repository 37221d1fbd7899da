"""The schema's history, for Alembic. `Store.open` applies it."""

HEAD = "0006"
"""The newest revision, named here so that a database that is up to date opens without loading Alembic."""
