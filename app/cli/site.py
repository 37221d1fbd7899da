"""How every command reaches the site, and how it fails when it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from app.cli.terminal import fail
from app.settings import PREFIX, Settings
from app.store import Store, StoreError


@contextmanager
def configured() -> Iterator[Settings]:
    """The settings. Inside the block, a fault of the database or the disk ends the command with its message."""
    try:
        settings = Settings()
    except ValidationError as error:
        fail("; ".join(f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()))
    try:
        yield settings
    except BrokenPipeError:  # as in `tagloom export | head`, which typer ends quietly
        raise
    except (StoreError, OSError) as error:
        fail(str(error))


@contextmanager
def opened(create: bool = False) -> Iterator[Store]:
    """A missing data folder more likely means the wrong working directory than an empty site."""
    with configured() as settings:
        if not create and _is_missing(settings):
            fail(f"there is no site in {settings.data_dir}. Run `tagloom import` first, or set {PREFIX}DATA_DIR.")
        with Store.open(settings) as store:
            yield store


@contextmanager
def opened_or_empty() -> Iterator[Store]:
    """If there is no site yet, an empty one stands in and none is made."""
    with configured() as settings, TemporaryDirectory() as folder:
        stand_in = settings.model_copy(update={"data_dir": Path(folder)})
        with Store.open(stand_in if _is_missing(settings) else settings) as store:
            yield store


def _is_missing(settings: Settings) -> bool:
    return settings.database_url is None and not settings.data_dir.exists()
