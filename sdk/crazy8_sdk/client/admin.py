"""What only an organiser may do."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from crazy8_sdk.client.channel import Channel
from crazy8_sdk.client.convert import read, read_rows
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.results import Pruned, Rows, Token
from crazy8_sdk.v1 import arena_pb2 as pb


class Admin:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def create_tokens(self, users: Iterable[str], admin: bool = False) -> Rows[Token]:
        """One for each user, with its secret, which cannot be read again."""
        request = pb.CreateTokensRequest(users=[users] if isinstance(users, str) else users, admin=admin)
        return read_rows(Token, self._channel.call("CreateTokens", request).tokens)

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

    def pause_ladder(self) -> None:
        """Stop its rounds until `resume_ladder`, also over a restart. Submissions stay open."""
        self._channel.call("PauseLadder", pb.PauseLadderRequest())

    def resume_ladder(self) -> None:
        self._channel.call("PauseLadder", pb.PauseLadderRequest(resume=True))

    def prune(self, older_than_days: float, dry_run: bool = False) -> Pruned:
        request = pb.PruneGamesRequest(older_than_days=older_than_days, dry_run=dry_run)
        return read(Pruned, self._channel.call("PruneGames", request).pruned)

    def backup(self, path: str | os.PathLike[str]) -> None:
        save(self._channel.stream("Backup", pb.BackupRequest()), path)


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
