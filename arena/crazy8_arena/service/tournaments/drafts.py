"""Starting a tournament. Everything is checked, and every new bot tried, before anything is stored."""

from __future__ import annotations

import bisect
import itertools
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crazy8_arena.bots.params import Parameters
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.match.job import TimeControl
from crazy8_arena.names import EVERY_BOT, SAMPLE_OWNER, key, plain_name
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue, require_distinct
from crazy8_arena.service.bots.params import parameters_of, with_values
from crazy8_arena.service.bots.trial import Trials
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.options import Options
from crazy8_arena.service.people import quotas
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.tournaments.conductor import Conductor
from crazy8_arena.service.tournaments.cut import Cuts
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.service.tournaments.forecast import Forecast, Share
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import MAX_BOTS, TournamentConfig, read_config
from crazy8_arena.tournament.fitting import fit, smallest
from crazy8_arena.tournament.formats.base import Arrangement, Format, Request, versus
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_arena.tournament.schedule import Schedule
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_arena.workers.memory import most_for_one_heat
from crazy8_sdk.client.results import Cut, Estimate
from crazy8_sdk.client.tournament import reads_as_id
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.v1.arena_pb2 import Upload

_NOBODY = '"all" means every active submission, and there are none'


@dataclass(frozen=True)
class Draft:
    """A tournament that has passed every check. Its plan has no entrants until the bots are stored."""

    config: TournamentConfig
    bots: list[Candidate]
    plan: Plan
    kind: str
    runner: RunnerSpec
    name: str
    forecast: Forecast
    cut: Cut | None
    roles: Mapping[int, str]

    def estimate(self) -> Estimate:
        return replace(self.forecast.estimate(self.plan.schedule), cut=self.cut)


class Order(NamedTuple):
    """What a request to start a tournament holds."""

    settings: object
    pieces: Iterable[Upload] = ()
    format: type[Format] = FORMATS[0]
    options: object = None


class Drafts:
    def __init__(
        self,
        store: Store,
        options: Options,
        catalogue: Catalogue,
        uploads: Uploads,
        runners: Runners,
        trials: Trials,
        director: Director,
        cuts: Cuts,
    ) -> None:
        self._store, self._options = store, options
        self._catalogue, self._uploads, self._runners = catalogue, uploads, runners
        self._trials, self._director, self._cuts = trials, director, cuts

    def start(self, caller: Caller, order: Order) -> tuple[StoredTournament, Estimate]:
        with self._store.packages.staging() as staging:
            draft = self.draft(caller, order, staging)
            draft.forecast.time_bots_if_long(draft.plan.schedule)
            estimate = draft.estimate()
            return self._launch(caller, draft), estimate

    def estimate(self, caller: Caller, order: Order) -> Estimate:
        with self._store.packages.staging() as staging:
            draft = self.draft(caller, order, staging)
            draft.forecast.time_bots()
        return draft.estimate()

    def draft(self, caller: Caller, order: Order, staging: Path) -> Draft:
        config, format = read_config(TournamentConfig, order.settings), order.format
        if config.private is False:
            caller.require_admin("start a public tournament")
        if config.name is not None and reads_as_id(plain_name("a tournament's name", config.name)):
            raise BadInput(f"{config.name!r} would be taken for a tournament's id; give it another name")
        best, config, kept, cut = self._cuts.take(caller, config) if config.source else ([], config, {}, None)
        variants = resolve_variants(config.variants, config.rules, config.sizes, kept)
        uploads = self._uploads.receive(caller, order.pieces, staging)
        config = config.model_copy(
            update={
                field: [ref if ref in uploads else self._catalogue.meant(caller, ref) for ref in getattr(config, field)]
                for field in ("bots", "gauntlet")
            }
        )

        def resolve(refs: Sequence[str]) -> list[Candidate]:
            found = [
                [uploads[ref]] if ref in uploads else self._catalogue.resolve(caller, ref, staging) for ref in refs
            ]
            if not all(found):
                raise BadInput(_NOBODY)
            return [bot for bots in found for bot in bots]

        bots, gauntlet = (resolve(config.bots), ()) if format.REPEATS_BOTS else _field(config, best, resolve)
        if len(bots) > MAX_BOTS:
            raise OverLimit(f"that is {len(bots)} bots; the limit is {MAX_BOTS}")
        values = format.new_values(order.options)
        runner = self._runners.choose(
            config.runner,
            trusted=all(bot.trusted for bot in bots) and (caller.is_local or not values),
            images=any(bot.package.image for bot in bots),
            admin=caller.admin,
        )
        trial = self._trials(runner, config.clock.control())

        @cache
        def parameters() -> Parameters:
            self._check_quota(caller, config.clock.control())
            if bots[0].ref not in uploads:  # starting a bot is as much work as a check
                self._uploads.count(caller)
            return parameters_of(caller, bots[0], trial)

        if values:
            bots[0] = with_values(caller, bots[0], parameters(), values, staging)
            self._uploads.require_room(caller, [bot.package for bot in (*uploads.values(), bots[0])])
        request = Request(config, [bot.name for bot in bots], tuple(variants), gauntlet, order.options)
        request = replace(request, parameters=parameters)
        request = self._within_quota(caller, request, variants)
        settings = {variant: rules.to_dict() for variant, rules in variants.items()}

        def planned(config: TournamentConfig) -> tuple[Plan, Arrangement]:
            arranged = format.arrange(replace(request, config=config))
            plan = Plan((), settings, arranged.schedule, config.clock.control(), format, arranged.terms)
            self._check_quota(caller, plan.clock, plan.schedule)
            return plan, arranged

        plan, (entrants, _, _, name, roles) = planned(smallest(config, len(bots)))
        private = format.PRIVATE and self._options.shared if config.private is None else config.private
        public = caller.admin and not private
        if public:
            self._catalogue.require_qualified(bots)
        usual = f"top {len(best)} of {cut.tournament}" if cut else versus(request.names)
        name = plain_name("a tournament's name", config.name or name or usual)
        seated = [bots[at] for at in entrants]
        packages = [bot.package for bot in seated]
        share = Share(public, caller.admin, config.workers, may_spread=config.seed is None or self._sealed(bots))
        forecast = Forecast(self._store, self._director, trial, packages, plan, share)
        if config.time:
            forecast.time_bots()
            plan, _ = planned(fit(config, len(bots), lambda config: forecast.cost(planned(config)[0].schedule)))
        return Draft(config, seated, plan, "public" if public else "private", runner, name, forecast, cut, roles or {})

    def _launch(self, caller: Caller, draft: Draft) -> StoredTournament:
        # On a hosted arena one entrant's broken bot must not stop everyone's tournament: it forfeits instead.
        untried = {
            bot.ref: bot.package
            for bot in draft.bots
            if bot.owner != SAMPLE_OWNER
            and not (bot.version and bot.version.submitted)
            and bot.package.hash not in draft.forecast.started
        }
        self._trials(draft.runner, draft.plan.clock).require_start(untried)
        schedule = self._within_memory(draft)
        sealed = self._sealed(draft.bots)
        with self._store.database.write():
            self._check_quota(caller, draft.plan.clock, schedule)  # again, now that no other request can slip in
            # Backwards, so that of two new files with one name, the one listed first is the newer version.
            versions = self._catalogue.keep(draft.bots[::-1])[::-1]
            tournament = self._store.tournaments.create(
                replace(
                    draft.plan, entrants=_named_apart([v.entrant for v in versions], draft.roles), schedule=schedule
                ),
                [version.id for version in versions],
                name=draft.name,
                kind=draft.kind,
                owner=caller.owner,
                seed=_seed(draft.config.seed, sealed),
                sealed=sealed,
                runner=draft.runner.name,
                workers=draft.config.workers,
            )
            Conductor(self._store, tournament).publish()
        self._director.enqueue(tournament)
        return tournament

    def _sealed(self, bots: Sequence[Candidate]) -> bool:
        """Not only while hosted: `arena serve` may resume what was begun without it."""
        return self._options.shared or not all(bot.trusted for bot in bots)

    def _within_memory(self, draft: Draft) -> Schedule:
        """With fewer processes to a heat, if that many of its largest bots would not fit this machine."""
        schedule = draft.forecast.spread(draft.plan.schedule)
        paces = self._store.paces.of(bot.package.hash for bot in draft.bots)
        if not schedule.heats:
            return schedule
        sizes = [paces[bot.package.hash].memory or 0 for bot in draft.bots if bot.package.hash in paces]
        totals = list(itertools.accumulate(sorted(sizes * max(schedule.players), reverse=True)))
        fitting = bisect.bisect(totals, most_for_one_heat())
        if fitting >= min(len(totals), schedule.heats.processes):
            return schedule
        return replace(schedule, heats=replace(schedule.heats, processes=max(1, fitting)))

    def _allowance(self, caller: Caller) -> quotas.Allowance:
        return quotas.Allowance(self._store, self._options.quotas, caller.owner)

    def _within_quota(self, caller: Caller, request: Request, variants: Mapping[str, Rules]) -> Request:
        """Also refuses rules that would make a match long however few its deals."""
        if caller.admin:
            return request
        config, ladder = request.config, self._store.ladder.record()
        quotas.check_rules(variants, config.players, [*map(stored_rules, ladder.settings.values())] if ladder else [])
        games, matches = self._allowance(caller).left_today()
        longest = quotas.match_length(variants, config.players, config.deals_per_match)
        # Half of what is left, because a tournament holds its whole length against the quota until it ends.
        return replace(request, longest_match=longest, allowance=(games // 2, matches // 2))

    def _check_quota(self, caller: Caller, clock: TimeControl, schedule: Schedule | None = None) -> None:
        if not caller.admin:
            quotas.check_clock(clock, self._options.clock)
            games, matches = (schedule.longest.games, schedule.longest.match_count) if schedule else (0, 0)
            self._allowance(caller).require(games, matches)


def _field(
    config: TournamentConfig, best: Sequence[Candidate], resolve: Callable[[Sequence[str]], list[Candidate]]
) -> tuple[list[Candidate], tuple[int, ...]]:
    """Each bot once, and the positions of those that run the gauntlet, which may be listed in `bots` or not."""
    bots = [*best, *resolve([ref for ref in config.bots if key(ref) != EVERY_BOT])]
    if any(key(ref) == EVERY_BOT for ref in config.bots):
        bots += [entry for entry in resolve([EVERY_BOT]) if not any(entry.version == bot.version for bot in bots)]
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
    require_distinct(bots[len(best) :])  # those of a cut have played together
    return bots, tuple(sorted(gauntlet))


def _named_apart(entrants: Sequence[Entrant], roles: Mapping[int, str]) -> tuple[Entrant, ...]:
    """A format may seat a version more than once, but ratings and exports need a name for each."""
    named: dict[str, Entrant] = {}
    for at, entrant in enumerate(entrants):
        entrant = replace(entrant, name=f"{entrant.name} ({roles[at]})") if at in roles else entrant
        suffixes = itertools.chain(["", " (copy)"], (f" (copy {number})" for number in itertools.count(2)))
        copies = (replace(entrant, name=entrant.name + suffix) for suffix in suffixes)
        copy = next(copy for copy in copies if key(copy.label) not in named)
        named[key(copy.label)] = copy
    return tuple(named.values())


def _seed(given: str | None, sealed: bool) -> str:
    """A bot could guess a short seed from its own hand, so a sealed tournament never uses one as it is."""
    random_bits = secrets.token_hex(16)
    if given is None:
        return random_bits
    return f"{given}+{random_bits}" if sealed else given
