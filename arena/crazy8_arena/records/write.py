"""Games as JSON: the lines of an export. docs/exports.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from crazy8_arena.match.job import Fault
from crazy8_sdk.game import events, log
from crazy8_sdk.game.cards import Card, Deck, deck_for
from crazy8_sdk.game.exported import EXPORT_FORMAT, event_json

if TYPE_CHECKING:
    from crazy8_arena.tournament.plan import Entrant

_BOUNDS = (log.DEAL, log.ROUND_END)
_dump = json.JSONEncoder(separators=(",", ":")).encode


class Game(NamedTuple):
    number: int
    deal: int
    places: Sequence[int]
    moves: int
    faults: Sequence[Fault]
    record: bytes


def _names(cards: Sequence[Card]) -> list[str]:
    return [str(card) for card in cards]


@lru_cache(maxsize=1 << 15)
def _event_text(entry: bytes, deck: Deck) -> str:
    return _dump(event_json(log.decode(entry, deck)))


def _members(values: dict[str, Any]) -> str:
    """An object's text without its braces. Most of a line repeats, so lines are joined from such pieces."""
    return _dump(values)[1:-1]


def _rounds_text(record: bytes, players: int, deck: Deck) -> str:
    rounds: list[str] = []
    within: list[str] = []
    opening = ""
    for entry in log.split(record, players):
        if entry[0] & log.KIND not in _BOUNDS:
            within.append(_event_text(entry, deck))
            continue
        match log.decode(entry, deck):
            case events.Deal(dealer, _, hands, starter, redrawn):
                dealt = {"dealer": dealer, "hands": list(map(_names, hands)), "starter": str(starter)}
                opening, within = _members(dealt | ({"redrawn": _names(redrawn)} if redrawn else {})), []
            case events.RoundEnd(end, points):
                closing = _members({"end": end, "points": points})
                rounds.append(f'{{{opening},{closing},"events":[{",".join(within)}]}}')
    return ",".join(rounds)


class Writer:
    """`about` is what every line says of the tournament as a whole."""

    def __init__(self, tournament: str, about: Mapping[str, Any]) -> None:
        self._tournament = tournament
        self._about = _members({"format": EXPORT_FORMAT, "tournament": tournament, **about})

    def lines(
        self,
        variant: str,
        rules: Mapping[str, Any],
        seated: Sequence[Entrant],
        games: Iterable[Game],
        params: Sequence[Mapping[str, float]] = (),
    ) -> Iterator[str]:
        table = _members(
            {
                "variant": variant,
                "players": len(seated),
                "seats": [bot.name for bot in seated],
                "versions": [bot.version for bot in seated],
                "owners": [bot.owner for bot in seated],
                **({"params": params} if params else {}),
            }
        )
        about = f"{_members({'hashes': [bot.hash for bot in seated], 'rules': rules})},{self._about}"
        deck = deck_for(rules["deck"], rules.get("jokers", 0))
        for number, deal, places, moves, faults, record in games:
            outcome = _members({"deal": deal, "places": places, "moves": moves, "faults": [*map(_fault_json, faults)]})
            rounds = _rounds_text(record, len(seated), deck)
            yield f'{{"game":"{self._tournament}-g{number}",{table},{outcome},"rounds":[{rounds}],{about}}}\n'


def _fault_json(fault: Fault) -> dict[str, Any]:
    return {"seat": fault.seat, "kind": fault.kind, "round": fault.round, "move": fault.move}
