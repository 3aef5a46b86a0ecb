"""Uses each dependency once, through the install that runs this: the command, the server and the site."""

import re
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import crazy8_arena.cluster.pool  # noqa: F401
from crazy8_sdk import Client
from crazy8_sdk.rl import VectorEnv, env

ARENA = str(Path(sys.executable).with_name("arena"))
DIAL = """
from crazy8_sdk import Bot, Param

class Dial(Bot):
    keep = Param(1.0, low=0, high=2)

    def choose(self, view):
        return view.legal[0]
"""


def arena(*words: str) -> str:
    done = subprocess.run([ARENA, *words], capture_output=True, text=True)
    assert done.returncode == 0, f"arena {' '.join(words)}\n{done.stdout}{done.stderr}"
    return done.stdout


def visit(site: str, token: str) -> None:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    for path in ("", "/bots/tracker", "/games", "/ratings.csv"):
        assert b"tracker" in browser.open(f"{site}/tournaments/t1{path}").read()
    for path in ("/games/t1-g0", "/variants/classic", "/static/site.css", "/sign-in", "/", "/play", "/healthz"):
        assert browser.open(site + path).read()
    assert b"Sign out" in browser.open(f"{site}/sign-in", f"token={token}".encode()).read()


def serve() -> None:
    command = [ARENA, "serve", "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            said = ""
            while not all(words in said for words in ("Listening on", "The web site is at")):
                line = server.stdout.readline()
                assert line, said
                said += line
            token = arena("token", "create", "ann").strip()
            with Client(re.search(r"Listening on (\S+:\d+)", said)[1], token) as client:
                assert len(client.tournament("t1").ratings().to_pandas()) > 1
            visit(re.search(r"The web site is at (\S+)", said)[1].rstrip("/"), token)
        finally:
            server.terminate()


assert "--deals" in arena("run", "--help")
assert "tracker" in arena("run", "tracker", "random", "--deals", "40")
Path("cup.toml").write_text('name = "Café"\nbots = ["random", "greedy"]\ndeals = 5\n', encoding="cp1252")
assert "Café" in arena("run", "cup.toml") + arena("tournaments")
Path("cup.jsonl").write_text(arena("export", "t2"), encoding="utf-16")
assert "Verified 10 games" in arena("verify", "cup.jsonl")
serve()
env().reset(seed=1)
VectorEnv(num_envs=2).reset(seed=1)
Path("dial").mkdir()
Path("dial/bot.py").write_text(DIAL)
assert "keep" in arena("tune", "dial", "--games", "30")
arena("compare", "dial", "dial", "--set", "keep=2", "--max-deals", "2")
