"""Taking one tournament's best bots into another."""

import pytest

from crazy8_arena.match.job import TimeControl
from support.bots import write_bot
from support.hosting import hosting, refused
from support.stored_games import stored_tournament, versions_of

HOUSE = {"house": {"base": "action", "sweep": {"draw": ["one", "until_playable"]}}}
BROKEN = "raise ValueError"


def test_it_takes_the_versions_that_played_by_rank_with_their_rules_and_clock(local_arena, tmp_path):
    arena, client = local_arena
    bots = [write_bot(tmp_path / "mine.py", BROKEN), "random", "saver"]
    first = client.run(bots=bots, rules=HOUSE, players=[2, 3], deals=30, seed="s", clock={"move_ms": 900}).wait()
    client.run(bots=[write_bot(tmp_path / "mine.py"), "random"], deals=1).wait()

    knockout = client.knockout(from_=first, deals=1).wait()
    assert knockout.info.bots == knockout.cut.bots == ("saver@1", "random@1", "mine@1")
    (tmp_path / "cup.toml").write_text('bots = ["greedy", "tracker"]\ndeals = 1')
    longer = client.run("cup.toml", from_="t1", top=2).wait()
    assert (longer.info.bots, longer.info.players, longer.cut.within_luck) == (("saver@1", "random@1"), (2,), False)
    assert knockout.rules() == longer.rules() == first.rules()
    assert {t.plan.clock for t in arena.store.tournaments.find(2)} == {TimeControl(20, 900, 18_000)}

    own = client.run(from_="t1", top=2, deals=1, variants=["house:draw=one", "quick"], clock={"move_ms": 50})
    assert (own.info.name, own.info.variants) == ("top 2 of t1", ("house:draw=one", "quick"))
    assert arena.store.tournaments.get(5).plan.clock.move_ms == 50


def test_it_says_when_the_line_falls_within_luck(client, tmp_path):
    twin, broken = write_bot(tmp_path / "twin.py"), write_bot(tmp_path / "broken.py", BROKEN)
    client.run(bots=[f"{name}={twin}" for name in "abc"] + [broken], deals=40, seed="s").wait()
    cut = client.estimate(from_="t1", top=2).cut
    assert (cut.within_luck, len(cut.doubtful_in), len(cut.doubtful_out)) == (True, 2, 1)
    assert "broken@1" not in cut.doubtful_out
    assert not client.estimate(from_="t1", top=3).cut.within_luck


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"from_": "t2"}, "t2 has not finished"),
        ({"from_": "t3"}, "t3 was cancelled"),
        ({"from_": "t1", "top": 4}, "t1 has ranked only 3 bots; that is fewer than 4"),
        ({"from_": "t1", "top": 1}, "top: should be greater than or equal to 2"),
        ({"from_": "t1", "bots": ["random"]}, "either bots or from"),
        ({"bots": ["random", "greedy"], "top": 2}, "top needs from"),
    ],
)
def test_a_cut_that_cannot_be_made_is_refused(local_arena, settings, message):
    arena, client = local_arena
    for status in ("finished", "interrupted", "cancelled"):
        stored_tournament(arena.store, versions_of(arena.store, "abc"), status=status)
    for start in (client.run, client.knockout):
        with refused("INVALID_ARGUMENT", message):
            start(**settings)


def test_it_takes_only_what_the_caller_may_see_and_play(host, teacher):
    ada, bob = host.client("ada"), host.client("bob")
    for client, name in ((ada, "adas"), (bob, "bobs"), (host.client("cy"), "cys")):
        client.submit(host.bot(name))
    final = teacher.run(bots=["all", "random", host.bot("model-answer")], deals=2).wait()
    private = bob.run(bots=["bobs", "random"], deals=1).wait()
    with refused("NOT_FOUND"):
        ada.estimate(from_=private.id)
    teacher.admin.disqualify("cys")
    bob.withdraw("bobs")
    barred = {"bobs@1": "withdrawn", "cys@1": "disqualified"}
    assert teacher.estimate(from_=final.id).cut.passed_over == barred
    cut = ada.estimate(from_=final.id).cut
    assert (set(cut.bots), cut.passed_over) == ({"adas@1", "random@1"}, barred | {"model-answer@1": "not submitted"})


def test_on_the_ladder_an_unrated_version_leaves_its_place_to_the_one_that_played(tmp_path, sandbox):
    with hosting(
        tmp_path, 'bots = "saver"\nvariants = "quick"\ngames = 400\nenough_games = 0\nclock.move_ms = 700'
    ) as host:
        ada, teacher = host.client("ada"), host.client("teacher", admin=True)
        with refused("INVALID_ARGUMENT", "ladder has ranked only 0 bots"):
            teacher.knockout(from_="ladder")
        ada.submit(host.bot("adas"))
        host.arena.pick_up_work()
        host.wait_for_rounds(1)
        teacher.admin.pause_ladder()
        ada.submit(host.bot("adas", "return view.legal[-1]"))
        cup = teacher.knockout(from_="ladder", top=2, deals=2).wait()
        assert (set(cup.info.bots), cup.info.variants) == ({"saver@1", "adas@1"}, ("quick",))
        assert host.arena.store.tournaments.find(1)[0].plan.clock.move_ms == 700

        teacher.admin.set_team("ada", "Red")
        host.client("bea").submit(host.bot("beas"))
        cut = teacher.estimate(from_="ladder").cut
        assert (set(cut.bots), cut.passed_over) == ({"saver@1", "adas@1"}, {"beas@1": "not rated"})
