"""Runs the service: checks what can be checked first, binds the port, says how to call it, and starts the workers."""

import os
import shlex
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from app import logs
from app.kernels import kernel_folder
from app.keys import Key, find_key
from app.serving.cache import CacheError, open_cache
from app.settings import Settings
from app.store import Store, StoreError

_GRACE_SECONDS = 20


def serve(settings: Settings, host: str = "127.0.0.1", port: int = 8000, workers: int = 1) -> None:
    """Serve until a signal says stop. Requests in progress are then given time to finish."""
    logs.configure()
    try:
        Store.open(settings).close()
        open_cache(settings)
        kernel_folder()
        keys = find_key(settings, "api"), find_key(settings, "admin")
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (StoreError, CacheError, OSError) as error:
        raise SystemExit(f"Tagloom cannot start. {error}") from None
    print(_welcome(host, listener.getsockname()[1], *keys), flush=True)

    os.environ.update(settings.environment())
    config = uvicorn.Config(
        "app.server:worker_app",
        factory=True,
        workers=workers,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy keeps an idle connection, so that it closes first
        timeout_graceful_shutdown=_GRACE_SECONDS,
        timeout_worker_healthcheck=60,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has stopped
    with listener, suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            with TemporaryDirectory(prefix="tagloom-metrics-") as folder:
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
                Multiprocess(config, sockets=[listener]).run()


def worker_app() -> ASGIApp:
    """Called in each worker process. The supervisor never imports the engine."""
    from app.api.application import create_app

    logs.configure()
    sys.setswitchinterval(0.001)  # how long a thread may keep the event loop waiting
    if supervisor := parent_process():
        Thread(target=_stop_with, args=[supervisor], daemon=True).start()
        _reserve_room_for_metrics()
    return create_app(Settings())


def _reserve_room_for_metrics() -> None:
    """The histograms' file is mapped. If it were sparse, a full tmpfs would kill the worker with SIGBUS."""
    Path(os.environ["PROMETHEUS_MULTIPROC_DIR"], f"histogram_{os.getpid()}.db").write_bytes(bytes(2**20))


def _stop_with(supervisor: BaseProcess) -> None:
    """Workers that outlived a killed supervisor would hold the port, and keep the service from starting again."""
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _welcome(host: str, port: int, api: Key, admin: Key) -> str:
    """Names where the keys are but never shows them, since this output often ends up in a log."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    api_key = f"$(cat {shlex.quote(str(api.file))})" if api.file else "$TAGLOOM_API_KEY"
    show_admin_key = f"cat {shlex.quote(str(admin.file))}" if admin.file else "echo $TAGLOOM_ADMIN_KEY"
    curl = f'curl -H "Authorization: Bearer {api_key}"'
    draft = '{"title": "Tuning slow Postgres queries", "body": "An index made the query ten times faster."}'
    return f"""
Tagloom is at {url}

  Console    {url}/  (for its key: {show_admin_key})
  API pages  {url}/docs

Suggest tags for a draft:
  {curl} -H 'Content-Type: application/json' -d '{draft}' '{url}/v1/tags/suggest'

Recommend items to a user:
  {curl} '{url}/v1/recommendations/maya?n=5&explain=true'
"""
