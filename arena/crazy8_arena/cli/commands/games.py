"""`arena games` and `logs`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.options import LARGEST, BotArgument, FormatOption, IdArgument, PlayersFilter, VariantFilter
from crazy8_arena.cli.render.output import Column, Format, say, show, show_one
from crazy8_arena.cli.session import connect
from crazy8_arena.text import counted, printable
from crazy8_sdk.client.packing import local_name
from crazy8_sdk.client.results import GameSummary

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

    def fault_text(game: GameSummary) -> str:
        causes = [(fault, (fault.detail or "").rpartition("\n")[2][:70]) for fault in game.faults]
        return "; ".join(
            f"{game.seats[f.seat]}: {f.kind} at move {f.move}" + (f" ({why})" if why else "") for f, why in causes
        )

    most = limit or (_GAMES_SHOWN if format is Format.TABLE else None)
    with connect(context) as session:
        found = session.client.tournament(id).games(
            bot=bot and local_name(bot),
            variant=variant,
            players=players,
            result=result and result.lower(),
            faults=faults,
            deal=deal,
            limit=most and most + 1,
        )
    more = most is not None and len(found) > most
    del found[most or len(found) :]
    columns = [
        Column("Game", lambda game: game.game),
        Column("Variant", lambda game: game.variant),
        Column("Deal", lambda game: game.deal, right=True),
        Column("Seats (place)", lambda g: ", ".join(f"{s} ({p})" for s, p in zip(g.seats, g.places, strict=True))),
        Column("Moves", lambda game: game.moves, right=True),
        Column("Faults", fault_text),
    ]
    show(found, columns, format)
    if more:
        say(f"These are the first {most}; see more with --limit.")


def logs(
    context: typer.Context,
    bot: BotArgument,
    tournament: Annotated[
        str | None, typer.Option(metavar="ID", help="Default: the latest that the bot played in.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:

    with connect(context) as session:
        found = session.client.logs(bot, tournament)
    if format in (Format.JSON, Format.CSV):
        show_one(found, {}, format)
        return
    lines = [f"{found.bot}@{found.version} in {found.tournament}: {counted(found.fault_count, 'fault')}"]
    alike: dict[tuple[str, str], list[str]] = {}
    for fault in found.faults:
        same_cause = alike.setdefault((fault.kind, (fault.detail or "").rpartition("\n")[2]), [])
        same_cause.append(fault.game)
        if len(same_cause) == 1:
            lines += ["", f"== {fault.kind} in {fault.game}, move {fault.move}", fault.detail or ""]
    for (kind, cause), (_, *others) in alike.items():
        if others:
            lines += [
                "",
                f"== the same {kind} ({cause[:60]}) in {', '.join(others[:10])}{', ...' * (len(others) > 10)}",
            ]
    for match in found.matches:
        lines += ["", f"== output in {match.first_game} to {match.last_game} ({match.variant})", match.text.rstrip()]
    text = printable("\n".join(lines if found.matches else [*lines, "", "It printed nothing."]), lines=True)
    print("    " + text.replace("\n", "\n    ") if format is Format.MARKDOWN else text)
