"""Finding the bot in a Python file, and explaining its mistakes."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import SourceFileLoader
from types import FrameType, FunctionType, ModuleType

from crazy8_sdk.bot import Bot, overrides
from crazy8_sdk.params import ParamError, check_names, declared, read_params, set_values

_SDK = os.path.dirname(__file__)
_ENTRY_VARIABLE = "CRAZY8_BOT_FILE"
_folders: list[str] = []
"""What `load_bot` has added to `sys.path`, newest first."""
_helpers: dict[str, ModuleType] = {}
"""What the bots that it loaded have imported from their own folders."""
_PARAMS_VARIABLE = "CRAZY8_BOT_PARAMS"


class LoadError(Exception):
    """What was given does not hold exactly one Python bot."""


class BotNotFound(LoadError, FileNotFoundError):
    pass


def load_bot(path: str | os.PathLike[str]) -> type[Bot]:
    """The `Bot` subclass of a sample, by name, or of a file, folder or zip. Its code runs in this process."""
    from crazy8_sdk.client.errors import ArenaError  # a bot's own process has no use for these
    from crazy8_sdk.client.finding import find_python_bot

    try:
        file, folder, params = find_python_bot(path)
    except ArenaError as problem:
        raise BotNotFound(str(problem)) if problem.code == "NOT_FOUND" else LoadError(f"{path}: {problem}") from None
    with _apart_from_other_bots(str(file.parent)), contextlib.chdir(folder) if folder else contextlib.nullcontext():
        # Not the file's stem: a bot called `json.py` or `search.py` must not replace a real module.
        bot_class = _bot_in(_run(str(file), "__bot__"))
    try:
        set_values(bot_class, {name: it.default for name, it in read_params({} if params is None else params).items()})
    except ParamError as problem:
        raise LoadError(f"{path}: bot.toml: [params]: {problem}") from None
    if folder and overrides(bot_class, "load"):
        _load_in(str(folder), bot_class)
    return bot_class


@contextlib.contextmanager
def _apart_from_other_bots(folder: str) -> Iterator[None]:
    """Two versions of a bot have helper modules of the same names, and each must get its own."""
    own = {name.removesuffix(".py") for name in os.listdir(folder)}
    for name in [name for name in _helpers if name.partition(".")[0] in own]:
        if sys.modules.get(name) is _helpers.pop(name):
            del sys.modules[name]
    importlib.invalidate_caches()
    earlier = [place for place in _folders if place in sys.path]
    for place in earlier:
        del sys.path[-1 - sys.path[::-1].index(place)]  # the user may have it there too, further forward
    known = set(sys.modules)
    try:
        yield
    finally:
        # They stay importable, behind this one, for bots that import as they play
        _folders[:] = [folder, *(place for place in earlier if place != folder)]
        sys.path.extend(_folders[1:])
        for name in sys.modules.keys() - known:
            if name.partition(".")[0] in own and _lies_in(folder, sys.modules[name]):
                _helpers[name] = sys.modules[name]


def _lies_in(folder: str, module: ModuleType) -> bool:
    start = os.path.join(folder, module.__name__.partition(".")[0])
    places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
    return any(place.startswith(start) for place in places)


def _load_in(folder: str, bot_class: type[Bot]) -> None:
    """An arena starts a bot in its folder, so its `load` may open files there by their bare names."""
    own = inspect.getattr_static(bot_class, "load")

    def load(cls: type[Bot]) -> None:
        with contextlib.chdir(folder if os.path.isdir(folder) else "."):  # a pickled class may be elsewhere
            own.__get__(None, cls)()

    bot_class.load = classmethod(load)  # type: ignore[method-assign, assignment]


def load_as_main(path: str) -> type[Bot]:
    """The bot, in a process that is its own. It has yet to be given its parameters, and its `load` to be called.

    It stands in for `__main__`, where a model pickled by `python bot.py` looks for its classes. Its name is
    `__entry__`, which workers can import whatever the file is called: they inherit `sys.path` and the environment.
    """
    os.environ[_ENTRY_VARIABLE] = os.path.abspath(path)
    sys.path.append(os.path.join(_SDK, "for_workers"))
    if _named_like_pythons_own(os.getcwd()):
        os.environ["PYTHONSAFEPATH"] = "1"  # a new worker would otherwise look here first
    return _bot_in(_run_entry())


def give_params(bot_class: type[Bot], values: Mapping[str, float]) -> None:
    """To the bot of `load_as_main`, and to the workers that it may start."""
    try:
        set_values(bot_class, values)
    except ParamError as problem:
        raise LoadError(f"bot.toml: [params]: {problem}") from None
    os.environ[_PARAMS_VARIABLE] = json.dumps(dict(values))


def load_ready(path: str, values: Mapping[str, float]) -> type[Bot]:
    """As `load_as_main`, but ready to play with these parameters."""
    bot_class = load_as_main(path)
    give_params(bot_class, values)
    bot_class.load()
    return bot_class


def entry_in_worker() -> ModuleType:
    """`multiprocessing` has already run the bot's file as its workers' main module; joblib has not."""
    main = sys.modules["__main__"]
    entry = main if getattr(main, "__file__", None) == os.environ[_ENTRY_VARIABLE] else _run_entry()
    if values := json.loads(os.environ.get(_PARAMS_VARIABLE, "{}")):
        set_values(_bot_in(entry), values)
    return entry


def _run_entry() -> ModuleType:
    return _run(os.environ[_ENTRY_VARIABLE], "__entry__", "__mp_main__", "__main__")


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
    for file in _named_like_pythons_own(folder):
        if file != entry:
            print(f"warning: `import {file[:-3]}` gives Python's own module, not {file}; rename it", file=sys.stderr)


def _named_like_pythons_own(folder: str) -> list[str]:
    return sorted(file for file in os.listdir(folder) if file.endswith(".py") and file[:-3] in sys.stdlib_module_names)


def _bot_in(module: ModuleType) -> type[Bot]:
    named = {name: value for name, value in vars(module).items() if _can_choose(value)}
    bots: list[type[Bot]] = list(dict.fromkeys(named.values()))
    # Each preference applies only if some class meets it.
    preferences: list[Callable[[type[Bot]], bool]] = [
        lambda bot: not inspect.isabstract(bot),
        lambda bot: any(base.__module__ == module.__name__ and _can_choose(base) for base in bot.__mro__),
        lambda bot: any(value is bot and not name.startswith("_") for name, value in named.items()),
        lambda bot: not any(other is not bot and issubclass(other, bot) for other in bots),
        lambda bot: not bot.__name__.startswith("_"),
    ]
    for preferred in preferences:
        bots = list(filter(preferred, bots)) or bots
    file = os.path.basename(module.__file__ or "")
    if not bots:
        raise LoadError(f"{file} has no class that extends crazy8_sdk.Bot and defines choose(self, view)")
    if len(bots) > 1:
        names = ", ".join(name for name, value in named.items() if value in bots)
        raise LoadError(f"{file} has several bots ({names}); start the names of all but one with _")
    _check_signatures(bots[0])
    _check_params(bots[0])
    return bots[0]


def _can_choose(value: object) -> bool:
    if not (isinstance(value, type) and issubclass(value, Bot)):
        return False
    return overrides(value, "choose_batch") or any("choose" in vars(base) for base in value.__mro__ if base is not Bot)


def _check_signatures(bot: type[Bot]) -> None:
    for method in ("load", "choose_batch"):
        if isinstance(inspect.getattr_static(bot, method), FunctionType):
            raise LoadError(f"{bot.__name__}.{method} belongs to no one game, so it needs @classmethod")
    try:
        if type(bot).__call__ is type.__call__:  # or else its metaclass may supply the arguments
            inspect.signature(bot.__init__).bind(None)
    except TypeError as error:
        raise LoadError(f"{bot.__name__} is made without arguments, but its __init__ is {error}") from None


def _check_params(bot: type[Bot]) -> None:
    params = declared(bot)
    for name in params.keys() & _fields(bot) if params else ():
        raise LoadError(f"{bot.__name__}.{name} is a Param, so it cannot be a field too; annotate it as ClassVar")
    try:
        check_names(params)
        set_values(bot, {name: getattr(bot, name) for name in params})  # a subclass may have replaced a default
    except ParamError as problem:
        raise LoadError(f"{bot.__name__}: {problem}") from None


def _fields(bot: type[Bot]) -> set[str]:
    """Of a dataclass, an attrs or a pydantic class: those that are given their default again in every game."""
    fields = set(getattr(bot, "__dataclass_fields__", ())) & inspect.signature(bot.__init__).parameters.keys()
    return fields.union(getattr(bot, "model_fields", ()), (field.name for field in getattr(bot, "__attrs_attrs__", ())))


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
