"""`arena debug`: a bot in this process, on the views and the random seed that a seat had."""

from __future__ import annotations

import contextlib
import os
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import typer

from crazy8_arena import system
from crazy8_arena.cli.bot_files import Fetched, fetch_to_import
from crazy8_arena.cli.render.output import Column, Format, say, show, show_one
from crazy8_arena.cli.render.replay import cards_text
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_arena.names import SAMPLE_OWNER, as_listed, key
from crazy8_arena.records.story import require_known_format
from crazy8_arena.records.views import Rerun, rerun
from crazy8_arena.runners.base import BOT_ENVIRONMENT
from crazy8_arena.text import counted
from crazy8_sdk.asking import asker, choice_in, seeded, take_note
from crazy8_sdk.bot import Bot
from crazy8_sdk.client.results import Rows
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.replay import Turn
from crazy8_sdk.game.view import View
from crazy8_sdk.loading import explain_error, load_ready

_CALLERS = (__name__, asker.__module__, "pdb", "bdb")
_SAME_FILES_DIFFER = (
    "The same files chose differently. The bot may have been restarted during this game, after a fault in another "
    "game of its match, and so lost its memory and begun self.rng again; `arena logs` lists its faults. Or it depends "
    "on the time, the global `random`, or data from other games."
)


@dataclass(frozen=True)
class Choice:
    move: int
    round: int
    hand: str
    top: str
    recorded: str | None
    """`None` where the seat had its fault."""
    chosen: str
    note: str | None


def debug_game(
    context: typer.Context, game_id: str, ref: str, move: int | None, seat: int | None, pdb: bool, format: Format
) -> None:
    _hash_as_bots_do()
    with connect(context) as session:
        game, given_names = session.client.game(game_id), session.client.info(languages=False).given_names
    require_known_format(game)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bot = fetch_to_import(context, ref, Path(scratch))
        bot = replace(bot, name=as_listed(bot.name, given_names))
        if bot.package.entry is None:
            raise BadInput(
                f"{ref} is a program or an image, and only a Python bot can run in this process. "
                f"`arena replay {game_id}` shows the game with its notes, and `arena logs` what it printed."
            )
        seat = _seat(game, bot, seat)
        past = _up_to(rerun(game, seat), move, seat)
        unchanged = game["hashes"][seat] == bot.package.hash
        same = "the same files" if unchanged else "other files"
        tried = game["params"][seat] if unchanged and "params" in game else {}
        same += " and the values that were being tried" if tried else ""
        say(f"{game['game']}, seat {seat}: played by {_label(game, seat)}, now by {bot.name} with {same}.")
        debugged = _Debugged(move, pdb)
        # What the bot prints belongs with the table, but would spoil the other formats.
        with (
            contextlib.chdir(bot.source),
            contextlib.redirect_stdout(sys.stdout if format is Format.TABLE else sys.stderr),
        ):
            problem = debugged.run(bot.source / bot.package.entry, bot.package.values | tried, past)
    if move is None:
        _show_differences(debugged.choices, format, complete=problem is None)
    elif len(debugged.choices) == len(past.turns):
        _show_move(past.turns[-1].view, debugged.choices, format)
    if unchanged and any(choice.recorded not in (None, choice.chosen) for choice in debugged.choices):
        say(_SAME_FILES_DIFFER)
    if problem:
        raise ArenaProblem(f"{bot.name} {problem}")
    for fault in game["faults"]:
        if fault["seat"] == seat and move in (None, fault["move"]):
            say(f"The seat's {fault['kind']} at move {fault['move']} did not recur. The arena played the rest for it.")


def _hash_as_bots_do() -> None:
    """The order of a set of text depends on a seed that Python takes only as it starts, so start again with it."""
    wanted = BOT_ENVIRONMENT["PYTHONHASHSEED"]
    if os.environ.get("PYTHONHASHSEED") == wanted:
        return
    watched = sys.gettrace() or any(debugger in sys.modules for debugger in ("pydevd", "debugpy", "pdb"))
    if watched or "debug" not in sys.orig_argv:
        say(f"Bots run with PYTHONHASHSEED={wanted}. Set it here too if yours depends on the order of a set.")
    else:
        system.restart(os.environ | BOT_ENVIRONMENT)


def _label(game: dict[str, Any], seat: int) -> str:
    return f"{game['seats'][seat]}@{game['versions'][seat]}"


def _seat(game: dict[str, Any], bot: Fetched, given: int | None) -> int:
    seats = range(game["players"])
    named = [seat for seat in seats if key(game["seats"][seat]) == key(bot.name)]
    alike = [seat for seat in named or seats if game["hashes"][seat] == bot.package.hash]
    newest = sorted(named, key=game["versions"].__getitem__)[-1:]
    not_samples = [seat for seat in seats if game["owners"][seat] != SAMPLE_OWNER]
    for candidates in [alike, newest, not_samples] if given is None else [[given]]:
        if len(candidates) == 1 and candidates[0] in seats:
            return candidates[0]
    problem = f"{bot.name} did not play in {game['game']}" if given is None else f"{game['game']} has no seat {given}"
    raise BadInput(f"{problem}; choose with --seat: {', '.join(f'{seat} for {_label(game, seat)}' for seat in seats)}")


def _up_to(past: Rerun, move: int | None, seat: int) -> Rerun:
    if move is None:
        return past
    moves = [turn.view.move for turn in past.turns]
    if move not in moves:
        nearest = sorted(sorted(moves, key=lambda asked: abs(asked - move))[:12])
        instead = f"it was asked at {', '.join(map(str, nearest))}" if moves else "it never had a choice in this game"
        raise BadInput(f"seat {seat} was not asked at move {move}; {instead}")
    return past._replace(turns=past.turns[: moves.index(move) + 1])


class _Debugged:
    """Whatever the bot chooses, the game goes on as it was recorded."""

    def __init__(self, move: int | None, pdb: bool) -> None:
        self._move, self._pdb = move, pdb
        self._doing = "failed to start"
        self.choices: list[Choice] = []

    def run(self, file: Path, params: Mapping[str, float], past: Rerun) -> str | None:
        """Returns what went wrong, to follow the bot's name."""
        try:
            return self._play(file, params, past)
        except (Exception, SystemExit) as error:
            if type(error).__name__ == "BdbQuit":
                return "was stopped in the debugger"
            if self._pdb:
                import pdb

                say(_explain(error))
                pdb.post_mortem(error.__traceback__)
            return f"{self._doing}:\n{_explain(error)}"

    def _play(self, file: Path, params: Mapping[str, float], past: Rerun) -> str | None:
        bot_class = load_ready(str(file), params)
        random.seed(past.seed)  # not as in the match, whose games shared it, but the same on every run
        bot = seeded(bot_class, past.seed)
        for turn in past.turns:
            view = turn.view
            self._doing = f"raised at move {view.move}, in {view!r}"
            with _breakpoints(self._move in (None, view.move)):
                action = self._ask(bot, view)
            try:
                chosen = view.legal[choice_in(view, action)]
            except IllegalActionError as error:
                return f"answered illegally at move {view.move}, {error}"
            self.choices.append(_choice(turn, str(chosen), take_note(bot)))
        if self._move is None:
            self._doing = "raised in game_over"
            bot.game_over(past.result)
        return None

    def _ask(self, bot: Bot, view: View) -> object:
        if self._pdb and view.move == self._move:
            import pdb

            return asker(type(bot), pdb.runcall)(bot, view)
        return asker(type(bot))(bot, view)


@contextlib.contextmanager
def _breakpoints(wanted: bool) -> Iterator[None]:
    hook = sys.breakpointhook
    if not wanted:
        sys.breakpointhook = lambda *_, **__: None
    try:
        yield
    finally:
        sys.breakpointhook = hook


def _explain(error: BaseException) -> str:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals["__name__"] in _CALLERS:
        frames = frames.tb_next
    return explain_error(error.with_traceback(frames or error.__traceback__))


def _top(view: View) -> str:
    named = f" naming {view.suit}" if view.top_is_wild and view.suit else ""
    return f"{view.top}{named}" + (f", pick up {view.pick_up}" if view.pick_up else "")


def _choice(turn: Turn, chosen: str, note: str | None) -> Choice:
    view, recorded = turn.view, turn.recorded and str(turn.recorded)
    return Choice(view.move, view.round, cards_text(view.hand), _top(view), recorded, chosen, note)


def _show_differences(choices: list[Choice], format: Format, complete: bool) -> None:
    different = Rows(Choice, [choice for choice in choices if choice.chosen != choice.recorded])
    columns = [
        Column("Move", lambda choice: choice.move, right=True),
        Column("Hand", lambda choice: choice.hand),
        Column("On", lambda choice: choice.top),
        Column("Recorded", lambda choice: choice.recorded or "(fault)"),
        Column("Now", lambda choice: choice.chosen),
        *([Column("Note", lambda choice: choice.note or "")] if any(choice.note for choice in different) else []),
    ]
    if different or format is not Format.TABLE:
        show(different, columns, format)
    if complete:
        summary = f"{len(different)} of {counted(len(choices), 'choice')} differ" if different else None
        (print if format is Format.TABLE else say)(
            f"{summary} from the record." if summary else f"No choice differs from the record, of {len(choices)}."
        )


def _show_move(view: View, choices: list[Choice], format: Format) -> None:
    *earlier, choice = choices
    lines = {
        "Move": f"{view.move}, in round {view.round}",
        "Hand": choice.hand,
        "On": choice.top,
        "Cards": f"{', '.join(map(str, view.counts))} by seat; {view.stock} in the stock",
        "Legal": ", ".join(map(str, view.legal)),
        "Recorded": choice.recorded or "(fault)",
        "Now": choice.chosen,
    }
    if choice.note:
        lines["Note"] = choice.note
    if moves := [str(other.move) for other in earlier if other.chosen != other.recorded]:
        lines["Earlier"] = f"it also differs at {', '.join(moves)}"
    show_one(choice, lines, format)
