"""Knockouts played without bots or cards: a function says who wins each game."""

from types import SimpleNamespace

from crazy8_arena.match.played import Played
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.formats.base import Request
from crazy8_arena.tournament.formats.knockout import Knockout


def simulated(names, winner, variants=("a",), **settings):
    """`winner(seating, deal)` gives a bot's position, or None for a shared first place."""
    names = [f"bot{number}" for number in range(names)] if isinstance(names, int) else names
    _, planned, terms, *_ = Knockout.arrange(Request(TournamentConfig(bots=names, **settings), names, variants))
    format, matches = Knockout(planned, terms, "seed", {}), []
    for (match,) in format.work():
        winners = [winner(match.seating, deal) for deal in match.deals]
        places = bytes(1 if won in (bot, None) else 2 for won in winners for bot in match.seating)
        assert format.add(match, Played(match.variant, match.seating, [], places, [0, 0])) == [match]
        matches.append(match)
    labels = tuple(f"{name}@1" for name in names)
    knockout = Knockout.describe(format.outcome("t1", labels))["knockout"]
    return SimpleNamespace(bots=labels, knockout=knockout, matches=matches, schedule=format.schedule, planned=planned)


def favourite(seating, deal):
    return min(seating)


def first_seat(seating, deal):
    return seating[0]
