"""What is remembered of a tournament's games while the file goes by: a few bytes each, in whatever order they come."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from crazy8_arena.tournament.plan import Entrant

_PAGE = 256
_MOST_VARIATIONS = 20


class Seen:
    """A set of game numbers, as bits."""

    def __init__(self) -> None:
        self._pages: dict[int, int] = defaultdict(int)
        self.count = 0

    def add(self, game: int) -> bool:
        """Whether it is new."""
        page, bit = game // _PAGE, 1 << game % _PAGE
        new = not self._pages[page] & bit
        self._pages[page] |= bit
        self.count += new
        return new

    def runs(self, games: range) -> Iterator[tuple[bool, range]]:
        """The games in stretches that were all seen, or all not."""
        first = games.start // _PAGE
        pages = range(first, games.stop // _PAGE + 1)
        bits = "".join(f"{self._pages.get(page, 0):0{_PAGE}b}"[::-1] for page in pages)
        bits, start = bits[games.start - first * _PAGE :][: len(games)], games.start
        for bit, same in itertools.groupby(bits):
            yield bit == "1", range(start, start := start + len(list(same)))


@dataclass
class Claim:
    value: Any
    first_game: str
    games: int = 0


class Claims:
    """Facts that every line repeats. Where lines disagree, the few are blamed and not whichever came later."""

    def __init__(self) -> None:
        self._claims: dict[str, list[Claim]] = defaultdict(list)
        self.disputed = False

    def add(self, subject: str, value: object, game: str) -> None:
        claims = self._claims[subject]
        for claim in claims:
            if claim.value == value:
                claim.games += 1
                return
        self.disputed = self.disputed or bool(claims)
        if len(claims) < _MOST_VARIATIONS:
            claims.append(Claim(value, game, 1))

    def usual(self, subject: str) -> Any:
        claims = self._claims.get(subject)
        return max(claims, key=lambda claim: claim.games).value if claims else None

    def dissent(self) -> Iterator[tuple[str, Claim]]:
        for subject, claims in self._claims.items():
            usual = self.usual(subject)
            yield from ((subject, claim) for claim in claims if claim.value != usual)


class Run(NamedTuple):
    """The games of one seating on consecutive deals."""

    variant: str
    seated: tuple[Entrant, ...]
    first_deal: int
    places: bytes
    faults: tuple[int, ...]


class Places:
    """All that the ratings need."""

    def __init__(self) -> None:
        self._pages: dict[tuple[str, tuple[Entrant, ...]], dict[int, bytearray]] = defaultdict(dict)
        self._faults: dict[tuple[str, tuple[Entrant, ...]], Counter[int]] = defaultdict(Counter)

    def add(
        self, variant: str, seated: tuple[Entrant, ...], deal: int, places: list[int], faults: Sequence[int]
    ) -> None:
        pages, size = self._pages[variant, seated], len(seated)
        page = pages.get(deal // _PAGE) or pages.setdefault(deal // _PAGE, bytearray())
        start = deal % _PAGE * size
        page += bytes(max(0, start - len(page)))
        page[start : start + size] = places
        if faults:
            self._faults[variant, seated].update(faults)

    def blocks(self) -> Iterator[Run]:
        for (variant, seated), pages in self._pages.items():
            size, faults = len(seated), self._faults.get((variant, seated), Counter())
            for number, page in sorted(pages.items()):
                start = 0
                for played, same in itertools.groupby(page[::size], key=bool):
                    stop = start + len(list(same))
                    if played:
                        by_seat = tuple(faults[seat] for seat in range(size))
                        yield Run(
                            variant, seated, number * _PAGE + start, bytes(page[start * size : stop * size]), by_seat
                        )
                        faults = Counter()  # they are only ever added up, so the first block has them all
                    start = stop
