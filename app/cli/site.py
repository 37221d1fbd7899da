"""How every command reaches the site, and how it fails when it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager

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
        if not create and settings.database_url is None and not settings.data_dir.exists():
            fail(f"there is no site in {settings.data_dir}. Run `tagloom import` first, or set {PREFIX}DATA_DIR.")
        with Store.open(settings) as store:
            yield store
