"""Commands for entrants of a hosted arena."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.authoring import show_verdict
from crazy8_arena.cli.common import Format, FormatOption, connect, say
from crazy8_arena.errors import BadInput

commands = typer.Typer()


@commands.command()
def submit(
    context: typer.Context,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A .py file, a folder or a zip.")],
    name: Annotated[
        str | None, typer.Option(metavar="N", help="Default: from bot.toml, or the file or folder.")
    ] = None,
    owner: Annotated[str | None, typer.Option(metavar="USER", help="For admins: enter it for this user.")] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Enter a bot, or a new version of it. The arena checks it first."""
    from crazy8_arena.cli.output import show_one

    with connect(context, writes=True) as session:
        submission = session.client.submit(path, name, owner=owner, raise_on_rejection=False)
    if format in (Format.JSON, Format.CSV):
        show_one(submission, {}, format)
    else:
        show_verdict(submission.verdict)
        if submission.accepted:
            outcome = "is unchanged, and in play" if submission.unchanged else "is accepted"
            print(f"{submission.bot}@{submission.version} {outcome}.")
    if not submission.accepted:
        raise BadInput(f"{submission.bot} was not accepted: {submission.verdict.problem}")
    if submission.replaced:
        say(f"It takes the place of {', '.join(submission.replaced)} on the ladder.")


@commands.command()
def bots(
    context: typer.Context,
    all_versions: Annotated[bool, typer.Option("--all", help="List older versions too.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """List submitted bots and the samples."""
    from crazy8_arena.cli.output import Column, show

    columns = [
        Column("Bot", lambda row: row.bot),
        Column("Version", lambda row: row.version or "", right=True),
        Column("Owner", lambda row: row.owner),
        Column("Status", lambda row: row.status),
        Column("Added (UTC)", lambda row: (row.created or "")[:16].replace("T", " "), spare=True),
        Column("Hash", lambda row: (row.hash or "")[:12], spare=True),
    ]
    with connect(context) as session:
        show(session.client.bots(all_versions), columns, format)


@commands.command()
def withdraw(context: typer.Context, bot: Annotated[str, typer.Argument(metavar="BOT")]) -> None:
    """Take your bot out of play. Submitting it again brings it back."""
    with connect(context, writes=True) as session:
        session.client.withdraw(bot)
    say(f"{bot} is withdrawn.")


@commands.command()
def download(
    context: typer.Context,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A name, or name@version.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: BOT.zip.")] = None,
) -> None:
    """Save a bot's source as a zip. For its owner and admins."""
    target = out or Path(f"{Path(bot).name.replace('@', '-')}.zip")
    if out is None and target.exists():
        raise BadInput(f"{target} already exists; name the file to write with --out")
    with connect(context) as session:
        session.client.download(bot, target)
    say(f"Saved {target}.")


@commands.command()
def info(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """Show the arena's limits, and the libraries that bots may import."""
    from crazy8_arena.cli.output import show_one

    with connect(context) as session:
        about = session.client.info()
    ladder = f"{', '.join(about.ladder_variants)}; {' and '.join(map(str, about.ladder_players))} players"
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
