"""Which modules a command loads: that decides how soon it starts, and whether it runs on Windows."""

import re
import subprocess
import sys

from crazy8_arena.cli.commands import COMMANDS

SERVERS_SIDE = r"crazy8_arena\.(server|service|store|workers|cluster|runners\.(process|sandbox|docker)|web\.site)\b"
ONLY_LOCAL = {"serve", "restore", "cluster", "play", "verify"}


def loaded(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()


def running(*lines):
    return "from crazy8_arena.cli.main import app\n" + "".join(f"app({w}, standalone_mode=False)\n" for w in lines)


def test_the_help_loads_no_command():
    heavy = r"crazy8_arena\.cli\.commands\.|crazy8_sdk|grpc|pydantic|numpy"
    assert [name for name in loaded(running(["--help"])) if re.match(heavy, name)] == []


def test_commands_without_an_arena_do_not_load_the_client():
    assert "grpc" not in loaded(running(["variants"], ["new", "--help"]))


def test_commands_for_a_server_do_not_load_the_servers_side():
    modules = loaded(running(*([name, "--help"] for name in COMMANDS.keys() - ONLY_LOCAL)))
    assert "crazy8_arena.cli.commands.report" in modules
    assert [name for name in modules if re.match(SERVERS_SIDE, name)] == []
