"""Finding out a bot's parameters, and making a version that has other values."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.params import Parameters, parameters, write_values
from crazy8_arena.errors import BadInput, NotAllowed
from crazy8_arena.names import SAMPLE_OWNER
from crazy8_arena.service.bots.catalogue import Candidate
from crazy8_arena.service.bots.trial import Trial
from crazy8_arena.service.people.access import Caller
from crazy8_sdk.params import ParamError, checked_values


def parameters_of(caller: Caller, bot: Candidate, trial: Trial) -> Parameters:
    """The bot is started and asked, for the arena never runs its code in any other way."""
    if not caller.may_read_secrets_of(bot.owner):
        raise NotAllowed(f"only its owner and admins may set or tune the parameters of {bot.name}")
    try:
        return parameters(bot.package, trial.greeting(bot.ref, bot.package))
    except ParamError as problem:
        raise BadInput(f"{bot.ref}: {problem}") from None


def with_values(
    caller: Caller, bot: Candidate, known: Parameters, values: Mapping[str, float], staging: Path
) -> Candidate:
    """The caller's own copy of it, as if they had edited bot.toml and sent the files."""
    try:
        values = checked_values(known.params, dict(sorted(values.items())))
    except ParamError as problem:
        raise BadInput(f"{bot.ref}: {problem}") from None
    folder = Path(shutil.copytree(bot.package.folder, staging / "with-values"))
    write_values(folder, values).chmod(0o755)
    name = f"my-{bot.name}" if bot.owner == SAMPLE_OWNER else bot.name  # a sample's name is reserved
    label = f"{bot.ref} with its new values"
    return Candidate(label, name, caller.owner, read_package(folder), trusted=bot.trusted and caller.is_local)
