"""The commands, as a new user meets them."""

import contextlib
import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.bots import write_bot
from support.cli import COMMAND, Cli

ESCAPE = "\x1b]0;owned\x07"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A tournament in which a bot with awkward output raises in some games."""
    cli = Cli(tmp_path_factory.mktemp("played"))
    choose = f"""
        if view.move == 0 and view.top.rank == "K":
            print({ESCAPE!r}, "[bold]hello")
            raise ValueError("no kings | please")
        self.note("=1+1")
        return view.legal[0]
    """
    write_bot(cli.folder / "mine.py", choose)
    words = ["mine.py", "saver", "random", "--deals", 60, "--seed", 1, "--variant", "classic", "--variant", "whot"]
    return cli, cli("run", *words, "--name", "=cup <b>", "--format", "json")


def test_run_prints_the_ratings_and_points_to_faults(played):
    cli, run = played
    rows = json.loads(run.stdout)
    assert rows == cli.json("ratings")
    assert {"bot", "version", "owner", "rank", "mu", "sigma", "provisional", "games", "wins", "faults"} <= set(rows[0])
    assert [row["rank"] for row in rows] == [1, 2, 3]
    assert [row["bot"] for row in rows if row["faults"]] == ["mine"]
    assert "720 of 720 games" in run.stderr
    table = cli("ratings", "--variant", "Classic")
    assert re.search(r"saver +\d+\.\d\d +\d+\.\d\d.\d+\.\d\d", table.stdout)
    assert "arena logs mine" in table.stderr


def test_every_format_holds_the_same_table(played):
    cli, run = played
    rows = json.loads(run.stdout)
    as_csv = list(csv.DictReader(io.StringIO(cli("ratings", "--format", "csv").stdout)))
    assert [(row["bot"], float(row["mu"])) for row in as_csv] == [(row["bot"], row["mu"]) for row in rows]
    markdown = cli("ratings", "--format", "markdown").stdout
    assert r"=cup \<b\>" in markdown
    assert all(f"| {row['bot']} | {row['mu']:.2f} |" in markdown for row in rows)
    assert len(cli.json("ratings", "--head-to-head")) == 6
    assert cli("ratings", "--head-to-head").stdout.count("±") == 6
    assert re.search(r"whot +2 ", cli("ratings", "--by-variant").stdout)
    assert [row["variant"] for row in cli.json("summary")] == ["classic", "whot"]


def test_an_author_sees_the_game_the_cause_and_the_traceback(played):
    cli, _ = played
    game = cli.json("games", "--bot", "mine.py", "--faults")[0]
    assert game["places"][game["seats"].index("mine")] == 2
    assert re.search(f"{game['game']} .* mine: error at move 0 .ValueError: no kings", cli("games", "--faults").stdout)
    for shown in (cli("replay", game["game"]).stdout, cli("logs", "mine").stdout):
        assert game["game"] in shown
        assert re.search(r'File "mine.py", line \d+, in choose', shown) and "ValueError: no kings | please" in shown


def test_users_text_stays_text(played):
    cli, _ = played
    logs = cli("logs", "mine").stdout
    assert "\x1b" not in logs and r"\x1b]0;owned\x07 [bold]hello" in logs
    assert next(csv.DictReader(io.StringIO(cli("tournaments", "--format", "csv").stdout)))["name"] == "'=cup <b>"


def test_the_export_holds_every_game_in_schedule_order(played):
    cli, _ = played
    games = cli.export("--format", "jsonl")
    assert [game["game"] for game in games] == [f"t1-g{number}" for number in range(720)]
    assert games[0]["seed"] == "1" and games[0]["players"] == 2 and games[0]["rules"]["wild"] == ["8"]
    assert games[0]["moves"] == sum(event["type"] != "reshuffle" for event in games[0]["rounds"][0]["events"])
    seats = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv").stdout)))
    assert [int(seat["place"]) for seat in seats] == [place for game in games for place in game["places"]]


def test_a_replay_shows_every_move(played):
    cli, _ = played
    game = cli.json("games", "--variant", "whot", "--bot", "mine", "--result", "win", "--limit", 1)[0]
    shown = cli("replay", game["game"]).stdout
    assert re.findall(r"^ *(\d+)  ", shown, re.MULTILINE) == [str(move) for move in range(game["moves"])]
    assert "Result: 1. mine" in shown and "[note: =1+1]" in shown


def test_a_closed_pipe_is_not_an_error_message(played):
    cli, _ = played
    with subprocess.Popen(
        [*COMMAND, "export"], cwd=cli.folder, env=cli.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as export:
        assert json.loads(export.stdout.readline())["game"] == "t1-g0"
        export.stdout.close()
        assert export.stderr.read() == b""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run random gredy", "unknown bot 'gredy'; did you mean 'greedy'?"),
        ("run missing.toml", "cannot read missing.toml"),
        ("ratings t9", "unknown tournament 't9'"),
        ("ratings --variant action", "unknown variant 'action'"),
        ("games --bot mien", "did you mean 'mine'?"),
        ("replay 17", "'17' is not a game"),
        ("replay t1-g999999", "t1 has no stored game"),
        ("cancel", "t1 has already finished"),
        ("variants clasic", "did you mean 'classic'?"),
        ("new greedy", "reserved"),
    ],
)
def test_bad_input_gets_exit_2_and_one_message(played, words, message):
    refused = played[0](*words.split(), code=2)
    assert refused.stdout == ""
    assert refused.stderr.startswith("error: ") and refused.stderr.count("\n") == 1
    assert message in refused.stderr


def test_a_new_bot_passes_its_tests_and_the_check(cli):
    cli("new", "my bot")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=cli.folder / "my bot", check=True)
    checked = cli("check", "my bot")
    assert "my bot passed: no faults in 40 games" in checked.stdout and "win" not in checked.stdout
    assert "arena compare 'my bot' greedy" in checked.stderr
    assert "already exists" in cli("new", "my bot", code=2).stderr
    write_bot(cli.folder / "my bot" / "bot.py", "print('thinking'); return {}[view.top.suit]")
    failed = cli("check", "my bot", code=2).stderr
    assert "thinking" in failed and "KeyError" in failed and "classic for 2" in failed
    assert not cli.data.exists()


def test_a_dry_run_sizes_the_work_and_stores_nothing(cli):
    words = ["run", "random", "greedy", "saver", "tracker", "--players", 2, "--players", 3, "--deals", 100, "--dry-run"]
    estimate = cli.json(*words)
    assert (estimate["games"], estimate["matches"], estimate["tables"]) == (2400, 36, 10)
    assert 0 < estimate["fastest_seconds"] < estimate["slowest_seconds"]
    assert re.search("Games +1,500", cli(*words, "--tables", 3).stdout)
    assert not cli.data.exists()


def test_variants_are_listed_and_explained(cli):
    assert len(cli.json("variants")) == 20
    assert "jack" in cli("variants", "Mau-Mau").stdout.lower()
    (cli.folder / "cup.toml").write_text("[rules.house.sweep]\nhand_size = [3, 4]")
    assert [row["rules"]["hand_size"] for row in cli.json("variants", "--file", "cup.toml")] == [3, 4]


def test_a_proxy_and_a_long_awkward_data_path_do_no_harm(cli):
    proxy = dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy", "HTTP_PROXY"], "http://127.0.0.1:1")
    data = cli.folder / ("données #1 ?" + "x" * 120)
    data.mkdir()
    write_bot(cli.folder / "spy.py", top="print(os.environ.get('ARENA_TOKEN'))")
    run = ["run", "spy.py", "greedy", "--deals", 2, "--data", data]
    assert len(cli.json(*run, **proxy, TMPDIR=str(data), ARENA_TOKEN="secret")) == 2
    assert cli.json("logs", "spy", ARENA_DATA=str(data))["matches"][0]["text"] == "None\n"


def test_the_demo_draws_a_progress_bar_and_ranks_the_samples(cli):
    screen, terminal = pty.openpty()
    environment = cli.environment | {"TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, "demo"], cwd=cli.folder, env=environment, stdout=terminal, stderr=terminal
    ) as demo:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal ends on Linux
            while data := os.read(screen, 65536):
                shown += data
    assert demo.returncode == 0
    assert "━" in shown.decode() and "Running" in shown.decode()
    ranked = [row["bot"] for row in cli.json("ratings")]
    assert set(ranked[:2]) == {"saver", "tracker"} and all(bot in shown.decode() for bot in ranked)
    assert cli("ratings").stdout in (Path(__file__).parents[4] / "README.md").read_text(encoding="utf-8")


def test_ctrl_c_while_the_command_loads_shows_no_traceback(cli):
    (cli.folder / "typer.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    assert cli("demo", code=-signal.SIGINT, PYTHONPATH=str(cli.folder)).stderr == ""
