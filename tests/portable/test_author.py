"""What a bot's author does, on any system. On Linux, bots are started as they are elsewhere."""

import contextlib
import os
import re
import tempfile
import urllib.request
from pathlib import Path

import psutil
import pytest

from crazy8_arena import system
from crazy8_sdk import Client
from support.bots import write_bot
from support.cli import wait_until
from support.portable import NAME, WINDOWS, Author, press_ctrl_c, reference_export
from support.processes import running

# While a folder exists, it starts a child, says so there, and stalls. Not in the first variant, where it is timed.
STALL = """
if os.path.exists(os.environ["STALL"]) and view.rules.deck == "whot":
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    os.close(tempfile.mkstemp(dir=os.environ["STALL"])[0])
    time.sleep(600)
return view.legal[0]
"""
STALLING_CUP = 'bots = ["parent.py", "random"]\nvariants = ["classic", "whot"]\ndeals = 2\nclock.move_ms = 60000'


@contextlib.contextmanager
def new_author(folder):
    # Short, or sockets would go elsewhere.
    with tempfile.TemporaryDirectory(prefix="é ", dir=None if WINDOWS else "/tmp") as temporary:
        places = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)
        with contextlib.closing(Author(folder / "Mes données #1", ARENA_PORTABLE="1", **places)) as author:
            yield author


def leftovers(author):
    return [path.name for path in Path(author.environment["TMPDIR"]).glob("crazy8-*")]


@pytest.fixture
def fresh(tmp_path):
    with new_author(tmp_path) as author:
        yield author


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """Who has played the cup, as t1."""
    with new_author(tmp_path_factory.mktemp("author")) as author:
        author.table = author.play_cup().stdout
        yield author


@pytest.mark.thorough
def test_the_demo_ranks_the_samples(fresh):
    rows = fresh.json("demo")
    assert {row["bot"] for row in rows[:2]} == {"tracker", "saver"}
    assert not any(row["faults"] for row in rows)
    assert leftovers(fresh) == []


def test_a_new_bot_passes_the_check_that_it_advises(fresh):
    advice = fresh("new", "mon robot").stderr
    assert ('arena check "mon robot"' if WINDOWS else "arena check 'mon robot'") in advice
    assert not any(b"\r" in file.read_bytes() for file in (fresh.folder / "mon robot").iterdir())
    assert "mon robot passed" in fresh("check", "mon robot").stdout


def test_the_export_is_that_of_linux_and_verifies(author):
    if given := os.environ.get("LINUX_EXPORT"):
        expected = Path(given).read_bytes()
    elif system.LINUX:
        expected = reference_export()
    else:
        pytest.skip("set LINUX_EXPORT to a file of what `python -m support.portable` prints on Linux")
    export = author.raw("export", "t1")
    assert export.count(b"\n") == 80 and export == expected
    (author.folder / "games ü.jsonl").write_bytes(export)
    author("verify", "games ü.jsonl")


def test_piped_output_is_utf8_with_plain_line_ends(author):
    assert NAME in author.table and "───" in author.table
    table = author.raw("ratings", "t1", "--format", "csv")
    assert NAME.encode() in table and b"\r" not in table
    assert "♠ und ♥" in author("logs", NAME, "--tournament", "t1").stdout


def test_debug_repeats_a_game_and_passes_on_a_failure(author):
    assert "No choice differs" in author("debug", "t1-g0", NAME).stdout
    write_bot(author.folder / "broken.py", "1 / 0")
    assert "ZeroDivisionError" in author("debug", "t1-g0", "broken.py", "--seat", 0, code=1).stderr


def test_compare_decides(author):
    assert author.json("compare", "tracker", NAME)["verdict"] == "better"


def test_a_person_plays_a_game_to_its_end(author):
    assert re.search("You (win|lose|share)|A tie", author("play", NAME, "--seed", "a", input="1\n" * 3000).stdout)


def test_the_report_names_the_bot(author):
    author("report", "t1", "--out", "le site", "--replays", 1)
    assert NAME in (author.folder / "le site" / "index.html").read_text(encoding="utf-8")


def test_the_site_and_the_client_show_the_data(author):
    server = author.serve("--web", "127.0.0.1:0")
    token = author("token", "create", "me", "--admin").stdout.strip()
    with Client(server.address, token) as client:
        assert {row.bot for row in client.tournament("t1").ratings()} == {NAME, "tracker"}
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with browser.open(f"{server.web}/tournaments/t1") as page:
        assert NAME in page.read().decode()
    press_ctrl_c(server.process)
    assert server.process.wait(60) == 0
    assert system.LINUX or "taking submissions needs Linux" in server.log.read_text(encoding="utf-8")


@pytest.mark.skipif(system.LINUX, reason="Linux can confine bots")
def test_a_confining_runner_says_that_it_needs_linux_and_leaves_nothing(fresh):
    assert "the docker runner needs Linux" in fresh("run", "random", "greedy", "--runner", "docker", code=1).stderr
    assert not fresh.data.exists()


@pytest.mark.skipif("UNC_FOLDER" not in os.environ, reason="set UNC_FOLDER to a folder on a Windows share")
def test_bots_and_data_may_be_on_a_share(fresh):
    with tempfile.TemporaryDirectory(prefix="a b", dir=os.environ["UNC_FOLDER"]) as share:
        bot = write_bot(Path(share, "mine.py"))
        rows = fresh.json("--data", Path(share, "data"), "run", bot, "random", "--deals", 2)
        assert [(row["games"], row["faults"]) for row in rows] == [(4, 0), (4, 0)]


def test_ctrl_c_and_a_kill_leave_no_process_and_the_tournament_resumes(fresh):
    stall = fresh.folder / "stall"
    stall.mkdir()
    fresh.environment["STALL"] = str(stall)
    write_bot(fresh.folder / "parent.py", STALL, "import subprocess, tempfile")
    (fresh.folder / "cup.toml").write_text(STALLING_CUP)

    def stalled(*words):
        before = len(os.listdir(stall))
        command, log = fresh.start(*words)
        wait_until(lambda: len(os.listdir(stall)) > before or command.poll() is not None, "the bot to start")
        assert command.poll() is None, log.read_text(encoding="utf-8")
        return command, log, [psutil.Process(command.pid), *psutil.Process(command.pid).children(recursive=True)]

    command, log, family = stalled("run", "cup.toml", "--workers", 1)
    assert fresh.json("tournaments")[0]["status"] == "running"  # which only the running arena can say
    press_ctrl_c(command)
    assert command.wait(60) == 1
    assert log.read_text(encoding="utf-8").endswith("Interrupted. Continue it with: arena resume t1\n")
    wait_until(lambda: not running(family), "workers, bots and their children to end")
    assert leftovers(fresh) == []

    command, _, family = stalled("resume", "--workers", 1)
    assert len(family) >= 4
    # Not a launcher, which would tidy up in the arena's place.
    [arena] = [process for process in family if is_the_arena(process)]
    arena.kill()
    wait_until(lambda: not running(family), "workers, bots and their children to end")

    stall.rename(fresh.folder / "stalled")
    assert [(row["games"], row["faults"]) for row in fresh.json("resume")] == [(8, 0), (8, 0)]
    assert leftovers(fresh) == []


def is_the_arena(process):
    with contextlib.suppress(psutil.Error):
        return "resume" in process.cmdline() and not any("resume" in child.cmdline() for child in process.children())
