"""A line says what the gRPC message does, in names."""

import json
import random

import pytest
from google.protobuf.message import Message

from crazy8_arena.match.grpc.encoding import GrpcEncoding
from crazy8_arena.match.lines.encoding import LinesEncoding, setup_line
from crazy8_arena.match.messages import Messages
from crazy8_sdk import Rules
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.v1 import bot_pb2, game_pb2
from crazy8_sdk.wire import describe_table
from support.games import random_variant

SEED = 2**64 - 3


def in_names(message, setup):
    """The line that the manual promises for a protobuf message, worked out from its descriptor alone."""
    if isinstance(message, game_pb2.Event):
        kind = message.WhichOneof("kind")
        fields = in_names(getattr(message, kind), setup)
        if kind == "penalty" and len(fields["cards"]) < fields["count"]:
            del fields["cards"]
        return {"type": "pass" if kind == "passed" else kind} | fields

    def value(field, item):
        if isinstance(item, Message):
            return in_names(item, setup)
        if field.enum_type:
            return (
                field.enum_type.values_by_number[item].name.removeprefix("ACTION_KIND_").removeprefix("ENDING_").lower()
            )
        if field.name in ("hand", "top", "card", "cards", "starter", "redrawn"):
            return setup.cards[item].name
        if field.name == "suit":
            return setup.suits[item] if item >= 0 else None
        if field.name == "legal":
            return in_names(setup.actions[item], setup)
        return SEED % 2**53 if field.name == "seed" else item

    fields = {}
    for field in message.DESCRIPTOR.fields:
        held = getattr(message, field.name)
        if hasattr(held, "items"):
            fields[field.name] = {k: json.loads(v) if field.name == "extra" else v for k, v in held.items()}
        elif hasattr(held, "extend"):
            fields[field.name] = [value(field, item) for item in held]
        elif field.name == "seed" or (
            message.HasField(field.name) if field.has_presence else held or field.name not in ("call", "more")
        ):
            fields[field.name] = value(field, held)
    return fields


@pytest.mark.parametrize("case", [*PRESETS, *range(40)])
def test_every_line_of_a_game_has_the_fields_of_its_message(case):
    rng = random.Random(case)
    table = table_for(Rules.preset(case), 3) if case in PRESETS else table_for(*random_variant(rng))
    seat = rng.randrange(table.players)
    setup = describe_table(table, seat)
    setup.seed = SEED
    assert json.loads(setup_line(setup)) == {"type": "setup"} | in_names(setup, setup)

    grpc, lines = (Messages(table, seat, encoding(table, seat)) for encoding in (GrpcEncoding, LinesEncoding))
    state, heard = State(table, Deals("seed", "variant", table.players).shuffle(0)), 0

    def compare(kind):
        arguments = (300, state, heard, None if heard else SEED)
        batch, line = bot_pb2.Batch.FromString(getattr(grpc, kind)(*arguments)), getattr(lines, kind)(*arguments)
        assert line.index(b"\n") == len(line) - 1
        assert json.loads(line) == {"type": kind} | in_names((*batch.turns, *batch.results)[0], setup)
        return len(state.log)

    while state.legal:
        if state.seat == seat and len(state.legal) > 1:
            heard = compare("turn")
        plays = [action for action in state.legal if action >= table.first_play]
        state.step(rng.choice(plays if plays and rng.random() < 0.9 else state.legal))
    compare("game_over")
