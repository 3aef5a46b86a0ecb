"""A knockout as its pages draw it."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from crazy8_arena.tournament.bracket import Slot, as_played
from crazy8_arena.tournament.tie_wording import explanation, remark, round_name, short_names
from crazy8_arena.web.pages.source import BotKey
from crazy8_sdk.client.results import RunningScore, Tie, TournamentInfo


class Side(NamedTuple):
    name: str
    seed: int
    since: int
    """How many ties it took to put the bot here."""
    wins: int | None
    won: bool
    own: bool


class Box(NamedTuple):
    """A tie, or with no `number` a bye. A side is `None` until it is known, and `tie` until it is decided."""

    number: int | None
    sides: list[Side | None]
    tie: Tie | None


class Bracket:
    remark, explanation = staticmethod(remark), staticmethod(explanation)

    def __init__(self, info: TournamentInfo, own: Collection[BotKey] = ()) -> None:
        assert info.knockout
        self._own = {f"{name}@{version}" for name, version in own}
        self._knockout, self._labels = info.knockout, info.bots
        self._names = list(short_names(info.bots).values())
        self._since = [0] * len(info.bots)
        self.rounds = [list(map(self._box, slots)) for slots in as_played(len(info.bots), info.knockout)]
        self.decided = [box for boxes in self.rounds for box in boxes if box.tie]
        """In order of play."""
        final = self.rounds[-1][0]
        self.winner = next((side for side in final.sides if side and side.won), None)

    def round_name(self, round: int) -> str:
        return round_name(round, len(self._labels))

    def running(self, box: Box) -> RunningScore:
        return self._knockout.running[box.number or 0]

    def lead_line(self, box: Box) -> str:
        """The upper bot's lead, as the points of a line in a square of 100 that is level at half its height."""
        score = self.running(box)
        leads = [upper - lower for upper, lower in zip(score.upper, score.lower, strict=True)]
        scale = 48 / max(4, *map(abs, leads))
        points = zip(score.deals, leads, strict=True)
        return " ".join(f"{100 * deals / score.deals[-1]:.1f},{50 - scale * lead:.1f}" for deals, lead in points)

    def _box(self, slot: Slot) -> Box:
        ties = self._knockout.ties
        tie = ties[slot.tie] if slot.tie is not None and slot.tie < len(ties) and ties[slot.tie].winner else None
        sides: list[Side | None] = [None, None]
        for at, bot in enumerate(slot.bots):
            if bot is not None:
                won = tie is not None and tie.winner == self._labels[bot]
                wins, own = tie.wins[at] if tie else None, self._labels[bot] in self._own
                sides[at] = Side(self._names[bot], bot + 1, self._since[bot], wins, won, own)
                if won and slot.tie is not None:
                    self._since[bot] = slot.tie + 1
        return Box(slot.tie, sides, tie)
