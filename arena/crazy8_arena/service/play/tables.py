"""Who may sit down against which bots, and how many tables there may be."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from crazy8_arena.bots.samples import samples
from crazy8_arena.errors import BadInput, NotAllowed, NotFound, OverLimit
from crazy8_arena.match.job import one_match
from crazy8_arena.names import AS_LISTED, EVERY_BOT, SAMPLE_OWNER, key, numbered
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.play.table import House, Player, Table
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.plan import Entrant
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_arena.workers.pool import usual_workers
from crazy8_sdk.client.results import BotInfo
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.game.table import MAX_PLAYERS

IDLE_SECONDS = 600
THINKING_SECONDS = 300
"""For one bot in one game."""
GAMES_PER_HOUR = 60
"""For each user who is not an admin, and for all visitors together."""
_BOTS_PER_TABLE = 3  # on average
_TABLES_PER_VISITOR_TABLE = 4
_CORES_PER_THINKING_TABLE = 4
_ENDED_KEPT = 200


class Tables:
    def __init__(self, store: Store, options: Options, catalogue: Catalogue, runners: Runners) -> None:
        self._store, self._options, self._catalogue, self._runners = store, options, catalogue, runners
        thinking = threading.Semaphore(max(1, usual_workers() // _CORES_PER_THINKING_TABLE))
        self.house = House(threading.Semaphore(), thinking, IDLE_SECONDS)
        self._lock = threading.Lock()
        self._tables: dict[str, Table] = {}  # oldest first
        self._dealt: deque[tuple[float, str]] = deque()  # when, and for which user
        self._stopped = False

    def variants(self) -> dict[str, Rules]:
        """The ladder's, then the other presets."""
        ladder = self._store.ladder.record()
        own = {name: stored_rules(settings) for name, settings in ladder.settings.items()} if ladder else {}
        return own | {name: Rules.preset(name) for name in PRESETS if name not in own}

    def opponents(self, caller: Caller) -> list[BotInfo]:
        """Those worth offering. `open` also takes an earlier version, as NAME@VERSION."""
        listed = self._catalogue.listing(caller, all_versions=False)
        entered = {key(bot.bot) for bot in listed if bot.status != "unsubmitted"}
        return [
            bot
            for bot in listed
            if self._may_meet(caller, bot.owner)
            and (bot.status in ("sample", "active") or (bot.status == "unsubmitted" and key(bot.bot) not in entered))
        ]

    def open(self, player: Player, refs: Sequence[str], variant: str, seat: int | None = None) -> Table:
        """It takes the place of the player's open table, if they have one. Without `seat`, one is drawn."""
        caller, players = player.caller, len(refs) + 1
        if not self._options.tables:
            raise NotAllowed("this arena has no tables to play at")
        if not (caller.user or player.browser):
            raise NotAllowed("a visitor needs cookies to play")
        if not 2 <= players <= MAX_PLAYERS:
            raise BadInput(f"choose from 1 to {MAX_PLAYERS - 1} opponents, not {len(refs)}")
        seat = secrets.randbelow(players) if seat is None else seat
        if not 0 <= seat < players:
            raise BadInput(f"this table has only {players} seats")
        variant, rules = self._variant(variant, players)
        with contextlib.ExitStack() as cleanup:
            staging = cleanup.enter_context(self._store.packages.staging())
            bots = [self._opponent(caller, ref, staging) for ref in refs]
            trusted, images = all(bot.trusted for bot in bots), any(bot.package.image for bot in bots)
            runner = self._runners.choose(None, trusted=trusted, images=images, admin=caller.admin)
            names = numbered(["You", *(bot.name for bot in bots)])[1:]
            seated = [Entrant(name, 0, bot.owner, "") for name, bot in zip(names, bots, strict=True)]
            seated.insert(seat, Entrant("You", 0, caller.owner, ""))
            packages = [bot.package for bot in bots]
            packages.insert(seat, packages[0])  # never started
            allowances = {(at, at): THINKING_SECONDS for at in range(players)}
            job = one_match(
                variant, rules, _seed(), packages, range(1), self._options.clock, runner, allowances=allowances
            )
            table = Table(player, seat, refs, seated, job, self.house)
            with self._lock:
                self._make_room(table)
                self._tables[table.id] = table
                table.start(cleanup.pop_all())
        return table

    def find(self, player: Player, table_id: str) -> Table:
        """Another's table is as one that does not exist."""
        table = self._tables.get(table_id)
        if table is None or table.player != player.key:
            raise NotFound("you have no such table; tables are forgotten when the arena restarts")
        return table

    def latest(self, player: Player) -> Table | None:
        with self._lock:
            return next((table for table in reversed(self._tables.values()) if table.player == player.key), None)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        for table in self._tables.values():
            table.close("the arena has stopped")
        for table in self._tables.values():
            table.join()

    def _variant(self, name: str, players: int) -> tuple[str, Rules]:
        named, *others = resolve_variants([name], {}, (), self.variants()).items()
        if others:
            raise BadInput(f"{name} is several variants; choose one, such as {named[0]}")
        resolve_variants([name], {}, [players], dict([named]))
        return named

    def _may_meet(self, caller: Caller, owner: str) -> bool:
        """An organiser who allows no private games does not want entrants to study each other's bots."""
        if owner == SAMPLE_OWNER:
            return True
        return bool(caller.user) and (caller.controls(owner) or self._options.quotas.private_games_per_day > 0)

    def _opponent(self, caller: Caller, ref: str, staging: Path) -> Candidate:
        ref = ref.removeprefix(AS_LISTED)
        if not caller.user and key(ref) not in samples():
            raise NotAllowed("visitors play against the samples; sign in to play against entries")
        if key(ref) == EVERY_BOT:
            raise BadInput("name one bot for each seat")
        (bot,) = self._catalogue.resolve(caller, ref, staging)
        if not self._may_meet(caller, bot.owner):
            raise NotAllowed("this arena allows no private games against others' entries")
        return bot

    def _make_room(self, new: Table) -> None:
        """Raises, and changes nothing, unless there is room."""
        most, user = self._options.tables, new.caller.user
        if self._stopped:
            raise NotAllowed("the arena is stopping")
        while self._dealt and self._dealt[0][0] < monotonic() - 3600:
            self._dealt.popleft()
        if not new.caller.admin and sum(who == user for _, who in self._dealt) >= GAMES_PER_HOUR:
            raise OverLimit(
                f"{'you' if user else 'visitors'} may begin {GAMES_PER_HOUR} games an hour; try again later"
            )
        in_play = [new, *(table for table in self._tables.values() if table.is_open and table.player != new.player)]
        if len(in_play) > most:
            raise OverLimit("all tables are taken; try again in a few minutes")
        if not user and sum(not t.caller.user for t in in_play) > max(1, most // _TABLES_PER_VISITOR_TABLE):
            raise OverLimit("the visitors' tables are taken; sign in, or try again in a few minutes")
        if sum(len(table.names) - 1 for table in in_play) > max(MAX_PLAYERS - 1, _BOTS_PER_TABLE * most):
            raise OverLimit("too many bots are at other tables; choose fewer, or try again in a few minutes")
        self._dealt.append((monotonic(), user))
        for table in self._tables.values():
            if table.player == new.player:
                table.close("you began another game")
        for table in [table for table in self._tables.values() if not table.is_open][:-_ENDED_KEPT]:
            del self._tables[table.id]


def _seed() -> str:
    return secrets.token_hex(16)
