"""Turns and lineups, on made-up paces: a round takes the time that was planned for it."""

import random
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

from crazy8_arena.match.job import Pace
from crazy8_arena.service.ladder.history import History
from crazy8_arena.service.ladder.lineup import ROUND_SECONDS, Lineups
from crazy8_arena.service.ladder.turns import LEAD_SECONDS, Contender, Turns
from crazy8_arena.tournament.config import LadderConfig
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_sdk import Rules

QUICK, SLOW = Pace(0.00003, 0.1, None), Pace(0.08, 0.1, None)


class Model:
    def __init__(self, house=2, memory=1 << 40, **config):
        self.config = LadderConfig(**config)
        self.rules = {name: Rules.preset(name) for name in self.config.variants or ["classic"]}
        self.history, self.turns = History(self.rules), Turns()
        self.lineups = Lineups(self.config, self.rules, memory, random.Random(1))
        self.bots, self.spent = {}, Counter()
        for number in range(house):
            self.bots[f"house-{number}"] = Entrant(f"house-{number}", 1, "samples", ""), QUICK, None

    def submit(self, name, pace=QUICK, owner=None):
        version = self.bots[name][0].version + 1 if name in self.bots else 1
        self.bots[name] = Entrant(name, version, owner or name, ""), pace, len(self.bots)

    def games(self, name):
        return self.history.games[self.bots[name][0]].total()

    def rounds(self):
        while True:
            divisions = [(variant, size) for variant in self.rules for size in self.config.sizes]
            field = [
                Contender(
                    bot,
                    pace,
                    self.lineups.game_seconds(pace),
                    {division: self.history.games[bot][division] for division in divisions},
                    place,
                    self.history.rounds[bot] > 0,
                    met=self.history.met[bot],
                )
                for bot, pace, place in self.bots.values()
            ]
            queue, _ = self.turns.order([each for each in field if each.wants_games(self.config.enough_games)])
            if not queue:
                return
            lineup = self.lineups.next(queue, field)
            settings = {name: rules.to_dict() for name, rules in self.rules.items()}
            plan = Plan(tuple(each.bot for each in lineup.bots), settings, lineup.schedule)
            self.history.add(plan, lineup.schedule.matches("seed"))
            self.turns.charge([each.account for each in lineup.entrants], lineup.seconds)
            for each in lineup.entrants:
                self.spent[each.account] += lineup.seconds / len(lineup.entrants)
            yield lineup

    def play(self, count=1):
        return list(islice(self.rounds(), count))


def names(contenders):
    return [each.bot.name for each in contenders]


@pytest.mark.parametrize("players", [[2], [2, 4]])
@pytest.mark.parametrize("rounds_before", [2, 20])
def test_a_quick_newcomer_has_400_games_within_a_minute_beside_a_slow_bot(players, rounds_before):
    model = Model(players=players)
    model.submit("house-2"), model.submit("slow", SLOW)
    under_way = model.play(rounds_before)[-1]
    model.submit("quick")
    (first,) = model.play()
    assert names(first.entrants) == ["quick"]
    assert "slow" not in names(first.bots)
    assert model.games("quick") >= 400
    assert under_way.seconds + first.seconds < 30


def test_a_first_round_runs_on_to_400_games_if_a_full_round_would_hold_them():
    model = Model()
    model.submit("middling", Pace(0.002, 0.1, None))
    model.play()
    assert model.games("middling") == 400


def test_a_table_that_needs_a_slow_opponent_waits_for_the_second_round():
    model = Model(players=[2, 4], enough_games=0)
    model.submit("quick"), model.submit("slow", SLOW)
    played = [(names(each.entrants), each.schedule.players) for each in model.play(2)]
    assert played == [(["quick"], (2,)), (["slow"], (2, 4))]
    model.submit("quick")
    assert [each.schedule.players for each in model.play(9)] == [(2,), (2, 4)]


def test_a_slow_bot_is_rated_against_the_whole_field_in_its_own_rounds():
    model = Model()
    model.submit("slow", SLOW)
    for number in range(20):
        model.submit(f"quick-{number}")
    for lineup in model.play(60):
        assert lineup.seconds < 1.2 * ROUND_SECONDS
        assert "slow" not in names(lineup.bots) or names(lineup.entrants) == ["slow"]
    met = model.history.met[model.bots["slow"][0]]
    assert len(met) == 22
    assert max(met.values()) - min(met.values()) <= 1
    assert model.games("slow") > 200
    assert min(model.games(f"quick-{number}") for number in range(20)) >= 10_000


def test_owners_share_time_however_many_and_however_slow_their_bots():
    model = Model(enough_games=10**9, games=10**6, deals=10**6)
    for number in range(5):
        model.submit(f"many-{number}", SLOW, owner="many")
    model.submit("one", SLOW), model.submit("quick")
    model.play(150)
    shares = [model.spent[owner] for owner in ("many", "one", "quick")]
    assert min(shares) > 5 * LEAD_SECONDS
    assert max(shares) - min(shares) < LEAD_SECONDS + 2 * ROUND_SECONDS


def test_each_owners_first_bot_goes_before_anyones_second():
    model = Model()
    model.submit("a1", owner="a"), model.submit("a2", owner="a"), model.submit("b1", owner="b")
    field = [Contender(bot, pace, 0, {}, place) for bot, pace, place in model.bots.values() if place]
    assert names(model.turns.order(field)[0]) == ["a1", "b1", "a2"]
    field[0] = replace(field[0], rounds_dropped=1)
    assert names(model.turns.order(field)[0]) == ["a2", "b1", "a1"]


def test_a_flood_of_versions_does_not_stop_the_others():
    model = Model()
    model.submit("steady", SLOW)
    for _ in range(100):
        model.submit("flood", SLOW)
        model.play()
    assert model.spent["steady"] > model.spent["flood"] - 2 * LEAD_SECONDS - ROUND_SECONDS > 0


def test_time_is_not_saved_up_while_an_owner_is_away():
    model = Model()
    model.submit("early", SLOW)
    model.play(40)
    model.submit("late", SLOW)
    assert ["early"] in [names(each.entrants) for each in model.play(8)]


def test_a_slow_house_bot_gets_rounds_of_its_own():
    model = Model(enough_games=1000)
    model.bots["searcher"] = Entrant("searcher", 1, "samples", ""), SLOW, None
    model.submit("quick")
    assert len(model.play(99)) < 20
    assert model.games("searcher") >= 100


def test_quick_newcomers_share_a_round_but_no_deals():
    model = Model()
    for number in range(200):
        model.submit(f"bot-{number}")
    (lineup,) = model.play()
    assert names(lineup.entrants) == [f"bot-{number}" for number in range(len(lineup.entrants))]
    assert 1 < len(lineup.entrants) < len(lineup.bots) <= 20
    assert min(map(model.games, names(lineup.entrants))) >= 400
    deals = Counter(deal for match in lineup.schedule.matches("seed") for deal in match.deals)
    assert set(deals.values()) == {2}


@pytest.mark.parametrize("bots", [8, 42])
@pytest.mark.parametrize("players", [[2], [4], [2, 3, 8]])
@pytest.mark.parametrize("games", [39, 2000])
def test_no_version_plays_more_games_in_a_round_than_the_file_allows(bots, players, games):
    model = Model(variants=["classic", "action", "basic"], players=players, games=games)
    for number in range(bots):
        model.submit(f"bot-{number}")
    (lineup,) = model.play()
    assert lineup.schedule.is_sound
    assert all(0 < model.games(name) <= games for name in names(lineup.entrants))


def test_a_heat_of_large_bots_fits_the_memory():
    model = Model(house=12, memory=1000)
    model.submit("large", QUICK._replace(memory=300))
    assert model.play()[0].schedule.heats.processes == 3
