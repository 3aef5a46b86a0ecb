"""Where a bot is told to listen, and how the arena learns that it does."""

from __future__ import annotations

import contextlib
import random
import secrets
import socket
from abc import ABC, abstractmethod
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import SOCKET_NAME
from crazy8_arena.sockets import is_listening, port_answers
from crazy8_sdk import loopback
from crazy8_sdk.wire import ADDRESS_VARIABLE

# Below the ports that a system gives to outgoing connections, which could take one before the bot has.
_PORTS = range(20_000, 32_768)


class Door(ABC):
    environment: dict[str, str]

    @abstractmethod
    def address(self) -> str | None:
        """`None` until the bot listens."""

    def close(self) -> None:  # noqa: B027 (most hold nothing)
        """Once the bot has ended."""


def door_for(package: Package, scratch: Path) -> Door:
    if system.UNIX_SOCKETS:
        return _Socket(scratch / SOCKET_NAME)
    return _AnyPort(scratch / SOCKET_NAME) if package.entry else _GivenPort()


class _Socket(Door):
    def __init__(self, path: Path) -> None:
        self._path = str(path)
        self.environment = {ADDRESS_VARIABLE: f"unix:{path}"}

    def address(self) -> str | None:
        return f"unix:{self._path}" if is_listening(self._path) else None


class _AnyPort(Door):
    """The SDK takes a port and then says which, so nobody else can be there first."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.environment = {
            ADDRESS_VARIABLE: f"{loopback.HOST}:0",
            loopback.SECRET_VARIABLE: secrets.token_hex(),
            loopback.FILE_VARIABLE: str(path),
        }

    def address(self) -> str | None:
        return loopback.published(self._path)


class _GivenPort(Door):
    """For a program that only knows to listen where it is told. Whether it asks for the secret is up to it."""

    def __init__(self) -> None:
        self._claim = socket.socket(type=socket.SOCK_DGRAM)
        self._port, self._secret = self._claim_port(), secrets.token_hex()
        self.environment = {ADDRESS_VARIABLE: f"{loopback.HOST}:{self._port}", loopback.SECRET_VARIABLE: self._secret}

    def _claim_port(self) -> int:
        """Holding the UDP port of the same number keeps other workers and arenas from choosing it too."""
        for port in random.SystemRandom().sample(_PORTS, 100):
            with contextlib.suppress(OSError), socket.socket() as free:
                free.bind((loopback.HOST, port))
                self._claim.bind((loopback.HOST, port))
                return port
        self.close()
        raise ArenaFailure("there is no free port for a bot")

    def address(self) -> str | None:
        listens = port_answers(self.environment[ADDRESS_VARIABLE])
        return loopback.address_of(self._port, self._secret) if listens else None

    def close(self) -> None:
        self._claim.close()
