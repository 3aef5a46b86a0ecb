"""`arena token`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Column, Format, say, show, show_csv
from crazy8_arena.cli.roster import read_roster
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.text import counted

token = typer.Typer(no_args_is_help=True)
_COLUMNS = [
    Column("ID", lambda row: row.id, right=True),
    Column("User", lambda row: row.user),
    Column("Role", lambda row: "admin" if row.admin else "entrant"),
    Column("Created", lambda row: row.created),
    Column("Revoked", lambda row: row.revoked or ""),
]


@token.command("create")
def create_token(
    context: typer.Context,
    user: Annotated[str | None, typer.Argument(metavar="USER", show_default=False)] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Let the holder organise.")] = False,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Make a token for everyone in this file, and print them as CSV."),
    ] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of user names.")] = None,
) -> None:
    """Make a token and print it. It cannot be shown again."""

    if (user is None) == (roster is None) or (column and not roster):
        raise BadInput("give either a USER, or --roster FILE.csv and perhaps --column")
    users = read_roster(roster, column) if roster else [str(user)]
    with connect(context, writes=True) as session:
        holders = {token.user for token in session.client.admin.tokens() if not token.revoked}
        made = session.client.admin.create_tokens(users, admin)
    if again := [token.user for token in made if token.user in holders]:
        who = again[0] if len(again) == 1 else f"{again[0]} and {len(again) - 1} more"
        say(f"{who} already had a token, which still works.")
    if roster:
        show_csv(["user", "token"], ([token.user, token.token] for token in made))
    else:
        print(made[0].token)


@token.command("list")
def list_tokens(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """List tokens, without their secrets."""

    with connect(context) as session:
        show(session.client.admin.tokens(), _COLUMNS, format)


@token.command("revoke")
def revoke_token(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="USER|ID", help="All of a user's tokens, or one by its id.")],
) -> None:
    """Revoke tokens. The user's bots stay in play."""
    with connect(context, writes=True) as session:
        say(f"Revoked {counted(session.client.admin.revoke(which), 'token')}.")
