"""Finding games among millions without reading them: a byte or two of memory for each."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crazy8_arena.store.database import Database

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


def _order(tournament: Any, number: Any) -> Any:
    """A key that puts the newest tournament first, and then follows the schedule."""
    return (-tournament << 32) + number


class GameIndex:
    """The games that some tournaments had when it was made. A set of seats is a byte, with a bit for each."""

    def __init__(self, database: Database, tournaments: Sequence[int]) -> None:
        self._database = database
        self._among = f"tournament IN ({', '.join(map(str, tournaments))})"
        rows = database.rows(
            "SELECT tournament, first_game, first_deal, variant, seating, places"
            f" FROM matches WHERE {self._among} ORDER BY tournament, first_game"
        )
        rows.sort(key=lambda row: -row[0])
        tournament, first_game, first_deal, variants, seatings, places = zip(*rows, strict=True) if rows else [()] * 6
        self._tournament = np.array(tournament, np.int64)
        self._first_game = np.array(first_game, np.int64)
        self._first_deal = np.array(first_deal, np.int64)
        self._variant_ids = {name: at for at, name in enumerate(set(variants))}
        self._variant = np.fromiter(map(self._variant_ids.__getitem__, variants), np.int16)
        self._players = np.fromiter(map(len, seatings), np.int64) // 4
        self._games = np.fromiter(map(len, places), np.int64) // self._players
        self._start = self._games.cumsum() - self._games
        self._first_seat = self._players.cumsum() - self._players
        self._seated = _order(self._tournament.repeat(self._players), np.frombuffer(b"".join(seatings), "<u4"))
        self._winners = self._find_winners(places)

    def find(self, wanted: Wanted, offset: int, limit: int) -> tuple[list[tuple[int, int]], int]:
        """A page of (tournament, game), and how many games match in all."""
        seats = self._seats(wanted).repeat(self._games)
        chosen = seats != 0
        if wanted.deal is not None:
            within = wanted.deal - self._first_deal
            of_the_deal = np.zeros_like(chosen)
            of_the_deal[(self._start + within)[(within >= 0) & (within < self._games)]] = True
            chosen &= of_the_deal
        if wanted.won is not None:
            chosen &= ((self._winners & seats) != 0) == wanted.won
        if wanted.faults:
            chosen &= (self._faulted & seats) != 0
        page, total = _page(chosen, offset, limit)
        match = self._start.searchsorted(page, "right") - 1
        games = self._first_game[match] + page - self._start[match]
        return list(zip(self._tournament[match].tolist(), games.tolist(), strict=True)), total

    def _seats(self, wanted: Wanted) -> _Ints:
        """For each match, the seats that are asked about: none if the match is ruled out."""
        seats = np.full(len(self._games), _EVERY_SEAT, np.uint8)
        if wanted.entrants is not None and len(seats):
            holds = np.isin(self._seated, [_order(*entrant) for entrant in wanted.entrants])
            seat = np.arange(len(holds)) - self._first_seat.repeat(self._players)
            seats[:] = np.add.reduceat(holds << seat, self._first_seat)
        if wanted.variant:
            seats[self._variant != self._variant_ids.get(wanted.variant, -1)] = 0
        if wanted.players:
            seats[self._players != wanted.players] = 0
        return seats

    def _find_winners(self, places: Sequence[bytes]) -> _Ints:
        winners = np.zeros(self._games.sum(), np.uint8)
        for size in set(self._players.tolist()):
            alike = self._players == size
            first = np.frombuffer(b"".join(map(places.__getitem__, np.flatnonzero(alike).tolist())), np.uint8) == 1
            seats = np.zeros(len(first) // size, np.uint8)
            for seat in range(size):
                seats |= first[seat::size].view(np.uint8) << seat
            seats[seats == (1 << size) - 1] = 0  # when all tie, nobody wins
            winners[alike.repeat(self._games)] = seats
        return winners

    @cached_property
    def _faulted(self) -> _Ints:
        faulted = np.zeros_like(self._winners)
        firsts = _order(self._tournament, self._first_game)
        # As one text for each tournament: a bot that always forfeits has too many faults to fetch as rows.
        query = f"SELECT tournament, group_concat(game * 8 + seat) FROM faults WHERE {self._among} GROUP BY tournament"
        texts = self._database.rows(query) if len(firsts) else []
        for tournament, text in texts:
            game, seat = np.divmod(np.array(text.split(","), np.int64), 8)
            match = firsts.searchsorted(_order(tournament, game), "right") - 1
            within = _order(tournament, game) - firsts[match]
            known = (within >= 0) & (within < self._games[match])  # later matches may have been stored since
            np.bitwise_or.at(faulted, (self._start[match] + within)[known], (1 << seat[known]).astype(np.uint8))
        return faulted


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
