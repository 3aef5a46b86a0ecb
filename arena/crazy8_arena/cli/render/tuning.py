"""Tuning in the terminal: its progress and its outcome."""

from __future__ import annotations

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.faults import point_to_faults
from crazy8_arena.cli.render.output import Format, say, show_one
from crazy8_arena.cli.render.round_robin import RoundRobinDisplay
from crazy8_arena.text import counted
from crazy8_arena.tune.wording import finding
from crazy8_sdk.client.results import ParamRange, TournamentInfo, Tuning
from crazy8_sdk.client.tournament import Tournament
from crazy8_sdk.params import simplest

_NEAR_THE_END = 0.03


class TuningDisplay(RoundRobinDisplay):
    def __init__(self) -> None:
        super().__init__()
        self._shown = 0

    def opening(self, info: TournamentInfo) -> str:
        assert info.tuning
        what = f"{counted(len(info.tuning.ranges), 'parameter')} of {info.tuning.bot}"
        return f"{info.id}: tuning {what} in {counted(info.games, 'game')}.\n"

    def status(self, info: TournamentInfo) -> str:
        if not (found := info.tuning) or info.status != "running":
            return super().status(info)
        searching = found.generation < found.generations
        return f"Generation {found.generation + 1} of {found.generations}" if searching else "Confirming"

    def news(self, info: TournamentInfo) -> str | None:
        """A line for each generation."""
        if not (found := info.tuning) or found.generation <= self._shown:
            return None
        self._shown = found.generation
        values = ", ".join(f"{name} = {value}" for name, value in found.params.items())
        then = "\nConfirming these on fresh deals." if found.generation == found.generations else ""
        return f"Generation {found.generation} of {found.generations}: {values}{then}"

    def show_outcome(self, tournament: Tournament, format: Format) -> None:
        result = tournament.tuning()
        confirmation = result.confirmation
        generations = f"{counted(result.generation, 'generation')} of {result.trials} trials"
        opponents = ", ".join(confirmation.field) or "the starting values"
        lines = {
            "Verdict": finding(result),
            "Difference": "{:+.2f} points of win rate; 95% interval {:+.2f} to {:+.2f}".format(
                result.difference, *result.interval
            ),
            "Searched": f"{counted(result.search_games, 'game')} in {generations}, against {opponents}",
            "Confirmed": f"{counted(confirmation.games, 'game')} on fresh deals, kept as {result.tournament}",
        }
        show_one(result, lines, format)
        if format in (Format.TABLE, Format.MARKDOWN):
            table = "\n".join(["[params]", *(_line(each, result.params[each.name]) for each in result.ranges)])
            print(f"\n{table}" if format is Format.TABLE else f"\n```toml\n{table}\n```")
        _point_to_faults(tournament.info, result)


def _line(param: ParamRange, value: float) -> str:
    """A range that is in bot.toml is repeated, so that pasting the line does not lose it."""
    low, high, start = map(simplest, (param.low, param.high, param.start))
    written = f"{{ value = {value}, low = {low}, high = {high} }}" if param.written else value
    is_switch = param.whole and high - low == 1
    at_end = min(value - low, high - value) <= _NEAR_THE_END * (high - low) and not is_switch
    return f"{param.name} = {written}  # was {start}" + ("; now near the end of its range" if at_end else "")


def _point_to_faults(info: TournamentInfo, result: Tuning) -> None:
    if result.search_faults:
        games = arena_command("games", info.id, "--faults")
        say(f"The trials had {counted(result.search_faults, 'fault')}, and lost those games; see: {games}")
    confirmation = result.confirmation
    for bot, faults in ((confirmation.new, confirmation.new_faults), (confirmation.old, confirmation.old_faults)):
        if faults:
            point_to_faults(info, bot, faults)
