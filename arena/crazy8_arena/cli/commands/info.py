"""`arena info`."""

from __future__ import annotations

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Format, show_one
from crazy8_arena.cli.session import connect


def info(context: typer.Context, format: FormatOption = Format.TABLE) -> None:

    with connect(context) as session:
        about = session.client.info()
    ladder = f"{', '.join(about.ladder_variants)}; {' and '.join(map(str, about.ladder_players))} players"
    ladder += "; paused" if about.ladder_paused else ""
    lines = {
        "Arena": f"crazy8-arena {about.version}, {'hosted' if about.hosted else 'local'}, {about.workers} workers",
        "You": about.user + (" (admin)" if about.admin else ""),
        "Runner": about.runner or "none",
        "Submissions": " ".join((about.closed or "open").split()),
        "Deadline": about.deadline or "none",
        "Ladder": ladder if about.ladder_variants else "none",
        **{name: f"{value:,.12g}" for name, value in about.limits.items()},
        "Libraries": ", ".join(f"{name} {version}" for name, version in about.libraries.items()),
    }
    show_one(about, lines, format)
