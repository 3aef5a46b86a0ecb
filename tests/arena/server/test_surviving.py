"""Crowds and kills."""

import contextlib
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest

from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.docker.settings import LABEL
from crazy8_sdk import Client
from crazy8_sdk.v1 import arena_pb2 as pb
from crazy8_sdk.v1.arena_pb2_grpc import ArenaServiceStub
from support.bots import write_bot
from support.cli import wait_until
from support.containers import bot_image, containers_of, docker, may_build
from support.hosting import SMALL_LADDER, after_storing, hosting, statuses
from support.processes import running

pytestmark = pytest.mark.usefixtures("sandbox")


def query(cli, sql):
    with contextlib.closing(sqlite3.connect(cli.data / "arena.db")) as database:
        return database.execute(sql).fetchall()


@pytest.mark.timeout(900)
def test_50_clients_submit_and_watch_at_once(host, teacher, monkeypatch):
    users = [f"user{number}" for number in range(50)]
    together, release = threading.Barrier(100, timeout=300), threading.Event()
    # The tournament that they watch lasts until the last submission is in.
    after_storing(monkeypatch, release.wait)
    watched = teacher.run(bots=["random", "greedy"], deals=20).id
    clients = {user: host.client(user) for user in users}

    def watch(user):
        progress = clients[user].tournament(watched).watch()
        first = next(progress)
        together.wait()
        return [first, *progress][-1]

    def submit(user):
        bot = host.bot(f"{user}-bot", top=f"print('I am {user}')")
        together.wait()
        return clients[user].submit(bot)

    with ThreadPoolExecutor(100) as threads:
        try:
            watching = threads.map(watch, users)
            submissions = list(threads.map(submit, users))
        finally:
            release.set()
        assert {(last.status, last.games_played) for last in watching} == {("finished", 40)}
    assert [each.verdict.output.strip() for each in submissions] == [f"I am {user}" for user in users]
    listed = {(bot.bot, bot.owner, bot.hash) for bot in teacher.bots() if bot.status == "active"}
    assert listed == {(f"{user}-bot", user, each.hash) for user, each in zip(users, submissions, strict=True)}


@may_build
@pytest.mark.parametrize("runner", ["sandbox", pytest.param("docker", marks=pytest.mark.thorough)])
def test_a_kill_during_an_upload_and_a_match_loses_nothing(cli, runner):
    (cli.folder / "ladder.toml").write_text(SMALL_LADDER)
    token = cli("token", "create", "teacher", "--admin").stdout.strip()
    options = ["--runner", runner, "--workers", 1, *(["--bot-image", bot_image()] if runner == "docker" else [])]
    server, killed = cli.serve(*options, "--ladder", "ladder.toml"), threading.Event()
    ((arena_id,),) = query(cli, "SELECT value FROM settings WHERE name = 'arena_id'")

    def half_an_upload():
        yield pb.SubmitBotRequest(upload=pb.Upload(ref="ant", name="ant", data=bytes(1 << 20)))
        killed.wait()

    with Client(server.address, token) as teacher, grpc.insecure_channel(server.address) as channel:
        accepted = teacher.submit(write_bot(cli.folder / "ant.py", "time.sleep(0.02); return view.legal[0]"))
        wait_until(lambda: [r for r in teacher.tournaments(ladder=True) if r.ended], "the ladder's round")
        upload = ArenaServiceStub(channel).SubmitBot.future(
            half_an_upload(), metadata=[("authorization", f"Bearer {token}")]
        )
        wait_until(lambda: list(cli.data.glob("incoming/*/*.zip")), "the upload")
        tournament = teacher.run(bots=["ant", "random"], deals=24, deals_per_match=12)
        next(info for info in tournament.watch() if info.matches_played and info.games_played % 12)
        processes = psutil.Process(server.process.pid).children(recursive=True)
        server.kill()
        killed.set()
        assert upload.exception()
    before = query(cli, "SELECT * FROM games")
    assert 12 + 12 <= len(before) < 12 + 48
    wait_until(lambda: not running(processes), "the workers and bots to end")

    with Client(cli.serve(*options, "--ladder", "ladder.toml").address, token) as teacher:
        assert not list(cli.data.glob("incoming/*"))
        assert [(bot.version, bot.hash) for bot in teacher.bots(True) if bot.bot == "ant"] == [(1, accepted.hash)]
        assert statuses(teacher) == {"ant": "active"}
        resumed = teacher.tournament(tournament.id).wait()
        assert (resumed.info.runner, resumed.info.faults) == (runner, 0)
        assert [game.game for game in resumed.games()] == [f"{tournament.id}-g{game}" for game in range(48)]
    assert set(before) <= set(query(cli, "SELECT * FROM games"))
    if runner == "docker":
        assert containers_of(arena_id) == []


@may_build
def test_a_server_that_changes_runner_still_clears_up_containers(tmp_path):
    with hosting(tmp_path, runner="docker", runner_spec=RunnerSpec(image=bot_image())) as host:
        arena_id = host.arena.store.database.setting("arena_id")
        assert host.client("ann").submit(host.bot("ant")).verdict.runner == "docker"
    left = docker("create", "--label", f"{LABEL}={arena_id}", bot_image(), "true")
    try:
        with hosting(tmp_path, runner="sandbox") as host:
            assert containers_of(arena_id) == []
            host.arena.pick_up_work()
            assert host.wait_for_rounds(1)[0].runner == "sandbox"
    finally:
        subprocess.run(["docker", "rm", left], capture_output=True)
