"""One tournament's lines, held against each other, its seed and its schedule."""

from __future__ import annotations

import bisect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from crazy8_arena.errors import BadInput
from crazy8_arena.records.schema import GameRecord
from crazy8_arena.tournament.formats.base import Format
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_arena.tournament.plan import Entrant, Plan, read_format, require_known_method
from crazy8_arena.tournament.schedule import Match, Schedule
from crazy8_arena.verify.ledger import Claims, Places, Seen
from crazy8_arena.verify.referee import referee
from crazy8_arena.verify.rerun import Refereed, Rerun
from crazy8_sdk.game.presets import FIRST_PRESETS
from crazy8_sdk.game.replay import Mismatch
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.game.shuffle import seed_hash
from crazy8_sdk.game.table import table_for

_SHARED = ("seed_hash", "plan_hash", "seed", "status", "games_played", "schedule", "shuffle", "unplayed")


@lru_cache(maxsize=4)
def _matches(schedule: Schedule, seed: str) -> list[Match]:
    return list(schedule.matches(seed))


class _Stated(NamedTuple):
    """What a line says was to be played."""

    format: type[Format]
    schedule: Schedule
    terms: Any


def _read_stated(said: Mapping[str, Any]) -> _Stated:
    written = said["schedule"]
    try:
        stated = _Stated(*read_format(said, {**written, "bots": len(written["bots"])}))
    except ValidationError:
        stated = None
    if not stated or not stated.schedule.is_sound or stated.schedule.format != written["format"]:
        raise Mismatch("its schedule is not one that an arena makes")
    require_known_method(stated.format, stated.terms)
    try:
        stated.schedule.check()
    except BadInput as problem:
        raise Mismatch(f"its schedule cannot be played: {problem}") from None
    return stated


def _shared(game: Mapping[str, Any]) -> dict[str, Any]:
    return {field: game.get(field) for field in (*_SHARED, *(format.NAME for format in FORMATS))}


def _changes(value: Any, usual: Any) -> tuple[str, str]:
    """Both as text, with only the keys in which they differ."""
    if isinstance(value, dict) and isinstance(usual, dict):
        keys = [key for key in value | usual if value.get(key) != usual.get(key)]
        value, usual = {key: value.get(key) for key in keys}, {key: usual.get(key) for key in keys}
    return json.dumps(value, ensure_ascii=False)[:300], json.dumps(usual, ensure_ascii=False)[:300]


class Audit:
    """Each line is checked against what it claims itself, and at the end the claims against each other."""

    def __init__(self, id: str, report: Callable[[str], None], misnamed: Callable[[str], None]) -> None:
        """`misnamed` is told of a line that is not the game it says, which leaves another game missing."""
        self.id, self._report, self._misnamed = id, report, misnamed
        self.claims, self.seen, self.places = Claims(), Seen(), Places()
        self.rules: dict[str, Rules] = {}
        self._rerun: Rerun | None = None
        self._settings: dict[str, dict[str, Any]] = {}
        self._last: tuple[dict[str, Any], _Stated] | None = None
        self._sound = True

    def add(self, game: GameRecord) -> None:
        name, (tournament, _, digits) = game["game"], game["game"].partition("-g")
        if tournament != game["tournament"]:
            self._problem(f"{name} claims to belong to {game['tournament'][:40]}", self._misnamed)
        if not self.seen.add(number := int(digits)):
            self._problem(f"{name} appears more than once", self._misnamed)
            return
        seated = tuple(map(Entrant, game["seats"], game["versions"], game["owners"], game["hashes"]))
        for field, value in _shared(game).items():
            self.claims.add(field, value, name)
        self.claims.add(f"the rules of {game['variant']}", game["rules"], name)
        try:
            if len(set(seated)) < len(seated):
                raise Mismatch("a bot has two seats")
            stated = self._stated_in(game)
            place = partial(self._check_place, name, number, game["variant"], game["deal"], seated)
            if stated and stated.format.FORESEEN:
                matches = _matches(stated.schedule, game["seed"])
                place(matches[bisect.bisect(matches, number, key=lambda match: match.first_game) - 1])
            record = referee(game, table_for(self._rules(game), game["players"]))
        except Mismatch as mismatch:
            self._problem(f"{name}: {mismatch}")
        except RulesError as error:
            self._problem(f"{name}: its rules cannot be played: {error}")
        else:
            faulted = [fault["seat"] for fault in game["faults"]]
            self.places.add(game["variant"], seated, game["deal"], game["places"], faulted)
            if stated and stated.format.JUDGES and self._sound and not self.claims.disputed:
                format, schedule, terms = stated
                self._rerun = self._rerun or Rerun(
                    format(format.as_planned(schedule, terms), terms, game["seed"], self.rules)
                )
                unplaced = None if format.FORESEEN else place
                self._rerun.add(number, Refereed(record, game["places"], faulted, unplaced, game.get("params", ())))

    def close(self, report: Callable[[str], None]) -> None:
        """The checks that need every line."""
        self._report = report
        for subject, claim in self.claims.dissent():
            value, usual = _changes(claim.value, self.claims.usual(subject))
            games = claim.first_game + (f" and {claim.games - 1:,} more" if claim.games > 1 else "")
            self._problem(f"{games}: {subject} is given as {value}, but in the other games as {usual}")
        for variant in self._settings.keys() & FIRST_PRESETS:  # any other name may be a house rule's
            settings = Rules().to_dict() | self.claims.usual(f"the rules of {variant}")
            if settings != (preset := Rules.preset(variant).to_dict()):
                value, usual = _changes(settings, preset)
                self._problem(f"{self.id}: {variant} is played with {value}, but that variant has {usual}")
        seed, published = self.claims.usual("seed"), self.claims.usual("seed_hash")
        if seed is not None and seed_hash(seed) != published:
            self._problem(f"{self.id}: the seed's hash is {seed_hash(seed)}, not {published[:80]}")
        if seed is not None and (stated := self.stated):
            if rerun := self._rerun:
                rerun.close(not self.cancelled)
            listed = _matches(stated.schedule, seed) if stated.format.FORESEEN else rerun.matches if rerun else []
            for problem in self._missing(listed):
                self._problem(problem)
            if self._rerun and (stop := self._rerun.problem(stated.schedule, self.seen.count, not self.cancelled)):
                self._problem(f"{self.id}: {stop}")
            self._check_plan(seed, stated)

    @property
    def stated(self) -> _Stated | None:
        """As most lines have it. A bad one has been reported with its games."""
        usual = {field: self.claims.usual(field) for field in _shared({})}
        try:
            return _read_stated(usual) if usual["schedule"] else None
        except Mismatch:
            return None

    @property
    def outcome(self) -> dict[str, Any]:
        """What the format finds in these games, as fields of `TournamentInfo`."""
        format = self._rerun and self._rerun.format
        found = format and format.outcome(self.id, self.claims.usual("schedule")["bots"])
        return format.describe(found) if format and found else {}

    @property
    def cancelled(self) -> bool:
        return bool(self.claims.usual("status") == "cancelled")

    def _problem(self, text: str, report: Callable[[str], None] | None = None) -> None:
        self._sound, self._rerun = False, None
        (report or self._report)(text)

    def _rules(self, game: GameRecord) -> Rules:
        variant = game["variant"]
        if self._settings.get(variant) != game["rules"]:
            self.rules[variant] = stored_rules(game["rules"])
            self._settings[variant] = game["rules"]
        return self.rules[variant]

    def _stated_in(self, game: GameRecord) -> _Stated | None:
        if "seed" not in game:
            return None
        if "schedule" not in game:
            raise Mismatch("it has a seed, but no schedule")
        if self._last is None or self._last[0] != _shared(game):
            self._last = _shared(game), _read_stated(game)
        return self._last[1]

    def _check_place(
        self, name: str, number: int, variant: str, deal: int, seated: Sequence[Entrant], match: Match
    ) -> None:
        assert self._last is not None
        labels = self._last[0]["schedule"]["bots"]
        if number not in match.games:
            return self._problem(f"{name}: the schedule has no such game")
        for what, recorded, scheduled in (
            ("variant", variant, match.variant),
            ("deal", deal, match.deals[number - match.first_game]),
            ("seating", [bot.label for bot in seated], [labels[position] for position in match.seating]),
        ):
            if recorded != scheduled:
                recorded, scheduled = _changes(recorded, scheduled)
                return self._problem(f"{name}: the {what} is {recorded}, but the schedule has {scheduled}")
        # By position, because on a ladder a house bot and an entrant's may share a name.
        for position, bot in zip(match.seating, seated, strict=True):
            self.claims.add(f"bot {position} ({bot.label})", bot.identity, name)
        return None

    def _missing(self, matches: Sequence[Match]) -> Iterator[str]:
        """A cancelled tournament may lack whole matches, but it says how many games it has."""
        gaps: list[range] = []
        for match in matches:
            runs = list(self.seen.runs(match.games))
            for gap in [] if self.cancelled and len(runs) == 1 else (games for seen, games in runs if not seen):
                gaps.append(range(gaps.pop().start, gap.stop) if gaps and gaps[-1].stop == gap.start else gap)
        for gap in gaps:
            first, last = f"{self.id}-g{gap[0]}", f"{self.id}-g{gap[-1]}"
            yield f"{first} is missing" if len(gap) == 1 else f"{len(gap):,} games are missing: {first} to {last}"
        played = self.claims.usual("games_played")
        if played is None:
            yield f"{self.id} does not say how many games it had"
        elif played < self.seen.count:
            yield f"{self.id} had {played:,} games, but there are {self.seen.count:,} here"
        elif played > self.seen.count and not gaps:
            yield f"{self.id} had {played:,} games, so {played - self.seen.count:,} are missing"

    def _check_plan(self, seed: str, stated: _Stated) -> None:
        """Bots and rules are taken from the games, and from `unplayed` only where there is none."""
        usual = self.claims.usual
        labels, unplayed = usual("schedule")["bots"], usual("unplayed") or {"entrants": [], "rules": {}}
        idle: Any = {bot["position"]: {"owner": bot["owner"], "hash": bot["hash"]} for bot in unplayed["entrants"]}
        bots: list[Any] = [usual(f"bot {at} ({label})") or idle.get(at) for at, label in enumerate(labels)]
        rules: Any = {
            name: usual(f"the rules of {name}") or unplayed["rules"].get(name) for name in stated.schedule.variants
        }
        parts = [*zip(labels, bots, strict=True), *rules.items()]
        if absent := [name for name, part in parts if part is None]:
            self._problem(f"{self.id}: its plan hash cannot be checked, for no sound game has {absent[0][:80]}")
            return
        named = (label.rpartition("@") for label in labels)
        entrants = tuple(Entrant(name, int(at), **bot) for (name, _, at), bot in zip(named, bots, strict=True))
        plan = Plan(
            entrants, rules, stated.schedule, format=stated.format, terms=stated.terms, shuffle=usual("shuffle")
        )
        if (found := plan.hash(seed)) != usual("plan_hash"):
            self._problem(
                f"{self.id}: its bots, schedule, rules or seed are not as planned: "
                f"their hash is {found}, not {usual('plan_hash')[:80]}"
            )
