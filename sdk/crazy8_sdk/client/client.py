"""The client of an arena."""

from __future__ import annotations

import contextlib
import json
import logging
import numbers
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from crazy8_sdk.client.admin import Admin, save
from crazy8_sdk.client.channel import Channel
from crazy8_sdk.client.convert import read, read_rows
from crazy8_sdk.client.entry import leaves_params_behind
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.client.local import HeldArena
from crazy8_sdk.client.packing import BotLike, LocalBot, as_text, explain_unknown, local_name, locate
from crazy8_sdk.client.results import (
    BotInfo,
    Estimate,
    Info,
    Logs,
    Rating,
    Rows,
    Status,
    Submission,
    TournamentInfo,
    Verdict,
)
from crazy8_sdk.client.tournament import Tournament, reads_as_id
from crazy8_sdk.params import Param, ParamError
from crazy8_sdk.v1 import arena_pb2 as pb

PathLike = str | os.PathLike[str]
_ASK_EVERY = 1.0
_CLASS = "class "
_log = logging.getLogger(__name__)


class Client:
    """Every method raises `ArenaError` when it fails.

    `address` and `token` default to ARENA_SERVER and ARENA_TOKEN. TLS is used for every address but the
    loopback, unless `tls` says otherwise; `ca` is a certificate file to trust instead of the public roots.
    """

    def __init__(
        self,
        address: str | None = None,
        token: str | None = None,
        *,
        tls: bool | None = None,
        ca: PathLike | None = None,
    ) -> None:
        address = address or os.environ.get("ARENA_SERVER") or "127.0.0.1"
        self._channel = Channel(address, os.environ.get("ARENA_TOKEN") if token is None else token, tls, ca)
        self.admin = Admin(self._channel)

    @classmethod
    def local(cls, data: PathLike | None = None, *, workers: int | None = None, cluster: str | None = None) -> Self:
        """The arena of a data folder, with no server or token: by default ARENA_DATA, or else ./arena-data.

        Like a command, it joins the folder's running arena, or else starts one that lasts until it is closed.
        """
        arena = HeldArena(data, workers, cluster)
        client = cls(arena.address, token="")
        client._channel.hold(arena.release)
        return client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def info(self, *, languages: bool = True) -> Info:
        """Finding the `languages` takes an arena a moment, the first time."""
        return read(Info, self._channel.call("GetInfo", pb.GetInfoRequest(languages=languages)).info)

    # Tournaments

    def run(self, file: PathLike | None = None, /, **settings: Any) -> Tournament:
        """Start a tournament from a tournament file, from its keys as arguments, or from both.

        Bots may be names, paths on this machine or classes; arguments replace the file's keys. In place of bots,
        `from_="t3", top=8` takes the best of another tournament.
        """
        return self._started(self._start(file, settings))

    def estimate(self, file: PathLike | None = None, /, **settings: Any) -> Estimate:
        """Check what `run` would be given, and size the work without starting it."""
        return read(Estimate, self._start(file, settings, dry_run=True).estimate)

    def compare(
        self,
        new: BotLike,
        old: BotLike,
        *,
        field: Sequence[BotLike] | BotLike = (),
        margin: float | None = None,
        max_deals: int | None = None,
        params: Mapping[str, float] | None = None,
        file: PathLike | None = None,
        **settings: Any,
    ) -> Tournament:
        """Start playing until `new` proves better than `old`, worse, or within `margin` points of win rate.

        `settings` are keys of a tournament file, such as `variants`, `players` and `seed`. From `file` come only the
        variants, rules, players and clock. `params` are values for `new` alone. The verdict is `.wait().comparison()`.
        """
        if taken := {"bots", "deals"} & settings.keys():
            raise ArenaError(f"a comparison takes field and max_deals, not {' or '.join(sorted(taken))}")
        config = _borrowed(file, ("variants", "rules", "players", "clock"), settings)
        config |= {
            "bots": [new, old, *([field] if isinstance(field, str | os.PathLike | type) else field)],
            "deals": max_deals,
        }
        if params:
            self._require_format("tuning", "set parameters")
        try:
            values = {name: Param(0.0).checked(name, value) for name, value in (params or {}).items()}
        except ParamError as problem:
            raise ArenaError(str(problem)) from None
        return self._handle(self._start(None, config, comparison=pb.ComparisonTerms(margin=margin, params=values)))

    def tune(
        self,
        bot: BotLike,
        *,
        against: Sequence[BotLike] | BotLike = (),
        games: int | None = None,
        only: Sequence[str] | str = (),
        file: PathLike | None = None,
        **settings: Any,
    ) -> Tournament:
        """Start searching for the best values of the bot's parameters, or of `only` some, within so many `games`.

        It plays `against` these bots, or else against itself as it is. `settings` and `file` are as for `compare`.
        The result is `.wait().tuning()`.
        """
        if "bots" in settings:
            raise ArenaError("tuning takes its opponents as against, not bots")
        if games is not None and not (isinstance(games, numbers.Integral) and 0 < games < 2**63):
            raise ArenaError(f"games must be a whole number above 0, not {games!r:.80}")
        self._require_format("tuning", "tune a bot")
        config = _borrowed(file, ("variants", "rules", "players", "clock"), settings)
        config["bots"] = [bot, *([against] if isinstance(against, str | os.PathLike | type) else against)]
        terms = pb.TuningTerms(games=games, only=[only] if isinstance(only, str) else only)
        return self._started(self._start(None, config, tuning=terms))

    def knockout(
        self, bots: Sequence[BotLike] | BotLike | None = None, *, file: PathLike | None = None, **settings: Any
    ) -> Tournament:
        """Start a knockout of `bots`, best seed first, or of another tournament's best: `from_="t3", top=8`.

        `settings` are keys of a tournament file, such as `deals` (of each tie), `variants` and `seed`. From `file`
        come only the variants, rules and clock. The results are `.wait().ties()`.
        """
        self._require_format("knockout", "play a knockout")
        config = {"players": 2, "bots": bots} | _borrowed(file, ("variants", "rules", "clock"), settings)
        return self._started(self._start(None, config, knockout=pb.KnockoutTerms()))

    def tournament(self, id: str | None = None) -> Tournament:
        """By id or name, "ladder", or else the latest."""
        return self._handle(self._channel.call("GetTournament", pb.GetTournamentRequest(tournament=id or "")))

    def tournaments(self, ladder: bool = False) -> Rows[TournamentInfo]:
        """Those you may see, newest first; with `ladder`, the ladder's rounds instead."""
        found = Rows(TournamentInfo)
        while True:
            request = pb.ListTournamentsRequest(ladder=ladder, offset=len(found))
            page = self._channel.call("ListTournaments", request).tournaments
            if not page:
                return found
            found += read_rows(TournamentInfo, page)

    def resume(self, id: str | None = None) -> Tournament:
        """Continue an interrupted or paused tournament, by default the latest."""
        return self._handle(self._channel.call("ResumeTournament", pb.ResumeTournamentRequest(tournament=id or "")))

    def game(self, id: str) -> dict[str, Any]:
        """One game as in an export, with your own bots' notes and fault details."""
        game: dict[str, Any] = json.loads(self._channel.call("GetGame", pb.GetGameRequest(game=id)).json)
        return game

    def logs(self, bot: BotLike, tournament: str | None = None) -> Logs:
        """A bot's faults and output, by default from the latest tournament in which it played.

        The name of a submitted bot then stands for its submitted versions. "ladder" gives all the rated rounds.
        """
        request = pb.GetLogsRequest(bot=local_name(bot), tournament=tournament or "")
        return read(Logs, self._channel.call("GetLogs", request).logs)

    # Bots

    def check(
        self,
        bot: BotLike,
        variants: Sequence[str] = (),
        players: Sequence[int] = (),
        runner: str | None = None,
    ) -> Verdict:
        """Play a few games with the bot, and store nothing."""
        classes: dict[type, LocalBot] = {}
        ref = _ref(bot, classes)
        local = classes[bot] if isinstance(bot, type) else self._local_bot(ref, Path.cwd())

        def requests() -> Iterator[pb.CheckBotRequest]:
            yield pb.CheckBotRequest(bot=ref, variants=variants, players=players, runner=runner or "")
            yield from (pb.CheckBotRequest(upload=piece) for piece in (local.pieces() if local else ()))

        with _explaining([(ref, Path.cwd())]):
            return read(Verdict, self._channel.call("CheckBot", requests()).verdict)

    def submit(
        self, path: BotLike, name: str | None = None, *, owner: str | None = None, raise_on_rejection: bool = True
    ) -> Submission:
        """Enter a file, folder, zip or class as the newest version of its name, if it passes the check.

        If its files' name for it is taken, it gets a free one. An admin may enter it for the user or team `owner`.
        """
        if isinstance(path, type):
            pieces = _packed(path, _CLASS + path.__name__, name or "").pieces()
        else:
            ref = as_text(path)
            found, renamed = locate(ref, Path.cwd()) or locate(f"./{ref}", Path.cwd()) or (Path(ref), "")
            pieces = LocalBot(ref, found, name or renamed).pieces()
        requests = (pb.SubmitBotRequest(upload=piece, owner=owner or "") for piece in pieces)
        response = self._channel.call("SubmitBot", requests)
        submission = read(Submission, response.submission)
        if raise_on_rejection and not submission.accepted:
            raise ArenaError(f"{submission.bot} was not accepted: {submission.verdict.problem}")
        return submission

    def status(self, user: str | None = None) -> Status:
        """Your bots and where they stand, your deadline and your quotas. An admin may ask for a user's."""
        return read(Status, self._channel.call("GetStatus", pb.GetStatusRequest(user=user or "")).status)

    def watch_rating(self, submission: Submission) -> Iterator[Status]:
        """Its owner's status, until the version has its first rating or the ladder is not going to give it one."""
        while True:
            status = self.status(submission.owner)
            yield status
            bot = status.find(submission.bot, submission.version)
            due = bot and status.ladder == "playing" and (bot.playing or bot.queue_place)
            if not (bot and due) or (bot.rating and not bot.rating.provisional):
                return
            time.sleep(_ASK_EVERY)

    def wait_for_rating(self, submission: Submission) -> Rating | None:
        """Block for as long as `watch_rating` lasts. `None` if no rating came; `status` then shows why."""
        *_, status = self.watch_rating(submission)
        bot = status.find(submission.bot, submission.version)
        return bot.rating if bot else None

    def bots(self, all_versions: bool = False) -> Rows[BotInfo]:
        return read_rows(BotInfo, self._channel.call("ListBots", pb.ListBotsRequest(all_versions=all_versions)).bots)

    def withdraw(self, bot: str) -> None:
        """Take a bot out of the ladder and of `bots = "all"`. Submitting it again brings it back."""
        self._channel.call("WithdrawBot", pb.WithdrawBotRequest(bot=bot))

    def download(self, bot: str, path: PathLike) -> None:
        """Save a bot's files as a zip."""
        with _explaining([(bot, Path.cwd())]):
            save(self._channel.stream("DownloadBot", pb.DownloadBotRequest(bot=bot)), path)

    def _require_format(self, format: str, deed: str) -> None:
        """An arena that lacks it would skip the field that asks for it, and play something else."""
        if format not in self.info(languages=False).formats:
            raise ArenaError(f"this arena is too old to {deed}; upgrade it", "UNIMPLEMENTED")

    def _handle(self, response: Any) -> Tournament:
        return Tournament(self._channel, read(TournamentInfo, response.tournament))

    def _started(self, response: Any) -> Tournament:
        tournament = self._handle(response)
        tournament.expected = read(Estimate, response.expected) if response.HasField("expected") else None
        return tournament

    def _start(self, file: PathLike | None, settings: Mapping[str, Any], **fields: Any) -> Any:
        """`fields` are those of the request. Bad files are reported before the call begins."""
        given = {"from" if key == "from_" else key: value for key, value in settings.items() if value is not None}
        if isinstance(given.get("from"), Tournament):
            given["from"] = given["from"].id
        written = {} if file is None else {"name": _usual_name(Path(file))} | read_toml(Path(file))
        replaced = ("bots",) if "from" in given else ("from", "top") if "bots" in given else ()
        config = {key: value for key, value in written.items() if key not in replaced} | given
        named: list[tuple[str, Path]] = []
        classes: dict[type, LocalBot] = {}
        for key in ("bots", "gauntlet"):
            base = Path.cwd() if file is None or key in given else Path(file).parent
            bots = config.get(key, [])
            bots = bots if isinstance(bots, list | tuple) else [bots]
            refs = [_ref(bot, classes) for bot in bots]
            named += [(ref.strip(), base) for ref in refs]
            if any(isinstance(bot, type) for bot in bots):
                config[key] = refs
        uploads = {local.ref: local for local in classes.values()}
        for ref, base in named:
            if ref not in uploads and (local := self._local_bot(ref, base)):
                uploads[ref] = local
        first = pb.StartTournamentRequest(config_json=json.dumps(config, default=_json_value), **fields)

        def requests() -> Iterator[pb.StartTournamentRequest]:
            yield first
            for local in uploads.values():
                yield from (pb.StartTournamentRequest(upload=piece) for piece in local.pieces())

        with _explaining(named):
            return self._channel.call("StartTournament", requests())

    def _local_bot(self, ref: str, base: Path) -> LocalBot | None:
        located = locate(ref, base)
        if located and self._channel.remote and located[0].is_dir() and located[0].name == ref != "..":
            _log.warning(
                "Uploading the folder %s. A bot that the server has is written with its version, like %s@1.", ref, ref
            )
        if located and leaves_params_behind(located[0]):
            _log.warning("%s is sent alone, without the [params] of the bot.toml beside it. Give its folder.", ref)
        return LocalBot(ref, *located) if located else None


def _ref(bot: object, classes: dict[type, LocalBot]) -> str:
    """What a request calls the bot. A class is packed, once, into `classes`."""
    if not isinstance(bot, type):
        return as_text(bot)
    if bot not in classes:
        namesakes = sum(other.__name__ == bot.__name__ for other in classes)
        classes[bot] = _packed(bot, _CLASS + bot.__name__ + (f" ({namesakes + 1})" if namesakes else ""))
    return classes[bot].ref


def _packed(bot: type, ref: str, name: str = "") -> LocalBot:
    from crazy8_sdk.client.classes import pack_class  # no command needs it

    return pack_class(bot, ref, name)


@contextlib.contextmanager
def _explaining(named: Sequence[tuple[str, Path]]) -> Iterator[None]:
    """`named` are bots as they were written, each with the folder that its path would start from."""
    try:
        yield
    except ArenaError as error:
        message = str(error)
        for ref, base in named if error.code == "NOT_FOUND" else ():
            message = explain_unknown(message, ref, base)
        if any(ref.startswith(_CLASS) and ref in message for ref, _ in named):
            message = message.replace("with NAME=PATH", "by setting the class's __name__")
        raise ArenaError(message, error.code) from None


def _borrowed(file: PathLike | None, keys: Sequence[str], settings: Mapping[str, Any]) -> dict[str, Any]:
    """These keys of a tournament or ladder file, under the settings that are given."""
    written = read_toml(Path(file)) if file else {}
    given = {key: value for key, value in settings.items() if value is not None}
    return {key: value for key, value in written.items() if key in keys} | given


def _usual_name(file: Path) -> str:
    return f"{file.stem}.toml" if reads_as_id(file.stem) else file.stem


def _json_value(value: object) -> object:
    return list(value) if isinstance(value, range) else str(value)
