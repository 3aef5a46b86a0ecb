"""`arena ladder`."""

from __future__ import annotations

import typer

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.session import connect

ladder = typer.Typer(no_args_is_help=True)


@ladder.command()
def pause(context: typer.Context) -> None:
    """Stop the ladder's rounds, also over a restart. Submissions stay open."""
    with connect(context, writes=True) as session:
        session.client.admin.pause_ladder()
    say("The ladder is paused. Continue it with: arena ladder resume")


@ladder.command()
def resume(context: typer.Context) -> None:
    """Let the ladder go on, with the rounds that it had begun."""
    with connect(context, writes=True) as session:
        session.client.admin.resume_ladder()
        hosted = session.client.info(languages=False).hosted
    say("The ladder goes on." if hosted else "The ladder will go on when it is next served.")
