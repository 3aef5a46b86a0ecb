"""The connection to an arena: credentials, the token, and errors that people can read."""

from __future__ import annotations

import ipaddress
import os
import re
import weakref
from collections.abc import Callable, Iterator
from http.client import responses as http_phrases
from pathlib import Path
from typing import Any

import grpc

from crazy8_sdk import loopback
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.v1 import arena_pb2_grpc

DEFAULT_PORT = 50051
_YES = ("1", "true", "t", "yes", "y", "on")
# An arena pings after a quiet minute, and any sign of it restarts this wait. So a healthy arena is never pinged, which
# matters because older ones hang up on a client that pings more often than every five minutes.
_QUIET_MS = 90_000
_ANSWER_MS = 60_000
_PROXY_REFUSALS = {
    413: "the upload is larger than it allows; send a smaller bot, or ask the organiser to raise the proxy's limit",
    429: "it has had too many requests; try again later",
    **dict.fromkeys((401, 403, 407), "it does not let you through; ask the organiser"),
    **dict.fromkeys((408, 504), "it gave up waiting; try again, or ask the organiser to raise the proxy's timeouts"),
    **dict.fromkeys((500, 502, 503), "the arena behind it is not answering; try again later"),
}


def keepalive(quiet_ms: int, answer_ms: int) -> list[tuple[str, int]]:
    """Options for either end: ping a connection that has been quiet, and close it if no answer comes."""
    return [
        ("grpc.keepalive_time_ms", quiet_ms),
        ("grpc.keepalive_timeout_ms", answer_ms),
        ("grpc.http2.ping_timeout_ms", answer_ms),  # the one that some versions of gRPC go by
        ("grpc.http2.max_pings_without_data", 0),  # else a long call is pinged only twice
    ]


def split_address(address: str, default_port: int = DEFAULT_PORT) -> tuple[str, int]:
    """Read `HOST:PORT`, `[::1]:PORT`, `HOST`, `:PORT` or `PORT`. The host defaults to the loopback."""
    text = address.strip()
    host, colon, port = text.rpartition(":")
    if not text.isdecimal() and (not colon or text.endswith("]")):
        host, port = text, str(default_port)
    if not port.isdecimal() or int(port) > 65535 or "/" in host:
        raise ArenaError(f"{address!r} is not an address; write it as HOST:PORT")
    return host or "127.0.0.1", int(port)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Channel:
    def __init__(self, address: str, token: str | None, tls: bool | None, ca: str | os.PathLike[str] | None) -> None:
        local = address.startswith("unix:")
        if local:
            target, secret = loopback.split(loopback.published(address.removeprefix("unix:")) or address)
            token = secret or token
        else:
            host, port = split_address(address)
            target = address = f"{host}:{port}"
            local = is_loopback(host)
            ca = ca or os.environ.get("ARENA_CA") or None
            if tls is None and os.environ.get("ARENA_PLAINTEXT", "").strip().lower() in _YES:
                tls = False
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ArenaError("the token has characters that no token has; copy it again", "UNAUTHENTICATED")
        self._address = address
        self._tls = (ca is not None or not local) if tls is None else tls
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        options = [
            ("grpc.enable_http_proxy", int(not local)),
            ("grpc.max_receive_message_length", 256 << 20),
            ("grpc.max_metadata_size", 1 << 16),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.max_reconnect_backoff_ms", 2000),  # so that a client notices a restarted server
        ]
        if not address.startswith("unix:"):
            options += keepalive(_QUIET_MS, _ANSWER_MS)
        if self._tls:
            self._channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(_read(ca)), options)
        else:
            self._channel = grpc.insecure_channel(target, options)
        self._stub = arena_pb2_grpc.ArenaServiceStub(self._channel)
        self._release: Callable[[], object] = lambda: None
        self._closed = False

    def hold(self, release: Callable[[], None]) -> None:
        """Call `release` on closing, or when no client or tournament has this channel any more, or at exit."""
        self._release = weakref.finalize(self, release)

    @property
    def remote(self) -> bool:
        """Whether it is a server, rather than a data folder's own arena."""
        return not self._address.startswith("unix:")

    def call(self, method: str, request: Any) -> Any:
        try:
            return self._method(method)(request, metadata=self._metadata)
        except grpc.RpcError as error:
            raise self._explain(error) from None

    def stream(self, method: str, request: Any) -> Iterator[Any]:
        responses = self._method(method)(request, metadata=self._metadata)
        try:
            yield from responses
        except grpc.RpcError as error:
            raise self._explain(error) from None
        finally:
            responses.cancel()

    def close(self) -> None:
        self._closed = True
        self._channel.close()
        self._release()

    def _method(self, name: str) -> Any:
        if self._closed:
            advice = "a tournament can be used only while its client is open, so get it from a new one"
            raise ArenaError(f"this client has been closed; {advice}", "UNAVAILABLE")
        return getattr(self._stub, name)

    def _explain(self, error: grpc.RpcError) -> ArenaError:
        message = error.details() or error.code().name
        if status := re.match(r"(?:Stream removed \()?Received http2 header with status: (\d+)", message):
            return self._from_proxy(int(status[1]), error.code().name)
        if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            if not self.remote:
                message = "the arena has stopped, with the command that ran it; `arena resume` finishes its games"
            elif re.search("(ping|keepalive|watchdog) timeout", message, re.IGNORECASE):
                message = f"the connection to the arena at {self._address} went silent; what it was playing carries on"
            else:
                how = "with TLS" if self._tls else "without TLS"
                message = f"cannot reach the arena at {self._address} {how}{self._advice(message)}: {message}"
        return ArenaError(message, error.code().name)

    def _from_proxy(self, status: int, code: str) -> ArenaError:
        """An arena never answers with an HTTP status of its own."""
        why = _PROXY_REFUSALS.get(status, "it does not lead to an arena; check the address and the port")
        answer = f"HTTP {status} {http_phrases.get(status, '')}".strip()
        message = f"a proxy or web server at {self._address} answered {answer}: {why}"
        return ArenaError(message, "RESOURCE_EXHAUSTED" if status == 413 else code)

    def _advice(self, details: str) -> str:
        if "http1.x" in details or "Expected SETTINGS frame" in details:
            return " (a web server answers there; check the port)"
        if any(sign in details for sign in ("CERTIFICATE_VERIFY", "peer certificate", "Hostname Verification")):
            return " (its certificate is not trusted for that name; give the organiser's with --ca)"
        if self._tls and "handshake" in details.lower():
            return " (if it has no TLS, add --plaintext)"
        if not self._tls and any(sign in details for sign in ("Socket closed", "reset by peer", "End of TCP")):
            return " (it has stopped, or it uses TLS and you need --ca)"
        return ""


def _read(path: str | os.PathLike[str] | None) -> bytes | None:
    try:
        data = None if path is None else Path(path).expanduser().read_bytes()
    except OSError as error:
        raise ArenaError(f"cannot read the certificate {path}: {error.strerror}") from None
    if data is not None and b"CERTIFICATE-----" not in data:
        raise ArenaError(f"{path} is not a certificate in PEM form")
    return data
