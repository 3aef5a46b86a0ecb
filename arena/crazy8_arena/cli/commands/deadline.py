"""`arena deadline`."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Annotated

import typer

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.session import connect
from crazy8_arena.tournament.config import read_deadline


def deadline(
    context: typer.Context,
    when: Annotated[
        str,
        typer.Argument(metavar="WHEN", help="Like 2027-03-31 (the day's end) or 2027-03-31T17:00+01:00; now; or none."),
    ],
) -> None:

    special = {"none": None, "now": datetime.now().astimezone() - timedelta(seconds=1)}
    moment = special[when.lower()] if when.lower() in special else read_deadline(when)
    with connect(context, writes=True) as session:
        session.client.admin.set_deadline(moment)
    verb = "closed" if moment and moment < datetime.now().astimezone() else "close"
    say(f"Submissions {verb} at {moment.isoformat(timespec='seconds')}." if moment else "There is no deadline.")
