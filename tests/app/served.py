"""The application inside the test's own process. Every reply is checked against what its route documents."""

import socket
from contextlib import contextmanager
from threading import Thread
from urllib.parse import unquote

import uvicorn

from app.api.application import create_app
from app.api.problems import MEDIA_TYPE, Problem
from app.api.routes import admin, health, items, public, recommendations, review, tags, usage, users, vocabulary
from tests.servers import Api, client, eventually

ROUTES = [
    route
    for module in (admin, health, items, public, recommendations, review, tags, usage, users, vocabulary)
    for route in module.router.routes
]


def check(reply):
    reply.read()
    path = unquote(reply.request.url.raw_path.decode().partition("?")[0])
    if reply.is_error and reply.request.method != "OPTIONS":
        assert reply.headers["Content-Type"] == MEDIA_TYPE
        assert Problem.model_validate_json(reply.content).status == reply.status_code
    for route in ROUTES:
        if reply.request.method in route.methods and route.path_regex.match(path):
            assert reply.status_code in [route.status_code or 200, *route.responses]
            if reply.is_success and route.response_model:
                route.response_model.model_validate_json(reply.content, strict=True)


@contextmanager
def served(settings):
    config = uvicorn.Config(create_app(settings), log_config=None, access_log=False, ws="none", proxy_headers=False)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with client(url, event_hooks={"response": [check]}) as http:
                eventually(lambda: http.get("/readyz").is_success)
                yield Api(http)
        finally:
            server.should_exit = True
            thread.join()
