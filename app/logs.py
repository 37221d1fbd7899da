"""Logs are JSON lines on standard error. They hold no keys, ids or text from the site."""

import logging
import os
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

logger = logging.getLogger("app")


def write(level: str, message: str, **fields: Any) -> None:
    """Requests are logged through this directly: it takes a fraction of the `logging` module's time."""
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    with suppress(OSError):  # a full disk or a closed pipe must not fail the request
        os.write(sys.stderr.fileno(), orjson.dumps(entry, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE))


def describe(error: BaseException) -> dict[str, Any]:
    """Where an error arose. Its message is left out, since it may quote the data."""
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": type(error).__name__, "trace": [f"{f.filename}:{f.lineno} in {f.name}" for f in frames]}


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        message = record.getMessage().strip().encode(errors="replace").decode()
        write(record.levelname.lower(), message, pid=record.process, **describe(error) if error else {})


def configure() -> None:
    logging.basicConfig(handlers=[_Handler()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
