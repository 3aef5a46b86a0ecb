"""The entry point: global options, and turning failures into one message and an exit code."""

from __future__ import annotations

import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from crazy8_arena import system
from crazy8_arena.cli.commands import LazyGroup
from crazy8_arena.cli.target import Target, split_globals
from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_arena.text import printable, with_local_times

app = typer.Typer(
    name="arena",
    cls=LazyGroup,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to load

        print(f"crazy8-arena {version('crazy8-arena')}")
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    data: Annotated[Path, typer.Option(envvar="ARENA_DATA", metavar="DIR", help="The data folder.")] = Path(
        "arena-data"
    ),
    server: Annotated[
        str | None,
        typer.Option(
            envvar="ARENA_SERVER", metavar="HOST:PORT", help="Use a hosted arena, with the token in ARENA_TOKEN."
        ),
    ] = None,
    ca: Annotated[
        Path | None, typer.Option(envvar="ARENA_CA", metavar="FILE", help="Trust this certificate for the server.")
    ] = None,
    plaintext: Annotated[
        bool,
        typer.Option("--plaintext", envvar="ARENA_PLAINTEXT", help="Reach a server on another machine without TLS."),
    ] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tournaments for bots that play Crazy Eights and its relatives. Start with: arena demo"""
    context.obj = Target(data.expanduser(), server, ca, plaintext)


class _Interrupted(BaseException):
    """In place of `KeyboardInterrupt`, which the argument parser would turn into its own exit code."""


def _interrupt(*_: object) -> NoReturn:
    # Stopping takes a moment. A second Ctrl-C ends the process at once, which is as safe.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    raise _Interrupted


def _fail(message: object, code: int) -> NoReturn:
    print(f"error: {printable(str(message), lines=True)}", file=sys.stderr)
    sys.exit(code)


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    encoding = None if os.environ.get("PYTHONIOENCODING") else system.OUTPUT_ENCODING
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
            if not stream.isatty():  # so that a file has the same bytes on every system
                stream.reconfigure(newline="\n")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    which_arena, rest = split_globals(sys.argv[1:])
    try:
        app(which_arena + rest, prog_name="arena")
    except _Interrupted:
        sys.exit(1)
    except ArenaProblem as problem:
        _fail(problem, 2 if isinstance(problem, BadInput) else 1)
    except UnicodeEncodeError:
        _fail("an argument or file name is not valid UTF-8", 2)
    except OSError as error:
        _fail(error, 1)
    except Exception as error:
        from crazy8_sdk import ArenaError, RulesError  # not needed for `--help`

        if not isinstance(error, ArenaError | RulesError):
            raise
        refused = isinstance(error, ArenaError) and error.code == "PERMISSION_DENIED"  # perhaps for the deadline
        bad_input = isinstance(error, RulesError) or error.bad_input
        _fail(with_local_times(str(error)) if refused else error, 2 if bad_input else 1)
