"""The kits of `arena new`, and the other commands with a bot made from one."""

import zipfile
from pathlib import Path

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.cli.commands.new import KITS, new
from crazy8_arena.match.job import one_match
from crazy8_sdk import Rules
from crazy8_sdk.game.presets import PRESETS
from support.containers import isolated_spec, need_program
from support.hosting import statuses
from support.matches import play, play_match, sample

PROGRAMS = {"js": "node"}


def kit(folder, language):
    if language in PROGRAMS:
        need_program(PROGRAMS[language])
    new(folder, language)
    return folder


@pytest.mark.parametrize("language", KITS)
def test_a_kit_plays_every_preset_in_the_sandbox_at_the_default_limits(tmp_path, language):
    seats = read_package(kit(tmp_path / "mine", language)), sample("random")
    for name in PRESETS:
        job = one_match(name, Rules.preset(name), "seed", seats, range(3), runner=isolated_spec("sandbox"))
        result = play_match(job)
        assert (result.faults, result.logs[0]) == ([], ""), name
    assert play_match(job).records == result.records


def test_a_mistake_in_the_js_kits_choose_costs_one_game(tmp_path):
    (kit(tmp_path, "js") / "bot.js").write_text("""
        require("./arena.js").serve((turn, game) => {
          if (turn.game === 1) throw new Error("my mistake");
          if (turn.game === 2) return 0;
          if (!game.memory.seen) console.log(JSON.stringify({ choice: game.cards[turn.top].rank }));
          game.memory.seen = true;
          game.note = turn.top;
          return { ...turn.legal.reverse().at(-1) };
        });
    """)
    result = play(read_package(tmp_path), sample("random"), deals=4)
    assert [(fault.game, fault.detail.splitlines()[-1]) for fault in result.faults] == [
        (1, "Error: my mistake"),
        (2, "choose returned 0, which is not one of turn.legal"),
    ]
    assert "bot.js:3" in result.faults[0].detail
    assert result.logs[0].count("choice") == 2
    assert {note.game for note in result.notes} == {0, 3}


def test_the_other_commands_take_a_bot_that_speaks_lines(cli):
    kit(cli.folder / "mine", "js")
    cli("run", "mine", "random", "--deals", 5)
    (cli.folder / "games.jsonl").write_text(cli("export").stdout)
    cli("verify", "games.jsonl")
    assert "only a Python bot" in cli("debug", "t1-g0", "mine", code=2).stderr
    assert "mine plays" in cli("play", "mine", "--seed", "test", input="1\n" * 500).stdout
    cli("download", "mine", "--out", "mine.zip")
    assert sorted(zipfile.ZipFile(cli.folder / "mine.zip").namelist()) == ["arena.js", "bot.js", "bot.toml"]


def test_a_hosted_arena_takes_the_js_kit(host, tmp_path):
    client = host.client("author")
    client.submit(kit(tmp_path / "mine", "js"))
    assert list(statuses(client).values()) == ["active"]


def test_an_unknown_language_makes_nothing(cli):
    assert "unknown language 'cobol'" in cli("new", "mine", "--language", "cobol", code=2).stderr
    assert not (cli.folder / "mine").exists()


def test_proto_prints_an_include_path(cli):
    assert "service BotService" in Path(cli("proto").stdout.strip(), "crazy8_sdk/v1/bot.proto").read_text()
