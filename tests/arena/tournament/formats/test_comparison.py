"""Comparisons with real bots, through the client and the command."""

import json
import signal
from collections import Counter
from dataclasses import replace

import pytest

from crazy8_arena.compare import NEW, OLD
from crazy8_arena.service.options import Quotas
from crazy8_arena.tournament.formats.comparison import StagedSchedule
from crazy8_arena.tournament.heats import HeatLimits
from crazy8_arena.verify.report import verify
from crazy8_sdk import ArenaError, Client
from support.bots import write_bot
from support.cli import wait_until
from support.hosting import hosting, refused

PATIENT = {"move_ms": 2000}


def games(records):
    return [(game["deal"], game["seats"], game["places"], game["rounds"]) for game in records]


def test_stages_mirror_every_deal_and_stay_the_same_when_cut_short():
    schedule = StagedSchedule(6, ("a", "b"), (2, 4), 1000, 2500, 3, (NEW, OLD), field=4)
    stages = [[match for (match,) in stage] for stage in schedule.stages("seed")]
    matches = [match for stage in stages for match in stage]
    assert (len(matches), sum(len(match.deals) for match in matches)) == (schedule.match_count, schedule.games)
    for stage in stages:
        assert len({match.deals for match in stage}) == 1
        assert len(stage[0].deals) <= max(50, stage[0].deals.start / 3)
        new, old = (
            Counter((m.variant, tuple(-1 if b == bot else b for b in m.seating)) for m in stage if bot in m.seating)
            for bot in (NEW, OLD)
        )
        assert new == old
    for whole in (schedule, replace(schedule, heats=HeatLimits(), deals_apart=1000)):
        assert list(replace(whole, deals=stages[5][0].deals.stop).stages("seed")) == list(whole.stages("seed"))[:6]


def test_it_stops_once_decided_with_the_same_games_for_any_workers(client, tmp_path):
    one, two = (client.compare("random", "saver", seed="s", workers=n, clock=PATIENT).wait() for n in (1, 2))
    result = one.comparison()
    assert result.verdict == "worse"
    assert result.interval[0] < result.difference < result.interval[1] < 0
    assert result.games == 2 * result.deals == one.info.games == one.info.games_played < 2000
    assert result.new_win_rate == next(row.win_rate for row in one.ratings() if row.bot == "random")
    assert replace(two.comparison(), tournament=one.id) == result
    assert games(one.records()) == games(two.records())
    (tmp_path / "export").write_bytes(b"".join(one.export()))
    assert verify(tmp_path / "export").tournaments[0].comparison == result


def test_versions_with_one_name_and_copies_just_work(client, tmp_path):
    for folder, choice in (("new", -1), ("old", 0)):
        write_bot(tmp_path / folder / "mine.py", f"return view.legal[{choice}]")

    def compared(*bots, **settings):
        return client.compare(*bots, **{"max_deals": 5} | settings).wait().comparison()

    result = compared("new/mine.py", "old/mine.py")
    assert (result.new, result.old, result.verdict, result.games) == ("mine@2", "mine@1", "undecided", 10)
    assert compared("new/mine.py", "mine@1").old == "mine@1"
    same = compared("old/mine.py", "old/mine.py", margin=6, max_deals=None)
    assert (same.verdict, same.difference, same.old, same.efficiency) == ("equal", 0, "mine (copy)@1", None)


def test_at_larger_tables_both_take_the_same_seats_against_the_field(client, tmp_path):
    tournament = client.compare("saver", "random", field="greedy", players=[2, 3], max_deals=20, seed=1).wait()
    result = tournament.comparison()
    assert result.field == ("greedy@1", "greedy (copy)@1")
    assert [(part.players, part.games) for part in result.parts] == [(2, 80), (3, 120)]
    assert result.difference == pytest.approx(sum(part.difference for part in result.parts) / 2, abs=1e-5)
    for part in result.parts:  # the first stage has no earlier deals to learn from, so it is not corrected
        rates = {row.bot: row.win_rate for row in tournament.ratings(players=part.players)}
        assert part.difference == pytest.approx(100 * (rates["saver"] - rates["random"]), abs=1e-5)
    (tmp_path / "export").write_bytes(b"".join(tournament.export()))
    assert verify(tmp_path / "export").verified


def test_a_fault_counts_as_a_loss_and_is_reported(cli):
    write_bot(cli.folder / "broken.py", "return 1 / 0")
    done = cli("compare", "broken.py", "saver", "--format", "json")
    result = json.loads(done.stdout)
    assert (result["verdict"], result["deals"], result["old_faults"]) == ("worse", 50, 0)
    assert result["new_faults"] > 80
    assert "arena logs broken@1 --tournament t1" in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"margin": -1}, "the margin is in points of win rate"),
        ({"margin": float("nan")}, "the margin is in points of win rate"),
        ({"field": ["sever"]}, "did you mean 'saver'"),
        ({"field": "all"}, "there are none"),
        ({"deals": 5}, "takes field and max_deals"),
        ({"gauntlet": "saver"}, "its own schedule"),
        ({"max_deals": 10_000_000, "players": 8}, "lower --max-deals"),
    ],
)
def test_bad_input_is_refused_and_nothing_stored(client, settings, message):
    with pytest.raises(ArenaError, match=message) as refusal:
        client.compare(**{"new": "saver", "old": "random"} | settings)
    assert refusal.value.bad_input
    assert client.tournaments() == []


def test_it_begins_with_two_single_bots(client, tmp_path):
    client.submit(write_bot(tmp_path / "mine.py"))
    with refused("INVALID_ARGUMENT", "two single bots"):
        client.compare("all", "random")


def test_the_usual_length_fits_what_is_left_of_an_entrants_quota(tmp_path, sandbox):
    with hosting(tmp_path, quotas=Quotas(private_games_per_day=3000)) as host:
        ada = host.client("ada")
        with refused("RESOURCE_EXHAUSTED", "3,000 left"):
            ada.compare("saver", "random", max_deals=1501)
        info = ada.compare("saver", "random").info
        assert (2 * info.comparison.max_deals, info.kind) == (1500, "private")


def test_an_entrant_compares_on_a_hosted_arena(cli):
    token = cli("token", "create", "ada").stdout.strip()
    other = cli("token", "create", "bob").stdout.strip()
    address = cli.serve().address
    hosted = {"ARENA_SERVER": address, "ARENA_TOKEN": token}
    result = cli.json("compare", "saver", "random", "--max-deals", 20, **hosted)
    assert (result["games"], result["tournament"]) == (40, "t1")
    assert "No choice differs" in cli("debug", "t1-g0", "saver", **hosted).stdout
    with Client(address, other) as stranger:
        assert stranger.tournaments() == []


def test_a_killed_comparison_resumes_to_the_same_verdict(cli, client, tmp_path):
    gate = tmp_path / "gate"
    # Its later processes wait for the gate, so the arena is killed with some stages stored and some to come.
    top = f"""
        def started():
            with open({str(tmp_path / "starts")!r}, "a") as file:
                file.write(".")
                return file.tell()
        if started() > 5:
            while not os.path.exists({str(gate)!r}):
                time.sleep(0.05)
    """
    write_bot(tmp_path / "mine.py", top=top)
    words = ["compare", "mine.py", "greedy", "--seed", "s", "--max-deals", 200, "--margin", 0, "--workers", 1]
    process, log = cli.start("--data", "killed", *words)
    wait_until(lambda: " deals: " in log.read_text(), "the first estimate")
    process.send_signal(signal.SIGKILL)
    process.wait()
    gate.touch()
    resumed = cli.json("--data", "killed", "resume")
    unbroken = client.compare("mine.py", "greedy", seed="s", max_deals=200, margin=0).wait()
    assert resumed["deals"] > 50
    assert [resumed[key] for key in ("verdict", "difference", "games")] == [
        getattr(unbroken.comparison(), key) for key in ("verdict", "difference", "games")
    ]
    assert games(cli.export("--data", "killed")) == games(unbroken.records())
