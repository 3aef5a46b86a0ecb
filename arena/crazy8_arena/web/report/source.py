"""The source of a report: any arena, through its client, less all that is not for publishing."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

from crazy8_arena.names import AS_LISTED
from crazy8_arena.records.story import require_known_format
from crazy8_arena.web.pages.source import (
    OVERALL,
    BotKey,
    Division,
    GameFilter,
    games_are_open,
    key_of,
    labels_of,
    round_of,
)
from crazy8_sdk import Client
from crazy8_sdk.client.results import GameSummary, HeadToHead, Rating, VariantSummary
from crazy8_sdk.game.rules import Rules

_GAMES_CONSIDERED = 2000
_TABLES_PER_DEAL = 3
_FAULTS_PER_BOT = 3


class ReportSource:
    own_bots = ()  # a report is made for others to read

    def __init__(self, client: Client, ref: str | None, most_games: int) -> None:
        self._client = client
        self._tournament = tournament = client.tournament(ref)
        about = client.info(languages=False)
        self._hidden, self._given_names = about.owners_hidden, about.given_names
        self.info = replace(tournament.info, reason=None, owner=self._owner(tournament.info.owner))
        # Asked once, so that the pages of a running tournament agree with each other.
        self._ratings = cache(tournament.ratings)
        self._duels = cache(tournament.head_to_head)
        self.summaries = cache(self._summaries)
        self._deals: dict[str, list[GameSummary]] = {}
        self._rules = tournament.rules()
        if games_are_open(self.info) and not self.info.pruned:
            self._choose_games(most_games)

    @property
    def sample(self) -> list[GameSummary]:
        """The games that get a replay."""
        games = [next(game for game in deal if game.game == name) for name, deal in self._deals.items()]
        return sorted(games, key=lambda game: (game.variant, len(game.seats), game.deal, sorted(game.seats)))

    def freshness(self) -> Literal["current"]:
        return "current"

    def ratings(self, division: Division) -> Sequence[Rating]:
        return [replace(row, owner=self._owner(row.owner)) for row in self._ratings(*division)]

    def ratings_by(self, divisions: Sequence[Division]) -> Mapping[Division, Sequence[Rating]]:
        return {division: self.ratings(division) for division in divisions}

    def versions(self, name: str) -> Sequence[Rating]:
        return [row for row in self.ratings(OVERALL) if row.bot == name]

    def duels(self, division: Division, bots: Collection[BotKey]) -> Sequence[HeadToHead]:
        return [duel for duel in self._duels(*division) if key_of(duel) in bots]

    def time_used(self, bot: BotKey) -> None:
        """A report holds only what follows from the games, and times depend on the machine."""

    def _summaries(self) -> Sequence[VariantSummary]:
        return self._tournament.summary()

    def rules(self, variant: str) -> Rules:
        return self._rules[variant]

    def games(self, wanted: GameFilter, offset: int, limit: int) -> tuple[Sequence[GameSummary], int]:
        games = self._listed(wanted, offset + limit)
        return games[offset:], len(games)

    def game(self, game_id: str) -> dict[str, Any]:
        game = self._client.game(game_id)
        require_known_format(game)
        faults = [{name: value for name, value in fault.items() if name != "detail"} for fault in game["faults"]]
        game.pop("unplayed", None)
        return game | {"notes": [], "faults": faults, "owners": list(map(self._owner, game["owners"]))}

    def same_deal(self, game_id: str) -> Sequence[GameSummary]:
        return self._deals[game_id]

    def _owner(self, owner: str) -> str:
        """The arena tells an admin every name, and an entrant their own, but a report is for everyone."""
        return "" if self._hidden else owner

    def _listed(self, wanted: GameFilter, limit: int) -> list[GameSummary]:
        if wanted.bot and self._given_names:
            wanted = wanted._replace(bot=AS_LISTED + wanted.bot)
        games = self._tournament.games(**wanted._asdict(), limit=limit)
        return [replace(game, faults=tuple(replace(fault, detail=None) for fault in game.faults)) for game in games]

    def _choose_games(self, most: int) -> None:
        """Whole deals at a table, so that seats can be changed: each tie's, some with faults, then each division's."""
        pruned = {t.id for t in self._client.tournaments(ladder=True) if t.pruned} if self.info.id == "ladder" else ()
        shown: Counter[str] = Counter()

        def unseen(deals: Iterable[list[GameSummary]]) -> Iterator[list[GameSummary]]:
            return (deal for deal in deals if round_of(deal[0].game) not in pruned and deal[0].game not in self._deals)

        def take(deal: list[GameSummary]) -> None:
            self._deals |= {game.game: deal for game in deal[: most - len(self._deals)]}
            shown.update(labels_of(deal[0]))

        for deal in itertools.islice(self._deciding_deals(), most):
            take(deal)
        room_for_faults = min(most, len(self._deals) + most // 4)
        for deal in unseen(_in_turn(self._deals_with_faults(row) for row in self.ratings(OVERALL) if row.faults)):
            if len(self._deals) + len(deal) > room_for_faults:
                break
            take(deal)
        divisions = itertools.starmap(Division, itertools.product(self.info.variants, self.info.players))
        for deal in unseen(_in_turn(self._deals_in(division, shown) for division in divisions)):
            take(deal)
            if len(self._deals) == most:
                break

    def _deciding_deals(self) -> Iterator[list[GameSummary]]:
        """Of a knockout's ties, from the final back, each with the tie's own game first."""
        for tie in reversed(self.info.knockout.ties if self.info.knockout else ()):
            if tie.game:
                game = self._client.game(tie.game)
                (deal,) = self._tables(GameFilter(variant=game["variant"], deal=game["deal"]))
                yield sorted(deal, key=lambda other: other.game != tie.game)

    def _deals_with_faults(self, row: Rating) -> Iterator[list[GameSummary]]:
        bot = f"{row.bot}@{row.version}"
        for game in self._listed(GameFilter(bot, faults=True), _FAULTS_PER_BOT):
            # A ladder keeps the games of variants and table sizes that it no longer plays.
            if game.variant in self.info.variants and len(game.seats) in self.info.players:
                tables = self._tables(GameFilter(bot, game.variant, len(game.seats), deal=game.deal))
                yield next((games for games in tables if game in games), [game])

    def _deals_in(self, division: Division, shown: Counter[str]) -> Iterator[list[GameSummary]]:
        """The tables whose bots have been shown least. Who won plays no part in the choice."""
        for deal in itertools.count():
            tables = self._tables(GameFilter("", *division, deal=deal))
            if not tables:
                return
            for _ in range(min(_TABLES_PER_DEAL, len(tables))):
                tables.sort(key=partial(_exposure, shown))
                yield tables.pop(0)

    def _tables(self, wanted: GameFilter) -> list[list[GameSummary]]:
        tables = defaultdict(list)
        for game in self._listed(wanted, _GAMES_CONSIDERED):
            tables[round_of(game.game), frozenset(labels_of(game))].append(game)
        return list(tables.values())


def _in_turn(queues: Iterable[Iterator[list[GameSummary]]]) -> Iterator[list[GameSummary]]:
    return (deal for turn in itertools.zip_longest(*queues) for deal in turn if deal)


def _exposure(shown: Counter[str], games: list[GameSummary]) -> int:
    return sum(shown[label] for label in labels_of(games[0]))
