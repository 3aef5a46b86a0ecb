"""`arena serve`: an arena on the network."""

from __future__ import annotations

import contextlib
import errno
import socket
import ssl
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.server.local import removed_if_unused, running_arena
from crazy8_arena.server.locks import FolderLock
from crazy8_arena.server.methods import Methods
from crazy8_arena.server.transport import SERVICE, make_server
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import sign_in
from crazy8_arena.tournament.config import LadderConfig, read_config
from crazy8_sdk.client.channel import is_loopback
from crazy8_sdk.client.files import read_toml

# A command that has the data folder for a moment should not make the server fail to start.
_WAIT_FOR_FOLDER = 3.0


@dataclass(frozen=True)
class Listener:
    host: str
    port: int
    """0 takes any free one."""
    certificate: Path | None = None
    key: Path | None = None
    insecure: bool = False

    def check(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise BadInput("TLS needs both --tls-cert and --tls-key")
        if self.certificate and self.key:
            try:
                ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(self.certificate, self.key, "")
            except OSError as error:
                raise BadInput(
                    f"cannot use {self.certificate} and {self.key} as a PEM certificate and its key: {error}"
                ) from None
        elif not (self.insecure or is_loopback(self.host)):
            raise BadInput(
                f"listening on {self.host} without TLS would show tokens and code to the network; "
                "give --tls-cert and --tls-key, or --insecure if something else protects the connection"
            )

    def require_free(self) -> None:
        """gRPC would not say why it cannot listen, and is content with any one of a name's addresses."""
        self.bind().close()
        for family, _, _, _, address in socket.getaddrinfo(self.host.strip("[]"), self.port, type=socket.SOCK_STREAM):
            try:
                socket.create_server((str(address[0]), self.port), family=family).close()
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    raise self._cannot_listen(error) from None

    def bind(self) -> socket.socket:
        """A listening socket, or a clear reason why not."""
        try:
            family, _, _, _, address = socket.getaddrinfo(self.host.strip("[]"), self.port, type=socket.SOCK_STREAM)[0]
            return socket.create_server((str(address[0]), self.port), family=family)
        except OSError as error:
            raise self._cannot_listen(error) from None

    def _cannot_listen(self, error: OSError) -> ArenaFailure:
        taken = error.errno == errno.EADDRINUSE
        why = "the port is already in use, perhaps by another arena" if taken else error.strerror
        return ArenaFailure(f"cannot listen on {self.host}:{self.port}: {why}")


@contextlib.contextmanager
def hosted_arena(data: Path, options: Options, listener: Listener, ladder: Path | None) -> Iterator[tuple[Arena, int]]:
    """The arena and the port it listens on. It takes requests, but plays nothing old until `pick_up_work`."""
    listener.check()
    config = read_config(LadderConfig, read_toml(ladder)) if ladder else None
    with contextlib.ExitStack() as cleanup:
        lock = cleanup.enter_context(contextlib.closing(FolderLock(data)))
        give_up = time.monotonic() + _WAIT_FOR_FOLDER
        while not lock.try_to_own():
            if time.monotonic() > give_up:
                raise ArenaFailure(f"another arena is already using the data folder {data}")
            time.sleep(0.05)
        cleanup.enter_context(removed_if_unused(lock))
        listener.require_free()
        arena, socket_path = cleanup.enter_context(running_arena(data, replace(options, ladder=config)))
        _prepare_runner(arena)
        if ladder and config:
            arena.ladder_setup.apply(config, ladder.parent)
        server = make_server(Methods(arena), partial(sign_in, arena.store.tokens), arena.privacy.conceal)
        _add_standard_services(server)
        port = _listen(server, listener)
        server.start()
        cleanup.callback(lambda: server.stop(grace=1).wait())
        lock.publish(socket_path)
        yield arena, port


def _prepare_runner(arena: Arena) -> None:
    """A runner that was asked for must work. Without any, the arena still serves, but refuses submissions."""
    database = arena.store.database
    if database.setting("last_runner") == "docker" or arena.store.tournaments.find(1, runner="docker"):
        arena.runners.clear_up()
    try:
        database.set_setting("last_runner", arena.runners.isolating().name)
    except ArenaFailure:
        if arena.options.runner:
            raise


def _listen(server: grpc.Server, listener: Listener) -> int:
    address = f"{listener.host}:{listener.port}"
    try:
        if listener.certificate and listener.key:
            credentials = grpc.ssl_server_credentials([(listener.key.read_bytes(), listener.certificate.read_bytes())])
            return server.add_secure_port(address, credentials)
        return server.add_insecure_port(address)
    except RuntimeError:
        raise ArenaFailure(f"cannot listen on {address}") from None


def _add_standard_services(server: grpc.Server) -> None:
    """These need no token: they tell only that the arena is up, and what arena.proto says."""
    checks = health.HealthServicer()
    for name in ("", SERVICE.full_name):
        checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
