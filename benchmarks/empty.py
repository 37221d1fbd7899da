"""An empty FastAPI route: the most that any route could do."""

import sys
from contextlib import AbstractContextManager

from fastapi import FastAPI

from benchmarks.client import get
from benchmarks.servers import PORT, Server, serving

app = FastAPI()


@app.get("/")
async def nothing() -> None:
    return None


def serving_nothing() -> AbstractContextManager[Server]:
    """Under uvicorn, set up as `app.server` does it."""
    options = ["--ws=none", "--no-access-log", "--no-proxy-headers", "--no-server-header", "--timeout-keep-alive=75"]
    return serving([sys.executable, "-m", "uvicorn", f"{__name__}:app", "--port", PORT, *options], get("/"))
