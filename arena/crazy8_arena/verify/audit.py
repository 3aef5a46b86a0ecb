"""One tournament's lines, held against each other, its seed and its schedule."""

from __future__ import annotations

import bisect
import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from crazy8_arena.errors import BadInput
from crazy8_arena.records.read import GameLine, ScheduleLine
from crazy8_arena.tournament.plan import Entrant, Terms, plan_hash
from crazy8_arena.tournament.schedule import NEW, OLD, Match, Schedule, StagedSchedule, read_schedule
from crazy8_arena.verify.ledger import Claims, Outcomes, Seen
from crazy8_arena.verify.referee import Mismatch, referee
from crazy8_arena.verify.stopping import Stopping
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.game.shuffle import seed_hash
from crazy8_sdk.game.table import table_for

_SHARED = ("seed_hash", "plan_hash", "seed", "status", "games_played", "schedule", "comparison", "unplayed")


@lru_cache(maxsize=4)
def _matches(schedule: Schedule, seed: str) -> list[Match]:
    return list(schedule.matches(seed))


def _schedule(written: ScheduleLine) -> Schedule:
    schedule = read_schedule({**written, "bots": len(written["bots"])})
    sound = all(len(set(items)) == len(items) for items in (schedule.gauntlet, schedule.variants, schedule.players))
    sound = sound and all(bot < schedule.bots for bot in schedule.gauntlet)
    if isinstance(schedule, StagedSchedule):
        mirrored = (schedule.bots, schedule.players, schedule.gauntlet) == (2, (2,), ())
        rivals = max(schedule.field, max(schedule.players) - 1)
        sound = sound and (mirrored or (schedule.gauntlet, schedule.bots) == ((NEW, OLD), 2 + rivals))
    if not sound:
        raise Mismatch("its schedule is not one that an arena makes")
    try:
        schedule.check()
    except BadInput as problem:
        raise Mismatch(f"its schedule cannot be played: {problem}") from None
    return schedule


def _changes(value: Any, usual: Any) -> tuple[str, str]:
    """Both as text, with only the keys in which they differ."""
    if isinstance(value, dict) and isinstance(usual, dict):
        keys = [key for key in value | usual if value.get(key) != usual.get(key)]
        value, usual = {key: value.get(key) for key in keys}, {key: usual.get(key) for key in keys}
    return json.dumps(value, ensure_ascii=False)[:300], json.dumps(usual, ensure_ascii=False)[:300]


class Audit:
    """Each line is checked against what it claims itself, and at the end the claims against each other."""

    def __init__(self, id: str, report: Callable[[str], None]) -> None:
        self.id, self._report = id, report
        self.claims, self.seen, self.outcomes = Claims(), Seen(), Outcomes()
        self.rules: dict[str, Rules] = {}
        self.stopping: Stopping | None = None
        self._settings: dict[str, dict[str, Any]] = {}
        self._last_schedule: tuple[ScheduleLine, Schedule] | None = None
        self._sound = True

    def add(self, game: GameLine) -> None:
        name, (tournament, _, digits) = game["game"], game["game"].partition("-g")
        if tournament != game["tournament"]:
            self._problem(f"{name} claims to belong to {game['tournament'][:40]}")
        if not self.seen.add(int(digits)):
            self._problem(f"{name} appears more than once")
            return
        seated = tuple(map(Entrant, game["seats"], game["versions"], game["owners"], game["hashes"]))
        self._note_claims(game)
        try:
            schedule = self._check_place_in_schedule(game, int(digits), seated)
            record = referee(game, table_for(self._rules(game), game["players"]))
        except Mismatch as mismatch:
            self._problem(f"{name}: {mismatch}")
        except RulesError as error:
            self._problem(f"{name}: its rules cannot be played: {error}")
        else:
            faults = [fault["seat"] for fault in game["faults"]]
            self.outcomes.add(game["variant"], seated, game["deal"], game["places"], faults)
            if self._sound and isinstance(schedule, StagedSchedule) and (stopping := self._stopping(game, schedule)):
                stopping.add(int(digits), record, game["places"], faults, self.rules)

    def close(self, report: Callable[[str], None]) -> None:
        """The checks that need every line."""
        self._report = report
        for subject, claim in self.claims.dissent():
            value, usual = _changes(claim.value, self.claims.usual(subject))
            games = claim.first_game + (f" and {claim.games - 1:,} more" if claim.games > 1 else "")
            self._problem(f"{games}: {subject} is given as {value}, but in the other games as {usual}")
        for variant in self._settings.keys() & PRESETS.keys():
            settings = Rules().to_dict() | self.claims.usual(f"the rules of {variant}")
            if settings != (preset := Rules.preset(variant).to_dict()):
                value, usual = _changes(settings, preset)
                self._problem(f"{self.id}: {variant} is played with {value}, but that variant has {usual}")
        seed, published = self.claims.usual("seed"), self.claims.usual("seed_hash")
        if seed is not None and seed_hash(seed) != published:
            self._problem(f"{self.id}: the seed's hash is {seed_hash(seed)}, not {published[:80]}")
        if seed is not None and (schedule := self.schedule):
            for problem in self._missing(schedule, seed):
                self._problem(problem)
            self._check_stop(schedule)
            self._check_plan(seed)

    @property
    def schedule(self) -> Schedule | None:
        """As most lines have it. A bad one has been reported with its games."""
        try:
            return _schedule(written) if (written := self.claims.usual("schedule")) else None
        except Mismatch:
            return None

    @property
    def cancelled(self) -> bool:
        return bool(self.claims.usual("status") == "cancelled")

    def _problem(self, text: str) -> None:
        self._sound, self.stopping = False, None
        self._report(text)

    def _note_claims(self, game: GameLine) -> None:
        name = game["game"]
        for field in _SHARED:
            self.claims.add(field, game.get(field), name)
        self.claims.add(f"the rules of {game['variant']}", game["rules"], name)

    def _rules(self, game: GameLine) -> Rules:
        variant = game["variant"]
        if self._settings.get(variant) != game["rules"]:
            self.rules[variant] = Rules().changed(**game["rules"])
            self._settings[variant] = game["rules"]
        return self.rules[variant]

    def _check_place_in_schedule(self, game: GameLine, number: int, seated: tuple[Entrant, ...]) -> Schedule | None:
        if len(set(seated)) < len(seated):
            raise Mismatch("a bot has two seats")
        if "seed" not in game:
            return None
        if "schedule" not in game:
            raise Mismatch("it has a seed, but no schedule")
        if self._last_schedule is None or self._last_schedule[0] != game["schedule"]:
            self._last_schedule = game["schedule"], _schedule(game["schedule"])
        matches = _matches(self._last_schedule[1], game["seed"])
        match = matches[bisect.bisect(matches, number, key=lambda match: match.first_game) - 1]
        if number - match.first_game >= len(match.deals):
            raise Mismatch("the schedule has no such game")
        for what, recorded, scheduled in (
            ("variant", game["variant"], match.variant),
            ("deal", game["deal"], match.deals[number - match.first_game]),
            (
                "seating",
                [bot.label for bot in seated],
                [game["schedule"]["bots"][position] for position in match.seating],
            ),
        ):
            if recorded != scheduled:
                raise Mismatch("the {} is {}, but the schedule has {}".format(what, *_changes(recorded, scheduled)))
        # By position, because on a ladder a house bot and an entrant's may share a name.
        for position, bot in zip(match.seating, seated, strict=True):
            self.claims.add(f"bot {position} ({bot.label})", bot.identity, game["game"])
        return self._last_schedule[1]

    def _stopping(self, game: GameLine, schedule: StagedSchedule) -> Stopping | None:
        """`None` if the test cannot be repeated from this line."""
        terms = game.get("comparison")
        if self.claims.disputed or not terms:
            return None
        self.stopping = self.stopping or Stopping(Terms(**terms), schedule, game["seed"])
        return self.stopping

    def _missing(self, schedule: Schedule, seed: str) -> Iterator[str]:
        """A cancelled tournament may lack whole matches, but it says how many games it has."""
        gaps: list[range] = []
        for match in _matches(schedule, seed):
            runs = list(self.seen.runs(range(match.first_game, match.first_game + len(match.deals))))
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

    def _check_plan(self, seed: str) -> None:
        """Bots and rules are taken from the games, and from `unplayed` only where there is none."""
        usual = self.claims.usual
        schedule, unplayed = usual("schedule"), usual("unplayed") or {"entrants": [], "rules": {}}
        idle: Any = {bot["position"]: {"owner": bot["owner"], "hash": bot["hash"]} for bot in unplayed["entrants"]}
        bots = [usual(f"bot {at} ({label})") or idle.get(at) for at, label in enumerate(schedule["bots"])]
        rules = {name: usual(f"the rules of {name}") or unplayed["rules"].get(name) for name in schedule["variants"]}
        parts = [*zip(schedule["bots"], bots, strict=True), *rules.items()]
        if absent := [name for name, part in parts if part is None]:
            self._problem(f"{self.id}: its plan hash cannot be checked, for no sound game has {absent[0][:80]}")
        elif (found := plan_hash(seed, schedule, bots, rules, usual("comparison"))) != usual("plan_hash"):
            self._problem(
                f"{self.id}: its bots, schedule, rules or seed are not as planned: "
                f"their hash is {found}, not {usual('plan_hash')[:80]}"
            )

    def _check_stop(self, schedule: Schedule) -> None:
        if isinstance(schedule, StagedSchedule) != bool(self.claims.usual("comparison")):
            self._problem(f"{self.id}: a comparison needs both its terms and its schedule of stages")
        elif self.stopping and (problem := self.stopping.problem(finished=not self.cancelled)):
            self._problem(f"{self.id}: {problem}")
