"""`arena people`, `team` and `owners`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Column, Format, say
from crazy8_arena.cli.render.people import bot_label, cause, minute, person_columns, show_people
from crazy8_arena.cli.session import connect
from crazy8_arena.names import owner_name
from crazy8_arena.text import counted
from crazy8_sdk.client.results import Person

team = typer.Typer(no_args_is_help=True)
owners = typer.Typer(no_args_is_help=True)
_Users = Annotated[list[str], typer.Argument(metavar="USER...", show_default=False)]
_MOST_NAMED = 5


def people(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    with connect(context) as session:
        rows, usual = session.client.admin.people(), session.client.info(languages=False).deadline
    columns = [
        *person_columns(rows),
        Column("Status", lambda row: row.status.replace("_", " ")),
        Column("Bot", bot_label),
        Column("Submitted (UTC)", lambda row: minute(row.submitted), spare=True),
        Column("Notes", lambda row: "; ".join(_notes(row, usual))),
    ]
    show_people(rows, columns, format)
    if rows:
        count = Counter(row.status for row in rows)
        say(f"Of {len(rows):,}: {count['on_time']:,} on time, {count['late']:,} late, {count['missing']:,} missing.")
    else:
        say(f"Nobody has a token yet. Make them with: {arena_command('token', 'create', '--roster', 'FILE.csv')}")


def _notes(person: Person, usual_deadline: str | None) -> list[str]:
    same, more = ", ".join(person.same_files[:_MOST_NAMED]), len(person.same_files) - _MOST_NAMED
    notes = [
        person.bot_status != "active" and person.bot_status,
        person.revoked and "tokens revoked",
        person.deadline != usual_deadline and f"extension until {minute(person.deadline)}",
        same and f"same files as {same}{f' and {more} more' if more > 0 else ''}",
        person.problem and f"rejected {minute(person.rejected)}: {cause(person.problem)}",
    ]
    return [note for note in notes if note]


@team.command()
def add(context: typer.Context, name: Annotated[str, typer.Argument(metavar="TEAM")], users: _Users) -> None:
    """Put users in a team, which is made if it is new. Their own bots go with them."""
    with connect(context, writes=True) as session:
        say("\n".join(session.client.admin.set_team(users, owner_name("team", name))))


@team.command()
def remove(context: typer.Context, users: _Users) -> None:
    """Take users out of their teams. What a team submitted stays with it."""
    with connect(context, writes=True) as session:
        say("\n".join(session.client.admin.set_team(users, None)))


@owners.command()
def hide(context: typer.Context) -> None:
    """Give every owner a pseudonym, on the site, in reports and exports, and for other entrants."""
    with connect(context, writes=True) as session:
        earlier = session.client.admin.hide_owners()
    say("Owners are hidden from all but admins.")
    if earlier:
        say(f"Only admins can export what began earlier ({counted(earlier, 'tournament')}), as that names owners.")


@owners.command()
def show(context: typer.Context) -> None:
    """Name owners again. Exports of what began while they were hidden keep their pseudonyms."""
    with connect(context, writes=True) as session:
        session.client.admin.hide_owners(False)
    say("Everyone sees owners' names.")
