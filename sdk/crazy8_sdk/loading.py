"""Finding the bot in a Python file, and explaining its mistakes."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from types import FrameType, FunctionType, ModuleType

from crazy8_sdk.bot import Bot, overrides

_SDK = os.path.dirname(__file__)


class LoadError(Exception):
    """The file ran, but does not hold exactly one bot."""


def load_bot(path: str | os.PathLike[str]) -> type[Bot]:
    """Run the file, with its folder importable, and return its `Bot` subclass."""
    # Not the file's stem: a bot called `json.py` or `search.py` must not replace a real module.
    return _bot_in(_run(os.path.abspath(path), "__bot__"))


def load_as_main(path: str) -> type[Bot]:
    """The bot, loaded, in a process that is its own.

    It stands in for `__main__`, where a model pickled by `python bot.py` looks for its classes. It has the
    name that `multiprocessing` gives to the main file in a spawned child, so its functions can be sent there.
    """
    bot_class = _bot_in(_run(os.path.abspath(path), "__mp_main__", "__main__"))
    bot_class.load()
    return bot_class


def _run(path: str, name: str, *aliases: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = path
    sys.modules.update(dict.fromkeys((name, *aliases), module))
    _make_importable(os.path.dirname(path), os.path.basename(path))
    SourceFileLoader(name, path).exec_module(module)
    return module


def _make_importable(folder: str, entry: str) -> None:
    """Ahead of installed libraries but behind Python's own, which the SDK needs whatever the bot's files are called."""
    installed = (at for at, place in enumerate(sys.path) if place.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(installed, len(sys.path)), folder)
    for file in sorted(os.listdir(folder)):
        if file != entry and file.endswith(".py") and file[:-3] in sys.stdlib_module_names:
            print(f"warning: `import {file[:-3]}` gives Python's own module, not {file}; rename it", file=sys.stderr)


def _bot_in(module: ModuleType) -> type[Bot]:
    found = {
        value: None
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Bot)
        and (overrides(value, "choose") or overrides(value, "choose_batch"))
    }
    own = [bot for bot in found if bot.__module__ == module.__name__] or list(found)
    leaves = [bot for bot in own if not any(other is not bot and issubclass(other, bot) for other in own)]
    if len(leaves) > 1:
        leaves = [bot for bot in leaves if not bot.__name__.startswith("_")] or leaves
    file = os.path.basename(module.__file__ or "")
    if not leaves:
        raise LoadError(f"{file} has no class that extends crazy8_sdk.Bot and defines choose(self, view)")
    if len(leaves) > 1:
        names = ", ".join(bot.__name__ for bot in leaves)
        raise LoadError(f"{file} has several bots ({names}); start the names of all but one with _")
    _check_signatures(leaves[0])
    return leaves[0]


def _check_signatures(bot: type[Bot]) -> None:
    for method in ("load", "choose_batch"):
        if isinstance(inspect.getattr_static(bot, method), FunctionType):
            raise LoadError(f"{bot.__name__}.{method} belongs to no one game, so it needs @classmethod")
    try:
        inspect.signature(bot.__init__).bind(None)
    except TypeError as error:
        raise LoadError(f"{bot.__name__} is made without arguments, but its __init__ is {error}") from None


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
