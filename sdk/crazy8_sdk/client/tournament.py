"""A handle on one tournament, or on the ladder."""

from __future__ import annotations

import contextlib
import json
import logging
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, Self

from crazy8_sdk.bot import Bot
from crazy8_sdk.client.channel import Channel
from crazy8_sdk.client.convert import read, read_rows
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import BotLike, class_name, local_name
from crazy8_sdk.client.results import (
    Comparison,
    Cut,
    Estimate,
    GameSummary,
    HeadToHead,
    Rating,
    Rows,
    Tie,
    TournamentInfo,
    Tuning,
    VariantSummary,
)
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.replay import decisions
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.game.view import View
from crazy8_sdk.v1 import arena_pb2 as pb

_PAGE = 5000
_LADDER = "ladder"
_log = logging.getLogger(__name__)


def reads_as_id(name: str) -> bool:
    """Whether asking for a tournament by this name would find another: the ladder, or one by its number."""
    return bool(re.fullmatch(r"ladder|t?[0-9]{1,9}", _folded(name)))


def _folded(name: str) -> str:
    """As an arena compares names."""
    return re.sub("[\u200c\u200d]", "", unicodedata.normalize("NFKC", name)).strip().casefold()


class Tournament:
    def __init__(self, channel: Channel, info: TournamentInfo) -> None:
        self._channel = channel
        self.id = info.id
        self.info = info
        """As last heard; `refresh`, `watch` and `wait` bring it up to date."""
        self.expected: Estimate | None = None
        """How long it was expected to take, if this handle is from starting it."""
        self._warned = False

    def __repr__(self) -> str:
        return f"<Tournament {self.id} {self.info.status}, {self.info.games_played} of {self.info.games} games>"

    @property
    def cut(self) -> Cut | None:
        """Which bots `from_` and `top` took, and whether luck drew the line, if this handle is from starting it."""
        return self.expected.cut if self.expected else None

    def refresh(self) -> Self:
        return self._update(self._channel.call("GetTournament", pb.GetTournamentRequest(tournament=self.id)))

    def watch(self) -> Iterator[TournamentInfo]:
        """Progress, until the tournament is neither queued nor running."""
        for response in self._channel.stream("WatchTournament", pb.WatchTournamentRequest(tournament=self.id)):
            yield self._update(response).info

    def wait(self) -> Self:
        """Block until it has finished. Raises `ArenaError` if it is cancelled, paused or interrupted instead."""
        if self.id == _LADDER:
            raise ArenaError(
                "the ladder never finishes: read its ratings as they stand, or wait for one of its rounds, "
                "which tournaments(ladder=True) lists"
            )
        for _ in self.watch():
            pass
        info = self.info
        if info.status != "finished":
            why = f": {info.reason}" if info.reason else ""
            who = "An admin can continue" if self._channel.remote and info.kind != "private" else "Continue"
            next_step = "" if info.ended else f"\n{who} it with: arena resume {self.id}"
            raise ArenaError(f"tournament {self.id} was {info.status}{why}{next_step}", "ABORTED")
        return self

    def cancel(self) -> Self:
        """End it for good. The games already played are kept."""
        return self._update(self._channel.call("CancelTournament", pb.CancelTournamentRequest(tournament=self.id)))

    def rules(self) -> dict[str, Rules]:
        """The rules of each of its variants, by name."""
        response = self._channel.call("GetTournament", pb.GetTournamentRequest(tournament=self.id))
        try:
            return {variant: stored_rules(settings) for variant, settings in json.loads(response.rules_json).items()}
        except RulesError as error:
            raise ArenaError(str(error), "UNIMPLEMENTED") from None

    def comparison(self) -> Comparison:
        """The verdict of a tournament that `Client.compare` started, on the deals judged so far."""
        found = self.refresh().info.comparison
        if found is None:
            raise ArenaError(f"{self.id} is not a comparison")
        return found

    def tuning(self) -> Tuning:
        """The values that `Client.tune` has found so far, and how they compare with the starting ones."""
        found = self.refresh().info.tuning
        if found is None:
            raise ArenaError(f"{self.id} does not tune a bot")
        return found

    def ties(self) -> Rows[Tie]:
        """Those of a tournament that `Client.knockout` started, in order of play. The last of all is the final."""
        found = self.refresh().info.knockout
        if found is None:
            raise ArenaError(f"{self.id} is not a knockout")
        return Rows(Tie, found.ties)

    def ratings(self, variant: str | None = None, players: int | None = None) -> Rows[Rating]:
        """Best first; overall unless a variant or table size is given."""
        return read_rows(Rating, self._ratings(variant, players, head_to_head=False).ratings)

    def head_to_head(self, variant: str | None = None, players: int | None = None) -> Rows[HeadToHead]:
        return read_rows(HeadToHead, self._ratings(variant, players, head_to_head=True).head_to_head)

    def summary(self) -> Rows[VariantSummary]:
        """What each variant and table size was like to play."""
        with self._warning_if_partial():
            response = self._channel.call("GetSummary", pb.GetSummaryRequest(tournament=self.id))
        return read_rows(VariantSummary, response.variants)

    def games(
        self,
        *,
        bot: str | type[Bot] | None = None,
        variant: str | None = None,
        players: int | None = None,
        result: str | None = None,
        faults: bool = False,
        deal: int | None = None,
        limit: int | None = None,
    ) -> Rows[GameSummary]:
        """Games without their moves. `result` is "win" or "loss" for `bot`: if several versions played, the newest."""
        request = pb.ListGamesRequest(
            tournament=self.id,
            bot=class_name(bot) if isinstance(bot, type) else bot or "",
            variant=variant or "",
            players=players or 0,
            result=result or "",
            faults=faults,
            deal=deal,
        )
        games = Rows(GameSummary)
        while limit is None or len(games) < limit:
            request.offset, request.limit = len(games), _PAGE if limit is None else min(_PAGE, limit - len(games))
            response = self._channel.call("ListGames", request)
            games += read_rows(GameSummary, response.games)
            if not response.more:
                break
        return games

    def export(self) -> Iterator[bytes]:
        """Every game with all its cards and moves, as pieces of a JSON Lines file."""
        with self._warning_if_partial():
            for response in self._channel.stream("ExportGames", pb.ExportGamesRequest(tournament=self.id)):
                yield response.data

    def records(self) -> Iterator[dict[str, Any]]:
        """The lines of `export`, parsed."""
        rest = b""
        for piece in self.export():
            *lines, rest = (rest + piece).split(b"\n")
            yield from map(json.loads, lines)

    def decisions(
        self, bot: BotLike | None = None, *, variant: str | None = None, players: int | None = None
    ) -> Iterator[tuple[View, Action]]:
        """`Game.decisions` of every game, in the order of the export: those of `bot`, or of all bots."""
        ref = local_name(bot) if bot else ""
        # The arena knows how names are spelt, and what to say about one that is wrong
        first = self.games(bot=ref, variant=variant, players=players, limit=1)
        if not first:
            return iter(())
        name, _, version = ref.partition("@")
        given = self._channel.call("GetInfo", pb.GetInfoRequest()).info.given_names
        name = _folded(name[1:] if name.startswith(":") else given.get(_folded(name), name))

        def seats(game: dict[str, Any]) -> list[int]:
            if (variant and game["variant"] != first[0].variant) or (players and game["players"] != players):
                return []
            return [
                seat
                for seat, (its_name, its_version) in enumerate(zip(game["seats"], game["versions"], strict=True))
                if not bot or (_folded(its_name) == name and int(version or its_version) == its_version)
            ]

        return (pair for game in self.records() if (its := seats(game)) for pair in decisions(game, its))

    def _ratings(self, variant: str | None, players: int | None, head_to_head: bool) -> Any:
        request = pb.GetRatingsRequest(
            tournament=self.id, variant=variant or "", players=players or 0, head_to_head=head_to_head
        )
        with self._warning_if_partial():
            return self._channel.call("GetRatings", request)

    @contextlib.contextmanager
    def _warning_if_partial(self) -> Iterator[None]:
        """Once for each handle. The status is read before the results, since it may finish between the two."""
        settled = self._warned or self.id == _LADDER or self.info.status == "finished"
        info = None if settled else self.refresh().info
        yield
        if info and info.status != "finished":
            self._warned = True
            played = f"{info.games_played:,} of {info.games:,} games played"
            _log.warning("warning: %s is %s: %s, so these results are partial.", self.id, info.status, played)

    def _update(self, response: Any) -> Self:
        self.info = read(TournamentInfo, response.tournament)
        return self
