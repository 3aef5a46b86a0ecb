"""`arena check` and `submit`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import BotArgument, FormatOption, PlayersOption, RunnerOption, VariantsOption
from crazy8_arena.cli.render.output import Format, say, show_one
from crazy8_arena.cli.render.status import standing
from crazy8_arena.cli.render.time_used import time_sentence
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.text import printable
from crazy8_sdk import Client
from crazy8_sdk.client.results import Info, Submission, Verdict

_OUTPUT_SHOWN = 2000


def check(
    context: typer.Context,
    bot: BotArgument,
    variant: VariantsOption = None,
    players: PlayersOption = None,
    runner: RunnerOption = None,
    format: FormatOption = Format.TABLE,
) -> None:

    with connect(context) as session:
        verdict = session.client.check(bot, variant or (), players or (), runner)
    if format in (Format.JSON, Format.CSV):
        show_one(verdict, {}, format)
    else:
        _show_verdict(verdict)
        if verdict.passed:
            say(f"A check is too short to show strength. For that: {arena_command('compare', bot, 'greedy')}")
    if not verdict.passed:
        raise BadInput(f"{verdict.bot} failed the check: {verdict.problem}")


def submit(
    context: typer.Context,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A .py file, a folder or a zip.")],
    name: Annotated[
        str | None, typer.Option(metavar="N", help="Default: from bot.toml, the file or the folder; numbered if taken.")
    ] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="USER", help="For admins: enter it for this user or team.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay for its first rating on the ladder.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:

    with connect(context, writes=True) as session:
        submission = session.client.submit(path, name, owner=owner, raise_on_rejection=False)
        if format in (Format.JSON, Format.CSV):
            show_one(submission, {}, format)
        else:
            _show_verdict(submission.verdict)
            if submission.accepted:
                outcome = "is unchanged, and in play" if submission.unchanged else "is accepted"
                print(f"{submission.bot}@{submission.version} {outcome}.")
        if not submission.accepted:  # while connected, so that a data folder made for it goes again
            raise BadInput(f"{submission.bot} was not accepted: {submission.verdict.problem}")
        about = session.client.info(languages=False)
        _remark_on(submission)
        if not owner and not submission.unchanged and _is_anothers(about, submission):
            say(
                f"Note that {submission.bot} belongs to {submission.owner}, so this has replaced their bot. If that "
                "was a slip, download their version and submit it, and give yours another --name."
            )
        if wait:
            _wait_for_rating(session.client, submission, format)
        _suggest_next(about, submission, wait)


def _is_anothers(about: Info, submission: Submission) -> bool:
    return submission.owner not in ("", about.user, about.team)


def _remark_on(submission: Submission) -> None:
    if wanted := submission.wanted_name:
        say(f"The name {wanted} is taken, so it is called {submission.bot}. For its owner, {wanted} means it too.")
    if submission.replaced:
        say(f"It takes the place of {', '.join(submission.replaced)} on the ladder.")
    if submission.late:
        say(f"It came after the deadline of {submission.owner}, so it is marked late.")


def _wait_for_rating(client: Client, submission: Submission, format: Format) -> None:
    """It is entered whatever happens here, so the lack of a rating is no failure."""
    sys.stdout.flush()
    label, told = f"{submission.bot}@{submission.version}", ""
    for status in client.watch_rating(submission):
        bot = status.find(submission.bot, submission.version)
        news = f"{label}: {standing(status, bot) if bot else 'another submission has taken its place'}."
        if not (bot and bot.rating) and news != told:
            say(told := news)
    if news != told:
        print(printable(news), file=sys.stderr if format in (Format.JSON, Format.CSV) else sys.stdout, flush=True)


def _suggest_next(about: Info, submission: Submission, waited: bool) -> None:
    if not about.ladder_variants:
        label = f"{submission.bot}@{submission.version}"
        say(f"Next, see how strong it is: {arena_command('compare', label, 'greedy')}")
    elif waited:
        say(f"Next, see the whole table: {arena_command('ratings', 'ladder')}")
    else:
        whose = ("--user", submission.owner) if _is_anothers(about, submission) else ()
        say(f"Next, follow its rating: {arena_command('status', *whose)}")


def _show_verdict(verdict: Verdict) -> None:
    """All but the problem, which is the command's error."""
    output = verdict.output.rstrip()
    if output and output[-200:] not in (verdict.problem or ""):
        say(f"{verdict.bot} printed:\n{'[...]' if len(output) > _OUTPUT_SHOWN else ''}{output[-_OUTPUT_SHOWN:]}\n")
    if verdict.passed:
        games = f"{verdict.games} games ({', '.join(verdict.played)})"
        print(printable(f"{verdict.bot} passed: no faults in {games}."))
    if verdict.time:
        print(time_sentence(verdict.time), flush=True)
    if verdict.warning:
        say(f"warning: {verdict.warning}")
