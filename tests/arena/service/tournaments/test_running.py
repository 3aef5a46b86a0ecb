"""Whole tournaments through the SDK's client."""

import psutil
import pytest

from crazy8_sdk import ArenaError
from crazy8_sdk.game.presets import PRESETS
from support.bots import write_bot
from support.cli import wait_until
from support.processes import running


def test_ratings_and_games_load_as_data_frames(client):
    tournament = client.run(
        bots=["random", "greedy", "saver"], variants=["classic", "action"], players=[2, 3], deals=60
    )
    ratings, games = tournament.wait().ratings().to_pandas(), tournament.games().to_pandas()

    assert len(games) == 2 * 60 * (3 * 2 + 3) == tournament.info.games_played
    assert list(ratings["rank"]) == [1, 2, 3] and ratings["mu"].is_monotonic_decreasing
    assert (ratings["mu_low"] < ratings["mu"]).all() and (ratings["mu"] < ratings["mu_high"]).all()
    seats = games.explode(["seats", "places"])
    assert dict(seats[seats["places"] == 1]["seats"].value_counts()) == dict(ratings.set_index("bot")["wins"])
    pools = [tournament.ratings(variant, size) for variant in ("classic", "action") for size in (2, 3)]
    saver = [row.mu for pool in pools for row in pool if row.bot == "saver"]
    assert ratings.set_index("bot")["mu"]["saver"] == pytest.approx(sum(saver) / 4)
    assert {duel.games for duel in tournament.head_to_head("classic", 2)} == {120}


def test_mirrored_games_have_the_same_cards_and_no_process_sees_a_deal_twice(client):
    write_bot("spy.py", "if view.move < 2: print(os.getpid(), view.seat, view.history[0].hands)\nreturn view.legal[0]")
    tournament = client.run(bots=["spy.py", "random", "greedy"], deals=12, deals_per_match=5).wait()
    cards = {(game["deal"], str(game["rounds"][0]["hands"])) for game in tournament.records()}
    assert sorted(deal for deal, _ in cards) == list(range(3 * 12))
    logs = client.logs("spy").matches
    processes = [{line.split()[0] for line in match.text.splitlines()} for match in logs]
    assert len(set().union(*processes)) == len(logs) > 8


def test_identical_bots_tie_exactly(client):
    write_bot("a.py", "return self.rng.choice(view.plays or view.legal)")
    rows = client.run(bots=["a.py", "b=a.py"], deals=50).wait().ratings()
    assert rows[0].wins == rows[1].wins == 50
    assert rows[0].mu == pytest.approx(rows[1].mu)


def test_a_changed_file_is_a_new_version_and_old_ones_still_play(client):
    for choice in (0, 0, -1):
        write_bot("mine.py", f"return view.legal[{choice}]")
        last = client.run(bots=["mine.py", "random"], deals=1).wait()
    assert last.info.bots == ("mine@2", "random@1")
    assert client.run(bots=["MINE@1", "mine.py"], deals=1).wait().info.bots == ("mine@1", "mine@2")


def test_a_running_tournament_does_not_see_edits(client, tmp_path):
    write_bot("mine.py")
    tournament = client.run(bots=["mine.py", "random"], deals=20, deals_per_match=1)
    write_bot("mine.py", "raise ValueError")
    assert tournament.wait().info.faults == 0


def test_every_preset_plays_exports_and_is_summed_up(client):
    tournament = client.run(bots=["saver", "tracker"], variants=list(PRESETS), deals=3).wait()
    games = list(tournament.records())
    assert tournament.info.faults == 0
    assert [summary.variant for summary in tournament.summary()] == list(PRESETS)
    for summary in tournament.summary():
        its = [game for game in games if game["variant"] == summary.variant]
        assert summary.moves == pytest.approx(sum(game["moves"] for game in its) / 6)
        assert summary.rounds == pytest.approx(sum(len(game["rounds"]) for game in its) / 6)
        firsts = [sum(game["places"][seat] == 1 for game in its) for seat in (0, 1)]
        assert summary.first_seat_advantage == pytest.approx((firsts[0] - sum(firsts) / 2) / 6)


def test_the_summary_shows_what_a_house_rule_does(client):
    rules = {"s": {"hand_size": 20, "sweep": {"empty_stock": ["pass", "reshuffle"]}}}
    tournament = client.run(bots=["saver", "random"], rules=rules, deals=100, seed=1).wait()
    dry, reshuffled = tournament.summary()
    blocked = [game for game in tournament.records() if game["rounds"][0]["end"] != "out"]
    assert dry.blocked == pytest.approx(len(blocked) / 200) and dry.blocked > reshuffled.blocked == 0
    rates = [row.win_rate for row in tournament.ratings(dry.variant)]
    assert dry.win_rate_spread == pytest.approx(max(rates) - min(rates))


def kill_workers():
    workers = [child for child in psutil.Process().children() if "crazy8_arena.workers.worker" in child.cmdline()]
    for worker in workers:
        worker.kill()
    psutil.wait_procs(workers)


@pytest.fixture
def gate(tmp_path):
    """A file that `gated.py` waits for, after leaving a mark of its own."""
    (tmp_path / "marks").mkdir()
    wait = (
        f"open(f'{tmp_path}/marks/{{os.getpid()}}', 'w')\nwhile not os.path.exists('{tmp_path}/go'): time.sleep(0.01)"
    )
    write_bot(tmp_path / "gated.py", f"{wait}\nreturn view.legal[0]")
    return tmp_path / "go", lambda count: wait_until(lambda: len(list(tmp_path.glob("marks/*"))) >= count, "a match")


GATED = {"bots": ["gated.py", "random"], "deals": 10, "seed": 1, "workers": 1, "clock": {"move_ms": 60_000}}


def games_of(tournament):
    return [(game["seats"], game["places"], game["faults"], game["rounds"]) for game in tournament.records()]


def test_a_dead_worker_costs_nobody_anything(client, gate):
    go, started = gate
    tournament = client.run(**GATED)
    for attempt in (1, 2):
        started(attempt)
        kill_workers()
    go.touch()
    assert games_of(tournament.wait()) == games_of(client.run(**GATED).wait())
    assert tournament.info.faults == 0


def test_after_two_replays_the_tournament_pauses_and_says_why(client, gate):
    go, started = gate
    tournament = client.run(**GATED)
    for attempt in (1, 2, 3):
        started(attempt)
        kill_workers()
    with pytest.raises(ArenaError, match=r"paused: .* match 0 failed 3 times: a worker process died"):
        tournament.wait()
    go.touch()
    assert client.resume().wait().info.games_played == 20


def test_cancelling_ends_the_bots_and_is_final(client, gate, tmp_path):
    _, started = gate
    tournament = client.run(**GATED)
    started(1)
    assert tournament.cancel().info.status == "cancelled"
    wait_until(lambda: not running(int(mark.name) for mark in tmp_path.glob("marks/*")), "bots to end")
    assert all(row.provisional and row.games == 0 for row in tournament.ratings())
    with pytest.raises(ArenaError, match="was cancelled, which is final"):
        client.resume(tournament.id)
