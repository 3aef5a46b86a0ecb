"""The bracket, its play-offs, and a knockout of real bots from its start to its verification."""

import json
import random
from collections import Counter, defaultdict

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.verify.report import verify
from crazy8_sdk import Client
from support.bots import write_bot
from support.hosting import after_storing, refused
from support.knockouts import favourite, first_seat, simulated


@pytest.mark.parametrize("bots", [*range(2, 20), 33, 500])
def test_the_best_seeds_get_the_byes_and_meet_last(bots):
    played = simulated(bots, favourite, deals=1)
    ties, size = played.knockout.ties, 1 << (bots - 1).bit_length()
    assert (len(ties), ties[-1].seeds, played.knockout.winner) == (bots - 1, (1, 2), "bot0@1")
    assert all(sum(tie.seeds) == 1 + (2 * size >> tie.round) for tie in ties)
    assert {seed for tie in ties if tie.round == 1 for seed in tie.seeds} == set(range(size - bots + 1, bots + 1))
    assert played.matches == list(played.planned.matches("seed"))


@pytest.mark.parametrize("seed", range(40))
def test_whoever_wins_each_tie_has_mirrored_deals_of_its_own_and_the_schedule_counts_them(seed):
    rng = random.Random(seed)
    played = simulated(
        rng.randint(2, 20),
        lambda seating, deal: rng.choice([*seating, None, *[seating[0]] * 20]),
        variants=("a", "b")[: rng.randint(1, 2)],
        deals=rng.choice([1, 3, 60]),
        deals_per_match=rng.choice([None, 7]),
    )
    matches, schedule, ties = played.matches, played.schedule, played.knockout.ties
    assert [match.number for match in matches] == list(range(schedule.match_count))
    assert [game for match in matches for game in match.games] == list(range(schedule.games))
    assert sum(tie.games for tie in ties) == schedule.games <= played.planned.longest.games
    seatings = defaultdict(list)
    for match in matches:
        for deal in match.deals:
            seatings[deal].append((match.variant, match.seating))
    for its in seatings.values():
        pair = its[0][1]
        assert sorted(its) == sorted((variant, each) for variant in schedule.variants for each in (pair, pair[::-1]))
    lost = Counter(bot for tie in ties for bot in tie.bots if bot != tie.winner)
    assert lost == Counter(set(played.bots) - {played.knockout.winner})
    for tie, running in zip(ties, played.knockout.running, strict=True):
        assert tie.wins[tie.bots.index(tie.winner)] == max(tie.wins)
        assert (running.deals[-1], running.upper[-1], running.lower[-1]) == (tie.deals, *tie.wins)


def test_a_level_tie_goes_to_playoffs_and_then_to_the_better_seed():
    (tie,) = simulated(2, lambda seating, deal: 1 if deal == 125 else seating[0], deals=100).knockout.ties
    assert (tie.winner, tie.decided_by, tie.deals, tie.wins) == ("bot1@1", "playoff", 140, (139, 141))
    assert (tie.within_luck, tie.game) == (True, "t1-g245")

    def upset(seating, deal):
        return 3 if set(seating) == {0, 3} else first_seat(seating, deal)

    final = simulated(4, upset, deals=100).knockout.ties[-1]
    assert (final.seeds, final.winner, final.decided_by, final.deals) == ((4, 2), "bot1@1", "seeding", 200)


TWIN = "return view.legal[0]"


def start(client, folder):
    """The twins are level however long they play, and `broken` faults at each choice."""
    twin, broken = write_bot(folder / "twin.py", TWIN), write_bot(folder / "broken.py", "raise ValueError")
    bots = ["saver", f"one={twin}", f"two={twin}", "random", broken]
    return client.knockout(bots, deals=12, seed="s", clock={"move_ms": 60_000})


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cup")
    with running_arena(folder / "data", Options(workers=1)) as (_, path), Client(f"unix:{path}", token="") as client:
        tournament = start(client, folder)
        planned = tournament.info
        return planned, tournament.wait().info, list(tournament.records())


def verified(games, folder):
    (folder / "export").write_text("".join(json.dumps(game) + "\n" for game in games))
    return verify(folder / "export")


def test_faults_lose_and_playoffs_lengthen_it_under_the_same_plan_hash(cup):
    planned, info, games = cup
    first, _, twins, _ = info.knockout.ties
    assert (first.bots, first.winner, first.faults[0]) == (("random@1", "broken@1"), "random@1", 0)
    assert first.wins[0] >= first.faults[1] == info.faults > 20
    assert (twins.winner, twins.decided_by, twins.deals) == ("one@1", "seeding", 62)
    assert (planned.games, planned.plan_hash) == (96, info.plan_hash)
    assert info.games == info.games_played == len(games) >= 196


@pytest.mark.parametrize("heats", [1, 4, 7])
def test_it_plays_the_same_games_with_two_workers_and_after_an_interruption(cup, tmp_path, monkeypatch, heats):
    with running_arena(tmp_path / "data", Options(workers=2)) as (_, path), monkeypatch.context() as patch:
        landed = iter(range(1, 100))
        after_storing(patch, lambda: 1 / (heats - next(landed)))
        with Client(f"unix:{path}", token="") as client:
            *_, stopped = start(client, tmp_path).watch()
            assert (stopped.status, stopped.matches_played, stopped.knockout.winner) == ("paused", heats, None)
            patch.undo()
            resumed = client.resume().wait()
            assert (resumed.info.knockout, list(resumed.records())) == (cup[1].knockout, cup[2])


def test_verify_finds_the_same_bracket_in_any_order(cup, tmp_path):
    report = verified(cup[2][::-1], tmp_path)
    assert report.verified
    assert report.tournaments[0].knockout == cup[1].knockout


def restated(games, schedule=(), **fields):
    return [
        game | {"games_played": len(games), "schedule": game["schedule"] | dict(schedule)} | fields for game in games
    ]


def test_verify_catches_a_forged_or_missing_tie(cup, tmp_path):
    _, info, games = cup
    final = len(games) - info.knockout.ties[-1].games
    loser_in_the_final = [game | {"seats": [s.replace("one", "two") for s in game["seats"]]} for game in games[final:]]
    reseeded = {"bots": [info.bots[at] for at in (0, 2, 1, 3, 4)]}
    for forged, problem in [
        (games[:final] + loser_in_the_final, f"t1-g{final}: the seating is"),
        (restated(games[:final]), f"24 games are missing: t1-g{final} to"),
        (restated(games[24:]), "24 games are missing: t1-g0 to t1-g23"),
        (restated(games[:72] + games[92:]), "20 games are missing: t1-g72 to t1-g91"),
        (restated([*games, games[-1] | {"game": f"t1-g{len(games)}"}]), "the knockout was over after"),
        (restated(games, {"playoffs": 0}), "its schedule has 96 games, but the knockout took"),
        (restated(games, {"most_playoffs": 6}), "t1-g72: the deal is"),
        (restated(games, reseeded), "the seating is"),
    ]:
        assert problem in "\n".join(verified(forged, tmp_path).problems)


def test_a_cancelled_one_may_lack_matches_of_its_last_stage_but_not_go_beyond_it(cup, tmp_path):
    games = cup[2]
    assert verified(restated(games[:24] + games[36:60], status="cancelled"), tmp_path).verified
    beyond = verified(restated(games[:24] + games[36:], status="cancelled"), tmp_path)
    assert "t1-g72: the schedule has no such game" in beyond.problems


@pytest.mark.parametrize(
    ("settings", "code", "message"),
    [
        ({"bots": ["random"]}, "INVALID_ARGUMENT", "needs at least 2 bots"),
        ({"bots": ["random", "random"]}, "INVALID_ARGUMENT", "list it once"),
        ({"time": "5m"}, "INVALID_ARGUMENT", "takes no time"),
        ({"gauntlet": "saver"}, "INVALID_ARGUMENT", "takes no gauntlet"),
        ({"players": 3}, "INVALID_ARGUMENT", "players must be 2"),
        ({"deals": 6_000_000}, "RESOURCE_EXHAUSTED", "with its play-offs that could take 24,000,000 games"),
    ],
)
def test_what_it_cannot_play_is_refused(client, settings, code, message):
    with refused(code, message):
        client.knockout(**{"bots": ["random", "greedy"]} | settings)
    assert not client.tournaments()


def test_an_entrants_quota_must_have_room_for_the_playoffs(host):
    with refused("RESOURCE_EXHAUSTED", "that is 120,000 games"):
        host.client("ada").knockout(["random", "greedy"], deals=30_000)
