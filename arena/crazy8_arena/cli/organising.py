"""Commands for admins."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crazy8_arena.cli.common import Format, FormatOption, Target, connect, say
from crazy8_arena.errors import BadInput
from crazy8_arena.text import counted

if TYPE_CHECKING:
    from crazy8_arena.cli.output import Column

commands = typer.Typer()
tokens = typer.Typer(no_args_is_help=True, help="Create, list and revoke users' tokens.")
commands.add_typer(tokens, name="token")


def _token_columns() -> list[Column]:
    from crazy8_arena.cli.output import Column

    return [
        Column("ID", lambda row: row.id, right=True),
        Column("User", lambda row: row.user),
        Column("Role", lambda row: "admin" if row.admin else "entrant"),
        Column("Created", lambda row: row.created),
        Column("Revoked", lambda row: row.revoked or ""),
    ]


@tokens.command("create")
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
    from crazy8_arena.cli.output import show_csv
    from crazy8_arena.cli.roster import read_roster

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


@tokens.command("list")
def list_tokens(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """List tokens, without their secrets."""
    from crazy8_arena.cli.output import show

    with connect(context) as session:
        show(session.client.admin.tokens(), _token_columns(), format)


@tokens.command("revoke")
def revoke_token(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="USER|ID", help="All of a user's tokens, or one by its id.")],
) -> None:
    """Revoke tokens. The user's bots stay in play."""
    with connect(context, writes=True) as session:
        say(f"Revoked {counted(session.client.admin.revoke(which), 'token')}.")


@commands.command()
def deadline(
    context: typer.Context,
    when: Annotated[
        str,
        typer.Argument(metavar="WHEN", help="Like 2027-03-31 (the day's end) or 2027-03-31T17:00+01:00; now; or none."),
    ],
) -> None:
    """Set when submissions close. A time without a zone is this machine's."""
    from datetime import datetime, timedelta

    from crazy8_arena.tournament.config import read_deadline

    special = {"none": None, "now": datetime.now().astimezone() - timedelta(seconds=1)}
    moment = special[when.lower()] if when.lower() in special else read_deadline(when)
    with connect(context, writes=True) as session:
        session.client.admin.set_deadline(moment)
    say(f"Submissions close at {moment.isoformat(timespec='seconds')}." if moment else "There is no deadline.")


@commands.command()
def disqualify(
    context: typer.Context,
    bot: Annotated[str, typer.Argument(metavar="BOT")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it back in.")] = False,
) -> None:
    """Bar a bot from the ladder and from new tournaments."""
    with connect(context, writes=True) as session:
        session.client.admin.disqualify(bot, undo)
    say(f"{bot} is {'no longer ' if undo else ''}disqualified.")


@commands.command()
def prune(
    context: typer.Context,
    older_than: Annotated[float, typer.Option(metavar="DAYS", min=0, help="Tournaments that ended this long ago.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
) -> None:
    """Delete old games' moves, notes and logs. Ratings and results stay."""
    with connect(context, writes=True) as session:
        pruned = session.client.admin.prune(older_than, dry_run)
    done = "Would prune" if dry_run else "Pruned"
    say(f"{done} {counted(pruned.games, 'game')} of {counted(pruned.tournaments, 'tournament')}.")


@commands.command()
def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip to write.")]
) -> None:
    """Save the whole arena in one file. Safe while it runs."""
    target: Target = context.find_root().obj
    if not target.server and not (target.data / "arena.db").is_file():
        raise BadInput(f"there is no arena in {target.data}; name its folder with --data")
    if not target.server and file.resolve().parent == target.data.resolve() and file.name.startswith("arena."):
        raise BadInput(f"{file} is one of the arena's own files; choose another name")
    with connect(context) as session:
        session.client.admin.backup(file)
    say(f"Saved {file}. Open it with: arena --data NEW-FOLDER restore {file}")


@commands.command()
def restore(context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Unpack a backup into a new data folder."""
    from crazy8_arena.store.backup import restore_backup

    target: Target = context.find_root().obj
    if target.server:
        raise BadInput("a backup is restored into a data folder on this machine; leave out --server and ARENA_SERVER")
    restore_backup(file, target.data)
    say(f"Restored {file} into {target.data}.")
