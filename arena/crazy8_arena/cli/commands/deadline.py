"""`arena deadline`."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.session import connect
from crazy8_arena.text import with_local_times
from crazy8_arena.tournament.config import read_deadline
from crazy8_sdk.client.results import Extension


def deadline(
    context: typer.Context,
    when: Annotated[
        str,
        typer.Argument(metavar="WHEN", help="Like 2027-03-31 (the day's end) or 2027-03-31T17:00+01:00; now; or none."),
    ],
    user: Annotated[
        str | None,
        typer.Option("--user", metavar="USER", help="Give only this user or team an extension; none takes it back."),
    ] = None,
) -> None:

    special = {"none": None, "now": datetime.now().astimezone() - timedelta(seconds=1)}
    moment = special[when.lower()] if when.lower() in special else read_deadline(when)
    with connect(context, writes=True) as session:
        if user is not None:
            extension = session.client.admin.extend(user, moment)
            say(_describe(extension, moment))
            if moment is None and session.client.status(user).extended:
                command = arena_command("deadline", "none", "--user", extension.owner)
                say(f"The team, or another of its members, has an extension too. To take them all back: {command}")
            return
        session.client.admin.set_deadline(moment)
    verb = "closed" if moment and moment < datetime.now().astimezone() else "close"
    say(f"Submissions {verb} at {moment.isoformat(timespec='seconds')}." if moment else "There is no deadline.")


def _describe(extension: Extension, asked: datetime | None) -> str:
    if extension.deadline is None:
        return "There is no general deadline, and an extension counts only once there is one."
    later = asked and datetime.fromisoformat(extension.deadline) > asked
    why = " An extension never shortens the general deadline, or another of the team's." if later else ""
    return with_local_times(f"The deadline of {extension.owner} is {extension.deadline}.{why}")
