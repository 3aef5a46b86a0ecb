"""Lists of games, and a bot's faults and output, as text."""

from __future__ import annotations

from collections.abc import Iterator

from crazy8_arena.cli.render.output import Column, Format, show, show_one
from crazy8_arena.cli.render.time_used import time_sentence
from crazy8_arena.names import labeller, split_version
from crazy8_arena.text import counted, printable, shortened
from crazy8_sdk.client.results import GameFault, GameSummary, Logs, Rows, TournamentInfo

_ORDINALS = {1: "1st", 2: "2nd", 3: "3rd"}
_GAMES_NAMED = 10


def _cause(fault: GameFault) -> str:
    return (fault.detail or "").rpartition("\n")[2]


def show_games(games: Rows[GameSummary], info: TournamentInfo, format: Format) -> None:
    seated = {bot for game in games for bot in zip(game.seats, game.versions, strict=True)}
    label = labeller([*seated, *map(split_version, info.bots)])

    def seats(game: GameSummary) -> str:
        return ", ".join(
            f"{label(name, version)} {_ORDINALS.get(place, f'{place}th')}"
            for name, version, place in zip(game.seats, game.versions, game.places, strict=True)
        )

    def faults(game: GameSummary) -> str:
        return "; ".join(
            f"{label(game.seats[fault.seat], game.versions[fault.seat])}: {fault.kind} at move {fault.move}"
            + (f" ({shortened(_cause(fault), 70)})" if _cause(fault) else "")
            for fault in game.faults
        )

    columns = [
        Column("Game", lambda game: game.game),
        Column("Variant", lambda game: game.variant),
        Column("Deal", lambda game: game.deal, right=True),
        Column("Seats and places", seats),
        Column("Moves", lambda game: game.moves, right=True),
        Column("Faults", faults),
    ]
    show(games, columns, format)


def show_logs(logs: Logs, format: Format) -> None:
    if format in (Format.JSON, Format.CSV):
        show_one(logs, {}, format)
        return
    text = printable("\n\n".join(_paragraphs(logs)), lines=True)
    print("    " + text.replace("\n", "\n    ") if format is Format.MARKDOWN else text)


def _paragraphs(logs: Logs) -> Iterator[str]:
    some = f", of which these are {len(logs.faults)}" if len(logs.faults) < logs.fault_count else ""
    yield f"{logs.bot}@{logs.version} in {logs.tournament}: {counted(logs.fault_count, 'fault')}{some}"
    if logs.time:
        yield time_sentence(logs.time)
    alike: dict[tuple[str, str], list[GameFault]] = {}
    for fault in logs.faults:
        alike.setdefault((fault.kind, _cause(fault)), []).append(fault)
    for first, *others in alike.values():
        yield f"== {first.kind} in {first.game}, move {first.move}\n{first.detail or '(no details are kept)'}"
        if others:
            more = f" and {len(others) - _GAMES_NAMED} more" if len(others) > _GAMES_NAMED else ""
            yield f"== the same {first.kind} in {', '.join(fault.game for fault in others[:_GAMES_NAMED])}{more}"
    for match in logs.matches:
        yield f"== output in {match.first_game} to {match.last_game} ({match.variant})\n{match.text.rstrip()}"
    if not logs.matches:
        yield "It printed nothing."
