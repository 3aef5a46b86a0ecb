"""From a ladder's file to the stored record of it."""

from __future__ import annotations

from pathlib import Path

from crazy8_arena.errors import BadInput, NotFound
from crazy8_arena.names import EVERY_BOT, key, plain_name
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue, require_distinct
from crazy8_arena.service.bots.trial import Trials
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import LadderConfig
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.packing import LocalBot, explain_unknown, locate


class LadderSetup:
    def __init__(
        self,
        store: Store,
        catalogue: Catalogue,
        uploads: Uploads,
        runners: Runners,
        trials: Trials,
        deadlines: Deadlines,
    ) -> None:
        self._store, self._catalogue, self._uploads = store, catalogue, uploads
        self._runners, self._trials, self._deadlines = runners, trials, deadlines

    def apply(self, config: LadderConfig, base: Path) -> None:
        """The config's paths are relative to `base`."""
        store = self._store
        variants = resolve_variants(config.variants, config.rules, config.sizes)
        if config.games < (least := len(variants) * sum(config.sizes)):
            raise BadInput(f"games must be at least {least}: one deal of each variant, from every seat")
        name = plain_name("the ladder's name", config.name or "Ladder")
        with store.packages.staging() as staging:
            house = self._catalogue.keep(self._house_bots(config, base, staging))
        settings = {variant: rules.to_dict() for variant, rules in variants.items()}
        store.ladder.save(LadderRecord(name, [version.id for version in house], settings, list(config.sizes)))
        # The file's deadline applies when it changes, so that a restart does not undo `arena deadline`.
        deadline = timestamp(config.deadline) if config.deadline else None
        if deadline != store.database.setting("ladder_deadline"):
            self._deadlines.set(OWNER, deadline)
            store.database.set_setting("ladder_deadline", deadline)
        # Stored, so that it also holds for what is entered while the ladder stands still.
        store.ladder.bots_per_user = config.bots_per_user
        for owner in {version.entrant.owner for version in store.bots.active()}:
            store.bots.keep_newest_active(owner, config.bots_per_user)

    def _house_bots(self, config: LadderConfig, base: Path, staging: Path) -> list[Candidate]:
        refs = [ref for ref in config.bots if key(ref) != EVERY_BOT]
        files = {ref: LocalBot(ref, *found) for ref in refs if (found := locate(ref, base))}
        uploads = self._uploads.receive(OWNER, (piece for bot in files.values() for piece in bot.pieces()), staging)
        bots = []
        for ref in refs:
            try:
                bots.append(uploads.get(ref) or self._catalogue.resolve(OWNER, ref, staging)[0])
            except NotFound as missing:
                raise NotFound(explain_unknown(str(missing), ref, base)) from None
        require_distinct(bots)
        for bot in bots:
            if entry := self._store.bots.entry(bot.name):
                raise BadInput(
                    f"bots: {bot.name} is a submission of {entry.latest.entrant.owner}, and those join by themselves; "
                    "list only samples and files, and rename a file with NAME=PATH"
                )
        if uploads:
            images = any(bot.package.image for bot in uploads.values())
            trusted = all(bot.trusted for bot in uploads.values())
            runner = self._runners.choose(None, trusted=trusted, images=images, admin=True)
            self._trials(runner, config.clock.control()).require_start({r: b.package for r, b in uploads.items()})
        return bots
