"""The two keys: given in the settings, or else made once and kept in the data folder."""

import os
from contextlib import suppress
from pathlib import Path
from secrets import token_urlsafe
from tempfile import NamedTemporaryFile
from typing import Literal, NamedTuple

from app.settings import Settings


class Key(NamedTuple):
    secret: str
    file: Path | None
    """Where it is kept, unless the settings give it."""


def find_key(settings: Settings, role: Literal["api", "admin"]) -> Key:
    if given := settings.api_key if role == "api" else settings.admin_key:
        return Key(given.get_secret_value(), None)
    file = settings.folder() / f"{role}-key"
    if not file.exists():
        with NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):  # its mode is 0600
            draft.write(f"{role}-{token_urlsafe(32)}\n")
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, file)  # whole or not at all, and the first of several processes wins
    secret = file.read_text().strip()
    if not secret:
        raise OSError(f"{file} is empty. Delete it, and a new key will be made.")
    return Key(secret, file)
