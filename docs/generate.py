"""Writes the table of settings in rules.md from their declarations. Run it after changing one."""

import json
import re
from pathlib import Path

from crazy8_sdk.game.rules import SETTINGS
from crazy8_sdk.game.settings import Setting

PAGE = Path(__file__).with_name("rules.md")
_HEAD = "| Setting | Default | Values | Meaning |\n|---|---|---|---|\n"


def _values(setting: Setting) -> str:
    if setting.span:
        numbers = "{:,} to {:,}".format(*setting.span)
        return f"from rank or card to a count of {numbers}" if isinstance(setting.default, dict) else numbers
    if isinstance(setting.default, tuple):
        return "ranks or cards" if setting.cards else "ranks"
    return ", ".join(f"`{choice}`" for choice in setting.choices or ("true", "false"))


def _row(setting: Setting) -> str:
    default = setting.default if isinstance(setting.default, str) else json.dumps(setting.default)
    return f"| `{setting.name}` | `{default}` | {_values(setting)} | {setting.meaning} |\n"


def current_page() -> str:
    before, after = re.split(re.escape(_HEAD) + r"(?:\|.*\n)*", PAGE.read_text())
    return "".join((before, _HEAD, *map(_row, SETTINGS.values()), after))


if __name__ == "__main__":
    PAGE.write_text(current_page())
