"""What the connection to a bot offers, whichever protocol it speaks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from crazy8_sdk.v1 import bot_pb2


class Closed(Exception):
    """The bot's stream has ended."""


class Violation(Exception):
    """The bot has broken the protocol. The text completes "the bot ..."."""


class Connection(Protocol):
    """Only `receive` waits for the bot."""

    def send_setup(self, setup: bot_pb2.Setup) -> None: ...

    def send(self, results: Sequence[bytes], turns: Sequence[bytes], time_left: float) -> None: ...

    def finish_sending(self) -> None: ...

    def receive(self, timeout: float) -> bot_pb2.PlayResponse | None:
        """Raises `Closed` or `Violation`. It may give `None` before the time is up."""

    def likely_mistake(self, silent: bool) -> str | None:
        """Why an answer has not come, from a bot that has ended or else is `silent`."""

    def abandon(self) -> None:
        """Nothing more will be received. A runner may be unable to end a bot whose output is held up."""

    def close(self) -> None:
        """Once it has been abandoned, and the bot stopped."""
