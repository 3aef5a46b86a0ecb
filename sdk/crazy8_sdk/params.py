"""A bot's parameters: numbers that can be changed, and tuned, without editing its code."""

from __future__ import annotations

import numbers
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from crazy8_sdk.suggest import unknown

MAX_PARAMS = 100
LARGEST = 1e15
"""Values travel as doubles, which hold every whole number up to here."""

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
N = TypeVar("N", int, float)


class ParamError(ValueError):
    """A parameter is declared wrongly, or given a value that it cannot take."""


class Param(Generic[N]):
    """A number that `bot.toml` may override, as in `keep = Param(2.0, low=0, high=10)` in the body of a bot's class.

    `self.keep` is then a plain number. It takes only whole values if the default and both ends are `int`s.
    `arena tune` searches from `low` to `high`, and leaves alone a parameter that lacks either.
    """

    def __init__(self, default: N, low: float | None = None, high: float | None = None) -> None:
        given = {"the value": default} | {end: it for end, it in (("low", low), ("high", high)) if it is not None}
        for what, number in given.items():
            _require_number(what, number)
        self.whole = all(isinstance(number, numbers.Integral) for number in given.values())
        self.low, self.high = (None if end is None else self._typed(end) for end in (low, high))
        if low is not None and high is not None and low >= high:
            raise ParamError(f"low ({low}) must be less than high ({high})")
        self.default: float = self.checked("the value", default)

    def __set_name__(self, owner: type, name: str) -> None:
        """It steps aside for its default, so that reading it costs a bot nothing."""
        owner._declared_params = vars(owner).get("_declared_params", {}) | {name: self}  # type: ignore[attr-defined]
        setattr(owner, name, self.default)

    if TYPE_CHECKING:

        def __get__(self, bot: object, owner: type) -> N: ...

    def __repr__(self) -> str:
        ends = "".join(f", {end}={it}" for end in ("low", "high") if (it := getattr(self, end)) is not None)
        return f"Param({self.default}{ends})"

    def checked(self, name: str, value: Any) -> float:
        """The value, as an `int` if the parameter is whole. Raises `ParamError`."""
        _require_number(name, value)
        if self.whole and value != int(value):
            raise ParamError(f"{name} must be a whole number, not {value}; to allow that, declare it with a .0")
        if self.low is not None and value < self.low:
            raise ParamError(f"{name} must be at least {simplest(self.low)}, not {simplest(value)}")
        if self.high is not None and value > self.high:
            raise ParamError(f"{name} must be at most {simplest(self.high)}, not {simplest(value)}")
        return self._typed(value)

    def _typed(self, value: float) -> float:
        return int(value) if self.whole else float(value)


def _require_number(what: str, value: Any) -> None:
    is_number = isinstance(value, numbers.Real)
    if isinstance(value, bool):
        raise ParamError(f"{what} must be a number; write 1 for true and 0 for false")
    if not is_number:
        raise ParamError(f"{what} must be a number, not {value!r:.80}")
    if not abs(value) < LARGEST:  # written so that NaN fails
        raise ParamError(f"{what} must be a number between -{LARGEST:g} and {LARGEST:g}, not {value!s:.80}")


def simplest(value: float) -> float:
    """3 for 3.0, which a reader that wants an integer can take too."""
    return int(value) if value == int(value) else value


def check_names(names: Mapping[str, object]) -> None:
    if len(names) > MAX_PARAMS:
        raise ParamError(f"there are more than the limit of {MAX_PARAMS} parameters")
    for name in names:
        if not _NAME.fullmatch(name):
            raise ParamError(f"{name[:80]!r} cannot name a parameter; use up to 64 of a-z, A-Z, 0-9, _ and -")


def checked_values(params: Mapping[str, Param[Any]], values: Mapping[str, Any]) -> dict[str, float]:
    """Raises `ParamError` for a name that is not among `params`, or a value that does not suit its parameter."""
    for name in values:
        if name not in params:
            raise ParamError(unknown("parameter", name, params) + ("" if params else "; the bot declares none"))
    return {name: params[name].checked(name, value) for name, value in values.items()}


def declared(bot_class: type) -> dict[str, Param[Any]]:
    """With those of its bases. A subclass may give one another value, and keep its range."""
    params: dict[str, Param[Any]] = {}
    for base in reversed(bot_class.__mro__):
        params |= vars(base).get("_declared_params", {})
    return params


def set_values(bot_class: type, values: Mapping[str, Any]) -> None:
    for name, value in checked_values(declared(bot_class), values).items():
        setattr(bot_class, name, value)


def read_params(table: object) -> dict[str, Param[Any]]:
    """From the `[params]` of a bot.toml, where each is a number or a table of `value`, `low` and `high`."""
    if not isinstance(table, Mapping):
        raise ParamError("it must be a table, with a line like keep = 2.5 for each parameter")
    check_names(table)
    params = {}
    for name, written in table.items():
        try:
            params[name] = _read_param(written)
        except ParamError as problem:
            raise ParamError(f"{name}: {problem}") from None
    return params


def _read_param(written: Any) -> Param[Any]:
    keys = ("value", "low", "high")
    parts = {key.lower(): part for key, part in written.items()} if isinstance(written, Mapping) else {"value": written}
    for key in parts:
        if key not in keys:
            raise ParamError(unknown("key", key, keys))
    if "value" not in parts:
        raise ParamError("it needs a value, as in { value = 2.5, low = 0, high = 10 }")
    param: Param[Any] = Param(parts["value"], parts.get("low"), parts.get("high"))
    return param if len(parts) > 1 else Param(float(param.default))  # a bare 3 does not say that 3.5 is wrong
