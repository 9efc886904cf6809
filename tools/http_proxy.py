"""An HTTP proxy that delays, counts, changes and breaks the requests to a server on loopback."""

from __future__ import annotations

import contextlib
import enum
import os
import socket
import socketserver
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from fcntl import F_SETPIPE_SZ, fcntl
from http import HTTPStatus
from typing import Self

PIPE_BYTES = 1 << 20


class Fault(enum.Enum):
    """Where the connection breaks."""

    BEFORE_REQUEST = enum.auto()
    BEFORE_ANSWER = enum.auto()
    WITHIN_ANSWER = enum.auto()


@dataclass
class Exchange:
    method: str
    target: str
    headers: dict[str, str]  # With names in lower case.
    status: int = 0
    # The bytes of the two bodies.
    sent: int = 0
    received: int = 0


# May change the request. A status is answered in the server's place.
Rule = Callable[[Exchange], Fault | HTTPStatus | None]


def _read_through(source: socket.socket, end: bytes) -> bytes:
    """Reads no further, so that the kernel can move the body."""
    text = b""
    while not text.endswith(end):
        waiting = source.recv(1 << 14, socket.MSG_PEEK)
        if not waiting:
            raise ConnectionError("closed")
        found = (text + waiting).find(end)
        text += source.recv(len(waiting) if found < 0 else found + len(end) - len(text))
    return text


def _read_head(source: socket.socket) -> tuple[bytes, list[str], dict[str, str]]:
    head = _read_through(source, b"\r\n\r\n")
    first, *lines = head.decode("latin-1").strip().split("\r\n")
    fields = (line.partition(":") for line in lines)
    return head, first.split(" "), {name.lower(): value.strip() for name, _, value in fields}


class _Connection(socketserver.BaseRequestHandler):
    server: Proxy

    def handle(self) -> None:
        self._pipe, self._upstream = os.pipe(), self._connect()
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(PermissionError):
            fcntl(self._pipe[1], F_SETPIPE_SZ, PIPE_BYTES)
        try:
            while self._relay(self.request):
                pass
        except ConnectionError:
            pass
        finally:
            self._upstream.close()
            os.close(self._pipe[0])
            os.close(self._pipe[1])

    def _connect(self) -> socket.socket:
        upstream = socket.create_connection(("127.0.0.1", self.server.upstream_port))
        upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return upstream

    def _relay(self, client: socket.socket) -> bool:
        """Passes one request and its answer. Returns whether the connection stays open."""
        _, (method, target, _), headers = _read_head(client)
        exchange = Exchange(method, target, headers, sent=int(headers.get("content-length", 0)))
        self.server.exchanges.append(exchange)
        time.sleep(self.server.delay)
        verdict = self.server.rule(exchange)
        if verdict is Fault.BEFORE_REQUEST:
            return False
        if isinstance(verdict, HTTPStatus):
            with client.makefile("rb") as body:
                body.read(exchange.sent)
            exchange.status = verdict
            client.sendall(f"HTTP/1.1 {verdict:d} -\r\ncontent-length: 0\r\n\r\n".encode())
            return True

        # MinIO hangs up after some refusals, without saying so.
        with contextlib.suppress(BlockingIOError):
            if not self._upstream.recv(1, socket.MSG_DONTWAIT):
                self._upstream.close()
                self._upstream = self._connect()
        upstream = self._upstream
        lines = [f"{method} {exchange.target} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
        upstream.sendall("\r\n".join(lines).encode("latin-1"))
        # A server may refuse a request before it has all of it.
        with contextlib.suppress(ConnectionError):
            self._move(client, upstream, exchange.sent)
        head, (_, status, *_), fields = _read_head(upstream)
        exchange.status = int(status)
        if verdict is Fault.BEFORE_ANSWER:
            return False

        size = 0 if method == "HEAD" else int(fields.get("content-length", 0))
        exchange.received = size // 2 if verdict is Fault.WITHIN_ANSWER else size
        client.sendall(head)
        self._move(upstream, client, exchange.received)
        if verdict is Fault.WITHIN_ANSWER:
            return False
        while method != "HEAD" and fields.get("transfer-encoding") == "chunked":
            client.sendall(line := _read_through(upstream, b"\r\n"))
            exchange.received += (size := int(line, 16))
            self._move(upstream, client, size + len(b"\r\n"))
            if size == 0:
                break
        return fields.get("connection") != "close"

    def _move(self, source: socket.socket, target: socket.socket, size: int) -> None:
        while size > 0:
            held = os.splice(source.fileno(), self._pipe[1], min(size, PIPE_BYTES))
            if held == 0:
                raise ConnectionError("closed")
            size -= held
            while held > 0:
                held -= os.splice(self._pipe[0], target.fileno(), held)


class Proxy(socketserver.ThreadingTCPServer):
    """Serves inside a `with` block. Each request waits `delay` seconds, then goes to `rule`."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 1024

    def __init__(self, upstream_port: int, delay: float = 0, rule: Rule = lambda _: None) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port: int = self.server_address[1]
        self.upstream_port, self.delay, self.rule = upstream_port, delay, rule
        self.exchanges: list[Exchange] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
