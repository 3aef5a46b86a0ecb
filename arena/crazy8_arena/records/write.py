"""Games as JSON: the lines of an export. docs/exports.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from crazy8_arena.match.job import Fault
from crazy8_arena.store.matches import Matches, StoredMatch
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_sdk.game import events, log
from crazy8_sdk.game.cards import DECKS, Card
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION, seed_hash

EXPORT_FORMAT = 1
_GAMES_READ_AT_ONCE = 250
_dump = json.JSONEncoder(separators=(",", ":")).encode


def _names(cards: Sequence[Card]) -> list[str]:
    return [str(card) for card in cards]


def event_json(event: events.Event) -> dict[str, Any]:
    """For the events within a round."""
    match event:
        case events.Play(seat, card, suit, call):
            extras = ({"suit": suit} if suit else {}) | ({"call": True} if call else {})
            return {"type": "play", "seat": seat, "card": str(card), **extras}
        case events.Draw(seat, drawn):
            return {"type": "draw", "seat": seat, "card": str(drawn)}
        case events.Pass(seat):
            return {"type": "pass", "seat": seat}
        case events.Penalty(seat, _, cards):
            return {"type": "penalty", "seat": seat, "cards": _names(cards)}
        case events.NameSuit(seat, suit):
            return {"type": "name_suit", "seat": seat, "suit": suit}
        case events.Reshuffle():
            return {"type": "reshuffle"}
    raise ValueError(f"{event} opens or closes a round")


@lru_cache(maxsize=1 << 15)
def _event_text(entry: bytes, deck: str) -> str:
    return _dump(event_json(log.decode(entry, DECKS[deck])))


def _members(values: dict[str, Any]) -> str:
    """An object's text without its braces. Most of a line repeats, so lines are joined from such pieces."""
    return _dump(values)[1:-1]


def _rounds_text(record: bytes, players: int, deck: str) -> str:
    rounds: list[str] = []
    within: list[str] = []
    opening = ""
    for entry in log.split(record, players):
        if entry[0] < log.DEAL:
            within.append(_event_text(entry, deck))
            continue
        match log.decode(entry, DECKS[deck]):
            case events.Deal(dealer, _, hands, starter, redrawn):
                dealt = {"dealer": dealer, "hands": list(map(_names, hands)), "starter": str(starter)}
                opening, within = _members(dealt | ({"redrawn": _names(redrawn)} if redrawn else {})), []
            case events.RoundEnd(end, points):
                closing = _members({"end": end, "points": points})
                rounds.append(f'{{{opening},{closing},"events":[{",".join(within)}]}}')
    return ",".join(rounds)


def _unplayed(results: Matches, tournament: StoredTournament) -> dict[str, Any] | None:
    """The parts of the plan that no game shows, without which its hash could not be checked."""
    plan = tournament.plan
    if tournament.status == "finished" and not (plan.schedule.gauntlet and plan.schedule.tables):
        return None
    bots, rules = dict(enumerate(plan.entrants)), dict(plan.settings)
    for match in results.of(tournament.number):
        rules.pop(match.variant, None)
        for position in match.seating:
            bots.pop(position, None)
        if not bots and not rules:
            return None
    return {"entrants": [{"position": position, **bot.identity} for position, bot in bots.items()], "rules": rules}


class Exporter:
    def __init__(self, results: Matches, tournament: StoredTournament) -> None:
        self._results = results
        self._tournament = tournament
        about: dict[str, Any] = {
            "format": EXPORT_FORMAT,
            "tournament": tournament.id,
            "shuffle": SHUFFLE_VERSION,
            "seed_hash": seed_hash(tournament.seed),
            "plan_hash": tournament.plan.hash(tournament.seed),
        }
        if tournament.ended:
            plan = tournament.plan
            about["seed"], about["status"] = tournament.seed, tournament.status
            about["schedule"] = plan.published_schedule
            about["games_played"] = tournament.games_played
            if plan.comparison:
                about["comparison"] = asdict(plan.comparison)
            if unplayed := _unplayed(results, tournament):
                about["unplayed"] = unplayed
        self._about = _members(about)

    def all_lines(self) -> Iterator[str]:
        for match in self._results.of(self._tournament.number):
            for start in range(0, len(match.games), _GAMES_READ_AT_ONCE):
                yield from self.lines(match, match.games[start : start + _GAMES_READ_AT_ONCE])

    def lines(self, match: StoredMatch, games: range) -> Iterator[str]:
        tournament, players = self._tournament, len(match.seating)
        seated = [tournament.plan.entrants[position] for position in match.seating]
        rules = tournament.plan.settings[match.variant]
        table = _members(
            {
                "variant": match.variant,
                "players": players,
                "seats": [bot.name for bot in seated],
                "versions": [bot.version for bot in seated],
                "owners": [bot.owner for bot in seated],
            }
        )
        about = f"{_members({'hashes': [bot.hash for bot in seated], 'rules': rules})},{self._about}"
        faults = self._results.faults(tournament.number, games) if any(match.faults) else {}
        for game, record in zip(games, self._results.records(tournament.number, games), strict=True):
            outcome = {
                "deal": match.deal(game),
                "places": match.places_in(game),
                "moves": match.moves_in(game),
                "faults": [_fault_json(fault) for fault in faults.get(game, ())],
            }
            rounds = _rounds_text(record, players, rules["deck"])
            yield f'{{"game":"{tournament.game_id(game)}",{table},{_members(outcome)},"rounds":[{rounds}],{about}}}\n'


def _fault_json(fault: Fault) -> dict[str, Any]:
    return {"seat": fault.seat, "kind": fault.kind, "round": fault.round, "move": fault.move}
