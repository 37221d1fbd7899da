"""A bare HTTP client for loopback. It costs microseconds, so that a timing is the server's."""

import socket
import time
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple, Self
from urllib.parse import quote, urlencode

import orjson
from httptools import HttpResponseParser

from benchmarks.corpora import Json

HOST = "127.0.0.1"
KEY = "benchmark-admin-key"
SERIAL = "~serial~"
"""In a URL, this stands for a number that no other request has."""
ABSENT = f"absent-{SERIAL}"
"""An item that does not exist, and another in each request. Naming it keeps a list out of the cache."""

_PATIENCE = 3600
_serials = count()


class Request(NamedTuple):
    method: str
    url: str
    body: bytes = b""
    content_type: str = "application/json"

    def template(self) -> bytes:
        """As it is sent, but for its serial number."""
        head = f"{self.method} {self.url} HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {KEY}\r\n"
        if self.body:
            head += f"Content-Type: {self.content_type}\r\nContent-Length: {len(self.body)}\r\n"
        return f"{head}\r\n".encode() + self.body

    def numbered(self) -> bytes:
        return self._replace(url=self.url.replace(SERIAL, str(next(_serials)))).template()


def get(path: str, **query: object) -> Request:
    return Request("GET", f"{quote(path)}?{urlencode(query, doseq=True)}".removesuffix("?"))


def post(path: str, **fields: object) -> Request:
    return Request("POST", path, orjson.dumps(fields))


def suggestion(draft: Json, **options: object) -> Request:
    return post("/v1/tags/suggest", title=draft["title"], body=draft["body"], user=draft.get("author"), **options)


def uncached_list(user: str, **options: object) -> Request:
    """Recommendations under a cache key of their own."""
    return get(f"/v1/recommendations/{user}", exclude=ABSENT, **options)


class RefusedError(Exception):
    """A reply was no success, so its time would mean nothing."""


class Connection:
    """One request at a time. The `on_` methods are the parser's."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((HOST, port), _PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._parser = HttpResponseParser(self)
        self._complete = False
        self.headers: dict[bytes, bytes] = {}
        self.body = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: bytes) -> None:
        self._complete, self.body = False, bytearray()
        self._socket.sendall(message)

    def receive(self) -> None:
        while not self._complete:
            if not (data := self._socket.recv(2**16)):
                raise ConnectionResetError("The server closed the connection.")
            self._parser.feed_data(data)
        if (status := self._parser.get_status_code()) >= 300:
            raise RefusedError(f"{status}: {self.body[:500].decode(errors='replace')}")

    def time(self, request: Request) -> float:
        message, start = request.numbered(), time.perf_counter()
        self.send(message)
        self.receive()
        return time.perf_counter() - start

    def times(self, requests: Iterable[Request]) -> list[float]:
        return list(map(self.time, requests))

    def json(self, request: Request) -> Any:
        self.time(request)
        return orjson.loads(self.body)

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_body(self, body: bytes) -> None:
        self.body += body

    def on_message_complete(self) -> None:
        self._complete = True
