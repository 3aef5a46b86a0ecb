"""`arena cluster`. Dask is optional, so what needs it is imported once it has been found."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import WorkersOption
from crazy8_arena.cli.render.output import say
from crazy8_arena.cluster import require_dask
from crazy8_arena.cluster.certificates import VARIABLE, create
from crazy8_arena.errors import BadInput
from crazy8_arena.workers.pool import usual_workers

cluster = typer.Typer(no_args_is_help=True)


@cluster.command()
def certificates(
    folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)],
    days: Annotated[int, typer.Option(metavar="N", min=1, max=36500, help="How long they are valid.")] = 3650,
) -> None:
    """Make the certificates that a cluster's machines share. Existing ones are kept."""

    made = create(folder.expanduser(), days)
    say(f"Made certificates in {folder}." if made else f"{folder} already has certificates.")
    say(f"Copy the folder to each machine, and name it in {VARIABLE}. Whoever has it can run code on them all.")


@cluster.command()
def scheduler(
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Off the loopback, this needs certificates in ARENA_CLUSTER_TLS.")
    ] = "127.0.0.1:8786",
    dashboard_port: Annotated[
        int, typer.Option(metavar="PORT", min=0, max=65535, help="For Dask's dashboard, on the loopback.")
    ] = 8787,
) -> None:
    """Run the scheduler, which connects arenas and workers, until it is stopped."""

    require_dask()
    from crazy8_arena.cluster.endpoint import endpoint
    from crazy8_arena.cluster.nodes import run_scheduler

    run_scheduler(endpoint(listen, "scheduler"), dashboard_port, say)


@cluster.command()
def worker(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="The scheduler's.")] = "127.0.0.1:8786",
    workers: WorkersOption = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="For the scheduler's calls. Default: a free port on the route to it."),
    ] = None,
    scratch: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to keep bots. Default: the temporary folder.")
    ] = None,
) -> None:
    """Play a scheduler's matches on this machine, until it is stopped."""

    require_dask()
    from crazy8_arena.cluster.endpoint import endpoint
    from crazy8_arena.cluster.nodes import run_worker

    theirs = endpoint(address, "worker")
    if listen and "://" in listen:
        raise BadInput("write --listen as HOST:PORT; it uses TLS if the scheduler does")
    ours = endpoint(f"{theirs.scheme}://{listen}", "worker", default_port=0) if listen else None
    run_worker(theirs, workers or usual_workers(), ours, scratch, say)
