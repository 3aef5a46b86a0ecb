"""The list of commands. Only the module of the one that runs is imported, which keeps `--help` fast."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

# In the order of the help: the name of a function (or of a `Typer` of subcommands), its module here, and its help.
COMMANDS = {
    "demo": ("run", "Play the sample bots against each other, and rank them."),
    "run": ("run", "Play a tournament and print its ratings. Options replace the keys of a file."),
    "resume": ("run", "Finish an interrupted or paused tournament, or follow a running one."),
    "cancel": ("tournaments", "End a tournament for good. The games already played are kept."),
    "tournaments": ("tournaments", "List tournaments, newest first."),
    "ratings": ("ratings", "Show the rating table, with 95% intervals."),
    "summary": ("ratings", "Show how each variant played: length, luck of the seat, blocked games, skill."),
    "games": ("games", "List games."),
    "replay": ("replay", "Show a game move by move."),
    "logs": ("games", "Show a bot's faults, with their tracebacks, the time it used and what it printed."),
    "export": ("export", "Write every game to stdout."),
    "new": ("new", "Make a folder with a working bot, in Python or another language."),
    "proto": ("proto", "Print the folder of the .proto files, to give protoc as its include path."),
    "check": ("submit", "Play a few games with a bot, and report any fault. Nothing is stored."),
    "variants": ("variants", "List the variants, or explain one in plain sentences."),
    "compare": ("compare", "Play until NEW proves better than OLD, worse, or no different."),
    "tune": ("tune", "Search for the best values of a bot's parameters, and confirm them on fresh deals."),
    "knockout": ("knockout", "Play a seeded knockout and draw its bracket."),
    "debug": ("debug", "Run a bot in this process on a stored game, and list where it now chooses differently."),
    "review": ("review", "Show why a bot loses: where it does worst, and which of its habits cost it games."),
    "play": ("play", "Play a game against bots yourself. Nothing is stored."),
    "verify": (
        "verify",
        "Deal and referee every game of an export again, and recompute its ratings. It needs no arena.",
    ),
    "submit": ("submit", "Enter a bot, or a new version of it. The arena checks it first."),
    "status": ("status", "Show your bot, its rating or its place in the queue, your deadline and your quotas."),
    "bots": ("bots", "List submitted bots and the samples."),
    "withdraw": ("bots", "Take your bot out of play. Submitting it again brings it back."),
    "download": ("bots", "Save a bot's source as a zip, for its owner and admins; or everyone's."),
    "info": ("info", "Show the arena's limits, and the libraries that bots may import."),
    "serve": ("serve", "Host an arena until it is stopped. It picks up any unfinished tournaments."),
    "ladder": ("ladder", "Pause the ladder, or let it go on."),
    "deadline": ("deadline", "Set when submissions close, or give an extension. Times are this machine's."),
    "disqualify": ("bots", "Bar a bot from the ladder and from new tournaments."),
    "prune": ("backup", "Delete old games' moves, notes and logs, and old versions' files. Results stay."),
    "backup": ("backup", "Save the whole arena in one file. Safe while it runs."),
    "restore": ("restore", "Unpack a backup into a new data folder."),
    "invite": ("invite", "Print a link by which people join in a browser; or list or revoke links."),
    "token": ("token", "Create, list and revoke users' tokens."),
    "people": ("people", "List the class: who has submitted, who is late or was rejected, and whose files match."),
    "team": ("people", "Move users into a team, or out of theirs."),
    "owners": ("people", "Hide whose bots are whose from all but admins, or show it."),
    "grades": ("grades", "Show each person's rank in a finished tournament, and their margin over a baseline."),
    "cluster": ("cluster", "Run a Dask scheduler and workers, to play on several machines."),
    "report": ("report", "Write a tournament's web pages as files, to open from disk or publish."),
}


class LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, help) in COMMANDS.items():
            self.add_command(TyperCommand(name, help=help))  # enough to be listed and suggested

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and _load(name), rest


def _load(name: str) -> Any:
    module, help = COMMANDS[name]
    command = getattr(import_module(f"{__name__}.{module}"), name)
    app = typer.Typer(rich_markup_mode=None)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name, help=help)
    else:
        app.command(name, help=help)(command)
    return typer.main.get_group(app).commands[name]
