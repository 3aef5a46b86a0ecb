"""The pages about one tournament or the ladder, which the site and a report share."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import fields
from itertools import product

from crazy8_arena.errors import NotFound
from crazy8_arena.names import key, labeller, newest_of_several, split_version
from crazy8_arena.standing import as_they_stand
from crazy8_arena.text import write_csv
from crazy8_arena.web.pages.bracket import Bracket
from crazy8_arena.web.pages.frames import replay_data
from crazy8_arena.web.pages.links import Links
from crazy8_arena.web.pages.source import OVERALL, Division, GameFilter, Source, games_are_open, key_of
from crazy8_arena.web.pages.templates import render
from crazy8_sdk.client.results import GameSummary, HeadToHead, Rating
from crazy8_sdk.suggest import unknown

TABLES = ("ratings", "head-to-head")
GAMES_PER_PAGE = 50
_BOTS_IN_HEAT_MAP = 40
_CELLS_IN_GRID = 1600
_FAULTS_SHOWN = 10


class Pages:
    def __init__(self, source: Source, links: Links, **shared: object) -> None:
        """`shared` is given to every template."""
        self._source = source
        self._info = source.info
        self._links = links
        self._shared = shared
        self._entrants = [split_version(label) for label in source.info.bots]
        self._label = labeller(self._entrants)

    def standings(self, division: Division, **extra: object) -> str:
        ratings = self._source.ratings(division)
        played = [row for row in ratings if row.games]
        mapped = played[:_BOTS_IN_HEAT_MAP]
        duels = self._source.duels(division, {key_of(row) for row in mapped})
        divisions = self._divisions(division)
        grid = self._source.ratings_by(
            divisions[: max(2, _CELLS_IN_GRID // len(played))] if played and divisions[1:] else []
        )
        return self._render(
            "standings",
            division=division,
            bracket=Bracket(self._info, self._source.own_bots) if self._info.knockout and division == OVERALL else None,
            ratings=as_they_stand(ratings),
            played=played,
            mapped=mapped,
            duels={(*key_of(duel), duel.opponent, duel.opponent_version): duel for duel in duels},
            divisions=divisions,
            grid={column: {key_of(row): row for row in rows if row.games} for column, rows in grid.items()},
            **extra,
        )

    def reveal(self) -> str:
        if not self._info.knockout:
            raise NotFound(f"{self._info.name} is not a knockout, so it has no ties to reveal")
        return self._render("reveal", bracket=Bracket(self._info))

    def table(self, which: str, division: Division) -> str:
        """As CSV, with the columns that `arena ratings` gives."""
        ratings = self._source.ratings(division)
        rows = ratings if which == "ratings" else self._source.duels(division, {key_of(row) for row in ratings})
        text = io.StringIO()
        header = [field.name for field in fields(Rating if which == "ratings" else HeadToHead)]
        write_csv(text, header, (vars(row).values() for row in rows))
        return "\N{BYTE ORDER MARK}" + text.getvalue()  # without it, Excel garbles accents

    def bot(self, ref: str, **extra: object) -> str:
        ranked = {key_of(row): row for row in self._source.ratings(OVERALL)}
        versions = {key_of(row): row for row in self._source.versions(split_version(ref)[0])}
        name, version = bot = self._find_bot(ref, [*self._entrants, *versions])
        versions |= {other: row for other, row in ranked.items() if other[0] == name}
        rating = versions.get(bot)
        divisions = self._source.ratings_by(self._divisions(OVERALL)[: _CELLS_IN_GRID // max(1, len(ranked))])
        by_division = [
            (division, row) for division, rows in divisions.items() for row in rows if key_of(row) == bot and row.games
        ]
        faulted: Sequence[GameSummary] = []
        if rating and rating.faults and games_are_open(self._info):
            faulted, _ = self._source.games(GameFilter(f"{name}@{version}", faults=True), 0, _FAULTS_SHOWN)
        return self._render(
            "bot",
            name=name,
            version=version,
            rating=rating,
            retired=bot not in self._entrants,
            ranked=ranked,
            versions=[row for _, row in sorted(versions.items(), reverse=True) if row.games],
            duels=sorted(self._source.duels(OVERALL, {bot}), key=lambda duel: -duel.score),
            by_division=sorted(by_division, key=lambda pair: -pair[1].mu),
            faulted=faulted,
            used=self._source.time_used(bot) if games_are_open(self._info) else None,
            **extra,
        )

    def variants(self) -> str:
        rules = {variant: self._source.rules(variant) for variant in self._info.variants}
        return self._render("variants", rules=rules, summaries=self._source.summaries())

    def variant(self, name: str) -> str:
        return self._render(
            "variant",
            name=name,
            rules=self._source.rules(name),
            summaries=[summary for summary in self._source.summaries() if summary.variant == name],
            ratings=[row for row in self._source.ratings(Division(name)) if row.games],
        )

    def games(self, wanted: GameFilter, page: int) -> str:
        games: Sequence[GameSummary] = []
        total = 0
        if wanted.result and (newest := newest_of_several(wanted.bot, self._info.bots)):
            wanted = wanted._replace(bot=newest)  # so that the form shows whose results these are
        if games_are_open(self._info):
            games, total = self._source.games(wanted, (page - 1) * GAMES_PER_PAGE, GAMES_PER_PAGE)
        pages = max(1, -(-total // GAMES_PER_PAGE))
        if page > pages:
            raise NotFound(f"there is no page {page:,} of these games; the last is {pages:,}")
        return self._render("games", wanted=wanted, games=games, total=total, page=page, pages=pages)

    def sample(self, games: Sequence[GameSummary]) -> str:
        """A report's list of games, which the browser filters."""
        return self._render("games", wanted=GameFilter(), games=games, total=len(games), page=1, pages=1)

    def replay(self, game_id: str) -> str:
        game = self._source.game(game_id)
        names = [self._label(*bot) for bot in zip(game["seats"], game["versions"], strict=True)]
        same_deal = self._source.same_deal(game_id)
        seatings = [other.game for other in same_deal if self._links.game(other.game)]
        return self._render(
            "replay",
            game=game,
            names=names,
            data=replay_data(game, names),
            same_deal=same_deal,
            swapped=seatings[1:] and seatings[(seatings.index(game["game"]) + 1) % len(seatings)],
        )

    def _divisions(self, within: Division) -> list[Division]:
        variants = [within.variant] if within.variant else self._info.variants
        sizes = [within.players] if within.players else self._info.players
        return [Division(*division) for division in product(variants, sizes)]

    def _find_bot(self, ref: str, known: Sequence[tuple[str, int | None]]) -> tuple[str, int]:
        wanted, number = split_version(ref)
        found = [(name, version or 0) for name, version in known if key(name) == key(wanted)]
        if exact := [bot for bot in found if number in (None, bot[1])]:
            return max(exact, key=lambda bot: bot[1])
        if found and number and self._info.id == "ladder" and self._source.freshness() == "behind":
            return found[0][0], number  # retired versions are known once their ratings have been fitted
        choices = self._info.bots if number else [name for name, _ in self._entrants]
        raise NotFound(f"{self._info.name}: {unknown('bot', ref, choices)}")

    def _render(self, template: str, **context: object) -> str:
        common = {"links": self._links, "info": self._info, "label": self._label, "entrants": self._entrants}
        return render(template, **self._shared, **common, own=self._source.own_bots, **context)
