"""`arena invite`."""

from __future__ import annotations

from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import ColumnOption, EncodingOption, FormatOption
from crazy8_arena.cli.render.output import Column, Format, say, show
from crazy8_arena.cli.render.people import show_with_details
from crazy8_arena.cli.roster import read_roster
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.names import key
from crazy8_arena.tournament.config import read_deadline, read_seconds

invite = typer.Typer(subcommand_metavar="[list | revoke]")
_COLUMNS = [
    Column("ID", lambda row: row.id, right=True),
    Column("For", lambda row: row.user or "anyone"),
    Column("Status", lambda row: row.status.replace("_", " ")),
    Column("Used", lambda row: f"{row.used} of {row.uses}" if row.uses else row.used, right=True),
    Column("Created", lambda row: row.created),
    Column("Expires", lambda row: row.expires or "never"),
]


@invite.callback(invoke_without_command=True)
def create_invitations(
    context: typer.Context,
    uses: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1_000_000, help="Default: any number, or 1 for a personal link."),
    ] = None,
    expires: Annotated[str, typer.Option(metavar="WHEN", help="Like 2h, 14d or 2027-03-31; or never.")] = "14d",
    user: Annotated[
        str | None, typer.Option("--user", metavar="USER", help="A personal link, for a new user or a known one.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="A personal link for everyone in this file, as CSV.")
    ] = None,
    column: ColumnOption = None,
    team_column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of teams.")] = None,
    only_new: Annotated[bool, typer.Option("--only-new", help="Skip those whom the arena knows.")] = False,
    encoding: EncodingOption = None,
) -> None:
    if context.invoked_subcommand:
        return
    if (user is not None) if roster else (column or encoding or team_column or only_new):
        raise BadInput("give either --user, or --roster FILE.csv with any of the options for a roster")
    ends = _read_expiry(expires)
    sheet = read_roster(roster, column, encoding) if roster else None
    teams = sheet.teams(team_column) if sheet and team_column else None
    with connect(context, writes=True) as session:
        admin = session.client.admin
        if not sheet:
            print(admin.invite(user, uses=uses, expires=ends).link)
            return
        details = sheet.details()
        made = admin.invite_roster(details, teams=teams, only_new=only_new, uses=uses, expires=ends)
    rows = {key(name): row for name, row in details.items()}
    lines = [vars(each) | {"details": rows[key(str(each.user))]} for each in made]
    show_with_details(["user", "link"], lines, details_first=False)


def _read_expiry(text: str) -> datetime | None:
    if text.lower() in ("never", "none"):
        return None
    try:
        return datetime.now().astimezone() + timedelta(seconds=read_seconds(text))
    except (ValueError, OverflowError):
        try:
            return read_deadline(text)
        except BadInput:
            raise BadInput(f"write --expires like 2h, 14d, 2027-03-31 or never, not {text[:80]!r}") from None


@invite.command("list")
def list_invitations(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """List invitations, without their links."""
    with connect(context) as session:
        show(session.client.admin.invitations(), _COLUMNS, format)


@invite.command("revoke")
def revoke_invitation(context: typer.Context, which: Annotated[str, typer.Argument(metavar="LINK|ID")]) -> None:
    """Stop a link from working. Those who have joined by it stay."""
    with connect(context, writes=True) as session:
        session.client.admin.revoke_invitation(which)
    say("The link is revoked.")
