"""Every submission in one zip, for reading and marking."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from crazy8_arena.bots.file_names import folder_names
from crazy8_arena.bots.manifest import files_in
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.store.store import Store
from crazy8_arena.text import write_csv

INDEX = "index.csv"
_HEADER = ("folder", "owner", "members", "bot", "version", "status", "submitted", "late", "hash")


def write_bundle(store: Store, caller: Caller, target: Path) -> None:
    """The latest version of each name, in a folder OWNER/BOT. The index has the names that folders cannot."""
    caller.require_admin("download every bot")
    entries, deadlines = store.bots.entries(), Deadlines(store)
    owners = folder_names(sorted({entry.latest.entrant.owner for entry in entries}), taken=[INDEX])
    bots = folder_names(entry.latest.entrant.name for entry in entries)
    rows: list[Iterable[object]] = []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for entry in sorted(entries, key=lambda entry: entry.latest.entrant.owner):
            bot = entry.latest.entrant
            folder, source = f"{owners[bot.owner]}/{bots[bot.name]}", store.packages.get(bot.hash).folder
            for path in files_in(source):
                bundle.write(path, f"{folder}/{path.relative_to(source).as_posix()}")
            members = "; ".join(store.people.members(bot.owner))
            handed_in = entry.latest.arrived, deadlines.is_late(entry.latest, bot.owner)
            rows.append((folder, bot.owner, members, bot.name, bot.version, entry.status, *handed_in, bot.hash))
        write_csv(index := io.StringIO(), _HEADER, rows)
        bundle.writestr(INDEX, index.getvalue())
