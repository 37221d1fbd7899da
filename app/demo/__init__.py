"""A small sample site in English and Chinese.

It is made up: a language model wrote the posts for this project and chose their tags, and the readers' events are
simulated. It shows how Tagloom works, and says nothing of how accurate it is.
"""

from pathlib import Path

from app.settings import Settings

FILES = [Path(__file__).with_name("site") / name for name in ("posts.jsonl", "events.csv")]


def settings_beside(real: Settings) -> Settings:
    """The demo has a folder of its own, and never reaches a configured database, cache or cluster."""
    apart = {"data_dir": real.folder() / "demo", "database_url": None, "redis_url": None, "dask_scheduler": None}
    return real.model_copy(update=apart)
