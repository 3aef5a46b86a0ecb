"""What the arena's speed is compared with. Each plays random two-seat games, one at a time, for some seconds."""

from __future__ import annotations

import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
from harness import Play

from crazy8_arena.match.grpc.encoding import GrpcEncoding
from crazy8_arena.match.messages import Messages
from crazy8_sdk import Rules
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.v1.bot_pb2 import Answers, Batch


def _timed(play_one: Callable[[], int], seconds: float) -> Play:
    """Start-up is left out, which favours the baseline."""
    play_one()
    began, games, moves = time.perf_counter(), 0, 0
    while time.perf_counter() - began < seconds:
        games, moves = games + 1, moves + play_one()
    return Play(time.perf_counter() - began, games, moves, moves)


def unary(seconds: float) -> Play:
    """The usual design: the same engine and messages, but one gRPC call to a bot process for every move."""
    table, deals, numbers = table_for(Rules(), 2), Deals("benchmark", "classic", 2), itertools.count()
    writers = [Messages(table, seat, GrpcEncoding(table, seat)) for seat in range(2)]
    with tempfile.TemporaryDirectory() as folder:
        addresses = [f"unix:{folder}/{seat}" for seat in range(2)]
        bots = [subprocess.Popen([sys.executable, __file__, at], stdin=subprocess.PIPE) for at in addresses]
        channels = [grpc.insecure_channel(at, [("grpc.enable_http_proxy", 0)]) for at in addresses]
        calls = [channel.unary_unary("/Bot/Choose", response_deserializer=Answers.FromString) for channel in channels]

        def play_one() -> int:
            state, heard = State(table, deals.shuffle(next(numbers))), [0, 0]
            while state.legal:
                seat = state.seat
                turn, heard[seat] = writers[seat].turn(0, state, heard[seat], None), len(state.log)
                state.step(state.legal[calls[seat](turn, wait_for_ready=True).choices[0]])
            return state.moves

        try:
            return _timed(play_one, seconds)
        finally:
            for channel, bot in zip(channels, bots, strict=True):
                channel.close()
                bot.communicate()


def _serve_unary_bot(address: str) -> None:
    def choose(batch: Batch, _: object) -> Answers:
        return Answers(choices=[random.randrange(len(batch.turns[0].legal))])

    method = grpc.unary_unary_rpc_method_handler(choose, Batch.FromString, Answers.SerializeToString)
    server = grpc.server(ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("Bot", {"Choose": method})])
    server.add_insecure_port(address)
    server.start()
    sys.stdin.read()
    server.stop(0)


def open_spiel(seconds: float) -> Play:
    """`crazy_eights` in this process, with an observation tensor for each move. Chance nodes are not moves."""
    import pyspiel

    game, rng = pyspiel.load_game("crazy_eights", {"players": 2}), random.Random(0)

    def play_one() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            legal = state.legal_actions()
            if not state.is_chance_node():
                state.observation_tensor()
                legal = [action for action in legal if action < 52] or legal  # a card, if one is playable
                moves += 1
            state.apply_action(rng.choice(legal))
        return moves

    return _timed(play_one, seconds)


def rlcard_uno(seconds: float) -> Play:
    """RLCard's Uno in this process. Each step makes an observation."""
    import rlcard

    environment, rng = rlcard.make("uno", config={"seed": 0}), random.Random(0)

    def play_one() -> int:
        (state, _), moves = environment.reset(), 0
        while not environment.is_over():
            state, _ = environment.step(rng.choice(list(state["legal_actions"])))
            moves += 1
        return moves

    return _timed(play_one, seconds)


if __name__ == "__main__":
    _serve_unary_bot(sys.argv[1])
