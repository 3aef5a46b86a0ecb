"""Options that several commands share, and reaching the arena."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.text import printable

if TYPE_CHECKING:
    from crazy8_sdk import Client

LARGEST = 2**31 - 1
_WAIT_FOR_FOLDER = 60.0


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
IdArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[ID]", show_default=False, help="A tournament's id or name, or ladder. Default: the latest."
    ),
]
BotArgument = Annotated[str, typer.Argument(metavar="BOT", help="A name, name@version, .py file, folder or zip.")]
VariantsOption = Annotated[
    list[str] | None, typer.Option("--variant", metavar="V", help="A variant to play. Repeat it for several.")
]
PlayersOption = Annotated[
    list[int] | None, typer.Option("--players", metavar="N", min=2, max=8, help="A table size. Repeat it for several.")
]
VariantFilter = Annotated[str | None, typer.Option("--variant", metavar="V", help="Only this variant.")]
PlayersFilter = Annotated[
    int | None, typer.Option("--players", metavar="N", min=2, max=8, help="Only this table size.")
]
WorkersOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1024, help="Matches played at once. Default: one for each core.")
]
RunnerOption = Annotated[str | None, typer.Option(metavar="process|sandbox|docker", help="What the bots run in.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")]


@dataclass(frozen=True)
class Target:
    """The global options."""

    data: Path
    server: str | None = None
    ca: Path | None = None
    plaintext: bool = False


@dataclass(frozen=True)
class Session:
    client: Client
    embedded: bool
    """Whether the arena lasts only as long as the commands that use it."""


def say(message: str) -> None:
    """Progress and advice go to stderr, so that stdout holds only the result."""
    print(printable(message, lines=True), file=sys.stderr, flush=True)


@contextlib.contextmanager
def connect(
    context: typer.Context,
    *,
    writes: bool = False,
    plays: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> Iterator[Session]:
    """Reach the server that was named; else the data folder's running arena; else one started for this command.

    `writes` is for commands that change the data folder, and `plays` for those that will also start matches.
    """
    from crazy8_sdk import Client

    target: Target = context.find_root().obj
    with contextlib.ExitStack() as cleanup:
        if target.server:
            client, embedded = Client(target.server, tls=False if target.plaintext else None, ca=target.ca), False
        else:
            address, embedded = cleanup.enter_context(
                _local_arena(target.data, writes or plays, plays, workers, cluster)
            )
            client = Client(address, token="")
        cleanup.enter_context(client)
        if cluster and not embedded:
            raise BadInput("the arena is already running, and has its own workers; give --cluster to `arena serve`")
        if plays and not embedded and not target.server and not client.info().hosted:
            say("Another command is running in this data folder. This one shares its workers and its environment.")
            embedded = True
        yield Session(client, embedded)


@contextlib.contextmanager
def _local_arena(
    data: Path, writes: bool, plays: bool, workers: int | None, cluster: str | None
) -> Iterator[tuple[str, bool]]:
    from crazy8_arena.server.local import running_arena
    from crazy8_arena.server.locks import FolderLock
    from crazy8_arena.service.options import Mode, Options

    with contextlib.ExitStack() as cleanup:
        lock = cleanup.enter_context(contextlib.closing(FolderLock(data))) if writes or FolderLock.used(data) else None
        give_up = time.monotonic() + _WAIT_FOR_FOLDER
        while lock:
            if address := lock.try_to_attach():
                yield address, False
                return
            if not writes or lock.try_to_own():
                break
            if time.monotonic() > give_up:
                raise ArenaFailure(f"another arena holds the data folder {data}, but does not answer")
            time.sleep(0.05)
        options = Options(Mode.LOCAL if writes else Mode.READER, workers, cluster)
        _, socket_path = cleanup.enter_context(running_arena(data, options, warm_workers=4 if plays else 0))
        if lock and writes:
            lock.publish(socket_path)
        try:
            yield f"unix:{socket_path}", True
        finally:
            # This command's error is no reason to stop the others; Ctrl-C is.
            if lock and writes and isinstance(sys.exception(), Exception | None):
                lock.wait_for_clients(_announce_waiting)


def _announce_waiting() -> None:
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    failure = f"{error}\n" if (error := sys.exception()) else ""
    say(f"{failure}Waiting for other commands that are using this arena.")
