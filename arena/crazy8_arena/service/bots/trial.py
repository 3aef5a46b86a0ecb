"""Trying a bot out before it is relied on."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from time import monotonic
from typing import NamedTuple, TypeVar

from crazy8_arena.bots.package import Package
from crazy8_arena.bots.params import parameters
from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.match.job import HeatJob, HeatResult, Pace, SeatReport, Sitting, TimeControl, one_match
from crazy8_arena.match.timing import together
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.store.paces import Paces
from crazy8_arena.text import milliseconds
from crazy8_arena.workers.pool import REPLAYS, Pool
from crazy8_sdk.client.files import decode, read_bytes
from crazy8_sdk.client.packing import MANIFEST, manifest_in
from crazy8_sdk.client.results import TimeUsed, Verdict
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.scoring import SCORINGS, wins
from crazy8_sdk.params import ParamError
from crazy8_sdk.v1.bot_pb2 import Greeting

USUAL_VARIANTS = ("classic", "action")
USUAL_PLAYERS = (2, 4)
_MOST_MATCHES = 16
# A slow bot that has played faultlessly for this long begins no further match.
_ENOUGH_SECONDS = 60.0
_MOST_OF_THE_CLOCK = 0.6
_TRIED_AT_ONCE = 8
_DEALS = 10
_DEALS_OF_LONG_GAMES = 2
_Bot = TypeVar("_Bot")


class Progress(NamedTuple):
    """Of a check, in matches."""

    done: int
    total: int
    playing: str


Report = Callable[[Progress], None]


class Trial:
    """Its games have seeds of their own, and are not stored."""

    def __init__(self, pool: Pool, runner: RunnerSpec, clock: TimeControl, paces: Paces | None) -> None:
        """What it learns of the bots' speed and size goes to `paces`."""
        self._paces = paces
        self._pool = pool
        self._runner = runner
        self._clock = clock
        self._seconds_played = 0.0

    def require_start(self, bots: Mapping[str, Package]) -> None:
        """Raise `BadInput`, with the bot's own error, unless every bot loads and greets."""
        for name, seat in self._together(dict.fromkeys(bots, 0), bots.__getitem__, "classic", Rules(), 2):
            if seat.start_error:
                raise BadInput(f"{name} {_cannot_start(seat, bots[name])}")

    def greeting(self, name: str, bot: Package) -> Greeting:
        """What the bot says as it starts. Raises as `require_start` does."""
        (_, seat), *_ = self._together({bot: 0}, lambda bot: bot, "classic", Rules(), 2)
        if seat.start_error:
            raise BadInput(f"{name} {_cannot_start(seat, bot)}")
        return Greeting.FromString(seat.greeting)

    def time(self, deals: Mapping[Package, int], variant: str, rules: Rules, players: int) -> dict[str, Pace]:
        """The pace of each bot that starts, by hash, from at most so many deals."""
        seats = self._together(deals, lambda bot: bot, variant, rules, players)
        return {bot.hash: seat.pace for bot, seat in seats if not seat.start_error}

    def check(
        self,
        name: str,
        bot: Package,
        opponent: Package,
        variants: Mapping[str, Rules],
        players: Sequence[int],
        report: Report | None = None,
    ) -> Verdict:
        """A few games of each variant and table size. It passes if it has no fault."""
        games = won = choices = 0
        seconds, timings = 0.0, []
        played, output, problem, greeting = [], "", None, b""
        matches = _varied(players, list(variants))[:_MOST_MATCHES]
        for number, (size, variant) in enumerate(matches):
            if report:
                report(Progress(number, len(matches), f"{variant} for {size}"))
            rules, seat = variants[variant], number % size
            deals = _DEALS_OF_LONG_GAMES if SCORINGS[rules.scoring].several_rounds else _DEALS
            results, seats = self._play(variant, rules, [bot if at == seat else opponent for at in range(size)], deals)
            played.append(f"{variant} for {size}")
            own = next(report for report in seats if report.bot == seat)
            if own.start_error:
                output, problem = "", f"it {_cannot_start(own, bot)}"
                break
            (result,), greeting = results, own.greeting
            faults = [fault for fault in result.faults if fault.seat == seat]
            games += deals
            won += sum(wins(result.places[at : at + size])[seat] for at in range(0, deals * size, size))
            seconds, choices = seconds + own.seconds, choices + own.asked
            timings.append(own.timing)
            output = output or own.log
            if faults:
                first = next((fault for fault in faults if fault.kind != "forfeit"), faults[0])
                where = f"{len(faults)} of {deals} games of {played[-1]}; the first, at move {first.move}"
                output, problem = own.log, f"it had a fault in {where} ({first.kind}):\n{first.detail}"
                problem += _advice(first.detail, bot)
                break
            if self._seconds_played > _ENOUGH_SECONDS:
                break
        move_ms = 1000 * seconds / max(1, choices)
        used = together(timings).summary(self._clock.move_ms, self._clock.reserve_ms)
        warnings = _time_warning(used) if used else None, _range_warning(bot, greeting), _text_warning(bot)
        warning = None if problem else "\nAlso, ".join(filter(None, warnings)) or None
        return Verdict(
            name, not problem, games, won, problem, output, tuple(played), self._runner.name, move_ms, warning, used
        )

    def _together(
        self, deals: Mapping[_Bot, int], package: Callable[[_Bot], Package], variant: str, rules: Rules, players: int
    ) -> list[tuple[_Bot, SeatReport]]:
        """Seats the bots at tables, on all workers. A match of no deals only starts its bots."""
        bots = sorted(deals, key=deals.__getitem__)
        bots += bots[-1:] * (-len(bots) % players)
        tables = [tuple(range(first, first + players)) for first in range(0, len(bots), players)]
        sittings = [Sitting(table, range(deals[bots[table[0]]])) for table in tables]
        step, packages = max(1, _TRIED_AT_ONCE // players), dict(enumerate(map(package, bots)))
        job = HeatJob(variant, rules, secrets.token_hex(16), packages, (), self._clock, self._runner)
        jobs = [replace(job, sittings=tuple(sittings[at : at + step])) for at in range(0, len(sittings), step)]
        with ThreadPoolExecutor(max(1, self._pool.capacity())) as threads:
            seats = [seat for result in threads.map(self._replaying, jobs) for seat in result.seats]
        return [(bots[seat.bot], seat) for seat in sorted(seats, key=lambda seat: seat.bot)]

    def _play(self, variant: str, rules: Rules, seats: Sequence[Package], deals: int) -> HeatResult:
        seed = secrets.token_hex(16)
        return self._replaying(one_match(variant, rules, seed, seats, range(deals), self._clock, self._runner))

    def _replaying(self, job: HeatJob) -> HeatResult:
        job = replace(job, proven=False)
        for _ in range(REPLAYS):
            try:
                return self._play_once(job)
            except ArenaFailure:
                continue
        return self._play_once(job)

    def _play_once(self, job: HeatJob) -> HeatResult:
        reports: list[float] = []  # the first marks the end of waiting for a worker
        result = self._pool.submit(job, lambda games: reports.append(monotonic())).result()
        self._seconds_played += monotonic() - reports[0] if reports else 0
        if self._paces and result.matches:
            self._paces.observe(job, result)
        return result


Trials = Callable[[RunnerSpec, TimeControl], Trial]


def _varied(players: Sequence[int], variants: Sequence[str]) -> list[tuple[int, str]]:
    """Every pair. If they are too many to play, each table size and each variant comes once before any repeats."""
    pairs = list(product(players, variants))
    if len(pairs) <= _MOST_MATCHES:
        return pairs
    first = [(players[at % len(players)], variants[at % len(variants)]) for at in range(len(pairs))]
    return list(dict.fromkeys(first + pairs))


def _time_warning(used: TimeUsed) -> str | None:
    """The reserve carries a slightly slow bot through a check, but not through a match of hundreds of games."""
    took = f"it took {milliseconds(used.mean_ms)} a choice, and the clock allows {used.move_ms} on average."
    if used.mean_ms > used.move_ms:
        return f"{took} Unless the machine was busy, it will run out of time in a tournament's longer matches."
    if used.mean_ms > _MOST_OF_THE_CLOCK * used.move_ms:
        return f"{took} That is most of its time: on a slower machine, or in another variant, it may run out."
    if used.lowest_reserve_ms < (1 - _MOST_OF_THE_CLOCK) * used.reserve_ms:
        return (
            f"its reserve fell to {used.lowest_reserve_ms:,.0f} of {used.reserve_ms:,} ms, and its longest choice took "
            f"{milliseconds(used.longest_ms)}. A few slow choices in a row would run the clock out."
        )
    return None


def _range_warning(bot: Package, greeting: bytes) -> str | None:
    try:
        parameters(bot, Greeting.FromString(greeting))
    except ParamError as problem:
        return f"it plays, but cannot be tuned: {problem}."
    return None


def _text_warning(bot: Package) -> str | None:
    """Whoever sent a zip has not read the file, so has not been told."""
    file = manifest_in(bot.folder)
    if file is None or (read := decode(read_bytes(file))).is_unicode:
        return None
    return f"its {read.how_read(MANIFEST)} If that is wrong, save it as UTF-8."


def _cannot_start(seat: SeatReport, bot: Package) -> str:
    error = seat.start_error or ""
    return f"cannot be built:\n{error}" if seat.unbuilt else f"cannot start:\n{error}{_advice(error, bot)}"


def _advice(error: str, bot: Package) -> str:
    if "cannot reach the arena" in error or "with Client(" in error:
        return '\nThe arena imports the bot\'s file. Put code that uses `Client` under `if __name__ == "__main__":`.'
    missing = "ModuleNotFoundError" in error or "FileNotFoundError" in error
    if missing and len(list(bot.folder.iterdir())) == 1:
        return "\nA single file is sent alone. If it needs files beside it, give their folder instead."
    return ""
