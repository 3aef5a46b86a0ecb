"""Played matches: their games, faults, notes and logs."""

from __future__ import annotations

import json
import sqlite3
import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

from crazy8_arena.errors import Newer
from crazy8_arena.match.job import Fault, FaultKind, MatchResult, Note, SeatReport
from crazy8_arena.store.database import Database
from crazy8_arena.tournament.schedule import Match
from crazy8_sdk.game.log import RECORD_FORMAT

# For each bot in a tournament, the logs of this many processes are kept, and as many again that had faults.
LOGS_KEPT = 16
_MATCHES_READ_AT_ONCE = 500

Logs = Sequence[tuple[SeatReport, int]]
"""The processes that began with a match, each with the last game that it played."""


def _pack(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _unpack(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data)


def _game_key(tournament: int, game: int) -> int:
    return tournament << 32 | game


class StoredMatch(NamedTuple):
    number: int
    variant: str
    seating: tuple[int, ...]
    first_game: int
    first_deal: int
    asked: int
    rounds: int
    blocked: int
    faults: tuple[int, ...]
    """By seat."""
    places: bytes
    packed_moves: bytes
    params: Sequence[Mapping[str, float]] = ()
    """By seat, if values were tried in place of the bots' own."""

    @property
    def games(self) -> range:
        """Their numbers in the tournament."""
        return range(self.first_game, self.first_game + len(self.packed_moves) // 4)

    def deal(self, game: int) -> int:
        return self.first_deal + game - self.first_game

    def places_in(self, game: int) -> tuple[int, ...]:
        start = (game - self.first_game) * len(self.seating)
        return tuple(self.places[start : start + len(self.seating)])

    def moves_in(self, game: int) -> int:
        return int(struct.unpack_from("<I", self.packed_moves, 4 * (game - self.first_game))[0])

    def total_moves(self) -> int:
        return sum(_unpack(self.packed_moves))


class Totals(NamedTuple):
    games: int
    moves: int
    asked: int
    rounds: int
    blocked: int
    firsts: int
    """First places, shared or not."""
    leader_firsts: int
    """Those of seat 0."""


def _add_up(matches: Sequence[sqlite3.Row]) -> Totals:
    import numpy  # slow to import, and only needed here

    _, _, (players, *_), asked, rounds, blocked, places, moves = zip(*matches, strict=True)
    first = numpy.frombuffer(b"".join(places), numpy.uint8) == 1
    return Totals(
        games=len(first) // players,
        moves=int(numpy.frombuffer(b"".join(moves), "<u4").sum()),
        asked=sum(asked),
        rounds=sum(rounds),
        blocked=sum(blocked),
        firsts=int(numpy.count_nonzero(first)),
        leader_firsts=int(numpy.count_nonzero(first[::players])),
    )


def among(tournaments: Iterable[int]) -> str:
    """An SQL condition. A ladder may have more rounds than a query may have parameters."""
    return f"tournament IN ({', '.join(f'{number:d}' for number in tournaments)})"


def _match(row: Iterable[Any]) -> StoredMatch:
    _, number, variant, seating, first_game, first_deal, asked, rounds, blocked, faults, places, moves, params = row
    return StoredMatch(
        number,
        variant,
        _unpack(seating),
        first_game,
        first_deal,
        asked,
        rounds,
        blocked,
        _unpack(faults),
        places,
        moves,
        json.loads(params) if params else (),
    )


def _fault(row: sqlite3.Row) -> Fault:
    return Fault(row["game"], row["seat"], FaultKind(row["kind"]), row["round"], row["move"], row["detail"])


class Matches:
    """In what is read from here, `game` numbers count through the whole tournament."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._totals: dict[int, tuple[int, dict[tuple[str, int], Totals]]] = {}

    def add(self, tournament: int, match: Match, result: MatchResult, logs: Logs = ()) -> None:
        """A match is stored whole or not at all. An ended tournament takes no more."""
        first, faults = match.first_game, Counter(fault.seat for fault in result.faults)
        with self._database.write() as sql:
            counted = sql.execute(
                "UPDATE tournaments SET games_played = games_played + ?, matches_played = matches_played + 1,"
                " faults = faults + ? WHERE id = ? AND ended IS NULL",
                (len(result.records), len(result.faults), tournament),
            )
            if not counted.rowcount:
                return
            placing = (tournament, match.number, match.variant, _pack(match.seating), first, match.deals.start)
            by_seat = _pack([faults[seat] for seat in range(len(match.seating))])
            counts = result.asked, result.rounds, result.blocked, by_seat
            sql.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *placing,
                    *counts,
                    result.places,
                    _pack(result.moves),
                    json.dumps(match.params) if match.params else None,
                ),
            )
            sql.executemany(
                "INSERT INTO games VALUES (?, ?, ?)",
                zip(count(_game_key(tournament, first)), repeat(RECORD_FORMAT), result.records),
            )
            sql.executemany(
                "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [(tournament, first + game, seat, match.seating[seat], *rest) for game, seat, *rest in result.faults],
            )
            sql.executemany(
                "INSERT INTO notes VALUES (?, ?, ?, ?, ?)",
                [(tournament, first + note.game, note.move, note.seat, note.text) for note in result.notes],
            )
            sql.executemany(
                "INSERT INTO logs SELECT ?1, ?2, ?3, ?4, ?5"
                " WHERE (SELECT count(*) FROM logs WHERE tournament = ?1 AND entrant = ?2) < ?6",
                [
                    (tournament, seat.bot, match.number, seat.log, last_game, LOGS_KEPT * (2 if seat.faults else 1))
                    for seat, last_game in logs
                    if seat.log
                ],
            )

    def played(self, tournament: int) -> set[int]:
        return {row[0] for row in self._database.rows("SELECT number FROM matches WHERE tournament = ?", tournament)}

    def of(self, tournament: int) -> Iterator[StoredMatch]:
        """In schedule order, read a few at a time."""
        query, last = "SELECT * FROM matches WHERE tournament = ? AND number > ? ORDER BY number LIMIT ?", -1
        while rows := self._database.rows(query, tournament, last, _MATCHES_READ_AT_ONCE):
            yield from map(_match, rows)
            last = rows[-1]["number"]

    def same_deals(self, tournament: int, match: StoredMatch) -> list[StoredMatch]:
        """The match, and those in which its table played the same cards from other seats."""
        turns = [_pack(match.seating[at:] + match.seating[:at]) for at in range(len(match.seating))]
        query = (
            "SELECT * FROM matches INDEXED BY matches_by_deal WHERE tournament = ? AND first_deal = ? AND variant = ?"
            f" AND seating IN ({', '.join('?' * len(turns))}) ORDER BY number"
        )
        return [_match(row) for row in self._database.rows(query, tournament, match.first_deal, match.variant, *turns)]

    def totals(self, counted: Mapping[int, int]) -> dict[tuple[str, int], Totals]:
        """By variant and table size. `counted` has the number of matches that each tournament has now."""
        stale = [number for number, matches in counted.items() if self._totals.get(number, (-1,))[0] != matches]
        rows: dict[int, dict[tuple[str, int], list[sqlite3.Row]]] = {number: defaultdict(list) for number in stale}
        for row in self._database.rows(
            "SELECT tournament, variant, length(seating) / 4, asked, rounds, blocked, places, moves"
            f" FROM matches WHERE {among(stale)}"
        ):
            rows[row[0]][row[1], row[2]].append(row)
        for number, divisions in rows.items():
            self._totals[number] = counted[number], {division: _add_up(its) for division, its in divisions.items()}
        parts = defaultdict(list)
        for number in counted:
            for division, totals in self._totals[number][1].items():
                parts[division].append(totals)
        return {division: Totals(*map(sum, zip(*its, strict=True))) for division, its in parts.items()}

    def match_of(self, tournament: int, game: int) -> StoredMatch | None:
        query = "SELECT * FROM matches WHERE tournament = ? AND first_game <= ? ORDER BY first_game DESC LIMIT 1"
        found = [_match(row) for row in self._database.rows(query, tournament, game)]
        return found[0] if found and game in found[0].games else None

    def records(self, tournament: int, games: range) -> list[bytes]:
        """Empty once the tournament has been pruned."""
        keys = _game_key(tournament, games.start), _game_key(tournament, games.stop)
        rows = self._database.rows("SELECT format, record FROM games WHERE id >= ? AND id < ?", *keys)
        if newer := {format for format, _ in rows if format > RECORD_FORMAT}:
            raise Newer("game record format", max(newer))
        return [record for _, record in rows]

    def faults(self, tournament: int, games: range) -> dict[int, list[Fault]]:
        """By game."""
        query = "SELECT * FROM faults WHERE tournament = ? AND game >= ? AND game < ? ORDER BY game, seat"
        found: dict[int, list[Fault]] = {}
        for row in self._database.rows(query, tournament, games.start, games.stop):
            found.setdefault(row["game"], []).append(_fault(row))
        return found

    def faults_of(
        self, tournament: int, entrant: int, limit: int, variants: Collection[str], players: Collection[int]
    ) -> tuple[list[Fault], int]:
        """The entrant's first faults in these variants and table sizes, causes before forfeits, and their number."""
        among = (
            "FROM faults WHERE tournament = ? AND entrant = ? AND ("
            f"SELECT variant IN ({', '.join('?' * len(variants))})"
            f" AND length(seating) / 4 IN ({', '.join('?' * len(players))})"
            " FROM matches WHERE tournament = faults.tournament AND first_game <= game"
            " ORDER BY first_game DESC LIMIT 1)"
        )
        values = tournament, entrant, *variants, *players
        rows = self._database.rows(f"SELECT * {among} ORDER BY kind = 'forfeit', game LIMIT ?", *values, limit)
        return list(map(_fault, rows)), self._database.value(f"SELECT count(*) {among}", *values)

    def notes(self, tournament: int, game: int) -> list[Note]:
        query = "SELECT game, seat, move, text FROM notes WHERE tournament = ? AND game = ? ORDER BY move"
        return [Note(*row) for row in self._database.rows(query, tournament, game)]

    def logs(self, tournament: int, entrant: int) -> list[tuple[str, range, str]]:
        """For each process: its variant, the games from its first to its last, and its output."""
        rows = self._database.rows(
            "SELECT variant, first_game, coalesce(last_game + 1, first_game + length(moves) / 4), text"
            " FROM logs JOIN matches ON matches.tournament = logs.tournament AND number = match"
            " WHERE logs.tournament = ? AND entrant = ? ORDER BY match",
            tournament,
            entrant,
        )
        return [(variant, range(first, stop), text) for variant, first, stop, text in rows]

    def prune(self, tournament: int) -> None:
        """Drop cards, moves, notes, logs, times and tracebacks. Places and the kinds of faults stay."""
        with self._database.write() as sql:
            keys = _game_key(tournament, 0), _game_key(tournament + 1, 0)
            sql.execute("DELETE FROM games WHERE id >= ? AND id < ?", keys)
            sql.execute("DELETE FROM notes WHERE tournament = ?", (tournament,))
            sql.execute("DELETE FROM logs WHERE tournament = ?", (tournament,))
            sql.execute("DELETE FROM timings WHERE tournament = ?", (tournament,))
            sql.execute("UPDATE faults SET detail = '' WHERE tournament = ?", (tournament,))
            sql.execute("UPDATE tournaments SET pruned = 1 WHERE id = ?", (tournament,))
