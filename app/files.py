"""Replacing a file so that no reader, and no failure, ever finds half of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """What is written takes the file's place when the block ends well. A link, the mode and the owner stay."""
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not a regular file.")
    target = path.resolve()
    draft = target.with_name(f".tagloom-{token_hex(8)}")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError, PermissionError):
                shutil.copymode(target, draft)
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
