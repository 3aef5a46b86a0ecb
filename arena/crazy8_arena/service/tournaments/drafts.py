"""Starting a tournament. Everything is checked, and every new bot tried, before anything is stored."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.names import EVERY_BOT, SAMPLE_OWNER, key, plain_name
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.service.bots.catalogue import Candidate, require_distinct
from crazy8_arena.service.bots.trial import Trial
from crazy8_arena.service.people import quotas
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import LadderRecord
from crazy8_arena.service.tournaments import comparing
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import MAX_BOTS, TournamentConfig, read_config
from crazy8_arena.tournament.estimate import estimate
from crazy8_arena.tournament.plan import Plan, Terms, sized
from crazy8_arena.tournament.schedule import Schedule
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.results import Estimate
from crazy8_sdk.client.tournament import reads_as_id
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.v1.arena_pb2 import ComparisonTerms, Upload

if TYPE_CHECKING:
    from crazy8_arena.service.arena import Arena

_NOBODY = '"all" means every active submission, and there are none'


@dataclass(frozen=True)
class Draft:
    """A tournament that has passed every check. Its plan has no entrants until the bots are stored."""

    config: TournamentConfig
    bots: list[Candidate]
    plan: Plan
    kind: str
    runner: RunnerSpec


class Starting:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def start(
        self, caller: Caller, settings: object, pieces: Iterable[Upload], terms: ComparisonTerms | None = None
    ) -> StoredTournament:
        with self._arena.store.packages.staging() as staging:
            return self.launch(caller, self.draft(caller, settings, pieces, staging, terms))

    def estimate(
        self, caller: Caller, settings: object, pieces: Iterable[Upload], terms: ComparisonTerms | None = None
    ) -> Estimate:
        with self._arena.store.packages.staging() as staging:
            draft = self.draft(caller, settings, pieces, staging, terms)
        capacity = self._arena.pool.capacity()
        return estimate(draft.plan, min(draft.config.workers or capacity, capacity), draft.runner.name)

    def draft(
        self,
        caller: Caller,
        settings: object,
        pieces: Iterable[Upload],
        staging: Path,
        terms: ComparisonTerms | None = None,
    ) -> Draft:
        arena, config = self._arena, read_config(TournamentConfig, settings)
        if config.private is False:
            caller.require_admin("start a public tournament")
        if config.name is not None and reads_as_id(plain_name("a tournament's name", config.name)):
            raise BadInput(f"{config.name!r} would be taken for a tournament's id; give it another name")
        players = tuple(dict.fromkeys(config.players))
        variants = resolve_variants(config.variants, config.rules, players)
        margin = None if terms is None else comparing.read_margin(terms, config)
        uploads = arena.uploads.receive(caller, pieces, staging)
        if margin is None:
            bots, gauntlet = self._field(caller, config, uploads, staging)
            schedule = Schedule(len(bots), tuple(variants), players, config.deals, 1, config.tables, gauntlet)
            schedule = sized(schedule, config.deals_per_match)
            if not caller.admin:
                self._allowance(caller).require(schedule.games)  # first, because trying the rules is slower
                schedule = replace(schedule, deals_per_match=self._entrants_match_length(config, variants))
                schedule.check()
        else:
            bots, schedule = self._comparison(caller, config, variants, uploads, staging)
        plan = Plan(
            entrants=(),
            settings={name: rules.to_dict() for name, rules in variants.items()},
            schedule=schedule,
            clock=config.clock.control(),
            comparison=None if margin is None else Terms(margin, schedule.deals),
        )
        self._check_quota(caller, plan)
        runner = arena.runners.choose(
            config.runner,
            trusted=all(bot.trusted for bot in bots),
            images=any(bot.package.image for bot in bots),
            admin=caller.admin,
        )
        private = bool(plan.comparison and arena.options.shared) if config.private is None else config.private
        public = caller.admin and not private
        if public:
            arena.catalogue.require_qualified(bots)
        return Draft(config, bots, plan, "public" if public else "private", runner)

    def launch(self, caller: Caller, draft: Draft) -> StoredTournament:
        arena, config = self._arena, draft.config
        # On a hosted arena one entrant's broken bot must not stop everyone's tournament: it forfeits instead.
        untried = {
            bot.ref: bot.package
            for bot in draft.bots
            if bot.owner != SAMPLE_OWNER and not (bot.version and bot.version.submitted)
        }
        Trial(arena.trial_pool, draft.runner, draft.plan.clock).require_start(untried)
        # Not only while hosted: `arena serve` may resume what was begun without it.
        sealed = arena.options.shared or not all(bot.trusted for bot in draft.bots)
        with arena.store.database.write():
            self._check_quota(caller, draft.plan)  # again, now that no other request can slip in
            # Backwards in a comparison, so that of two new files with one name, OLD gets the lower version.
            order = -1 if draft.plan.comparison else 1
            versions = arena.catalogue.keep(draft.bots[::order])[::order]
            tournament = arena.store.tournaments.create(
                replace(draft.plan, entrants=comparing.named_apart([version.entrant for version in versions])),
                [version.id for version in versions],
                name=plain_name("a tournament's name", config.name or _usual_name(draft)),
                kind=draft.kind,
                owner=caller.user,
                seed=_seed(config.seed, sealed),
                sealed=sealed,
                runner=draft.runner.name,
                workers=config.workers,
            )
            if draft.plan.comparison:
                from crazy8_arena.service.tournaments.stages import Stages  # it loads NumPy

                Stages(arena.store, tournament).publish()
        arena.director.enqueue(tournament)
        return tournament

    def _resolve(
        self, caller: Caller, refs: Sequence[str], uploads: Mapping[str, Candidate], staging: Path
    ) -> list[Candidate]:
        catalogue = self._arena.catalogue
        return [b for r in refs for b in ([uploads[r]] if r in uploads else catalogue.resolve(caller, r, staging))]

    def _comparison(
        self,
        caller: Caller,
        config: TournamentConfig,
        variants: Mapping[str, Rules],
        uploads: Mapping[str, Candidate],
        staging: Path,
    ) -> tuple[list[Candidate], Schedule]:
        named = self._resolve(caller, config.bots, uploads, staging)
        if len(named) == 2 < len(config.bots):
            raise BadInput(_NOBODY)
        if len(named) > MAX_BOTS:
            raise OverLimit(f"that is {len(named)} bots; the limit is {MAX_BOTS}")
        bots, schedule = comparing.seat(named, config, tuple(variants), tuple(dict.fromkeys(config.players)))
        if not caller.admin:
            small = self._entrants_match_length(config, variants)
            schedule = replace(schedule, deals_per_match=small, first_stage=min(small, schedule.first_stage))
        if "deals" not in config.model_fields_set:
            # Half of what is left, because a tournament holds its whole length against the quota until it ends.
            allowance = () if caller.admin else (left // 2 for left in self._allowance(caller).left_today())
            schedule = comparing.with_usual_length(schedule, *allowance)
        comparing.check_length(schedule)
        return bots, schedule

    def _field(
        self, caller: Caller, config: TournamentConfig, uploads: Mapping[str, Candidate], staging: Path
    ) -> tuple[list[Candidate], tuple[int, ...]]:
        """The bots, and the positions of those that run the gauntlet, which may be listed in `bots` or not."""

        def resolve(refs: Sequence[str]) -> list[Candidate]:
            return self._resolve(caller, refs, uploads, staging)

        bots = resolve([ref for ref in config.bots if key(ref) != EVERY_BOT])
        if any(key(ref) == EVERY_BOT for ref in config.bots):
            everyone = resolve([EVERY_BOT])
            if not everyone:
                raise BadInput(_NOBODY)
            bots += [entry for entry in everyone if not any(entry.version == bot.version for bot in bots)]
        gauntlet = set()
        for ref in config.gauntlet:
            listed = [at for at, bot in enumerate(bots) if ref == bot.ref or key(ref) == key(bot.name)]
            for challenger in [] if listed else resolve([ref]):
                same = [
                    at
                    for at, b in enumerate(bots)
                    if (b.name, b.package.hash) == (challenger.name, challenger.package.hash)
                ]
                listed += same or [len(bots)]
                bots += [] if same else [challenger]
            gauntlet.update(listed)
        if len(bots) > MAX_BOTS:
            raise OverLimit(f"that is {len(bots)} bots; the limit is {MAX_BOTS}")
        require_distinct(bots)
        return bots, tuple(sorted(gauntlet))

    def _allowance(self, caller: Caller) -> quotas.Allowance:
        return quotas.Allowance(self._arena.store, self._arena.options.quotas, caller.user)

    def _entrants_match_length(self, config: TournamentConfig, variants: Mapping[str, Rules]) -> int:
        """Also refuses rules that would make a match long however few its deals."""
        ladder = LadderRecord.load(self._arena.store)
        its_rules = [Rules(**settings) for settings in ladder.settings.values()] if ladder else []
        quotas.check_rules(variants, config.players, its_rules)
        return quotas.match_length(variants, config.players, config.deals_per_match)

    def _check_quota(self, caller: Caller, plan: Plan) -> None:
        if not caller.admin:
            quotas.check_clock(plan.clock, self._arena.ladder.clock)
            self._allowance(caller).require(plan.schedule.games, plan.schedule.match_count)


def _seed(given: str | None, sealed: bool) -> str:
    """A bot could guess a short seed from its own hand, so a sealed tournament never uses one as it is."""
    random_bits = secrets.token_hex(16)
    if given is None:
        return random_bits
    return f"{given}+{random_bits}" if sealed else given


def _usual_name(draft: Draft) -> str:
    bots, gauntlet = draft.bots[:2] if draft.plan.comparison else draft.bots, draft.plan.schedule.gauntlet
    if len(gauntlet) == 1:
        return f"{bots[gauntlet[0]].name} vs the field"
    names = " vs ".join(bot.name for bot in bots)
    return names if len(names) <= 50 else f"{bots[0].name} and {len(bots) - 1} more"
