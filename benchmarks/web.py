"""How long each page of the web site takes with a million stored games. The target is 300 ms.

    python benchmarks/web.py                     # all three cases
    python benchmarks/web.py ladder --games 100000

A few real matches are played, and their results stored again and again under a real schedule. Each page is then
fetched over HTTP: once from a site that has just started, and five times more. The last line of a case fetches its
standings while they are being fitted anew.
"""

import argparse
import contextlib
import functools
import http.client
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from crazy8_arena.match.job import Fault, FaultKind, MatchResult, TimeControl, one_match
from crazy8_arena.match.referee import play_heat
from crazy8_arena.server.hosting import Listener
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.options import Mode, Options
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.store.bots import Version
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.plan import Plan
from crazy8_arena.tournament.schedule import Match, Schedule, sized
from crazy8_arena.web.pages.tournament import GAMES_PER_PAGE
from crazy8_arena.web.site.server import web_site
from crazy8_sdk.game.rules import Rules

VARIANTS = ("classic", "action")
SETTINGS = {name: Rules.preset(name).to_dict() for name in VARIANTS}
REAL_DEALS = 500
LADDER_FIELD, GAMES_PER_ROUND = 40, 2000
REPEATS = 5
TARGET_MS = 300


@functools.cache
def real_match(variant: str, seats: int) -> MatchResult:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Store(Path(folder) / "data")) as store:
        package = Catalogue(store).sample("random", Path(folder)).package
        job = one_match(variant, Rules.preset(variant), "web", (package,) * seats, range(REAL_DEALS))
        return play_heat(job).matches[0]


def repeated(match: Match, rng: random.Random) -> MatchResult:
    """Real games, drawn at random. The first bot has a fault in every other game, to load that filter."""
    seats = len(match.seating)
    real, picks = real_match(match.variant, seats), rng.choices(range(REAL_DEALS), k=len(match.deals))
    faulty = range(0, len(picks), 2) if 0 in match.seating else ()
    return MatchResult(
        records=[real.records[pick] for pick in picks],
        places=b"".join([real.places[pick * seats : (pick + 1) * seats] for pick in picks]),
        moves=[real.moves[pick] for pick in picks],
        asked=real.asked * len(picks) // REAL_DEALS,
        rounds=len(picks),
        blocked=0,
        faults=[Fault(game, match.seating.index(0), FaultKind.ERROR, 0, 1, "ValueError") for game in faulty],
        notes=[],
    )


def add_tournament(store: Store, bots: list[Version], seats: int, games: int, challenger: int | None = None) -> int:
    """Returns how many games it has: `games`, rounded up to whole deals."""
    gauntlet = () if challenger is None else (challenger,)
    deals = -(-games // Schedule(len(bots), VARIANTS, (seats,), 1, 1, gauntlet=gauntlet).games)
    schedule = sized(Schedule(len(bots), VARIANTS, (seats,), deals, 1, gauntlet=gauntlet))
    plan = Plan(tuple(bot.entrant for bot in bots), SETTINGS, schedule, TimeControl())
    with store.database.write():
        made = store.tournaments.create(
            plan,
            [bot.id for bot in bots],
            name="Benchmark",
            kind="ladder" if gauntlet else "public",
            owner="local",
            seed="web",
            sealed=False,
            runner="process",
        )
        rng = random.Random(made.number)
        for match in schedule.matches(made.seed):
            store.matches.add(made.number, match, repeated(match, rng))
        store.tournaments.set_status(made.number, "finished")
    return schedule.games


def fill_tournament(bots: int, seats: int, store: Store, games: int) -> None:
    add_tournament(store, [store.bots.snapshot(f"bot-{n}", "local", str(n), True) for n in range(bots)], seats, games)


def fill_ladder(store: Store, games: int) -> None:
    """Forty entrants, one of whom submits a new version before each round."""
    record = LadderRecord("Benchmark", [], SETTINGS, [2])
    store.ladder.save(record)
    number = 0
    while games > 0:
        newest = store.bots.submit(f"bot-{number % LADDER_FIELD}", f"user-{number % LADDER_FIELD}", str(number), False)
        number += 1
        if number >= LADDER_FIELD:
            field = sorted(store.ladder.field(record), key=lambda version: version.entrant.name)
            games -= add_tournament(store, field, 2, GAMES_PER_ROUND, field.index(newest))


CASES = {
    "two-seats": functools.partial(fill_tournament, 20, 2),
    "four-seats": functools.partial(fill_tournament, 12, 4),
    "ladder": fill_ladder,
}


def paths(arena: Arena, scope: str) -> Iterator[str]:
    info, base = arena.control.progress(OWNER, scope), f"/tournaments/{scope}"
    division = f"variant=action&players={info.players[0]}"
    yield from ("/", base, f"{base}?{division}", f"{base}/progress", f"{base}/ratings.csv", f"{base}/head-to-head.csv")
    yield from (f"{base}/games", f"{base}/games?page={info.games_played // GAMES_PER_PAGE}")
    deep = 1 + info.games_played // len(info.bots) // GAMES_PER_PAGE // 8
    for wanted in ("bot=bot-7", "bot=bot-7&result=win", "bot=bot-7&result=loss", division, "faults=1"):
        yield f"{base}/games?{wanted}&page={deep}"
    yield from (f"{base}/games?deal=3", f"{base}/games?bot=bot-0&result=loss&faults=1&{division}")
    yield from (f"{base}/bots/bot-0", f"{base}/bots/bot-7", f"{base}/variants", f"{base}/variants/action")
    yield "/games/t1-g1999"
    if scope == "ladder":
        yield f"{base}/rounds?page={1 + info.games_played // GAMES_PER_ROUND // 30}"


def fetch(url: str, path: str) -> tuple[float, float]:
    """Milliseconds on the clock and of CPU, for client and server together."""
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        began, used = time.perf_counter(), time.process_time()
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        answer = connection.getresponse()
        answer.read()
        if answer.status != 200:
            raise SystemExit(f"{path} answered {answer.status}")
        return 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - used)


def while_fitting(arena: Arena, url: str, scope: str) -> list[float]:
    with arena.store.database.write() as sql:
        sql.execute("UPDATE standings SET stamp = 'out of date'")
    times = [fetch(url, f"/tournaments/{scope}")[0]]
    while not arena.standings.is_current(arena.scopes.find(OWNER, scope)):
        time.sleep(0.1)
        times.append(fetch(url, f"/tournaments/{scope}")[0])
    return times


def measure(data: Path, scope: str) -> None:
    with running_arena(data, Options(Mode.READER)) as (arena, _):
        # An arena fits a tournament's ratings as it ends, not when a page asks.
        arena.standings.refresh(arena.scopes.find(OWNER, scope))
        arena.standings.every_version(arena.scopes.find(OWNER, scope))
    with running_arena(data, Options(Mode.READER)) as (arena, _), web_site(arena, Listener("127.0.0.1", 0)) as url:
        info = arena.control.progress(OWNER, scope)
        print(f"{len(info.bots)} bots, {info.games_played:,} games, {info.matches_played:,} matches")
        print(f"{'first':>7} {'CPU':>7} {'median':>7} {'CPU':>7}  ms")
        slowest = 0.0
        for path in paths(arena, scope):
            first, *again = (fetch(url, path) for _ in range(1 + REPEATS))
            figures = (*first, *map(statistics.median, zip(*again, strict=True)))
            print(*(f"{figure:7.0f}" for figure in figures), "", path, flush=True)
            slowest = max(slowest, *(wall for wall, _ in (first, *again)))
        print(f"slowest of all: {slowest:.0f} ms ({'within' if slowest < TARGET_MS else 'over'} {TARGET_MS})")
        times = while_fitting(arena, url, scope)
        print(f"during a fit: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} of {len(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the filled stores here, and use them again")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {min(unknown)}; there are {', '.join(CASES)}")
    for case in arguments.cases or CASES:
        print(f"\n{case}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            data = (arguments.keep or Path(scratch)) / f"{case}-{arguments.games}"
            if not data.exists():
                with contextlib.closing(Store(data)) as store:
                    CASES[case](store, arguments.games)
            measure(data, "ladder" if case == "ladder" else "t1")


if __name__ == "__main__":
    main()
