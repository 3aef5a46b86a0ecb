"""A stored tournament as the lines of an export."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crazy8_arena.records.write import Game, Writer
from crazy8_arena.store.matches import Matches, StoredMatch
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_sdk.game.shuffle import seed_hash

_GAMES_READ_AT_ONCE = 250


class Exporter:
    def __init__(self, matches: Matches, tournament: StoredTournament) -> None:
        self._matches = matches
        self._tournament = tournament
        plan, seed = tournament.plan, tournament.seed
        about: dict[str, Any] = {"shuffle": plan.shuffle, "seed_hash": seed_hash(seed), "plan_hash": plan.hash(seed)}
        if tournament.ended:
            about |= {"seed": seed, "status": tournament.status, "schedule": plan.published_schedule}
            about |= {"games_played": tournament.games_played} | plan.published_terms | self._unplayed()
        self._writer = Writer(tournament.id, about)

    def all_lines(self) -> Iterator[str]:
        for match in self._matches.of(self._tournament.number):
            for start in range(0, len(match.games), _GAMES_READ_AT_ONCE):
                yield from self.lines(match, match.games[start : start + _GAMES_READ_AT_ONCE])

    def lines(self, match: StoredMatch, numbers: range) -> Iterator[str]:
        tournament, plan = self._tournament.number, self._tournament.plan
        faults = self._matches.faults(tournament, numbers) if any(match.faults) else {}
        games = (
            Game(game, match.deal(game), match.places_in(game), match.moves_in(game), faults.get(game, ()), record)
            for game, record in zip(numbers, self._matches.records(tournament, numbers), strict=True)
        )
        seated = [plan.published_entrants[position] for position in match.seating]
        return self._writer.lines(match.variant, plan.settings[match.variant], seated, games, match.params)

    def _unplayed(self) -> dict[str, Any]:
        """The parts of the plan that no game shows, without which its hash could not be checked."""
        tournament, plan = self._tournament, self._tournament.plan
        everyone_plays = plan.format.FORESEEN and not (plan.schedule.gauntlet and plan.schedule.tables)
        if tournament.status == "finished" and everyone_plays:
            return {}
        bots, rules = dict(enumerate(plan.published_entrants)), dict(plan.settings)
        for match in self._matches.of(tournament.number):
            rules.pop(match.variant, None)
            for position in match.seating:
                bots.pop(position, None)
            if not bots and not rules:
                return {}
        entrants = [{"position": position, **bot.identity} for position, bot in bots.items()]
        return {"unplayed": {"entrants": entrants, "rules": rules}}
