"""`arena serve`."""

from __future__ import annotations

import contextlib
import logging
import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import ClusterOption, WorkersOption
from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.target import Target
from crazy8_arena.errors import BadInput
from crazy8_arena.runners.base import Limits, RunnerSpec
from crazy8_arena.server.hosting import Listener, hosted_arena
from crazy8_arena.service.options import Mode, Options, Quotas
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.text import with_local_times
from crazy8_arena.web.site.settings import read_settings
from crazy8_sdk.client.channel import split_address


def serve(
    context: typer.Context,
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="For clients.")] = "127.0.0.1:50051",
    web: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Serve the web site here too.")] = None,
    web_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The site's public address, like https://example.org/course.")
    ] = None,
    web_proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="IP", help="Believe this proxy's X-Forwarded-For, as the loopback's is. Repeatable."),
    ] = None,
    welcome: Annotated[Path | None, typer.Option(metavar="FILE.md", help="Your own text for the home page.")] = None,
    public_address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The --server that the site tells entrants to use.")
    ] = None,
    ladder: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Keep a ladder of the submissions.")] = None,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Allow other addresses than the loopback without TLS.")
    ] = False,
    runner: Annotated[
        str | None,
        typer.Option(metavar="sandbox|docker", help="What submissions run in. Default: the first that works."),
    ] = None,
    bot_image: Annotated[
        str, typer.Option(metavar="IMAGE", help="For docker: the image that bots run in.")
    ] = "crazy8-bot",
    bot_python: Annotated[
        Path | None, typer.Option(metavar="PATH", help="For sandbox: the Python whose libraries bots get.")
    ] = None,
    memory_mb: Annotated[int, typer.Option(metavar="N", min=64, help="For each bot.")] = 512,
    processes: Annotated[int, typer.Option(metavar="N", min=16, help="For each bot, counting threads.")] = 64,
    cpus: Annotated[float, typer.Option(metavar="X", min=0.1, help="For each bot.")] = 1.0,
    scratch_mb: Annotated[int, typer.Option(metavar="N", min=1, help="For each bot, in /tmp.")] = 64,
    uploads_per_hour: Annotated[int, typer.Option(metavar="N", min=0, help="For each entrant.")] = 30,
    private_games: Annotated[int, typer.Option(metavar="N", min=0, help="For each entrant, a day.")] = 100_000,
    private_matches: Annotated[int, typer.Option(metavar="N", min=0, help="For each entrant, a day.")] = 2000,
    stored_mb: Annotated[int, typer.Option(metavar="N", min=1, help="For all of an entrant's versions.")] = 5000,
    tables: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many people may play against bots on the site at once.")
    ] = Options.tables,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
) -> None:
    if runner and runner.lower() not in ("sandbox", "docker"):
        raise BadInput(f"a hosted arena runs submissions in sandbox or docker, not {runner}")
    target: Target = context.find_root().obj
    limits = Limits(memory_mb, processes, cpus, scratch_mb)
    spec = RunnerSpec(limits=limits, image=bot_image, python=str(bot_python.absolute()) if bot_python else None)
    quotas = Quotas(uploads_per_hour, private_games, private_matches, stored_mb=stored_mb)
    options = Options(Mode.HOSTED, workers, cluster, runner and runner.lower(), spec, quotas, tables=tables)
    listener = Listener(*split_address(listen), tls_cert, tls_key, insecure)
    site = Listener(*split_address(web, default_port=8000), tls_cert, tls_key, insecure) if web else None
    if site:
        site.check()
    elif web_url or web_proxy or welcome or public_address:
        raise BadInput("--web-url, --web-proxy, --welcome and --public-address are for the site, so give --web too")
    settings = read_settings(web_url, welcome, public_address, web_proxy or ())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("crazy8_arena").setLevel(logging.INFO)
    with contextlib.ExitStack() as cleanup:
        arena, port = cleanup.enter_context(hosted_arena(target.data, options, listener, ladder))
        if site:
            from crazy8_arena.web.site.server import web_site  # slow to load, and often not wanted

            own = cleanup.enter_context(web_site(arena, site, settings.with_command_port(site.host, port)))
            say(f"The web site is at {own}{f' and, for the public, at {settings.url}' if settings.url else ''}")
            if not settings.url and site.host in ("0.0.0.0", "[::]"):
                say("warning: invitations will name localhost; give the site's public address as --web-url")
        else:
            arena.invitations.lead_to(None)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        arena.pick_up_work()
        if not ladder and arena.store.ladder.record():
            say("warning: this arena has a ladder, which stands still unless you give --ladder")
        closed = arena.submissions.why_closed(OWNER)
        say(f"warning: {closed}" if closed else f"Submissions run in the {arena.runners.isolating().name} runner.")
        if deadline := arena.deadlines.general:
            say(with_local_times(f"The deadline is {deadline}."))
        say(f"Listening on {listener.host}:{port}{' with TLS' if tls_cert else ''}, with its data in {target.data}")
        while not stop.wait(0.5):  # a signal that reaches another thread does not wake this one
            pass
    say("Stopped.")
