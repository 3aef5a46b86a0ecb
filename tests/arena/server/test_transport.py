"""Connections that go silent, proxies that refuse, and requests past the limits."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from crazy8_arena.server import transport
from crazy8_arena.service.people.access import OWNER
from crazy8_sdk import Client
from crazy8_sdk.client import channel
from crazy8_sdk.v1 import arena_pb2 as pb
from support import capped
from support.bots import write_bot
from support.hosting import refused
from support.proxies import refusing, relay


class Waiting:
    """Methods that say nothing until the client does, or is gone."""

    def __init__(self):
        self.begun, self.ended = threading.Event(), threading.Event()

    def __getattr__(self, _):
        def wait(caller, requests):
            self.begun.set()
            try:
                list(requests)
            finally:
                self.ended.set()
            return pb.CheckBotResponse()

        return wait


@pytest.fixture
def quiet_call(monkeypatch):
    """Starts a call through a relay. Its client sends nothing until `finish` is set."""
    methods, finish = Waiting(), threading.Event()
    monkeypatch.setattr(transport, "_QUIET_MS", 300)
    monkeypatch.setattr(transport, "_ANSWER_MS", 2000)
    monkeypatch.setattr(channel, "_QUIET_MS", 450)
    monkeypatch.setattr(channel, "_ANSWER_MS", 2000)
    server = transport.make_server(methods, lambda _: OWNER)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()

    def requests():
        finish.wait()
        yield pb.CheckBotRequest()

    with relay(f"127.0.0.1:{port}") as (address, silent), ThreadPoolExecutor() as threads:
        connection = channel.Channel(address, None, False, None)
        call = threads.submit(connection.call, "CheckBot", requests())
        assert methods.begun.wait(60)
        yield call, methods, silent
        finish.set()
        connection.close()
    server.stop(0)


def test_a_quiet_call_lasts_until_the_connection_goes_silent_and_then_both_ends_give_up(quiet_call):
    call, methods, silent = quiet_call
    assert not methods.ended.wait(3)
    assert not call.done()
    silent.set()
    with refused("UNAVAILABLE", "went silent"):
        call.result(30)
    assert methods.ended.wait(30)


def test_a_client_waits_longer_than_any_arena_so_it_never_pings_one_that_is_well():
    assert 1.5 * max(transport._QUIET_MS, 60_000) <= channel._QUIET_MS


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (413, "RESOURCE_EXHAUSTED", "the upload is larger than it allows"),
        (502, "UNAVAILABLE", "the arena behind it is not answering"),
        (504, "UNAVAILABLE", "gave up waiting"),
        (403, "PERMISSION_DENIED", "does not let you through"),
        (404, "UNIMPLEMENTED", "does not lead to an arena"),
    ],
)
def test_a_refusal_by_a_proxy_is_put_plainly(tmp_path, status, code, words):
    with refusing(status) as address, Client(address, "c8_any") as client:
        with refused(code, f"^a proxy or web server at {address} answered HTTP {status} .*{words}"):
            client.submit(write_bot(tmp_path / "mine.py"))
        with refused(code, words):
            client.info()


REQUESTS = """
    import json, os
    os.environ["GRPC_VERBOSITY"] = "NONE"
    from crazy8_arena.server.local import running_arena
    from crazy8_arena.service.options import Options
    from crazy8_sdk.client.channel import Channel
    from crazy8_sdk.v1 import arena_pb2 as pb
    import contextlib

    cleanup = contextlib.ExitStack()
    _, path = cleanup.enter_context(running_arena(Path("data"), Options(workers=1)))
    channel = Channel(f"unix:{path}", None, False, None)
    accents = "a" + "\\u0301" * 100_000 + "\\u0316" * 100_000

    def start(text=None, **settings):
        text = text or json.dumps({"bots": ["random", "greedy"]} | settings, ensure_ascii=False)
        channel.call("StartTournament", iter([pb.StartTournamentRequest(config_json=text, dry_run=True)]))

    send = {
        "long name": lambda: channel.call("GetRatings", pb.GetRatingsRequest(tournament=accents)),
        "long list": lambda: channel.call("CheckBot", iter([pb.CheckBotRequest(bot="random", players=[2] * 999_999)])),
        "upload's name": lambda: channel.call("SubmitBot", iter([pb.SubmitBotRequest(upload={"name": accents})])),
        "large": lambda: start(name="x" * 3_000_000),
        "deep": lambda: start("[" * 500_000),
        "wide": lambda: start(players=[0] * 300_000),
        "wide and wrong": lambda: start(players=[0] * 49_000),
        "number": lambda: start('{"deals": ' + "9" * 500_000 + "}"),
        "infinite": lambda: start(deals=float("inf")),
        "accents in a name": lambda: start(name=accents),
        "accents in a bot": lambda: start(bots=[accents, "random"]),
        "accents in a variant": lambda: start(variants=[accents]),
        "sweep": lambda: start(rules={"a": {"sweep": {"hand_size": [5] * 9000, "move_limit": [99] * 9000}}}),
        "repeats": lambda: start(variants=["classic"] * 40_000, players=[2] * 9000, deals=0),
        "stop": cleanup.close,
    }
"""


def test_requests_past_the_limits_are_refused_cheaply(tmp_path):
    wanted = {
        "long name": "tournament is longer than the limit of 10,000 characters",
        "long list": "the limit is 10,000",
        "upload's name": "name is longer than the limit of 10,000 characters",
        "large": "limit of 1 MB",
        "deep": "limit of 32 levels",
        "wide": "limit of 50,000 keys and values",
        "wide and wrong": "players: should be greater than",
        "number": "limit of 1,000 characters",
        "infinite": "deals: should be a finite number",
        "accents in a name": "must be 1 to 80",
        "accents in a bot": "unknown bot",
        "accents in a variant": "unknown variant",
        "sweep": "the limit is 128",
        "repeats": "deals: should be greater than",
        "stop": "accepted",
    }
    assert not capped.misses(capped.outcomes(tmp_path, REQUESTS, "send[case]()", wanted, megabytes=300), wanted)
