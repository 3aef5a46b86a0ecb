"""The portable way of starting bots, and the ports that stand in for sockets. Linux takes both here."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import grpc
import psutil
import pytest

from crazy8_arena import system
from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.match.referee import play_heat
from crazy8_arena.runners.base import Exit, RunnerSpec
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.process.runner import ProcessRunner
from crazy8_arena.server.local import running_arena
from crazy8_arena.server.locks import FolderLock
from crazy8_arena.service.options import Options
from crazy8_arena.sockets import socket_folder
from crazy8_sdk import ArenaError, Client, Rules, loopback
from crazy8_sdk.v1 import bot_pb2, bot_pb2_grpc
from support.bots import bot_source, lines_source
from support.cli import wait_until
from support.portable import WINDOWS
from support.processes import running

PATIENT = TimeControl(start_s=120, move_ms=60_000, reserve_ms=120_000)
SDK_AS_A_COMMAND = (sys.executable, "-m", "crazy8_sdk.serving", "bot.py")
KNOWS_NO_SECRET = """
import os, grpc
from concurrent.futures import ThreadPoolExecutor
from crazy8_sdk.v1 import bot_pb2 as pb, bot_pb2_grpc

class First(bot_pb2_grpc.BotServiceServicer):
    def Play(self, requests, context):
        for request in requests:
            if request.HasField("setup"):
                yield pb.PlayResponse(greeting=pb.Greeting())
            elif request.batch.turns:
                yield pb.PlayResponse(answers=pb.Answers(choices=[0] * len(request.batch.turns)))

server = grpc.server(ThreadPoolExecutor(1))
bot_pb2_grpc.add_BotServiceServicer_to_server(First(), server)
server.add_insecure_port(os.environ["CRAZY8_BOT_ADDRESS"])
server.start()
server.wait_for_termination()
"""
CHILD_TICKS = """
import subprocess, sys
subprocess.run([sys.executable, "-c", "import time\\nheld = b'x' * (64 << 20)\\nwhile True: print(); time.sleep(0.01)"])
"""
MAKES_A_FOLDER = """
import json, sys
from crazy8_arena.runners.process.scratch import new_scratch
print(json.dumps(str(new_scratch())), flush=True)
sys.stdin.read()
"""
PAUSES_A_BOT = """
import pathlib, sys, time
from crazy8_arena.system import ProcessGroup
group = ProcessGroup([sys.executable, "-u", "bot.py"], pathlib.Path(sys.argv[1]), stdin=-3, stdout=-1, stderr=-2)
group.process.stdout.readline()
group.pause()
print(flush=True)
time.sleep(600)
"""


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setenv("ARENA_PORTABLE", "1")
    return ProcessRunner()


@pytest.fixture
def ports(monkeypatch):
    monkeypatch.setattr(system, "UNIX_SOCKETS", False)


@pytest.fixture
def package(tmp_path_factory):
    def make(code, **how):
        folder = tmp_path_factory.mktemp("bot")
        (folder / "bot.py").write_text(code)
        return Package(folder, "0" * 64, **(how or {"command": (sys.executable, "bot.py")}))

    return make


@contextlib.contextmanager
def started(runner, package):
    bot = runner.start(package, log := Log())
    try:
        yield bot, log
    finally:
        bot.stop()
        bot.stop()


def play(runner, *seats):
    job = one_match("classic", Rules.preset("classic"), "seed", seats, range(5), PATIENT, RunnerSpec())
    [match] = play_heat(job, runner=runner).matches
    assert match.faults == []
    return match.records


def test_a_program_that_knows_no_secret_plays_as_an_sdk_bot_does(runner, ports, package):
    sdk, program = package(bot_source(), entry="bot.py"), package(KNOWS_NO_SECRET)
    assert play(runner, sdk, program) == play(runner, program, sdk)


def test_a_bot_that_speaks_lines_plays_as_an_sdk_bot_does(runner, package):
    sdk = package(bot_source(), entry="bot.py")
    lines = package(lines_source(), command=(sys.executable, "bot.py"), speaks_lines=True)
    assert play(runner, sdk, lines) == play(runner, lines, sdk)


@pytest.mark.parametrize("how", [{"entry": "bot.py"}, {"command": SDK_AS_A_COMMAND}])
def test_a_bot_on_a_port_answers_only_to_its_secret(runner, ports, package, how):
    with started(runner, package(bot_source(), **how)) as (bot, _):
        target, secret = loopback.split(wait_until(bot.address, "the bot to listen"))
        assert target.startswith("127.0.0.1:") and len(secret) == 64
        with grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
            for metadata in [(), (("authorization", "Bearer wrong"),)]:
                call = bot_pb2_grpc.BotServiceStub(channel).Play(iter([bot_pb2.PlayRequest()]), metadata=metadata)
                assert call.code() == grpc.StatusCode.UNAUTHENTICATED
        assert bot.exit() is None


def test_an_arena_on_a_port_answers_only_to_its_secret(ports, tmp_path):
    with running_arena(tmp_path, Options(workers=1)) as (_, path):
        with Client(f"unix:{path}", token="") as owner:
            assert list(owner.tournaments()) == []
        target, _ = loopback.split(loopback.published(path))
        for token in ("", "wrong"):
            with Client(target, token) as other, pytest.raises(ArenaError, match="only the user who started it"):
                other.tournaments()


def test_a_command_attaches_only_while_the_folder_has_an_owner(ports, tmp_path):
    with running_arena(tmp_path, Options(workers=1)) as (_, path), contextlib.closing(FolderLock(tmp_path)) as second:
        with contextlib.closing(FolderLock(tmp_path)) as owner:
            assert owner.try_to_own() and not second.try_to_own()
            owner.publish(path)
            with contextlib.closing(FolderLock(tmp_path)) as guest:
                assert guest.try_to_attach() == f"unix:{path}"
                owner.wait_for_clients(announce=guest.close)
            assert second.try_to_attach() is None
        assert second.try_to_attach() is None  # although the port still answers
        assert second.try_to_own()


def test_secrets_are_kept_in_a_folder_of_this_user_alone():
    folder = socket_folder()
    if WINDOWS:
        import win32api
        import win32security as security

        found = security.GetFileSecurity(str(folder), security.DACL_SECURITY_INFORMATION).GetSecurityDescriptorDacl()
        allowed = {security.LookupAccountSid(None, found.GetAce(at)[2])[0] for at in range(found.GetAceCount())}
        assert allowed - {"SYSTEM"} == {win32api.GetUserName()}
    else:
        assert folder.stat().st_mode & 0o777 == 0o700
    folder.rmdir()


def test_a_bots_child_is_paused_measured_and_stopped_with_it(runner, package):
    def ticks():
        time.sleep(0.3)
        before = log.mark()
        time.sleep(0.3)
        return log.mark() > before

    with started(runner, package(CHILD_TICKS)) as (bot, log):
        wait_until(log.mark, "the child to start")
        family = psutil.Process(bot.pid()).children(recursive=True)
        assert family and bot.memory() > 64 << 20
        bot.pause()
        assert not ticks() and bot.exit() is None
        bot.resume()
        wait_until(ticks, "the child to go on")
        bot.pause()
    wait_until(lambda: not running(family), "the child to end")


def test_a_paused_bot_ends_when_its_starter_is_killed(package):
    words = [sys.executable, "-c", PAUSES_A_BOT, package(CHILD_TICKS).folder]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as starter:
        assert starter.stdout.readline().strip() == b""
        family = psutil.Process(starter.pid).children(recursive=True)
        starter.kill()
    assert len(family) >= 2
    wait_until(lambda: not running(family), "the bot and its child to end")


def test_folders_go_once_their_maker_has_ended_even_if_nobody_has_reaped_it(runner):
    words = [sys.executable, "-c", MAKES_A_FOLDER]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as starter:
        folder = Path(json.loads(starter.stdout.readline()))
        family = [starter.pid, *psutil.Process(starter.pid).children(recursive=True)]
        runner.reap()
        assert folder.is_dir()
        starter.stdin.close()
        wait_until(lambda: not running(family), "the maker to end")
        runner.reap()
        assert not folder.exists()


def test_a_program_is_found_in_the_bots_folder(runner, package):
    bot = package("", command=("./start", "two words"))
    script = bot.folder / ("start.cmd" if WINDOWS else "start")
    script.write_text("@echo %~1\n@exit 3\n" if WINDOWS else '#!/bin/sh\necho "$1"\nexit 3\n')
    script.chmod(0o755)
    with started(runner, bot) as (bot, log):
        assert bot.exit(60) == Exit("exited with status 3")
    log.settle()
    assert log.text().strip() == "two words"


def test_a_missing_program_is_the_bots_own_fault(runner, package):
    with started(runner, package("", command=("./absent",))) as (bot, log):
        assert bot.exit() == Exit("exited with status 127")
        assert "cannot run ./absent" in log.text()


def test_a_windows_crash_is_named_as_windows_names_it():
    assert Exit.from_status(3221225477).description == "crashed with the Windows status 0xC0000005"
