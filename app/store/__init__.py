"""The database, which is the truth: tables, the change log, training jobs and models."""

from app.store.database import DiskFullError, StoreError, UnavailableError
from app.store.jobs import Job
from app.store.store import Store

__all__ = ["DiskFullError", "Job", "Store", "StoreError", "UnavailableError"]
