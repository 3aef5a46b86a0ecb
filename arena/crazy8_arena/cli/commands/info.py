"""`arena info`."""

from __future__ import annotations

from datetime import UTC, datetime

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Format, show_one
from crazy8_arena.cli.session import connect
from crazy8_arena.text import with_local_times
from crazy8_sdk.client.results import Info


def info(context: typer.Context, format: FormatOption = Format.TABLE) -> None:

    with connect(context) as session:
        about = session.client.info()
    ladder = f"{', '.join(about.ladder_variants)}; {' and '.join(map(str, about.ladder_players))} players"
    ladder += "; paused" if about.ladder_paused else ""
    lines = {
        "Arena": f"crazy8-arena {about.version}, {'hosted' if about.hosted else 'local'}, {about.workers} workers",
        "You": about.user + (" (admin)" if about.admin else f", of the team {about.team}" if about.team else ""),
        "Runner": about.runner or "none",
        "Submissions": with_local_times(_submissions(about)),
        "Deadline": with_local_times(about.deadline or "none"),
        "Ladder": ladder if about.ladder_variants else "none",
        **({"Owners": "hidden from all but admins"} if about.owners_hidden else {}),
        **{name: f"{value:,.12g}" for name, value in about.limits.items()},
        "Languages": ", ".join(f"{name} {version}" for name, version in about.languages.items()),
        "Libraries": ", ".join(f"{name} {version}" for name, version in about.libraries.items()),
    }
    show_one(about, lines, format)


def _submissions(about: Info) -> str:
    """`closed` is about the caller, and the deadline does not bind an admin."""
    if about.closed:
        return " ".join(about.closed.removeprefix("submissions ").split())
    if about.admin and about.deadline and datetime.fromisoformat(about.deadline) < datetime.now(UTC):
        return "closed, since the deadline has passed; only admins can still submit"
    return "open"
