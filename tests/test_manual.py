"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from crazy8_sdk.v1 import bot_pb2, game_pb2
from support.bots import write_bot
from support.containers import need_program

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def follow(cli, page, python_file=None):
    """Do as the page says, in order. Returns what the commands printed."""
    printed = ""
    for language, text in blocks(page):
        if language == "python":
            (cli.folder / python_file).write_text(text)
        for command in re.findall(r"^\$ arena (.*)", text, re.MULTILINE):
            printed += cli(*shlex.split(command)).stdout
    return printed


def test_the_readmes_bot_is_ranked_and_compared(cli):
    assert "mine" in follow(cli, "README.md", "mine.py")
    assert (cli.folder / "site" / "index.html").is_file()


def test_the_first_bot_beats_the_random_one(cli):
    assert "my-bot passed" in follow(cli, "docs/first-bot.md", "my-bot/bot.py")
    ranked = [row["bot"] for row in cli.json("ratings")]
    assert ranked.index("my-bot") < ranked.index("random")


def test_the_first_bot_in_another_language_passes_and_plays(cli):
    need_program("node")
    first = dict(reversed(blocks("docs/protocol.md")))
    (cli.folder / "first").mkdir()
    (cli.folder / "first" / "bot.js").write_text(first["js"])
    (cli.folder / "first" / "bot.toml").write_text(first["toml"])
    printed = follow(cli, "docs/protocol.md")
    assert "my-js-bot passed" in printed and "first passed" in printed
    assert {row["bot"]: row["faults"] for row in cli.json("ratings")} == {"first": 0, "random": 0}


def test_the_line_protocols_reference_has_every_field():
    page = (ROOT / "docs/protocol.md").read_text(encoding="utf-8").partition("## gRPC")[0]
    messages = [bot_pb2.Setup, bot_pb2.Turn, bot_pb2.GameOver, game_pb2.Card, game_pb2.Action]
    described = [*(message.DESCRIPTOR for message in messages), *game_pb2.Event.DESCRIPTOR.nested_types]
    assert {field.name for each in described for field in each.fields} <= set(re.findall(r'[`"](\w+)[`"]', page))


def test_the_tournament_files_are_valid(cli):
    cup, sweep = (text for language, text in blocks("docs/tournaments.md") if language == "toml")
    write_bot(cli.folder / "bots" / "mine.py")
    (cli.folder / "cup.toml").write_text(cup)
    (cli.folder / "sweep.toml").write_text(sweep)
    assert re.search("Games +4,800", follow(cli, "docs/tournaments.md"))
    assert cli("run", "sweep.toml").stdout.count("house:draw=one,must_play=true") == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or page.relative_to(ROOT).as_posix() in PAGES[0].read_text(encoding="utf-8")
