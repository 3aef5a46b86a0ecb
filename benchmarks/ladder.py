"""The ladder: a newcomer's wait beside a slow bot, what each order of turns buys, and the cost of many rounds.

    uv run python benchmarks/ladder.py [--against COMMIT] [--only newcomer orders scale] [--ladders N]

`newcomer` serves a ladder with one worker and real bots. `orders` and `scale` use the ladder's own turns, lineups and
ratings, with results drawn from known skills; in `orders`, a round takes the time that was planned for it.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import check_out, machine, print_header, print_row, serving

from crazy8_arena import ratings
from crazy8_arena.match.job import MatchResult, Pace
from crazy8_arena.ratings.model import DRAW_MARGIN, LUCK
from crazy8_arena.server.hosting import Listener, hosted_arena
from crazy8_arena.service.ladder.history import History
from crazy8_arena.service.ladder.lineup import Lineups
from crazy8_arena.service.ladder.turns import Contender, Turns
from crazy8_arena.service.options import Mode, Options
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.tournament.config import LadderConfig
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_arena.tournament.schedule import Match
from crazy8_sdk import Client, Rules

RULES = {"classic": Rules()}
SETTINGS = {"classic": Rules().to_dict()}
BOT = """
import time
from crazy8_sdk import Bot

class Entry(Bot):
    choices = 0

    def choose(self, view):
        Entry.choices += 1
        if {slow}:
            time.sleep(0.08)
        return (view.plays or view.legal)[0]
"""
RIVALS = {"takes 80 ms a choice": "True", "does so only after its check": "Entry.choices > 150"}
PATIENCE = 75


# A newcomer beside a slow bot


def newcomer(slow: str, source: Path | None) -> list[str]:
    """From the start of its upload, just after the rival's round has begun."""
    with tempfile.TemporaryDirectory() as name, serving(folder := Path(name), "--workers", 1, source=source) as server:
        for bot, condition in (("rival", slow), ("quick", "False")):
            (folder / f"{bot}.py").write_text(BOT.format(slow=condition))
        with server.client("ann") as ann, server.client("bob") as bob:
            assert ann.submit(folder / "rival.py").accepted
            while not ann.tournaments(ladder=True):
                time.sleep(0.1)
            began, reached = time.monotonic(), {}
            assert bob.submit(folder / "quick.py").accepted
            while len(reached) < 2 and (now := time.monotonic() - began) < PATIENCE:
                for row in bob.tournament("ladder").ratings():
                    assert not row.faults
                    if row.games >= {"quick": 400, "rival": ratings.MIN_GAMES}.get(row.bot, np.inf):
                        reached.setdefault(row.bot, f"{now:.0f}")
                time.sleep(1)
    return [reached.get(bot, f"over {PATIENCE}") for bot in ("quick", "rival")]


# Simulated ladders


class FewestGames(Turns):
    def order(self, waiting: list[Contender]) -> tuple[list[Contender], list[Contender]]:
        return sorted(waiting, key=lambda each: (not each.is_new, sum(each.games.values()))), []


class LeastTime(Turns):
    def need(self, contender: Contender) -> float:
        return self._spent[contender.account]


ORDERS = {"Fewest games first": FewestGames, "Least time first": LeastTime, "Most narrowing for its cost": Turns}


def rounds(paces: dict[Entrant, Pace], order: Turns, config: LadderConfig, seed: int) -> Iterator[tuple[Plan, float]]:
    """One after another, each with its seconds, until all have enough games."""
    history, lineups = History(RULES), Lineups(config, RULES, 1 << 40, random.Random(seed))
    while True:
        field = [
            Contender(
                bot,
                pace,
                lineups.game_seconds(pace),
                games={("classic", 2): history.games[bot]["classic", 2]},
                place=place,
                had_round=history.rounds[bot] > 0,
                met=history.met[bot],
            )
            for place, (bot, pace) in enumerate(paces.items())
        ]
        if not (queue := order.order([each for each in field if each.wants_games(config.enough_games)])[0]):
            return
        lineup = lineups.next(queue, field)
        plan = Plan(tuple(each.bot for each in lineup.bots), SETTINGS, lineup.schedule)
        history.add(plan, plan.schedule.matches(""))
        order.charge([each.account for each in lineup.entrants], lineup.seconds)
        yield plan, lineup.seconds


def played(plan: Plan, skills: dict[Entrant, float], rng: np.random.Generator) -> Iterator[tuple[Match, np.ndarray]]:
    """Half of a game's luck is in its cards, which both seatings share."""
    matches = list(plan.schedule.matches(""))
    cards = rng.normal(0, LUCK**0.5, max(match.deals.stop for match in matches))
    for match in matches:
        first, second = (skills[plan.entrants[bot]] for bot in match.seating)
        lead = first - second + cards[match.deals.start : match.deals.stop] + rng.normal(0, LUCK**0.5, len(match.deals))
        yield match, np.stack([1 + (lead < -DRAW_MARGIN), 1 + (lead > DRAW_MARGIN)], axis=1).astype(np.uint8)


def simulate(order: type[Turns], seed: int, minutes: int) -> list[float]:
    """30 bots: 18 answer at once, 8 take 1 to 5 ms a choice, and 4 take 20 to 80."""
    rng = np.random.default_rng(seed)
    seconds = rng.permutation([*[3e-5] * 18, *rng.uniform(0.001, 0.005, 8), *rng.uniform(0.02, 0.08, 4)])
    paces = {Entrant(f"bot-{at:02}", 1, f"owner-{at}", ""): Pace(its, 0.1, None) for at, its in enumerate(seconds)}
    skills, index = dict(zip(paces, rng.normal(0, 0.5, 30), strict=True)), {bot: at for at, bot in enumerate(paces)}
    blocks, spent = [], 0.0
    for number, (plan, took) in enumerate(rounds(paces, order(), LadderConfig(), seed)):
        if (spent := spent + took) > 60 * minutes:
            break
        for match, places in played(plan, skills, rng):
            seating = tuple(index[plan.entrants[bot]] for bot in match.seating)
            blocks.append(ratings.Block("classic", seating, number, match.deals.start, places, (0, 0)))
    rows = [row for row in ratings.rate([bot.name for bot in paces], blocks).overall.rows if row.rank_interval]
    low, high = np.array([row.mu_interval for row in rows]).T
    truth = np.array(list(skills.values()))[[row.bot for row in rows]]
    truth += np.mean([row.mu for row in rows]) - truth.mean()
    ranks = np.mean([row.rank_interval[1] - row.rank_interval[0] + 1 for row in rows])
    return [len(rows), np.mean((high - low) ** 2), ranks, np.mean((low <= truth) & (truth <= high))]


# Many rounds


def scale(bots: int = 200, count: int = 3000) -> Iterator[tuple[str, float]]:
    rng, config = np.random.default_rng(1), LadderConfig(enough_games=10**9, games=600)
    with tempfile.TemporaryDirectory() as name:
        (ladder := Path(name, "ladder.toml")).write_text(f"enough_games = {config.enough_games}")
        options = Options(Mode.HOSTED, 2)
        with hosted_arena(Path(name, "data"), options, Listener("127.0.0.1", 0), ladder) as (arena, port):
            store = arena.store
            versions = [store.bots.submit(f"bot-{at}", f"owner-{at}", f"hash-{at}", False) for at in range(bots)]
            ids = {version.entrant: version.id for version in versions}
            skills = dict(zip(ids, rng.normal(0, 0.5, bots), strict=True))
            planned = rounds(dict.fromkeys(ids, Pace(0.002, 0.1, None)), Turns(), config, 1)
            columns = {"name": "round", "kind": "ladder", "owner": "local", "seed": "", "sealed": True, "runner": ""}
            planning = 0.0
            with store.database.write():
                for _ in range(count):
                    began = time.process_time()
                    plan, _ = next(planned)
                    planning += time.process_time() - began
                    number = store.tournaments.create(plan, [ids[bot] for bot in plan.entrants], **columns).number
                    for match, places in played(plan, skills, rng):
                        games = len(places)
                        result = MatchResult([b""] * games, places.tobytes(), [1] * games, 0, 0, 0, [], [])
                        store.matches.add(number, match, result)
                    store.tournaments.set_status(number, "finished")
            yield "Planning a round", planning / count
            with Client(f"127.0.0.1:{port}", arena.users.create_tokens(OWNER, ["tutor"], True)[0].token) as client:

                def ratings_after_submitting(who: str) -> None:
                    store.bots.submit(f"bot-{who}", f"owner-{who}", "new", False)
                    client.tournament("ladder").ratings()

                steps = {
                    f"Counting {store.ladder.totals().games:,} games when the server starts": arena.ladder.queue,
                    "The queue": arena.ladder.queue,
                    "The first ratings": client.tournament("ladder").ratings,
                    "The same again": client.tournament("ladder").ratings,
                    "Fitting them again": lambda: ratings_after_submitting("newcomer"),
                    "The same, with a predecessor to show": lambda: ratings_after_submitting("0"),
                    "Listing tournaments": client.tournaments,
                    "Listing every round": lambda: client.tournaments(ladder=True),
                }
                for title, step in steps.items():
                    began = time.process_time()
                    step()
                    yield title, time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", metavar="COMMIT", help="also run the newcomer as it was at this commit")
    parser.add_argument("--only", nargs="+", default=(parts := ["newcomer", "orders", "scale"]), choices=parts)
    parser.add_argument("--ladders", type=int, default=40, help="how many to simulate for each row")
    options = parser.parse_args()
    print(machine())
    if "newcomer" in options.only:
        print_header(["The rival", "Seconds until the newcomer has 400 games", "Until the rival is ranked"])
        for title, slow in RIVALS.items():
            print_row([title, *newcomer(slow, None)])
        if options.against:
            with tempfile.TemporaryDirectory() as earlier:
                source = check_out(options.against, Path(earlier))
                print_row([f"takes 80 ms, at {options.against}", *newcomer("True", source)])
    if "orders" in options.only:
        print_header(["", "Minutes", "Bots ranked", "Squared width", "Ranks", "Coverage"])
        for minutes in (10, 30):
            for title, order in ORDERS.items():
                ladders = [simulate(order, seed, minutes) for seed in range(options.ladders)]
                ranked, width, ranks, covered = np.mean(ladders, axis=0)
                print_row([title, minutes, f"{ranked:.1f}", f"{width:.3f}", f"{ranks:.1f}", f"{covered:.1%}"])
    if "scale" in options.only:
        print_header(["200 bots, 3,000 rounds", "Seconds of CPU"])
        for title, seconds in scale():
            print_row([title, f"{seconds:.3f}"])


if __name__ == "__main__":
    main()
