"""The correction for luck cannot favour a bot, and it does remove luck."""

import random
from bisect import insort

import numpy as np
import pytest

from crazy8_arena.compare import NEW
from crazy8_arena.compare import luck as measures
from crazy8_arena.compare.chances import WIDTH, chances
from crazy8_arena.compare.judge import Judge
from crazy8_arena.match.live import places_with_faults
from crazy8_arena.match.played import Played
from crazy8_arena.tournament.formats.comparison import StagedSchedule
from crazy8_sdk import Rules
from crazy8_sdk.game import engine
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from support.games import random_variant

PRESET_TABLES = [(Rules.preset(name), 2 + number % 7) for number, name in enumerate(PRESETS)]
PRESET_TABLES.append((Rules.preset("action").changed(cancel_pick_up="A", multiples=True, hand_size=12), 3))
TABLES = [table_for(*pair) for pair in (*PRESET_TABLES, *(random_variant(random.Random(seed)) for seed in range(40)))]
CLASSIC = table_for(Rules(), 2)


def play(state, rng):
    while state.legal:
        state.step(state.legal[0] if rng.random() < 0.8 else rng.choice(state.legal))
    return b"".join(state.log)


def counts(cards):
    return np.bincount(np.array(list(cards), int), minlength=WIDTH).tolist()


@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_each_chance_is_the_referees_own_position_just_before_the_card(table, monkeypatch):
    """So the stock is the one that was drawn from, and nothing later is known. Short stocks and reshuffles too."""
    table = table_for(table.rules.changed(round_limit=3, move_limit=min(300, table.rules.move_limit)), table.players)
    seen, directions, records = [], [], []

    def spy(hand, card):
        seat = next(seat for seat, held in enumerate(state.hands) if held is hand)
        hands = [counts(held) for held in state.hands]
        seen.append((card, counts([*state.stock, card]), hands, seat, state.discards[-1], list(state.scores), deal))
        directions.append(state.direction < 0)
        insort(hand, card)

    monkeypatch.setattr(engine, "insort", spy)
    for deal in range(3):
        state = engine.State.__new__(engine.State)
        state.__init__(table, Deals("seed", "any", table.players).shuffle(deal))
        records.append(play(state, random.Random(deal)))
    found = [
        row
        for c in chances(table, records)
        for row in zip(
            *(part.tolist() for part in (c.card, c.stock, c.hands, c.seat, c.top, c.scores, c.game)), strict=True
        )
    ]
    assert found == seen
    # A missed call is paid before its card acts, but a card is noted as a whole.
    if not table.rules.last_card_penalty:
        assert [bool(way) for c in chances(table, records) for way in c.backwards] == directions


@pytest.mark.parametrize("table", TABLES[::2], ids=range(0, len(TABLES), 2))
def test_every_measure_averages_zero_over_the_cards_that_could_have_come(table, monkeypatch):
    table = table_for(table.rules.changed(round_limit=2, move_limit=40), table.players)
    states = [engine.State(table, Deals("seed", "any", table.players).shuffle(deal)) for deal in range(6)]
    taken = next(chances(table, [play(state, random.Random(0)) for state in states]))
    # One "game" for each card that was in the stock at each moment.
    moment, card = np.nonzero(taken.stock)
    could = type(taken)(*(part[moment] for part in taken))._replace(
        card=card.astype(np.uint8), game=np.arange(len(card))
    )
    monkeypatch.setattr(measures, "chances", lambda *_: [could])
    values = measures.luck(table, [b""] * len(card), seat=table.players - 1)
    means = np.zeros((len(taken.card), measures.MEASURES))
    np.add.at(means, moment, values * taken.stock[moment, card][:, None])
    assert np.abs(values).max() > 1e-4
    assert np.abs(means).max() < 1e-5


def keeps_wilds(state):
    wild = state.table.holdings[0].wild
    return next((action for action in state.legal if not wild[state.table.moves[action][0]]), state.legal[0])


def stages(schedule, longest=2000):
    """NEW keeps its wilds, and has a fault in a game of more than `longest` moves. OLD takes the first legal action."""
    deals = Deals("seed", "classic", 2)
    for heats in schedule.stages("seed"):
        stage = []
        for (match,) in heats:
            records, places, seat = [], b"", match.seating.index(NEW)
            for deal in match.deals:
                state = engine.State(CLASSIC, deals.shuffle(deal))
                while state.legal:
                    state.step(keeps_wilds(state) if state.seat == seat else state.legal[0])
                records.append(b"".join(state.log))
                places += bytes(places_with_faults(state.places, [seat] * (state.moves > longest)))
            stage.append(Played(match.variant, match.seating, records, places, [0, 0]))
        yield stage


def raw(stage):
    wins = [np.frombuffer(played.places, np.uint8)[played.seating.index(NEW) :: 2] == 1 for played in stage]
    return np.mean(wins, axis=0) - 0.5


@pytest.mark.parametrize(("longest", "variance_left"), [(2000, 0.8), (60, 1)], ids=["sound", "faults in long games"])
def test_the_estimate_keeps_its_mean_and_loses_variance(longest, variance_left):
    schedule = StagedSchedule(2, ("classic",), (2,), 4000, 2500)
    judge = Judge(0, schedule.variants, schedule.players, {"classic": Rules()})
    before, after = np.hstack([(raw(stage), judge.add(stage)) for stage in stages(schedule, longest)])
    removed = before - after
    assert abs(removed.mean()) < 3 * removed.std() / len(removed) ** 0.5
    assert after.var() < variance_left * before.var()
    assert judge.result("t1", ["new", "old"], 4000).difference == pytest.approx(100 * after.mean(), abs=1e-5)


def test_a_stage_is_corrected_only_by_what_came_before_it():
    schedule = StagedSchedule(2, ("classic",), (2,), 200, 2500)
    *earlier, last = stages(schedule)
    all_lost = [played._replace(places=bytes(2 - (bot != NEW) for bot in played.seating) * 50) for played in last]
    corrections = []
    for stage in (last, all_lost):
        judge = Judge(0, schedule.variants, schedule.players, {"classic": Rules()})
        assert judge.add(earlier[0]).tolist() == raw(earlier[0]).tolist()
        for played in earlier[1:]:
            judge.add(played)
        corrections.append(raw(stage) - judge.add(stage))
    assert corrections[0].any()
    assert corrections[0] == pytest.approx(corrections[1])
