"""The referee's loop: a match's games side by side, so that each call to a bot carries many turns.

The loop visits the seats in order. On a visit, every game that waits for that seat takes one step. A forced
play waits for its step like a chosen one: if it went ahead, the game would come back early, and tell the next
bot that its opponent had no other card. So what shares a batch, and in what order, follows from public events.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Sequence
from itertools import islice

from crazy8_arena.match.job import MatchJob, MatchResult
from crazy8_arena.match.seat import LiveGame, Seat
from crazy8_arena.runners.base import Runner
from crazy8_arena.runners.registry import runner_for
from crazy8_sdk.game import log, scoring
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Ending
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import DRAW, PASS, Table, table_for

SeatMaker = Callable[[MatchJob, Table, Deals, int, Runner], Seat]
MOST_OPEN_GAMES = 1250
_STALLED = {log.ROUND_END | log.ENDINGS.index(end) for end in (Ending.BLOCKED, Ending.MOVE_LIMIT)}


def places_with_faults(places: Sequence[int], faulted: Collection[int]) -> tuple[int, ...]:
    """Seats at fault share the last place; the others keep their order."""
    return scoring.places([len(places) + 1 if seat in faulted else place for seat, place in enumerate(places)])


def play_match(
    job: MatchJob,
    progress: Callable[[int], None] = lambda games: None,
    runner: Runner | None = None,
    make_seat: SeatMaker = Seat,
) -> MatchResult:
    """Raises `ArenaFailure` if the match must be played again. `progress` is told how many games have ended."""
    return _Match(job, runner or runner_for(job.runner), make_seat).play(progress)


class _Match:
    def __init__(self, job: MatchJob, runner: Runner, make_seat: SeatMaker) -> None:
        self._job = job
        self._table = table = table_for(job.rules, len(job.seats))
        self._deals = Deals(job.seed, job.variant, table.players, job.shuffle)
        self._players = [make_seat(job, table, self._deals, seat, runner) for seat in range(table.players)]
        self._watched = any(player.watches for player in self._players)
        self._waiting: list[list[LiveGame]] = [[] for _ in self._players]
        self._records = [b""] * len(job.deals)
        self._places: list[tuple[int, ...]] = [()] * len(job.deals)
        self._moves = [0] * len(job.deals)
        self._ended = self._rounds = self._blocked = 0

    def play(self, progress: Callable[[int], None]) -> MatchResult:
        players = self._players
        with contextlib.ExitStack() as cleanup:
            for player in players:
                cleanup.callback(player.stop)
                player.launch()
            for player in players:
                player.connect()
            self._play_games(progress)
            for player in players:
                player.finish()
        return MatchResult(
            records=self._records,
            places=b"".join(map(bytes, self._places)),
            moves=self._moves,
            asked=sum(player.asked for player in players),
            rounds=self._rounds,
            blocked=self._blocked,
            faults=sorted(fault for player in players for fault in player.faults.values()),
            notes=sorted(note for player in players for note in player.notes),
            logs=[player.log.text() for player in players],
            thinking=[(player.seconds, player.asked) for player in players],
            start_errors=[player.start_error for player in players],
        )

    def _play_games(self, progress: Callable[[int], None]) -> None:
        unopened, opened = enumerate(self._job.deals), 0
        while self._ended < len(self._job.deals):
            new = [
                LiveGame(number, State(self._table, self._deals.shuffle(deal)))
                for number, deal in islice(unopened, MOST_OPEN_GAMES - (opened - self._ended))
            ]
            opened += len(new)
            self._advance(new, step=False)
            for seat, player in enumerate(self._players):
                games, self._waiting[seat] = self._waiting[seat], []
                player.choose(games)
                self._advance(games, step=True)
            progress(self._ended)

    def _advance(self, games: list[LiveGame], step: bool) -> None:
        # Some moves need not wait, because everyone can see that they were forced: a draw or a pass under
        # `must_play`, and whatever has only one form after a draw that leaves only the drawn card playable.
        rules, waiting = self._job.rules, self._waiting
        plainly_forced = (DRAW, PASS) if rules.must_play else ()
        draw_decides = rules.draw == "until_playable" or (rules.draw == "one_then_play" and rules.must_play)
        if self._watched:
            plainly_forced, draw_decides = (), False
        for game in games:
            state = game.state
            if step:
                state.step(state.legal[game.choice])
                game.choice = 0
            while len(legal := state.legal) == 1 and (legal[0] in plainly_forced or (draw_decides and state.drawn)):
                state.step(legal[0])
            if legal:
                waiting[state.seat].append(game)
            else:
                self._close(game)

    def _close(self, game: LiveGame) -> None:
        number, state = game.number, game.state
        faulted = []
        for seat, player in enumerate(self._players):
            player.game_over(game)
            if number in player.faults:
                faulted.append(seat)
        self._records[number] = b"".join(state.log)
        self._places[number] = places_with_faults(state.places, faulted) if faulted else state.places
        self._moves[number] = state.moves
        self._ended += 1
        self._rounds += state.round + 1
        self._blocked += any(entry[0] in _STALLED for entry in (state.log if state.round else state.log[-1:]))
