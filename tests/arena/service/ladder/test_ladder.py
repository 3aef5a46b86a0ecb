import pytest

from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.service.ladder import rounds as ladder
from support.bots import write_bot
from support.cli import wait_until
from support.hosting import SMALL_LADDER, hosting, refused, statuses

pytestmark = pytest.mark.usefixtures("sandbox")


def challengers(rounds):
    return [round.plan.entrants[round.plan.schedule.gauntlet[0]].label for round in rounds]


def table(client):
    return {f"{row.bot}@{row.version}": row.games for row in client.tournament("ladder").ratings()}


def test_a_ladder_runs_by_itself_and_survives_restarts(tmp_path, monkeypatch):
    monkeypatch.setattr("crazy8_arena.service.ladder.lineup._QUICK_SECONDS", 1.0)  # however busy the machine
    with hosting(tmp_path) as host:
        ann, bob = host.client("ann"), host.client("bob")
        ann.submit(host.bot("draft"))
        bob.submit(host.bot("bee"))
        assert ann.submit(host.bot("ant")).replaced == ("draft",)
        bob.submit(host.bot("bee", "return view.legal[-1]"))
        assert statuses(ann) == {"ant": "active", "bee": "active", "draft": "replaced"}

    with hosting(tmp_path) as host:
        host.arena.pick_up_work()
        rounds = host.wait_for_rounds(2)
        # bee@1 and draft@1 were replaced while they waited.
        assert challengers(rounds) == ["ant@1", "bee@2"]
        assert [round.games_played for round in rounds] == [12, 12]
        assert rounds[0].seed != rounds[1].seed
        assert table(host.client("ann")) == {"ant@1": 18, "bee@2": 18, "random@1": 12}
        assert len(host.client("bob").tournament("ladder").games()) == 24

    # Both now want more games, but a newcomer goes first.
    wanting = SMALL_LADDER.replace("enough_games = 0", "enough_games = 19")
    with hosting(tmp_path, wanting) as host:
        cy, teacher = host.client("cy"), host.client("teacher", admin=True)
        cy.submit(host.bot("cat"))
        host.arena.pick_up_work()
        assert challengers(host.wait_for_rounds(4)[2:]) == ["cat@1", "cat@1"]

        cy.withdraw("cat")
        teacher.admin.disqualify("bee")
        assert table(cy).keys() == {"ant@1", "random@1"}
        with refused("PERMISSION_DENIED", "disqualified"):
            host.client("bob").submit(host.bot("bee"))
        with refused("PERMISSION_DENIED", "disqualified"):
            cy.run(bots=["bee", "random"])
        teacher.admin.disqualify("bee", undo=True)
        assert table(cy)["bee@2"] == 26
        assert len(host.rounds()) == 4

    with hosting(tmp_path, SMALL_LADDER.replace('"classic"', '["classic", "action"]')) as host:
        host.arena.pick_up_work()
        host.wait_for_rounds(5)
        assert all(row.games for row in host.client("ann").tournament("ladder").ratings("action") if row.bot == "ant")


def test_a_failing_host_costs_a_newcomer_neither_its_turn_nor_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(ladder, "REST_AFTER_FAILURE", 0.01)
    with hosting(tmp_path) as host:
        ann = host.client("ann")
        ann.submit(host.bot("ant"))
        working = host.arena.pool.submit

        def fail(*_):
            if any(round.status == "cancelled" for round in host.rounds()):
                return working(*_)
            raise ArenaFailure("the disk is full")

        monkeypatch.setattr(host.arena.pool, "submit", fail)
        host.arena.pick_up_work()
        dropped, played = host.wait_for_rounds(1)
        assert dropped.status == "cancelled"
        assert dropped.reason.endswith("the disk is full")
        assert challengers([dropped, played]) == ["ant@1", "ant@1"]
        assert (played.games_played, played.faults) == (12, 0)


def test_disqualifying_ends_the_round_that_a_bot_holds_up(tmp_path):
    with hosting(tmp_path, SMALL_LADDER.replace("games = 12", "games = 1000000\ndeals = 500000"), workers=1) as host:
        host.arena.pick_up_work()
        host.client("ann").submit(host.bot("ant"))
        wait_until(host.rounds, "the round")
        host.client("teacher", admin=True).admin.disqualify("ant")
        wait_until(lambda: host.rounds()[0].ended, "its end")
        assert [(round.status, round.reason) for round in host.rounds()] == [("cancelled", "ant was disqualified")]


def test_house_bots_and_submissions_never_share_a_name(tmp_path):
    write_bot(tmp_path / "coach.py")
    with hosting(tmp_path, SMALL_LADDER.replace('"random"', '"coach.py"') + "bots_per_user = 2") as host:
        ann = host.client("ann")
        with refused("PERMISSION_DENIED", "one of the ladder's own bots"):
            ann.submit(host.bot("mine"), name="Coach")
        with refused("NOT_FOUND"):
            ann.download("coach", tmp_path / "coach.zip")
        assert [ann.submit(host.bot(name)).replaced for name in ("one", "two")] == [(), ()]
    for house in ("one", "one=coach.py"):
        config = SMALL_LADDER.replace("random", house)
        with pytest.raises(BadInput, match="one is a submission of ann"), hosting(tmp_path, config):
            pass
    with hosting(tmp_path) as host:
        assert statuses(host.client("ann")) == {"one": "replaced", "two": "active"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("varients = 'classic'", "did you mean 'variants'"),
        ("bots = 'gredy'", "did you mean 'greedy'"),
        ("games = 5\nplayers = [2, 4]", "at least 6"),
        ("deadline = '31/03/2027'", "write it like 2027-03-31"),
    ],
)
def test_a_bad_ladder_file_stops_the_server(tmp_path, config, message):
    with pytest.raises(BadInput, match=message), hosting(tmp_path, config):
        pass
