"""From a bot's class in this process, such as one from a notebook's cell, to a folder that an arena can run.

The class is pickled by value, as it is now, with the functions and data that it refers to. Running its source again
would give another bot whenever a variable had changed since, or a cell had set an attribute.
"""

from __future__ import annotations

import contextlib
import dis
import inspect
import json
import linecache
import os
import re
import site
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache, singledispatchmethod
from operator import attrgetter, call, methodcaller
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import IO, Any

import cloudpickle

from crazy8_sdk.bot import Bot
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import MANIFEST, MAX_UNPACKED_MB, LocalBot, class_name

_ENTRY = '''\
"""A bot that was made from a class. source/ has its functions, for reading and for tracebacks; they are not run."""

import pickle
import sys
from pathlib import Path

if sys.version_info[:2] != {version}:
    raise RuntimeError("a class from Python {version[0]}.{version[1]} runs in no other version; write it as a file")

Pickled = pickle.loads(Path(__file__).with_name("bot.pickle").read_bytes())
'''
_WHERE_FOUND = """
import contextlib, importlib.util, json, sys
found = {}
for name in sys.argv[1:]:
    with contextlib.suppress(ImportError, ValueError, AttributeError):
        found[name] = importlib.util.find_spec(name).origin
print(json.dumps(found))
"""
_CACHED = type(cache(len))
_registering = threading.Lock()  # cloudpickle has one list for the whole process


def pack_class(bot: type, ref: str, name: str = "") -> LocalBot:
    if not issubclass(bot, Bot):
        raise ArenaError(f"{bot.__name__} is not a bot: it must extend crazy8_sdk.Bot")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bot")
        (folder / "source").mkdir(parents=True)
        with _own_modules_by_value() as own, (folder / "bot.pickle").open("wb") as file:
            pickler = _Pickler(_Limited(file, bot), own)
            try:
                pickler.dump(bot)
            except ArenaError:
                raise
            except Exception as error:  # any object's own __reduce__ may be called
                raise ArenaError(_why_not(bot, pickler.definitions, error)) from None
        for path, lines in pickler.sources.values():
            text = "".join(lines.get(number, "\n") for number in range(1, max(lines, default=0) + 1))
            (folder / path).write_bytes(text.encode(errors="backslashreplace"))
        (folder / "bot.py").write_bytes(_ENTRY.format(version=sys.version_info[:2]).encode())
        (folder / MANIFEST).write_bytes(f"name = {json.dumps(class_name(bot), ensure_ascii=False)}\n".encode())
        return LocalBot(ref, folder, name)


class _Limited:
    """A file that takes no more than a bot may hold."""

    def __init__(self, file: IO[bytes], bot: type) -> None:
        self._file, self._bot = file, bot

    def write(self, data: Any) -> int:
        if self._file.tell() + memoryview(data).nbytes > MAX_UNPACKED_MB << 20:
            problem = f"{self._bot.__name__} and the data that it uses pass the limit of {MAX_UNPACKED_MB} MB"
            raise ArenaError(problem, "RESOURCE_EXHAUSTED")
        return self._file.write(data)


class _Reduced:
    """Pickles as the object that `recipe` makes."""

    def __init__(self, recipe: Any) -> None:
        self._recipe = recipe

    def __reduce__(self) -> Any:
        return self._recipe


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It leaves out what differs each time that a cell is run, so that an unchanged class stays one version."""

    def __init__(self, file: _Limited, own_modules: set[str]) -> None:
        super().__init__(file)
        self._own_modules = own_modules
        self.definitions: list[type | FunctionType | ModuleType] = []
        """Those copied so far."""
        self.sources: dict[str, tuple[str, dict[int, str]]] = {}
        """By a cell's or file's name: its path in the bot's folder, and the lines that the bot's functions span."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            self._check_imports(value)
            rename = methodcaller("replace", co_filename=self._keep_source(value))
            return rename, (_Reduced(self.dispatch_table[CodeType](value.replace(co_filename=""))),)
        if isinstance(value, ModuleType) and value.__name__ in self._own_modules:
            self.definitions.append(value)
        if isinstance(value, _CACHED) and self._is_own(value):  # it begins with an empty cache
            settings = value.cache_parameters()
            decorator = _Reduced((lru_cache, (settings["maxsize"], settings["typed"])))
            added = {name: it for name, it in vars(value).items() if name != "cache_parameters" and name[:2] != "__"}
            return call, (decorator, value.__wrapped__), added
        if type(value) is cached_property:  # which holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not isinstance(value, type | FunctionType):
            return reduced
        self.definitions.append(value)
        make, arguments, *rest = reduced
        if isinstance(value, type):  # its random id only tells apart classes that come in separate pickles
            arguments = tuple(None if isinstance(it, str) and _is_id(it) else it for it in arguments)
        return make, arguments, *rest

    def _is_own(self, cached: Any) -> bool:
        """Or else the bot's process finds it by its name. It bears that of what it wraps, which may be a library's."""
        if cached.__module__ in ("__main__", *self._own_modules):
            return True
        try:
            return attrgetter(cached.__qualname__)(sys.modules[cached.__module__]) is not cached
        except (AttributeError, KeyError):
            return True

    def _keep_source(self, code: CodeType) -> str:
        """Not the whole cell, which may also hold a token."""
        stem = Path(code.co_filename).stem if os.path.isfile(code.co_filename) else "cell"
        path = f"source/{len(self.sources) + 1}-{re.sub(r'[^A-Za-z0-9_]', '_', stem)[:40]}.py"
        path, lines = self.sources.setdefault(code.co_filename, (path, {}))
        last = max((end or 0 for _, end, _, _ in code.co_positions()), default=0)
        for number in range(code.co_firstlineno, last + 1):
            lines[number] = linecache.getline(code.co_filename, number) or "\n"
        return path

    def _check_imports(self, code: CodeType) -> None:
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                top = step.argval.partition(".")[0]
                if top in self._own_modules or (top not in sys.modules and os.path.isfile(f"{top}.py")):
                    raise ArenaError(
                        f"{code.co_qualname} imports {step.argval} when it is called, and the bot's process will not "
                        "find that module; import it outside the function"
                    )


def _is_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))


def _why_not(bot: type, definitions: list[Any], error: Exception) -> str:
    """Names the variable that holds what cannot be pickled."""
    for definition in reversed(definitions):
        for name, value in () if _is_pythons(definition) else _uses(definition):
            if not _has_own_uses(value) and _fails(value):
                return (
                    f"{bot.__name__} cannot be sent to the arena: it uses {name}, which cannot be copied to another "
                    f"process ({error}); make that in the bot's load() or __init__ instead"
                )
    return f"{bot.__name__} cannot be sent to the arena: something that it uses cannot be copied ({error})"


def _is_pythons(definition: Any) -> bool:
    """A function that the standard library made, as `singledispatch` does. Its variables are not the author's."""
    return isinstance(definition, FunctionType) and definition.__globals__.get("__name__") in sys.stdlib_module_names


def _has_own_uses(value: object) -> bool:
    if isinstance(value, singledispatchmethod) or _is_pythons(value):
        return False
    return inspect.isroutine(value) or isinstance(value, type | ModuleType | property)


def _uses(definition: Any) -> Iterator[tuple[str, object]]:
    if not isinstance(definition, FunctionType):
        owned = vars(definition).items()
        yield from ((f"{definition.__name__}.{name}", value) for name, value in owned if not name.startswith("_abc_"))
        return
    code = definition.__code__
    yield from ((name, definition.__globals__[name]) for name in _names_in(code) if name in definition.__globals__)
    for name, cell in zip(code.co_freevars, definition.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            yield name, cell.cell_contents
    yield f"a default argument of {code.co_qualname}", (definition.__defaults__, definition.__kwdefaults__)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _fails(value: object) -> bool:
    try:
        with open(os.devnull, "wb") as nowhere:
            cloudpickle.dump(value, nowhere)
    except Exception:
        return True
    return False


@contextlib.contextmanager
def _own_modules_by_value() -> Iterator[set[str]]:
    """Libraries are imported again by the bot's process. Modules that it would not find are copied."""
    with _registering:
        own = _own_modules()
        added = [sys.modules[name] for name in own - cloudpickle.list_registry_pickle_by_value()]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield own
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


def _own_modules() -> set[str]:
    libraries = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    within = tuple(os.path.join(folder, "") for folder in libraries)
    # Asking a lazy module for an attribute would import it
    loaded = {name: vars(it) for name, it in list(sys.modules.items()) if type(it) is ModuleType}
    files = {name: str(its.get("__file__") or "") for name, its in loaded.items() if its.get("__name__") == name}
    tops = {
        name.partition(".")[0] for name, file in files.items() if file.endswith(".py") and not file.startswith(within)
    }
    found = _found_afresh(frozenset(tops))
    own = {top for top in tops if top not in found or not _same_file(found[top], files.get(top))}
    own -= {"__main__", "crazy8_sdk"}  # the first is always copied, and every bot is given the second
    return {name for name in files if name.partition(".")[0] in own}


def _same_file(one: str | None, other: str | None) -> bool:
    """A namespace package has none."""
    return os.path.realpath(one) == os.path.realpath(other) if one and other else not (one or other)


@cache
def _found_afresh(names: frozenset[str]) -> dict[str, str | None]:
    """An editable install lies among its author's other files, so only a new interpreter can tell it from them."""
    command = [sys.executable, "-P", "-c", _WHERE_FOUND, *names]
    asked = subprocess.run(command, cwd=sys.prefix, capture_output=True, check=True)  # PYTHONPATH may hold "."
    return dict(json.loads(asked.stdout.splitlines()[-1]))
