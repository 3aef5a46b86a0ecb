"""Tournaments stored without starting bots: the real engine and schedule, with moves chosen in this process.

For what would take minutes with real bots, such as every deck at every table size, or a long ladder.
"""

import random
from itertools import islice

from crazy8_arena.match.job import Fault, FaultKind, MatchResult, TimeControl
from crazy8_arena.match.live import places_with_faults
from crazy8_arena.tournament.plan import Plan
from crazy8_arena.tournament.schedule import Schedule
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for


def versions_of(store, names, owner="local"):
    return [store.bots.snapshot(name, owner, f"hash of {name}", True) for name in names]


def stored_tournament(
    store,
    versions,
    variants=("classic",),
    players=(2,),
    deals=2,
    *,
    status="finished",
    matches=None,
    faulty=(),
    tables=None,
    gauntlet=(),
    **columns,
):
    """`variants` are presets or a mapping to rules. Bots at the positions `faulty` fault in some of their games."""
    rules = variants if isinstance(variants, dict) else {name: Rules.preset(name) for name in variants}
    schedule = Schedule(len(versions), tuple(rules), tuple(players), deals, 250, tables, gauntlet)
    settings = {name: its.to_dict() for name, its in rules.items()}
    plan = Plan(tuple(version.entrant for version in versions), settings, schedule, TimeControl())
    usual = {"name": "stored", "kind": "public", "owner": "local", "seed": "stored-seed", "sealed": False}
    with store.database.write():
        made = store.tournaments.create(plan, [v.id for v in versions], runner="process", **usual | columns)
        store_matches(store, made, stop=matches, faulty=faulty)
        store.tournaments.set_status(made.number, status)
    return store.tournaments.get(made.number)


def store_matches(store, tournament, skip=0, stop=None, faulty=()):
    for match in islice(tournament.plan.schedule.matches(tournament.seed), skip, stop):
        result = _play(match, tournament.plan.rules[match.variant], tournament, faulty)
        store.matches.add(tournament.number, match, result)


def _play(match, rules, tournament, faulty):
    seats, rng = len(match.seating), random.Random(f"{tournament.number} {match.number}")
    deals = Deals(tournament.seed, match.variant, seats)
    result = MatchResult([], b"", [], 0, 0, 0, [], [])
    for game, deal in enumerate(match.deals):
        state = State(table_for(rules, seats), deals.shuffle(deal))
        while state.legal:
            result.asked += len(state.legal) > 1
            plays = [action for action in state.legal if action >= state.table.first_play]
            state.step(rng.choice(plays or state.legal))
        at_fault = [seat for seat, bot in enumerate(match.seating) if bot in faulty and rng.random() < 0.3]
        result.faults += [Fault(game, seat, FaultKind.ERROR, 0, 1, "Traceback\nStoredError") for seat in at_fault]
        result.records.append(b"".join(state.log))
        result.places += bytes(places_with_faults(state.places, at_fault))
        result.moves.append(state.moves)
        result.rounds += state.round + 1
    return result
