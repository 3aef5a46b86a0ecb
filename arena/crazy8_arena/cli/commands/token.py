"""`arena token`."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import ColumnOption, EncodingOption, FormatOption
from crazy8_arena.cli.render.output import Column, Format, say, show
from crazy8_arena.cli.render.people import show_with_details
from crazy8_arena.cli.roster import read_roster
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.names import key
from crazy8_arena.text import counted
from crazy8_sdk.client.admin import Admin
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.results import Token

token = typer.Typer(no_args_is_help=True)
_COLUMNS = [
    Column("ID", lambda row: row.id, right=True),
    Column("User", lambda row: row.user),
    Column("Team", lambda row: row.team or ""),
    Column("Role", lambda row: "admin" if row.admin else "entrant"),
    Column("Label", lambda row: row.label or ""),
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
    column: ColumnOption = None,
    team_column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of teams.")] = None,
    only_new: Annotated[bool, typer.Option("--only-new", help="Skip those in the roster who have had one.")] = False,
    encoding: EncodingOption = None,
) -> None:
    """Make a token and print it. It cannot be shown again."""

    if (user is None) == (roster is None) or ((column or encoding or team_column or only_new) and not roster):
        raise BadInput("give either a USER, or --roster FILE.csv with any of the options for a roster")
    sheet = read_roster(roster, column, encoding) if roster else None
    details, teams = sheet.details() if sheet else {}, sheet.teams(team_column) if sheet and team_column else None
    if not isinstance(output := sys.stdout, io.TextIOWrapper):
        raise ArenaFailure("the output is closed, so no token was made")
    with connect(context, writes=True) as session:
        arena = session.client.admin
        holders = {token.user for token in arena.tokens() if not token.revoked}
        with _warning_if_unanswered():
            if sheet:
                made = arena.enrol(details, teams=teams, only_new=only_new, admin=admin)
            else:
                made = arena.create_tokens([str(user)], admin)
        with _revoked_unless_shown(arena, made):
            if again := [token.user for token in made if token.user in holders]:
                who = again[0] if len(again) == 1 else f"{again[0]} and {len(again) - 1} more"
                say(f"{who} already had a token, which still works.{' --only-new skips them.' if sheet else ''}")
            if only_new:
                say(f"Made {counted(len(made), 'token')}; {len(details) - len(made):,} had one before.")
            if sheet:
                rows = {key(name): row for name, row in details.items()}
                lines = [vars(token) | {"details": rows[key(token.user)]} for token in made]
                show_with_details(["user", "token"], lines, details_first=False)
            else:
                print(made[0].token)
            output.flush()


@contextlib.contextmanager
def _warning_if_unanswered() -> Iterator[None]:
    """If the answer is lost, the tokens may have been made all the same."""
    try:
        yield
    except BaseException as failure:
        if not isinstance(failure, ArenaError) or failure.code in ("UNAVAILABLE", "CANCELLED"):
            say("No answer came. If `arena token list` shows new tokens, nobody has seen them: revoke them by id.")
        raise


@contextlib.contextmanager
def _revoked_unless_shown(admin: Admin, made: Sequence[Token]) -> Iterator[None]:
    try:
        yield
    except BaseException as failure:
        try:
            for token in made:
                admin.revoke(token.id)
            outcome = "so all the new ones were revoked"
        except ArenaError as error:
            outcome = f"and ids {made[0].id} to {made[-1].id} still need `arena token revoke`: {error}"
        with contextlib.suppress(OSError):
            sys.stdout.close()  # else Python would try the unwritten rest again as it exits
        why = failure.strerror if isinstance(failure, OSError) else "interrupted"
        raise ArenaFailure(f"the tokens could not be written out ({why}), {outcome}") from failure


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
