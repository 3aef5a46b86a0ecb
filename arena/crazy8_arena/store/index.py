"""Finding games among millions without reading them: a byte or two of memory for each."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crazy8_arena.ratings.tally import winners
from crazy8_arena.store.database import Database
from crazy8_arena.store.matches import among

_Ints = NDArray[np.integer[Any]]
_GAMES_SCANNED_AT_ONCE = 1 << 20
_EVERY_SEAT = 0xFF


@dataclass(frozen=True)
class Wanted:
    """What is left empty matches every game."""

    entrants: Collection[tuple[int, int]] | None = None
    """A bot, as tournaments and its positions in them. `won` and `faults` are then about that bot."""
    variant: str = ""
    players: int = 0
    deal: int | None = None
    won: bool | None = None
    faults: bool = False


class _Columns(NamedTuple):
    """By match, except for the last two."""

    tournament: _Ints
    first_game: _Ints
    first_deal: _Ints
    variant: _Ints
    players: _Ints
    games: _Ints
    seated: _Ints
    """By match and seat: the tournament and the entrant's position, as one key."""
    winners: _Ints
    """By game: the seats that won."""


def _order(tournament: Any, number: Any) -> Any:
    """A key that puts the newest tournament first, and then follows the schedule."""
    return (-tournament << 32) + number


class GameIndex:
    """The games that some tournaments had when it was made. A set of seats is a byte, with a bit for each."""

    def __init__(self, database: Database, counted: Mapping[int, int], earlier: GameIndex | None = None) -> None:
        """`counted` has the number of matches of each tournament. What still holds of `earlier` is not read again."""
        self._database = database
        self.counted = counted
        if earlier and not _only_adds(counted, earlier.counted):
            earlier = None
        self._variant_ids: dict[str, int] = dict(earlier._variant_ids) if earlier else {}
        new = self._read([number for number in counted if not earlier or number not in earlier.counted])
        self._all: _Columns = _Columns(*map(np.concatenate, zip(new, earlier._all, strict=True))) if earlier else new
        self._start = self._all.games.cumsum() - self._all.games
        self._first_seat = self._all.players.cumsum() - self._all.players

    def _read(self, tournaments: Iterable[int]) -> _Columns:
        rows = self._database.rows(
            "SELECT tournament, first_game, first_deal, variant, seating, places"
            f" FROM matches WHERE {among(tournaments)} ORDER BY tournament, first_game"
        )
        rows.sort(key=lambda row: -row[0])
        numbers, first_game, first_deal, variants, seatings, places = zip(*rows, strict=True) if rows else [()] * 6
        for name in set(variants):
            self._variant_ids.setdefault(name, len(self._variant_ids))
        tournament = np.array(numbers, np.int64)
        players = np.fromiter(map(len, seatings), np.int64) // 4
        games = np.fromiter(map(len, places), np.int64) // players
        return _Columns(
            tournament=tournament,
            first_game=np.array(first_game, np.int64),
            first_deal=np.array(first_deal, np.int64),
            variant=np.fromiter(map(self._variant_ids.__getitem__, variants), np.int16),
            players=players,
            games=games,
            seated=_order(tournament.repeat(players), np.frombuffer(b"".join(seatings), "<u4")),
            winners=_winners(places, players, games),
        )

    def find(self, wanted: Wanted, offset: int, limit: int) -> tuple[list[tuple[int, int]], int]:
        """A page of (tournament, game), and how many games match in all."""
        seats = self._seats(wanted).repeat(self._all.games)
        chosen = seats != 0
        if wanted.deal is not None:
            within = wanted.deal - self._all.first_deal
            of_the_deal = np.zeros_like(chosen)
            of_the_deal[(self._start + within)[(within >= 0) & (within < self._all.games)]] = True
            chosen &= of_the_deal
        if wanted.won is not None:
            chosen &= ((self._all.winners & seats) != 0) == wanted.won
        if wanted.faults:
            chosen &= (self._faulted & seats) != 0
        page, total = _page(chosen, offset, limit)
        match = self._start.searchsorted(page, "right") - 1
        games = self._all.first_game[match] + page - self._start[match]
        return list(zip(self._all.tournament[match].tolist(), games.tolist(), strict=True)), total

    def _seats(self, wanted: Wanted) -> _Ints:
        """For each match, the seats that are asked about: none if the match is ruled out."""
        seats = np.full(len(self._all.games), _EVERY_SEAT, np.uint8)
        if wanted.entrants is not None and len(seats):
            holds = np.isin(self._all.seated, [_order(*entrant) for entrant in wanted.entrants])
            seat = np.arange(len(holds)) - self._first_seat.repeat(self._all.players)
            seats[:] = np.add.reduceat(holds << seat, self._first_seat)
        if wanted.variant:
            seats[self._all.variant != self._variant_ids.get(wanted.variant, -1)] = 0
        if wanted.players:
            seats[self._all.players != wanted.players] = 0
        return seats

    @cached_property
    def _faulted(self) -> _Ints:
        faulted = np.zeros_like(self._all.winners)
        firsts = _order(self._all.tournament, self._all.first_game)
        # As one text for each tournament: a bot that always forfeits has too many faults to fetch as rows.
        query = f"SELECT tournament, group_concat(game * 8 + seat) FROM faults WHERE {among(self.counted)} GROUP BY 1"
        texts = self._database.rows(query) if len(firsts) else []
        for tournament, text in texts:
            game, seat = np.divmod(np.array(text.split(","), np.int64), 8)
            match = firsts.searchsorted(_order(tournament, game), "right") - 1
            within = _order(tournament, game) - firsts[match]
            known = (within >= 0) & (within < self._all.games[match])  # later matches may have been stored since
            np.bitwise_or.at(faulted, (self._start[match] + within)[known], (1 << seat[known]).astype(np.uint8))
        return faulted


def _only_adds(now: Mapping[int, int], before: Mapping[int, int]) -> bool:
    """Whether all that has changed is that there are newer tournaments, as on a ladder."""
    newest = max(before, default=0)
    return {number: count for number, count in now.items() if number <= newest} == before


def _winners(places: Sequence[bytes], players: _Ints, games: _Ints) -> _Ints:
    seats = np.zeros(games.sum(), np.uint8)
    for size in set(players.tolist()):
        alike = players == size
        joined = np.frombuffer(b"".join(map(places.__getitem__, np.flatnonzero(alike).tolist())), np.uint8)
        seats[alike.repeat(games)] = np.packbits(winners(joined.reshape(-1, size)), axis=1, bitorder="little")[:, 0]
    return seats


def _page(chosen: NDArray[np.bool_], offset: int, limit: int) -> tuple[_Ints, int]:
    page: list[int] = []
    before = 0
    for start in range(0, len(chosen), _GAMES_SCANNED_AT_ONCE):
        part = chosen[start : start + _GAMES_SCANNED_AT_ONCE]
        count = int(np.count_nonzero(part))
        if before + count > offset and len(page) < limit:
            page += (np.flatnonzero(part)[max(0, offset - before) :][: limit - len(page)] + start).tolist()
        before += count
    return np.array(page, np.int64), before
