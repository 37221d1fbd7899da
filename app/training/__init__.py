"""Making engines: from the tables, from a stored model, and by training in another process."""

from app.training.engines import current_engine, fresh_engine
from app.training.runner import retrain

__all__ = ["current_engine", "fresh_engine", "retrain"]
