"""The files that a new bot starts from."""

from pathlib import Path

KITS_FOLDER = Path(__file__).with_name("kits")


def starter_bot() -> str:
    return (KITS_FOLDER / "python" / "bot.py.txt").read_text(encoding="utf-8")
