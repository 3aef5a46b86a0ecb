"""Bad input is refused with its cause and stores nothing; files as people save them just work."""

import unicodedata
from pathlib import Path

import pytest

from crazy8_sdk import ArenaError
from support.bots import write_bot

CUP = """
name = "spring-cup"
bots = ["random", "my bots/café.py"]
variants = ["classic", "house"]
players = [2]
deals = 3
seed = "7"

[clock]
move_ms = 200

[rules.house]
base = "action"
wild = ["8"]
pick_up = { "2" = 2, "5" = 5 }
"""


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"deels": 5}, "unknown setting 'deels'; did you mean 'deals'?"),
        ({"clock": {"move_msec": 5}}, "clock: unknown setting 'move_msec'; did you mean 'move_ms'?"),
        ({"clock": {"move_ms": 100, "reserve_ms": 5}}, "reserve_ms must be at least move_ms"),
        ({"clock": 5}, "clock: must be a table of settings"),
        ({"variants": ["clasic"]}, "unknown variant 'clasic'; did you mean 'classic'?"),
        ({"bots": ["mine.py", "gredy"]}, "unknown bot 'gredy'; did you mean 'greedy'?"),
        ({"bots": ["mien.py", "greedy"]}, "did you mean 'mine.py'?"),
        ({"bots": ["mine.py", "other/Mine.py"]}, "two bots are called Mine (mine.py and other/Mine.py)"),
        ({"bots": ["random", "RANDOM"]}, "two bots are called random"),
        ({"bots": ["greedy=mine.py", "random"]}, "the name greedy is reserved"),
        ({"bots": ["mine.py"]}, "a table of 2 needs at least 2 bots, but there are only 1"),
        ({"bots": ["all"]}, "there are none"),
        ({"bots": []}, "bots: list should have at least 1 item"),
        ({"bots": None}, "the setting bots is missing"),
        ({"players": 3}, "a table of 3 needs at least 3 bots"),
        ({"players": [2, 9]}, "players: should be less than or equal to 8, not 9"),
        ({"deals": 0}, "deals: should be greater than or equal to 1, not 0"),
        ({"deals": "many"}, "deals: should be a valid integer"),
        ({"deals": True}, "deals: must be a number"),
        ({"deals": 10_000_000, "variants": ["classic", "action"]}, "the limit is 20,000,000"),
        ({"runner": "vm"}, "runner: should be 'process', 'sandbox' or 'docker'"),
        ({"rules": {"h": 1}}, "rules.h: should be a valid dictionary"),
        ({"bots": ["mine.py", "broken.py"]}, 'broken.py cannot start:\nTraceback (most recent call last):\n  File "b'),
    ],
)
def test_bad_input_is_refused_and_nothing_is_stored(client, tmp_path, settings, message):
    write_bot("mine.py")
    write_bot("other/Mine.py", "return view.legal[-1]")
    write_bot("broken.py", top="1 / 0")
    with pytest.raises(ArenaError) as refusal:
        client.run(**{"bots": ["mine.py", "random"]} | settings)
    assert message in str(refusal.value)
    assert refusal.value.bad_input
    assert client.tournaments() == []
    assert {bot.status for bot in client.bots()} == {"sample"}
    assert not list(tmp_path.glob("arena-data/*/*"))


def test_toml_as_people_save_it_means_the_same(client):
    write_bot("cup folder/my bots/café.py")
    saved = {
        "plain": CUP.encode(),
        "bom and crlf": CUP.replace("\n", "\r\n").encode("utf-8-sig"),
        "utf-16": CUP.encode("utf-16"),
        "windows code page": CUP.encode("cp1252"),
        "decomposed accent": unicodedata.normalize("NFD", CUP).encode(),
        "backslashes": CUP.replace('"my bots/café.py"', "'my bots\\café.py'").encode(),
        "letter case": CUP.replace("random", "Random")
        .replace("classic", "CLASSIC")
        .replace("rules.house", "Rules.House")
        .replace("move_ms", "Move_MS")
        .replace("action", "Action")
        .encode(),
        "no-break spaces": CUP.replace(" = ", "\u00a0=\u00a0").encode(),
        "bare numbers": CUP.replace('"8"', "8").replace('"2" =', "2 =").replace('"7"', "7").encode(),
        "one value for a list": CUP.replace("[2]", "2").replace('["8"]', '"8"').encode(),
    }
    outcomes = {}
    for way, data in saved.items():
        Path("cup folder/cup.toml").write_bytes(data)
        games = client.run("cup folder/cup.toml").wait().records()
        outcomes[way] = [(game["variant"], game["seats"], game["rules"], game["rounds"]) for game in games]
    assert len(outcomes["plain"]) == 12
    assert {way for way, games in outcomes.items() if games != outcomes["plain"]} == set()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bots = [random]", "is not valid TOML: Invalid value (at line 1, column 9); text needs quotes"),
        ("name = \u201ccup\u201d", "use straight quotes"),
        ('bots = ["bots\\mine.py"]', "write paths with /"),
        ("deals = 1\nDeals = 2", "the key deals is given twice"),
        ("#" * 2_000_000, "larger than the limit of 1 MB"),
    ],
    ids=["bare word", "curly quotes", "backslash", "twice", "huge"],
)
def test_a_broken_file_is_explained(client, text, message):
    Path("cup.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ArenaError) as refusal:
        client.run("cup.toml")
    assert message in str(refusal.value)
