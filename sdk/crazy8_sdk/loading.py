"""Finding the bot in a Python file, and explaining its mistakes."""

from __future__ import annotations

import importlib.util
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from types import FrameType

from crazy8_sdk.bot import Bot, overrides
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.view import View

_SDK = os.path.dirname(__file__)


class LoadError(Exception):
    """The file ran, but does not hold exactly one bot."""


def load_bot(path: str | os.PathLike[str]) -> type[Bot]:
    """Run the file, with its folder importable, and return its `Bot` subclass."""
    path = os.path.abspath(path)
    # Not the file's stem: a bot called `json.py` or `search.py` must not replace a real module.
    name = "__bot__"
    spec = importlib.util.spec_from_file_location(name, path, loader=SourceFileLoader(name, path))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(os.path.dirname(path))
    spec.loader.exec_module(module)

    found = {
        value: None
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Bot)
        and (overrides(value, "choose") or overrides(value, "choose_batch"))
    }
    own = [bot for bot in found if bot.__module__ == name] or list(found)
    leaves = [bot for bot in own if not any(other is not bot and issubclass(other, bot) for other in own)]
    if len(leaves) > 1:
        leaves = [bot for bot in leaves if not bot.__name__.startswith("_")] or leaves
    file = os.path.basename(path)
    if not leaves:
        raise LoadError(f"{file} has no class that extends crazy8_sdk.Bot and defines choose(self, view)")
    if len(leaves) > 1:
        names = ", ".join(bot.__name__ for bot in leaves)
        raise LoadError(f"{file} has several bots ({names}); start the names of all but one with _")
    return leaves[0]


def explain_error(error: BaseException) -> str:
    """The traceback from the bot's own first frame, with paths relative to its folder."""
    if isinstance(error, LoadError):
        return str(error)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_SDK, "<frozen")):
        frames = frames.tb_next
    return _tidied(traceback.format_exception(type(error), error, frames))


def explain_stack(frame: FrameType) -> str:
    """The calls from the bot's own first frame down to `frame`; empty if the bot is not being called."""
    stack = traceback.extract_stack(frame)
    in_sdk = [entry.filename.startswith(_SDK) for entry in stack]
    own = [at for at in range(1, len(stack)) if in_sdk[at - 1] and not in_sdk[at]]
    return _tidied(traceback.format_list(stack[own[0] :])) if own else ""


def _tidied(lines: list[str]) -> str:
    return "".join(lines).replace(os.path.join(os.getcwd(), ""), "").rstrip().encode(errors="replace").decode()


def explain_illegal(answer: object, view: View) -> str:
    hint = "" if isinstance(answer, Action) else ", which is not an Action"
    return f"in {view!r}\nchoose returned {answer!a:.200}{hint}; it must return one of view.legal"
