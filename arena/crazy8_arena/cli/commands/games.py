"""`arena games` and `logs`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import LARGEST, BotArgument, FormatOption, IdArgument, PlayersFilter, VariantFilter
from crazy8_arena.cli.render.games import show_games, show_logs
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.session import connect
from crazy8_arena.names import LADDER, as_listed, newest_of_several
from crazy8_sdk.client.packing import local_name

_GAMES_SHOWN = 50


def games(
    context: typer.Context,
    id: IdArgument = None,
    bot: Annotated[str | None, typer.Option(metavar="B", help="Only this bot's games.")] = None,
    faults: Annotated[bool, typer.Option("--faults", help="Only games with a fault.")] = False,
    result: Annotated[str | None, typer.Option(metavar="win|loss", help="Only those that --bot won, or lost.")] = None,
    variant: VariantFilter = None,
    players: PlayersFilter = None,
    deal: Annotated[int | None, typer.Option(metavar="N", min=0, max=LARGEST, help="Only this deal.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"The most to list. Default: {_GAMES_SHOWN} in a table, else all."),
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    most = limit or (_GAMES_SHOWN if format is Format.TABLE else None)
    bot = bot and local_name(bot)
    with connect(context) as session:
        tournament = session.client.tournament(id)
        found = tournament.games(
            bot=bot,
            variant=variant,
            players=players,
            result=result and result.lower(),
            faults=faults,
            deal=deal,
            limit=most and most + 1,
        )
        if bot and result:
            bot = as_listed(bot, session.client.info(languages=False).given_names)
    more = most is not None and len(found) > most
    del found[most or len(found) :]
    show_games(found, tournament.info, format)
    if bot and result and (newest := newest_of_several(bot, tournament.info.bots)):
        say(f"Several versions of {bot} played in {tournament.id}. These are the results of the newest, {newest}.")
    if more:
        say(f"These are the first {most}; see more with --limit.")


def logs(
    context: typer.Context,
    bot: BotArgument,
    tournament: Annotated[
        str | None, typer.Option(metavar="ID", help="Or ladder, for every round. Default: the latest it played in.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    with connect(context) as session:
        client = session.client
        found = client.logs(bot, tournament)
        show_logs(found, format)
        if tournament:
            return
        label = f"{found.bot}@{found.version}"
        if client.tournament(found.tournament).info.kind == LADDER:
            every_round = arena_command("logs", label, "--tournament", LADDER)
            say(f"{found.tournament} is one round of the ladder. For all of them: {every_round}")
        drafts = {row.version or 0 for row in client.bots() if (row.bot, row.status) == (found.bot, "unsubmitted")}
        if "@" not in bot and (draft := max(drafts, default=0)) > found.version:
            say(f"For your later, unsubmitted version: {arena_command('logs', f'{found.bot}@{draft}')}")
