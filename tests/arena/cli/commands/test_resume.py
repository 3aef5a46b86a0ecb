"""The same games with any number of workers, and after any way of being stopped."""

import contextlib
import os
import signal

import psutil
import pytest

from support.bots import write_bot
from support.cli import Cli, wait_until
from support.processes import running

CUP = """
bots = ["../parent.py", "saver", "random"]
variants = ["classic", "action"]
players = [2, 3]
deals = 16
deals_per_match = 8
seed = "fixed"
clock.move_ms = 60000
"""
# It starts a child in a session of its own. Past the eighth start it stalls, for as long as `stall` exists.
PARENT = """
import subprocess
child = subprocess.Popen(["sleep", "1000"], start_new_session=True)
with open(os.environ["PIDS"], "a") as file:
    print(os.getpid(), child.pid, file=file)
STALLS = len(open(os.environ["PIDS"]).readlines()) > 8 and os.path.exists(os.environ["PIDS"] + ".stall")
"""


def prepared(folder):
    write_bot(folder.parent / "parent.py", "time.sleep(1000 * STALLS); return self.rng.choice(view.legal)", PARENT)
    cli = Cli(folder, PIDS=str(folder / "pids"))
    (folder / "cup.toml").write_text(CUP)
    (folder / "pids").touch()
    return cli


def bot_processes(cli):
    return [int(pid) for pid in (cli.folder / "pids").read_text().split()]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    cli = prepared(tmp_path_factory.mktemp("unbroken") / "run")
    ratings = cli.json("run", "cup.toml", "--workers", 1)
    assert not running(bot_processes(cli))
    return ratings, cli("export").stdout


def test_two_workers_play_the_same_games_as_one(tmp_path, unbroken):
    cli = prepared(tmp_path / "run")
    assert (cli.json("run", "cup.toml", "--workers", 2), cli("export").stdout) == unbroken


@pytest.mark.parametrize("how", ["sigkill", pytest.param("sigkill the group", marks=pytest.mark.thorough), "ctrl-c"])
def test_resume_ends_with_the_games_of_an_unbroken_run(tmp_path, unbroken, how):
    with contextlib.closing(prepared(tmp_path / "run")) as cli:
        (cli.folder / "pids.stall").touch()
        arena, log = cli.start("run", "cup.toml", "--workers", 2)
        wait_until(lambda: len(bot_processes(cli)) >= 2 * 10, "both workers to stall")
        assert cli.json("tournaments")[0]["status"] == "running"
        everything = [child.pid for child in psutil.Process(arena.pid).children(recursive=True)]

        if how == "sigkill":
            arena.kill()
        else:
            os.killpg(arena.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGKILL)
        arena.wait()
        wait_until(lambda: not running(everything + bot_processes(cli)), "workers, bots and their children to end")
        if how == "ctrl-c":
            assert arena.returncode == 1
            assert log.read_text().endswith("Interrupted. Continue it with: arena resume t1\n")
        (stopped,) = cli.json("tournaments")
        assert stopped["status"] == "interrupted" and 0 < stopped["games_played"] < stopped["games"]
        assert stopped["seed"] is None

        (cli.folder / "pids.stall").unlink()
        (tmp_path / "parent.py").unlink()
        assert (cli.json("resume"), cli("export").stdout) == unbroken


def test_commands_share_a_running_arena(cli):
    write_bot(cli.folder / "stuck.py", "time.sleep(1000)")
    (cli.folder / "cup.toml").write_text('bots = ["stuck.py", "random"]\nworkers = 4\nclock.move_ms = 60000\ndeals = 1')
    first, log = cli.start("run", "cup.toml")
    wait_until(lambda: "t1:" in log.read_text(), "the first tournament")
    assert len(cli.json("run", "random", "greedy", "--deals", 5)) == 2
    cli("cancel", "t1")
    assert first.wait() == 1
    assert "tournament t1 was cancelled" in log.read_text()


def test_one_commands_error_does_not_stop_another(cli):
    wait = "while not os.path.exists(os.environ['GO']): time.sleep(0.01)"
    cli.environment["GO"] = str(cli.folder / "go")
    write_bot(cli.folder / "failing.py", top=f"open(os.environ['GO'] + '.waiting', 'w')\n{wait}\n1 / 0")
    write_bot(cli.folder / "patient.py", wait.replace("['GO']", "['GO'] + '.too'") + "\nreturn view.legal[0]")
    (cli.folder / "cup.toml").write_text('bots = ["patient.py", "random"]\nclock.move_ms = 60000\ndeals = 1')
    owner, owner_log = cli.start("run", "failing.py", "random", "--workers", 4)
    wait_until((cli.folder / "go.waiting").exists, "the first command's bot")
    guest, guest_log = cli.start("run", "cup.toml")
    wait_until(lambda: "t1:" in guest_log.read_text(), "the second command's tournament")
    (cli.folder / "go").touch()
    wait_until(lambda: "ZeroDivisionError" in owner_log.read_text(), "the first command's error")
    (cli.folder / "go.too").touch()
    assert (guest.wait(), owner.wait()) == (0, 2)
    assert "shares its workers" in guest_log.read_text()
