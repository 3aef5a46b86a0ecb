"""From the names and `[rules]` tables of a config to the variants that are played."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from crazy8_arena.errors import BadInput, NotFound, OverLimit
from crazy8_arena.names import key
from crazy8_sdk.client.files import lower_keys
from crazy8_sdk.game.presets import FIRST_PRESETS, PRESETS
from crazy8_sdk.game.rules import Rules, setting_name
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.game.table import table_for
from crazy8_sdk.suggest import unknown

MAX_VARIANTS = 128
_Tables = Mapping[str, Mapping[str, Any]]


def variant_key(name: str) -> str:
    """`Mau Mau` and `mau_mau` are `mau-mau`. What a sweep adds after the colon is left as it is."""
    stem, colon, swept = key(name).partition(":")
    return re.sub(r"[_\s]+", "-", stem) + colon + swept


def resolve_variants(
    names: Sequence[str] | None, tables: _Tables, players: Sequence[int], kept: Mapping[str, Rules] | None = None
) -> dict[str, Rules]:
    """Without `names`: the file's own variants, or else those `kept` from another tournament, or else `classic`."""
    own = _own_variants(tables)
    earlier: dict[str, dict[str, Rules]] = {}
    for name, rules in (kept or {}).items():
        earlier.setdefault(name.partition(":")[0], {})[name] = rules
    names, own = names or list(own or earlier) or ["classic"], earlier | own
    variants: dict[str, Rules] = {}
    for name in names:
        wanted = variant_key(name)
        family = own.get(wanted.partition(":")[0], {})
        if wanted in own:
            variants |= family
        elif wanted in family:
            variants[wanted] = family[wanted]
        elif wanted in PRESETS:
            variants[wanted] = Rules.preset(wanted)
        else:
            raise NotFound(unknown("variant", name, [*PRESETS, *own, *family]))
    _check_count(len(variants))
    for (name, rules), size in itertools.product(variants.items(), players):
        try:
            table_for(rules, size)
        except RulesError as error:
            raise BadInput(f"{name} cannot be played by {size}: {error}") from None
    return variants


def _check_count(count: int) -> None:
    if count > MAX_VARIANTS:
        raise OverLimit(f"that makes {count:,} variants; the limit is {MAX_VARIANTS}")


def _own_variants(tables: _Tables) -> dict[str, dict[str, Rules]]:
    """By the name of each `[rules.NAME]`: one variant, or all those of its sweep."""
    _check_count(len(tables))
    settings: dict[str, dict[str, Any]] = {}
    for written, table in tables.items():
        name = variant_key(written)
        if not re.fullmatch(r"\w[\w.+-]{0,39}", name):
            raise BadInput(f"{written[:80]!r} cannot name a variant: use up to 40 letters, digits and hyphens")
        if name in FIRST_PRESETS or name in settings:
            raise BadInput(f"there is already a variant called {name}; give [rules.{written}] another name")
        settings[name] = lower_keys(table)
    own: dict[str, dict[str, Rules]] = {}
    for name in settings:
        try:
            own[name] = _sweep(name, _inherited(name, settings, ()), settings[name].get("sweep", {}))
        except RulesError as error:
            raise BadInput(f"rules.{name}: {error}") from None
        _check_count(sum(map(len, own.values())))
    return own


def _inherited(name: str, settings: _Tables, children: tuple[str, ...]) -> dict[str, Any]:
    # A house rule with a preset's name hides the preset, except from itself.
    if name in PRESETS and (name not in settings or children[-1:] == (name,)):
        return PRESETS[name]
    if name in children:
        raise RulesError(f"its base leads back to {name}")
    if name not in settings:
        raise RulesError(unknown("base", name, [*PRESETS, *settings]))
    table = settings[name]
    changes = {setting_name(setting): value for setting, value in table.items() if setting not in ("base", "sweep")}
    return _inherited(variant_key(str(table.get("base", "classic"))), settings, (*children, name)) | changes


def _sweep(name: str, fixed: dict[str, Any], sweep: object) -> dict[str, Rules]:
    if not isinstance(sweep, Mapping):
        raise RulesError("sweep must be a table of settings, each with a list of values")
    axes = {setting_name(setting): v if isinstance(v, list) else [v] for setting, v in sweep.items()}
    if len(axes) < len(sweep):
        raise RulesError("the sweep lists a setting twice; put all its values in one list")
    for setting, values in axes.items():
        if not values:
            raise RulesError(f"the sweep lists no values for {setting}")
    _check_count(math.prod(map(len, axes.values())))
    variants = {}
    for combination in itertools.product(*axes.values()):
        rules = Rules(**fixed | dict(zip(axes, combination, strict=True)))
        swept = ",".join(f"{setting}={_short(getattr(rules, setting))}" for setting in axes)
        variants[f"{name}:{swept}" if swept else name] = rules
    return variants


def _short(value: object) -> str:
    if isinstance(value, Mapping):
        value = tuple(f"{rank}x{count}" for rank, count in value.items())
    return ("+".join(value) or "none" if isinstance(value, tuple) else str(value)).lower()
