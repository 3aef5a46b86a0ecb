"""Playing one match in this process, against real bot processes."""

import itertools
import sys
import textwrap
from types import SimpleNamespace

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.samples import samples
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.match.referee import play_heat
from crazy8_sdk.game.rules import as_rules
from support.bots import lines_source, write_bot

_RAW = """
import os, sys, time, grpc
from concurrent.futures import ThreadPoolExecutor
from crazy8_sdk.v1 import bot_pb2 as pb, bot_pb2_grpc

def greeting(**fields):
    return pb.PlayResponse(greeting=pb.Greeting(**fields))

def answers(*choices, **fields):
    return pb.PlayResponse(answers=pb.Answers(choices=choices, **fields))

class Service(bot_pb2_grpc.BotServiceServicer):
    def Play(self, requests, context):
        setup = next(requests).setup
{body}

server = grpc.server(ThreadPoolExecutor(1))
bot_pb2_grpc.add_BotServiceServicer_to_server(Service(), server)
server.add_insecure_port(os.environ["CRAZY8_BOT_ADDRESS"])
server.start()
server.wait_for_termination()
"""


class Bots:
    """Makes packages under one folder."""

    def __init__(self, folder):
        self._folders = (folder / f"bot-{number}" for number in itertools.count())

    def python(self, *parts, **more):
        return read_package(write_bot(next(self._folders) / "bot.py", *parts, **more).parent)

    def raw(self, body):
        """A `command` bot that speaks the protocol itself. `body` follows the reading of the setup."""
        return self.program(_RAW.format(body=textwrap.indent(textwrap.dedent(body), " " * 8)))

    def lines(self, *parts, **more):
        return self.program(lines_source(*parts, **more), "protocol = 'lines'")

    def program(self, source, settings=""):
        folder = next(self._folders)
        folder.mkdir()
        (folder / "raw.py").write_text(source, encoding="utf-8")
        (folder / "bot.toml").write_text(f"command = ['{sys.executable}', 'raw.py']\n{settings}")
        return read_package(folder)


def sample(name):
    return read_package(samples()[name].parent)


def play_match(job, *more, **named):
    """The result of a heat's only match, with its processes' logs and errors by seat."""
    (match,), seats = play_heat(job, *more, **named)
    by_seat = {"logs": [seat.log for seat in seats], "start_errors": [seat.start_error for seat in seats]}
    return SimpleNamespace(**vars(match), **by_seat)


def play(*seats, deals=20, rules="classic", seed="test", **clock):
    return play_match(one_match("test", as_rules(rules), seed, seats, range(deals), TimeControl(**clock)))
