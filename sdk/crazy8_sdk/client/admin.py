"""What only an organiser may do."""

from __future__ import annotations

import logging
import os
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from crazy8_sdk.client.channel import Channel
from crazy8_sdk.client.convert import read, read_people, read_rows
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.results import Extension, Grade, Invitation, Person, Pruned, Rows, Token
from crazy8_sdk.v1 import arena_pb2 as pb

Roster = Mapping[str, Mapping[str, str]]
"""By user: their row, by heading."""
_FORTNIGHT = timedelta(days=14)
_log = logging.getLogger(__name__)


class Admin:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def create_tokens(self, users: Iterable[str], admin: bool = False) -> Rows[Token]:
        """One for each user, with its secret, which cannot be read again."""
        request = pb.CreateTokensRequest(users=_listed(users), admin=admin)
        return read_rows(Token, self._channel.call("CreateTokens", request).tokens)

    def enrol(
        self, roster: Roster, *, teams: Mapping[str, str] | None = None, only_new: bool = False, admin: bool = False
    ) -> Rows[Token]:
        """As `create_tokens`, and each user's row is kept. `teams` is by user, and takes nobody out of a team.

        With `only_new`, those who have ever had a token get no other.
        """
        request = pb.EnrolRequest(**_rows(roster, teams), admin=admin, only_new=only_new)
        return read_rows(Token, _noted(self._channel.call("Enrol", request)).tokens)

    def invite(
        self, user: str | None = None, *, uses: int | None = None, expires: datetime | timedelta | None = _FORTNIGHT
    ) -> Invitation:
        """Its `link` lets anybody join under a new name or, with `user`, signs that one person in.

        By default a personal link has one use, and any other has no limit.
        """
        return self._invite({} if user is None else {user: {}}, None, False, uses, expires)[0]

    def invite_roster(
        self,
        roster: Roster,
        *,
        teams: Mapping[str, str] | None = None,
        only_new: bool = False,
        uses: int | None = None,
        expires: datetime | timedelta | None = _FORTNIGHT,
    ) -> Rows[Invitation]:
        """As `enrol`, with a personal link in place of each token."""
        if not roster:
            raise ArenaError("the roster lists nobody")
        return self._invite(roster, teams, only_new, uses, expires)

    def _invite(
        self,
        roster: Roster,
        teams: Mapping[str, str] | None,
        only_new: bool,
        uses: int | None,
        expires: datetime | timedelta | None,
    ) -> Rows[Invitation]:
        if uses is not None and not 0 < uses < 1 << 32:
            raise ArenaError(f"a link cannot have {uses} uses")
        ends = datetime.now().astimezone() + expires if isinstance(expires, timedelta) else expires
        request = pb.CreateInvitationsRequest(
            **_rows(roster, teams), only_new=only_new, uses=uses, expires=ends.astimezone().isoformat() if ends else ""
        )
        return read_rows(Invitation, _noted(self._channel.call("CreateInvitations", request)).invitations)

    def invitations(self) -> Rows[Invitation]:
        return read_rows(Invitation, self._channel.call("ListInvitations", pb.ListInvitationsRequest()).invitations)

    def revoke_invitation(self, which: str | int) -> None:
        """By its link or its id. Those who have joined by it stay."""
        self._channel.call("RevokeInvitation", pb.RevokeInvitationRequest(invitation=str(which)))

    def people(self) -> Rows[Person]:
        """The class list."""
        response = self._channel.call("ListPeople", pb.ListPeopleRequest())
        return read_people(Person, response.headings, response.people)

    def set_team(self, users: Iterable[str], team: str | None) -> list[str]:
        """Move them into a team, or with `None` out of theirs. Returns what became of them and their bots."""
        request = pb.SetTeamRequest(users=_listed(users), team=team or "")
        return list(self._channel.call("SetTeam", request).notes)

    def hide_owners(self, hidden: bool = True) -> int:
        """From all but admins. Returns how many tournaments began earlier, and can now be exported only by admins."""
        return int(self._channel.call("HideOwners", pb.HideOwnersRequest(undo=not hidden)).earlier)

    def tokens(self) -> Rows[Token]:
        return read_rows(Token, self._channel.call("ListTokens", pb.ListTokensRequest()).tokens)

    def revoke(self, which: str | int) -> int:
        """Revoke all of a user's tokens, or one by its id. Returns how many."""
        request = pb.RevokeTokensRequest(id=which) if isinstance(which, int) else pb.RevokeTokensRequest(user=which)
        return int(self._channel.call("RevokeTokens", request).revoked)

    def disqualify(self, bot: str, undo: bool = False) -> None:
        self._channel.call("DisqualifyBot", pb.DisqualifyBotRequest(bot=bot, undo=undo))

    def set_deadline(self, when: datetime | None) -> None:
        """Close submissions at this time, or never. A time without a zone is this machine's local time."""
        self._channel.call("SetDeadline", pb.SetDeadlineRequest(deadline=when.astimezone().isoformat() if when else ""))

    def extend(self, user: str, when: datetime | None) -> Extension:
        """Give a user, and so their team, or a team a later deadline; or with `None`, take that back."""
        request = pb.ExtendDeadlineRequest(user=user, deadline=when.astimezone().isoformat() if when else "")
        return read(Extension, self._channel.call("ExtendDeadline", request).extension)

    def grades(self, tournament: str | None = None, *, baseline: str, roster: Roster | None = None) -> Rows[Grade]:
        """A row for everyone in `roster`, or else in the class list. By default of the latest tournament."""
        if roster is not None and not roster:
            raise ArenaError("the roster lists nobody")
        request = pb.GetGradesRequest(tournament=tournament or "", baseline=baseline, users=list(roster or ()))
        response = _noted(self._channel.call("GetGrades", request))
        grades = read_people(Grade, response.headings, response.grades)
        if roster:
            grades[:] = [replace(grade, details=dict(row)) for grade, row in zip(grades, roster.values(), strict=True)]
        return grades

    def download_all(self, path: str | os.PathLike[str]) -> None:
        """Every submitted bot's latest files, as OWNER/BOT in a new folder, or in a zip if `path` ends in .zip."""
        target = Path(path)
        zipped = target.suffix.lower() == ".zip"
        if not zipped and os.path.lexists(target):
            raise ArenaError(f"{target} already exists; name a new folder, so that no old files are mixed in")
        responses = self._channel.stream("DownloadAllBots", pb.DownloadAllBotsRequest())
        if zipped:
            return save(responses, target)
        try:
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
                save(responses, Path(folder, "all.zip"))
                (unpacked := Path(folder, "all")).mkdir(mode=0o700)
                with zipfile.ZipFile(Path(folder, "all.zip")) as bundle:
                    bundle.extractall(unpacked)
                unpacked.rename(target)
        except OSError as error:
            raise ArenaError(f"cannot write {target}: {error.strerror}") from None

    def pause_ladder(self) -> None:
        """Stop its rounds until `resume_ladder`, also over a restart. Submissions stay open."""
        self._channel.call("PauseLadder", pb.PauseLadderRequest())

    def resume_ladder(self) -> None:
        self._channel.call("PauseLadder", pb.PauseLadderRequest(resume=True))

    def prune(self, older_than_days: float, dry_run: bool = False, keep: Iterable[str] = ()) -> Pruned:
        """`keep` names tournaments to spare, with the files of the versions that played in them."""
        request = pb.PruneGamesRequest(older_than_days=older_than_days, dry_run=True, keep=_listed(keep))
        if request.keep and not self._channel.call("PruneGames", request).pruned.kept:
            raise ArenaError("this arena is too old to spare a tournament, so nothing was pruned", "UNIMPLEMENTED")
        request.dry_run = dry_run
        return read(Pruned, self._channel.call("PruneGames", request).pruned)

    def backup(self, path: str | os.PathLike[str]) -> None:
        save(self._channel.stream("Backup", pb.BackupRequest()), path)


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _rows(roster: Roster, teams: Mapping[str, str] | None) -> dict[str, Any]:
    headings, teams = list(dict.fromkeys(heading for row in roster.values() for heading in row)), teams or {}
    if strangers := teams.keys() - roster.keys():
        raise ArenaError(f"{min(strangers)} has a team, but is not in the roster")
    rows = [
        pb.RosterRow(user=user, team=teams.get(user, ""), cells=[str(row.get(each, "")) for each in headings])
        for user, row in roster.items()
    ]
    return {"headings": headings, "rows": rows}


def _noted(response: Any) -> Any:
    for note in response.notes:
        _log.warning("%s", note)
    return response


def save(responses: Iterable[Any], path: str | os.PathLike[str]) -> None:
    """Write a stream to a file that only its owner can read, and that appears only when it is whole."""
    target = Path(path)
    if target.exists() and not target.is_file():
        raise ArenaError(f"cannot write {target}: give the name of an ordinary file")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            partial = Path(folder, "file")
            with partial.open("wb") as file:
                for response in responses:
                    file.write(response.data)
                file.flush()
                os.fsync(file.fileno())
            partial.chmod(0o600)
            partial.replace(target)
    except OSError as error:
        raise ArenaError(f"cannot write {target}: {error.strerror}") from None
