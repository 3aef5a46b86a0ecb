"""The methods of `ArenaService`: each turns a request into a call on the arena, and its result into a response."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from crazy8_arena.bots import archive
from crazy8_arena.errors import BadInput
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.course.bundle import write_bundle
from crazy8_arena.service.course.class_list import class_list
from crazy8_arena.service.course.grades import grade
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.tokens import Enrolment
from crazy8_arena.service.results.pruning import prune
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.service.results.summary import summarise
from crazy8_arena.service.tournaments.drafts import Order
from crazy8_arena.store.backup import write_backup
from crazy8_arena.store.tournaments import LIVE
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_sdk.client.convert import plain, plain_people
from crazy8_sdk.client.files import check_shape
from crazy8_sdk.v1 import arena_pb2 as pb

_PIECE = 1 << 20
_MOST_TOURNAMENTS = 200
_PROGRESS_EVERY = 0.25
M = TypeVar("M", pb.StartTournamentRequest, pb.CheckBotRequest, pb.SubmitBotRequest)


def first_and_uploads(requests: Iterator[M]) -> tuple[M, Iterator[pb.Upload]]:
    first = next(requests, None)
    if first is None:
        raise BadInput("the request is empty")
    return first, (request.upload for request in itertools.chain([first], requests) if request.HasField("upload"))


def read_json(text: str) -> Any:
    check_shape(text, "the tournament")
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadInput(f"config_json is not JSON: {error}") from None


def _file_pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while data := file.read(_PIECE):
            yield data


def _text_pieces(lines: Iterable[str]) -> Iterator[bytes]:
    piece = bytearray()
    for line in lines:
        piece += line.encode()
        while len(piece) >= _PIECE:
            yield bytes(piece[:_PIECE])
            del piece[:_PIECE]
    yield bytes(piece)


class Methods:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def GetInfo(self, caller: Caller, request: pb.GetInfoRequest) -> pb.GetInfoResponse:
        return pb.GetInfoResponse(info=plain(self._arena.info(caller, request.languages)))

    # Tournaments

    def StartTournament(
        self, caller: Caller, requests: Iterator[pb.StartTournamentRequest]
    ) -> pb.StartTournamentResponse:
        first, uploads = first_and_uploads(requests)
        order = Order(read_json(first.config_json), uploads)
        for field, options in first.ListFields():
            for format in FORMATS:
                if field.name == format.NAME:
                    order = order._replace(format=format, options=options)
        if first.dry_run:
            return pb.StartTournamentResponse(estimate=plain(self._arena.drafts.estimate(caller, order)))
        started, expected = self._arena.drafts.start(caller, order)
        info = self._arena.control.progress(caller, started.id)
        return pb.StartTournamentResponse(tournament=plain(info), expected=plain(expected))

    def GetTournament(self, caller: Caller, request: pb.GetTournamentRequest) -> pb.GetTournamentResponse:
        scope = self._arena.scopes.find(caller, request.tournament)
        info = self._arena.control.describe(scope)
        return pb.GetTournamentResponse(tournament=plain(info), rules_json=json.dumps(scope.settings))

    def ListTournaments(self, caller: Caller, request: pb.ListTournamentsRequest) -> pb.ListTournamentsResponse:
        arena, limit = self._arena, min(request.limit or _MOST_TOURNAMENTS, _MOST_TOURNAMENTS)
        found = arena.scopes.listing(caller, request.ladder, request.offset, limit)
        return pb.ListTournamentsResponse(
            tournaments=[plain(arena.control.describe(Scope(arena.store, t))) for t in found]
        )

    def WatchTournament(
        self, caller: Caller, request: pb.WatchTournamentRequest
    ) -> Iterator[pb.WatchTournamentResponse]:
        ref, seen = request.tournament, -1
        while True:
            seen = self._arena.director.wait_for_change(seen, _PROGRESS_EVERY)
            info = self._arena.control.progress(caller, ref)
            yield pb.WatchTournamentResponse(tournament=plain(info))
            if info.status not in LIVE:
                return
            ref = info.id

    def ResumeTournament(self, caller: Caller, request: pb.ResumeTournamentRequest) -> pb.ResumeTournamentResponse:
        return pb.ResumeTournamentResponse(tournament=plain(self._arena.control.resume(caller, request.tournament)))

    def CancelTournament(self, caller: Caller, request: pb.CancelTournamentRequest) -> pb.CancelTournamentResponse:
        return pb.CancelTournamentResponse(tournament=plain(self._arena.control.cancel(caller, request.tournament)))

    # Results

    def GetRatings(self, caller: Caller, request: pb.GetRatingsRequest) -> pb.GetRatingsResponse:
        scope = self._arena.scopes.find(caller, request.tournament)
        table = self._arena.standings.table(scope, request.variant, request.players)
        if not request.head_to_head:
            table.ClearField("head_to_head")
        return table

    def GetSummary(self, caller: Caller, request: pb.GetSummaryRequest) -> pb.GetSummaryResponse:
        arena = self._arena
        scope = arena.scopes.find(caller, request.tournament)
        return pb.GetSummaryResponse(variants=plain(summarise(scope, arena.store.matches, arena.standings)))

    def ListGames(self, caller: Caller, request: pb.ListGamesRequest) -> pb.ListGamesResponse:
        games, more = self._arena.games.listing(caller, request)
        return pb.ListGamesResponse(games=plain(games), more=more)

    def GetGame(self, caller: Caller, request: pb.GetGameRequest) -> pb.GetGameResponse:
        return pb.GetGameResponse(json=json.dumps(self._arena.games.game(caller, request.game)))

    def ExportGames(self, caller: Caller, request: pb.ExportGamesRequest) -> Iterator[pb.ExportGamesResponse]:
        for data in _text_pieces(self._arena.games.export(caller, request.tournament)):
            yield pb.ExportGamesResponse(data=data)

    def GetLogs(self, caller: Caller, request: pb.GetLogsRequest) -> pb.GetLogsResponse:
        return pb.GetLogsResponse(logs=plain(self._arena.logs.read(caller, request.bot, request.tournament)))

    # Bots

    def CheckBot(self, caller: Caller, requests: Iterator[pb.CheckBotRequest]) -> pb.CheckBotResponse:
        first, uploads = first_and_uploads(requests)
        verdict = self._arena.submissions.check(caller, first.bot, uploads, first.variants, first.players, first.runner)
        return pb.CheckBotResponse(verdict=plain(verdict))

    def SubmitBot(self, caller: Caller, requests: Iterator[pb.SubmitBotRequest]) -> pb.SubmitBotResponse:
        first, uploads = first_and_uploads(requests)
        return pb.SubmitBotResponse(submission=plain(self._arena.submissions.submit(caller, uploads, first.owner)))

    def ListBots(self, caller: Caller, request: pb.ListBotsRequest) -> pb.ListBotsResponse:
        return pb.ListBotsResponse(bots=plain(self._arena.catalogue.listing(caller, request.all_versions)))

    def WithdrawBot(self, caller: Caller, request: pb.WithdrawBotRequest) -> pb.WithdrawBotResponse:
        self._arena.submissions.withdraw(caller, request.bot)
        return pb.WithdrawBotResponse()

    def DownloadBot(self, caller: Caller, request: pb.DownloadBotRequest) -> Iterator[pb.DownloadBotResponse]:
        with self._arena.store.packages.staging() as staging:
            package = self._arena.submissions.source(caller, request.bot)
            with (staging / "bot.zip").open("wb") as file:
                archive.pack(package.folder, file)
            yield from (pb.DownloadBotResponse(data=data) for data in _file_pieces(staging / "bot.zip"))

    def GetStatus(self, caller: Caller, request: pb.GetStatusRequest) -> pb.GetStatusResponse:
        return pb.GetStatusResponse(status=plain(self._arena.statuses.of(caller, request.user)))

    # People

    def Enrol(self, caller: Caller, request: pb.EnrolRequest) -> pb.EnrolResponse:
        tokens, notes = self._arena.users.enrol(caller, _roster(request), request.admin, request.only_new)
        return pb.EnrolResponse(tokens=plain(tokens), notes=notes)

    def CreateInvitations(self, caller: Caller, request: pb.CreateInvitationsRequest) -> pb.CreateInvitationsResponse:
        uses = request.uses if request.HasField("uses") else None
        made, notes = self._arena.invitations.create(caller, _roster(request), uses, request.expires, request.only_new)
        return pb.CreateInvitationsResponse(invitations=plain(made), notes=notes)

    def ListInvitations(self, caller: Caller, _: pb.ListInvitationsRequest) -> pb.ListInvitationsResponse:
        return pb.ListInvitationsResponse(invitations=plain(self._arena.invitations.all(caller)))

    def RevokeInvitation(self, caller: Caller, request: pb.RevokeInvitationRequest) -> pb.RevokeInvitationResponse:
        self._arena.invitations.revoke(caller, request.invitation)
        return pb.RevokeInvitationResponse()

    def ListPeople(self, caller: Caller, _: pb.ListPeopleRequest) -> pb.ListPeopleResponse:
        headings, people = plain_people(class_list(self._arena.store, caller))
        return pb.ListPeopleResponse(headings=headings, people=people)

    def SetTeam(self, caller: Caller, request: pb.SetTeamRequest) -> pb.SetTeamResponse:
        return pb.SetTeamResponse(notes=self._arena.teams.move(caller, request.users, request.team))

    def HideOwners(self, caller: Caller, request: pb.HideOwnersRequest) -> pb.HideOwnersResponse:
        return pb.HideOwnersResponse(earlier=self._arena.privacy.hide(caller, not request.undo))

    def ExtendDeadline(self, caller: Caller, request: pb.ExtendDeadlineRequest) -> pb.ExtendDeadlineResponse:
        extension = self._arena.deadlines.extend(caller, request.user, request.deadline)
        return pb.ExtendDeadlineResponse(extension=plain(extension))

    def DownloadAllBots(self, caller: Caller, _: pb.DownloadAllBotsRequest) -> Iterator[pb.DownloadAllBotsResponse]:
        with self._arena.store.packages.staging() as staging:
            write_bundle(self._arena.store, caller, staging / "bots.zip")
            yield from (pb.DownloadAllBotsResponse(data=data) for data in _file_pieces(staging / "bots.zip"))

    def GetGrades(self, caller: Caller, request: pb.GetGradesRequest) -> pb.GetGradesResponse:
        rows, notes = grade(self._arena.store, caller, request.tournament, request.baseline, request.users)
        headings, grades = plain_people(rows)
        return pb.GetGradesResponse(headings=headings, grades=grades, notes=notes)

    # Organising

    def DisqualifyBot(self, caller: Caller, request: pb.DisqualifyBotRequest) -> pb.DisqualifyBotResponse:
        self._arena.submissions.disqualify(caller, request.bot, request.undo)
        return pb.DisqualifyBotResponse()

    def CreateTokens(self, caller: Caller, request: pb.CreateTokensRequest) -> pb.CreateTokensResponse:
        return pb.CreateTokensResponse(
            tokens=plain(self._arena.users.create_tokens(caller, request.users, request.admin))
        )

    def ListTokens(self, caller: Caller, _: pb.ListTokensRequest) -> pb.ListTokensResponse:
        return pb.ListTokensResponse(tokens=plain(self._arena.users.tokens(caller)))

    def RevokeTokens(self, caller: Caller, request: pb.RevokeTokensRequest) -> pb.RevokeTokensResponse:
        which = request.id if request.HasField("id") else request.user
        return pb.RevokeTokensResponse(revoked=self._arena.users.revoke(caller, which))

    def SetDeadline(self, caller: Caller, request: pb.SetDeadlineRequest) -> pb.SetDeadlineResponse:
        self._arena.deadlines.set(caller, request.deadline)
        return pb.SetDeadlineResponse()

    def PauseLadder(self, caller: Caller, request: pb.PauseLadderRequest) -> pb.PauseLadderResponse:
        self._arena.ladder.set_paused(caller, not request.resume)
        return pb.PauseLadderResponse()

    def PruneGames(self, caller: Caller, request: pb.PruneGamesRequest) -> pb.PruneGamesResponse:
        return pb.PruneGamesResponse(
            pruned=plain(prune(self._arena.store, caller, request.older_than_days, request.dry_run, request.keep))
        )

    def Backup(self, caller: Caller, _: pb.BackupRequest) -> Iterator[pb.BackupResponse]:
        caller.require_admin("make a backup")
        with self._arena.store.packages.staging() as staging:
            write_backup(self._arena.store, staging / "backup.zip")
            yield from (pb.BackupResponse(data=data) for data in _file_pieces(staging / "backup.zip"))


def _roster(request: pb.EnrolRequest | pb.CreateInvitationsRequest) -> list[Enrolment]:
    headings = request.headings
    if len(set(headings)) < len(headings) or any(len(row.cells) != len(headings) for row in request.rows):
        raise BadInput("the headings must differ, and each row needs one cell for each")
    return [Enrolment(row.user, row.team, dict(zip(headings, row.cells, strict=True))) for row in request.rows]
