"""Turning a forked process into the bot."""

from __future__ import annotations

import gc
import os
import signal
import sys


def become_bot(entry: str | None, command: list[str] | None) -> None:
    """Never returns, for a forked child must not go on with its parent's work."""
    status = 1
    try:
        if entry:
            _serve(entry)
        elif command:
            status = 127
            _execute(command)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def _serve(entry: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()  # imports make no garbage worth looking for
    from crazy8_sdk.serving.server import serve_file

    gc.freeze()
    gc.enable()
    sys.argv = [entry]
    serve_file(entry)


def _execute(command: list[str]) -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
