"""The few calls of Docker's HTTP API that the runner needs.

The `docker` command costs more to start than most calls take, and Docker's Python library takes longer to import
than a worker does to start.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from crazy8_arena.errors import ArenaFailure

TIMEOUT = 120
_USUAL_HOST = "unix:///var/run/docker.sock"


class Refused(ArenaFailure):
    """The engine works, but said no."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"Docker says: {reason}")
        self.status = status
        self.reason = reason


class Engine:
    def call(self, method: str, path: str, body: object = None, **query: str) -> Any:
        with self._failing(), self._send(method, path, body, query) as connection, _response(connection) as response:
            data = response.read()
        return json.loads(data) if data else None

    def stream(self, method: str, path: str, *, both_ways: bool = False, **query: str) -> socket.socket:
        """A connection positioned at the start of an endless reply, with no HTTP framing left on it."""
        with self._failing(), contextlib.ExitStack() as on_failure:
            connection = on_failure.enter_context(self._send(method, path, None, query, both_ways))
            head = b""
            while b"\r\n\r\n" not in head:
                # Peeking first leaves whatever follows the head unread.
                ahead = connection.recv(4096, socket.MSG_PEEK)
                if not ahead:
                    raise ConnectionResetError("it hung up")
                before, end, _ = (head + ahead).partition(b"\r\n\r\n")
                head += connection.recv(len(before + end) - len(head))
            status = int(head.split()[1])
            if status not in (101, 200):
                raise Refused(status, connection.recv(4096).decode(errors="replace").strip())
            connection.settimeout(None)
            on_failure.pop_all()
        return connection

    def is_podman(self) -> bool:
        with self._failing():
            return "Libpod-Api-Version" in self._greeting

    @cached_property
    def _host(self) -> str:
        if host := os.environ.get("DOCKER_HOST"):
            return host
        settings = os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker")
        if os.path.isdir(os.path.join(settings, "contexts")) and shutil.which("docker"):
            command = ["docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip() or _USUAL_HOST
        return _USUAL_HOST

    @cached_property
    def _greeting(self) -> http.client.HTTPMessage:
        with self._connect() as connection:
            connection.sendall(b"GET /_ping HTTP/1.0\r\n\r\n")
            with _response(connection) as response:
                return response.headers

    def _connect(self) -> socket.socket:
        if self._host.startswith("unix://"):
            with contextlib.ExitStack() as on_failure:
                connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
                connection.connect(self._host.removeprefix("unix://"))
                on_failure.pop_all()
        else:
            # The command knows SSH and TLS, and lends us its connection.
            connection, theirs = socket.socketpair()
            with theirs:
                command = ["docker", "system", "dial-stdio"]
                proxy = subprocess.Popen(command, stdin=theirs.fileno(), stdout=theirs.fileno(), start_new_session=True)
            threading.Thread(target=proxy.wait, daemon=True).start()
        connection.settimeout(TIMEOUT)
        return connection

    def _send(
        self, method: str, path: str, body: object, query: dict[str, str], upgrade: bool = False
    ) -> socket.socket:
        data = b"" if body is None else json.dumps(body).encode()
        # HTTP/1.0, so that replies are never chunked. But a proxy, as in Docker Desktop, lets stdin pass only upgraded.
        protocol = "HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: tcp" if upgrade else "HTTP/1.0"
        head = (
            f"{method} /v{self._greeting.get('Api-Version', '1.41')}{path}?{urlencode(query)} {protocol}\r\n"
            f"Host: docker\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        connection = self._connect()
        connection.sendall(head.encode() + data)
        return connection

    @contextlib.contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, http.client.HTTPException) as error:
            advice = (
                "Add this user to the group that owns the socket, usually docker."
                if isinstance(error, PermissionError)
                else "Install Docker and start it, or set DOCKER_HOST."
            )
            raise ArenaFailure(f"cannot reach Docker at {self._host} ({error}). {advice}") from error


def _response(connection: socket.socket) -> http.client.HTTPResponse:
    response = http.client.HTTPResponse(connection)
    response.begin()
    if response.status >= 400:
        with response:
            reason = response.read().decode(errors="replace")
        with contextlib.suppress(ValueError, KeyError):
            reason = json.loads(reason)["message"]
        raise Refused(response.status, reason)
    return response
