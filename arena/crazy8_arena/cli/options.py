"""Options and arguments that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.render.output import Format

LARGEST = 2**31 - 1
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
IdArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[ID]", show_default=False, help="A tournament's id or name, or ladder. Default: the latest."
    ),
]
BotArgument = Annotated[str, typer.Argument(metavar="BOT", help="A name, name@version, .py file, folder or zip.")]
VariantsOption = Annotated[
    list[str] | None, typer.Option("--variant", metavar="V", help="A variant to play. Repeat it for several.")
]
PlayersOption = Annotated[
    list[int] | None, typer.Option("--players", metavar="N", min=2, max=8, help="A table size. Repeat it for several.")
]
VariantFilter = Annotated[str | None, typer.Option("--variant", metavar="V", help="Only this variant.")]
PlayersFilter = Annotated[
    int | None, typer.Option("--players", metavar="N", min=2, max=8, help="Only this table size.")
]
WorkersOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1024, help="Heats played at once. Default: one for each core.")
]
SameDealsOption = Annotated[
    bool, typer.Option("--same-deals", help="Give every table the same deals. It is slower, and tells less.")
]
FromOption = Annotated[
    str | None,
    typer.Option(
        "--from", metavar="ID", help="Take the bots, variants and clock of this finished tournament, or of the ladder."
    ),
]
TopOption = Annotated[int | None, typer.Option(metavar="N", help="With --from, take only the best N. Default: all.")]
SeedOption = Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same games.")]
NameOption = Annotated[str | None, typer.Option(metavar="TEXT", help="What to call the tournament.")]
PrivateOption = Annotated[bool, typer.Option("--private", help="As an admin of a hosted arena, keep it to yourself.")]
RunnerOption = Annotated[str | None, typer.Option(metavar="process|sandbox|docker", help="What the bots run in.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of user names.")]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The roster's code page, such as cp1250, if it is not Unicode.")
]
FileOption = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Use the variants and clock of this tournament or ladder file.")
]
