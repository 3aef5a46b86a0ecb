"""Receiving bots: from the pieces of a stream to staged, unpacked packages."""

from __future__ import annotations

import itertools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from crazy8_arena.bots import archive
from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.package import Package
from crazy8_arena.bots.samples import unreserved_name
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.names import key
from crazy8_arena.service.bots.catalogue import Candidate
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.packages import size_of
from crazy8_arena.store.store import Store
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import MAX_UPLOAD_MB
from crazy8_sdk.v1.arena_pb2 import Upload

_HOUR = 3600


class Uploads:
    def __init__(self, per_hour: int, store: Store, stored_mb: int) -> None:
        self._per_hour = per_hour
        self._store = store
        self._stored_mb = stored_mb
        self._lock = threading.Lock()
        self._recent: dict[str, deque[float]] = defaultdict(deque)

    def count(self, caller: Caller) -> None:
        """Take one from the caller's hourly allowance of uploads and checks."""
        if caller.admin:
            return
        with self._lock:
            recent, now = self._last_hour(caller.owner), time.monotonic()
            if len(recent) >= self._per_hour:
                wait = f"; try again in {(recent[0] + _HOUR - now) // 60 + 1:.0f} minutes" if recent else ""
                raise OverLimit(f"you have reached the limit of {self._per_hour} uploads and checks an hour{wait}")
            recent.append(now)

    def left(self, owner: str) -> tuple[int, float]:
        """Uploads in this hour, and megabytes to store."""
        with self._lock:
            uploads = self._per_hour - len(self._last_hour(owner))
        return uploads, max(0, self._stored_mb - sum(map(self._store.packages.size, self._kept(owner))) / (1 << 20))

    def receive(self, caller: Caller, pieces: Iterable[Upload], staging: Path) -> dict[str, Candidate]:
        """By `ref`. Nothing in them is run, and nothing leaves `staging`."""
        received: dict[str, Candidate] = {}
        for number, (ref, its_pieces) in enumerate(itertools.groupby(pieces, key=lambda piece: piece.ref)):
            self.count(caller)
            try:
                bot = _stage(caller, its_pieces, staging / f"upload-{number}")
            except BadInput as problem:
                raise type(problem)(f"{ref[:200]}: {problem}") from None
            except ArenaError as problem:
                raise BadInput(f"{ref[:200]}: {problem}") from None
            if not bot.named:
                bot = replace(bot, name=self._store.bots.given_names(caller.owner).get(key(bot.name), bot.name))
            self._store.packages.use(bot.package.hash)
            # An entry that the organiser has downloaded is still a stranger's code.
            foreign = self._store.bots.any_untrusted(bot.package.hash)
            received[ref] = replace(bot, trusted=False) if foreign else bot
            self.require_room(caller, [each.package for each in received.values()])
        return received

    def _last_hour(self, owner: str) -> deque[float]:
        recent = self._recent[owner]
        while recent and recent[0] <= time.monotonic() - _HOUR:
            recent.popleft()
        return recent

    def _kept(self, owner: str) -> set[str]:
        return self._store.bots.hashes_of(owner) & self._store.packages.stored()

    def require_room(self, caller: Caller, staged: Iterable[Package]) -> None:
        if caller.admin:
            return
        kept = self._kept(caller.owner)
        new = sum(size_of(package.folder) for package in staged if package.hash not in kept)
        used = sum(map(self._store.packages.size, kept))
        if new and used + new > self._stored_mb << 20:
            raise OverLimit(
                f"your bots' versions take {used / (1 << 20):.1f} MB, and this would pass the limit of "
                f"{self._stored_mb} MB; ask the organiser to raise it"
            )


def _stage(caller: Caller, pieces: Iterable[Upload], folder: Path) -> Candidate:
    packed, first = folder.with_suffix(".zip"), None
    with packed.open("wb") as file:
        for piece in pieces:
            first = first or piece
            if file.tell() + len(piece.data) > MAX_UPLOAD_MB << 20:
                raise OverLimit(f"the upload is larger than the limit of {MAX_UPLOAD_MB} MB")
            file.write(piece.data)
    assert first is not None
    archive.unpack(packed, folder)
    packed.unlink()
    package = read_package(folder)
    if package.image:
        caller.require_admin("name an image as a bot")
    name = unreserved_name(first.name or package.name or first.default_name)
    return Candidate(first.ref, name, caller.owner, package, caller.is_local, named=bool(first.name), sent_as=name)
