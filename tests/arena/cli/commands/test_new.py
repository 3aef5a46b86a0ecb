"""The kits of `arena new`, and the other commands with a bot made from one."""

import zipfile
from pathlib import Path

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.params import write_values
from crazy8_arena.cli.commands.new import KITS, new
from crazy8_arena.match.job import one_match
from crazy8_arena.runners.toolchains import LANGUAGES
from crazy8_sdk import Rules
from crazy8_sdk.game import log
from crazy8_sdk.game.presets import PRESETS
from support.containers import isolated_spec, need_program
from support.hosting import statuses
from support.matches import Bots, play, play_match, sample

# For each compiled kit: the first line of `choose`, and what to put there to make mistakes and show what it knows.
CHANGES = {
    "java": (
        "Action choose(Turn turn) {",
        """if (++turns == 1 && ++games == 1) throw new IllegalStateException("my \\"mistake\\"");
        if (turns == 1 && games == 2) return null;
        System.out.println("{\\"choice\\": 99}");
        note = "é " + turn.top() + " " + setup.cards().get(turn.top()).points() + " " + turn.hand().size() + " "
            + turn.counts().get(setup.seat()) + " " + turn.stock() + " " + turn.pickUp() + " " + turn.topIsWild()
            + " " + turn.events().get(turn.events().size() - 1).seat()
            + " " + (int) (4 * setup.params().get("keep").number());""",
        ("extends Player {", "int turns; static int games;"),
    ),
    "cpp": (
        "override {",
        """if (++turns == 1 && ++games == 1) throw std::runtime_error("my \\"mistake\\"");
        if (turns == 1 && games == 2) return {};
        std::cout << "{\\"choice\\": 99}\\n";
        auto word = [](int number) { return " " + std::to_string(number); };
        note = "é " + turn.top + word(setup->cards.at(turn.top).points) + word(turn.hand.size())
            + word(turn.counts[setup->seat]) + word(turn.stock) + word(turn.pick_up)
            + (turn.top_is_wild ? " true" : " false") + word(turn.events.back().seat)
            + word(4 * setup->params["keep"].number);""",
        ("Bot : Player {", "int turns = 0; static inline int games = 0;"),
    ),
    "go": (
        "(turn Turn) Action {",
        """if bot.turns++; bot.turns == 1 {
            if games++; games == 1 { panic("my \\"mistake\\"") } else if games == 2 { return Action{} }
        }
        fmt.Println(`{"choice": 99}`)
        last := turn.Events[len(turn.Events)-1]
        if last.Type == "deal" || last.Type == "reshuffle" { last.Seat = -1 }
        bot.Note = fmt.Sprintf("é %s %d %d %d %d %d %t %d %g", turn.Top, bot.Cards[turn.Top].Points, len(turn.Hand),
            turn.Counts[bot.Setup.Seat], turn.Stock, turn.PickUp, turn.TopIsWild, last.Seat,
            4*bot.Setup.Params["keep"])""",
        ("Bot struct {", "turns int"),
        ("package main", 'import "fmt"\nvar games int'),
    ),
}
# The same, straight from the messages.
_NOTE = """
import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "setup":
        points, seat = {card["name"]: card["points"] for card in message["cards"]}, message["seat"]
        print('{"ready": true}')
    elif message["type"] == "turn":
        facts = ["é", message["top"], points[message["top"]], len(message["hand"]), message["counts"][seat]]
        facts += [message["stock"], message["pick_up"], json.dumps(message["top_is_wild"])]
        facts += [message["events"][-1].get("seat", -1), int(4 * -2.5)]
        print(json.dumps({"choice": 0, "note": " ".join(map(str, facts))}))
"""


def kit(folder, language):
    if language in LANGUAGES:
        need_program(LANGUAGES[language][0])
    new(folder, language)
    return folder


@pytest.mark.parametrize("language", KITS)
def test_a_kit_plays_every_preset_in_the_sandbox_at_the_default_limits(tmp_path, language):
    seats = read_package(kit(tmp_path / "mine", language)), sample("random")
    spec = isolated_spec("sandbox")
    for name in PRESETS:
        job = one_match(name, Rules.preset(name), "seed", seats, range(3), runner=spec)
        result = play_match(job)
        assert result.faults == [], name
        if name == "countdown-action":
            entries = (entry for record in result.records for entry in log.split(record, 2))
            assert any(entry[0] == log.PLAY_MORE for entry in entries), "the kit, in seat 0, never played several"
        assert all(line.startswith("Picked up JAVA") for line in result.logs[0].splitlines())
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


@pytest.mark.parametrize("language", CHANGES)
def test_a_compiled_kit_reads_turns_rightly_and_a_mistake_costs_one_game(tmp_path, language):
    file = kit(tmp_path / "mine", language) / KITS[language]
    start, body, *members = CHANGES[language]
    first = {"java": "if (turns > 0) return turn.legal().get(0);", "cpp": "return turn.legal[0];"}
    source = file.read_text()
    for place, addition in [(start, f"{body}\n{first.get(language, 'return turn.Legal[0]')}"), *members]:
        source = source.replace(place, f"{place}\n{addition}\n")
    file.write_text(source, encoding="utf-8")
    write_values(file.parent, {"keep": -2.5})
    result, plain = (
        play(sample("random"), bot, deals=8, rules="action")
        for bot in (read_package(file.parent), Bots(tmp_path).program(_NOTE, "protocol = 'lines'"))
    )
    thrown, returned = (fault.detail.splitlines()[-1] for fault in result.faults)
    assert thrown.endswith('my "mistake"')
    assert "not one of turn." in returned
    faulted = {fault.game for fault in result.faults}
    assert sorted(result.notes) == sorted(note for note in plain.notes if note.game not in faulted) != []
    assert '{"choice": 99}' in result.logs[1]


def test_a_kit_without_its_compiler_says_what_to_install(cli):
    assert "first install go" in cli("new", "mine", "--language", "go", PATH="/nowhere").stderr
    assert "the build needs go, which is not installed" in cli("check", "mine", code=2, PATH="/nowhere").stderr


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
