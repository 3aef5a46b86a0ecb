"""Reaching the arena."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import typer

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.target import Target
from crazy8_arena.errors import BadInput
from crazy8_sdk import Client


@dataclass(frozen=True)
class Session:
    client: Client
    embedded: bool
    """Whether the arena lasts only as long as the commands that use it."""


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

    target: Target = context.find_root().obj
    with contextlib.ExitStack() as cleanup:
        if target.server:
            client, embedded = Client(target.server, tls=False if target.plaintext else None, ca=target.ca), False
        else:
            # Only here: the server's side is slow to load.
            from crazy8_arena.cli.local import local_arena

            address, embedded = cleanup.enter_context(
                local_arena(target.data, writes or plays, plays, workers, cluster)
            )
            client = Client(address, token="")
        cleanup.enter_context(client)
        if cluster and not embedded:
            raise BadInput("the arena is already running, and has its own workers; give --cluster to `arena serve`")
        if plays and not embedded and not target.server and not client.info(languages=False).hosted:
            say("Another command is running in this data folder. This one shares its workers and its environment.")
            embedded = True
        yield Session(client, embedded)
