"""Submissions for which nobody waits: each is checked in the background, and its author asks how far it has got."""

from __future__ import annotations

import contextlib
import logging
import shutil
import threading
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import IO

from crazy8_arena.bots.blame import Blame, blame
from crazy8_arena.errors import ArenaProblem, BadInput, OverLimit
from crazy8_arena.service.bots.submissions import Submissions
from crazy8_arena.service.bots.trial import Progress
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.packages import Packages
from crazy8_sdk.client.results import Submission
from crazy8_sdk.v1.arena_pb2 import Upload

_PIECE = 1 << 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    file: str
    arrived: str
    progress: Progress | None = None
    """None until its check begins."""
    submission: Submission | None = None
    problem: str | None = None
    """Why it was refused, or failed its check."""
    blame: Blame | None = None

    @property
    def ended(self) -> bool:
        return bool(self.submission or self.problem)


class Attempts:
    """Each user's latest, for as long as the arena runs. What came of it is stored, as for any submission."""

    def __init__(self, packages: Packages, submissions: Submissions) -> None:
        self._packages, self._submissions = packages, submissions
        self._lock = threading.Lock()
        self._latest: dict[str, Attempt] = {}

    def latest(self, caller: Caller) -> Attempt | None:
        return self._latest.get(caller.user)

    def begin(
        self,
        caller: Caller,
        file: str,
        content: IO[bytes],
        name: str,
        usual_name: str,
        accepted: Callable[[], None] = lambda: None,
    ) -> None:
        """Returns once `content`, a Python file or a zip, is on disk.

        `name` is as `arena submit --name`. A file called bot.py has no folder to be named after, so gets `usual_name`.
        """
        path = PureWindowsPath(file)  # which takes either kind of slash
        if path.suffix.lower() not in (".py", ".zip"):
            raise BadInput(f"{path.name[:100]} is not a bot: give a .py file, or a zip of the bot's folder")
        self._submissions.refuse_if_closed(caller)
        default = usual_name if path.name.lower() == "bot.py" else path.stem
        head = Upload(ref=path.name, name=name.strip(), default_name=default)
        with contextlib.ExitStack() as files:
            packed = files.enter_context(self._packages.staging()) / "upload.zip"
            _pack(path, content, packed)
            with self._lock:
                if (last := self.latest(caller)) and not last.ended:
                    raise OverLimit(f"{last.file} is still being checked; send this when that is done")
                self._latest[caller.user] = Attempt(path.name, timestamp())
            work = caller, head, packed, files.pop_all(), accepted
            threading.Thread(target=self._run, args=work, daemon=True).start()

    def _run(
        self, caller: Caller, head: Upload, packed: Path, files: contextlib.ExitStack, accepted: Callable[[], None]
    ) -> None:
        attempt = self._latest[caller.user]

        def report(progress: Progress) -> None:
            self._latest[caller.user] = replace(attempt, progress=progress)

        try:
            with files:
                submission = self._submissions.submit(caller, _pieces(head, packed), report=report, only_own=True)
                problem = submission.verdict.problem
                line = blame(problem, packed) if problem else None
            if submission.accepted:
                accepted()
            self._latest[caller.user] = replace(attempt, submission=submission, problem=problem, blame=line)
        except ArenaProblem as refusal:
            self._latest[caller.user] = replace(attempt, problem=str(refusal))
        except Exception:
            _log.exception("the check of %s's upload failed", caller.user)
            self._latest[caller.user] = replace(attempt, problem="the arena failed, not your bot; send it again")


def _pack(path: PureWindowsPath, content: IO[bytes], packed: Path) -> None:
    with packed.open("wb") as target:
        if path.suffix.lower() == ".zip":
            shutil.copyfileobj(content, target)
            return
        with (
            zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(path.name, "w") as member,
        ):
            shutil.copyfileobj(content, member)


def _pieces(head: Upload, packed: Path) -> Iterator[Upload]:
    yield head
    with packed.open("rb") as file:
        while data := file.read(_PIECE):
            yield Upload(ref=head.ref, data=data)
